use std::sync::Arc;

use demoshape_core::{Agent, Rng, Spec};
use demoshape_potentials::Discount;
use serde::Deserialize;
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_classifier::{
    DecisionTreeClassifier, DecisionTreeClassifierParameters, SplitCriterion,
};

use crate::{Error, Factory, Fault, Method, Shaping, Snapshot, Trainee};

/// The library's fit takes time in the square of the pairs, so more than this are thinned evenly.
const MOST_PAIRS: usize = 8192;

/// A decision tree that predicts the demonstrator's action. As an agent, it never learns.
///
/// It is CART with the entropy criterion. In place of C4.5's pruning, the least size of a leaf is
/// chosen on a held-out fifth of the pairs.
#[derive(Clone)]
pub struct Imitation(Arc<Tree>);

/// The library's tree, read out of it because its own prediction allocates.
#[derive(Deserialize)]
struct Tree {
    nodes: Vec<Node>,
    classes: Vec<usize>,
}

#[derive(Default, Deserialize)]
struct Node {
    output: usize,
    split_feature: usize,
    split_value: Option<f64>,
    true_child: Option<usize>,
    false_child: Option<usize>,
}

impl Tree {
    fn fit(pairs: &[(&[f64], usize)], least_leaf: usize) -> Result<Self, Error> {
        let &(first_state, first_action) = pairs.first().ok_or(Error::EmptyDemonstration)?;
        if pairs.iter().all(|&(_, action)| action == first_action) {
            return Ok(Self { nodes: vec![Node::default()], classes: vec![first_action] });
        }
        let fit = || -> Result<Self, Box<dyn std::error::Error>> {
            let values = pairs.iter().flat_map(|&(state, _)| state).copied().collect();
            let states = DenseMatrix::new(pairs.len(), first_state.len(), values, false)?;
            let actions: Vec<usize> = pairs.iter().map(|&(_, action)| action).collect();
            let parameters = DecisionTreeClassifierParameters::default()
                .with_criterion(SplitCriterion::Entropy)
                .with_min_samples_leaf(least_leaf);
            let tree = DecisionTreeClassifier::fit(&states, &actions, parameters)?;
            Ok(serde_json::from_value(serde_json::to_value(tree)?)?)
        };
        fit().map_err(|error| Error::Tree(error.to_string()))
    }

    fn action(&self, state: &[f64]) -> usize {
        let mut node = &self.nodes[0];
        while let (Some(split), Some(below), Some(above)) =
            (node.split_value, node.true_child, node.false_child)
        {
            node = &self.nodes[if state[node.split_feature] <= split { below } else { above }];
        }
        self.classes[node.output]
    }
}

impl Imitation {
    /// The tree for row-major `states`, and the action taken from each.
    pub fn new(states: &[f64], state_dim: usize, actions: &[usize]) -> Result<Self, Error> {
        Error::check_equal(
            "the values in the demonstrated states",
            actions.len() * state_dim.max(1),
            states.len(),
        )?;
        let pairs = states.chunks(state_dim.max(1)).zip(actions.iter().copied());
        let pairs: Vec<_> = pairs.step_by(actions.len().div_ceil(MOST_PAIRS).max(1)).collect();

        let part = |held_out| {
            pairs
                .iter()
                .zip(1..)
                .filter(move |(_, n)| (n % 5 == 0) == held_out)
                .map(|(&pair, _)| pair)
        };
        let training: Vec<_> = part(false).collect();
        let mut best = (usize::MAX, 1);
        for least_leaf in [1, 4, 16, 64] {
            let tree = Tree::fit(&training, least_leaf)?;
            let mistakes =
                part(true).filter(|&(state, action)| tree.action(state) != action).count();
            best = best.min((mistakes, least_leaf));
        }
        Ok(Self(Arc::new(Tree::fit(&pairs, best.1)?)))
    }

    /// What the demonstrator would do in `state`.
    pub fn action(&self, state: &[f64]) -> usize {
        self.0.action(state)
    }
}

impl Agent for Imitation {
    fn act(&mut self, state: &[f64], _time: usize, _rng: &mut Rng) -> usize {
        self.action(state)
    }
}

impl Trainee for Imitation {
    fn act_greedily(&mut self, state: &[f64], _time: usize, _rng: &mut Rng) -> usize {
        self.action(state)
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::default()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        if *snapshot == self.snapshot() { Ok(()) } else { Err(Error::Snapshot) }
    }

    fn check(&self) -> Result<(), Fault> {
        Ok(())
    }
}

impl Method for Imitation {
    fn agent(&self, _: &Spec, _: &Factory, _: u64) -> Result<Box<dyn Trainee>, Error> {
        Ok(Box::new(self.clone()))
    }

    fn shaping(&self, _: Discount) -> Shaping {
        let tree = self.clone();
        Shaping::Forces(Arc::new(move |state| tree.action(state)))
    }

    fn reads_the_clock(&self) -> bool {
        false
    }

    fn learns(&self) -> bool {
        false
    }
}
