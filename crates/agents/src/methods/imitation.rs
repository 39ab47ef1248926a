use std::sync::Arc;

use demoshape_core::{Agent, Rng, Spec};
use demoshape_potentials::Discount;

use super::tree::{Pairs, Tree};
use crate::{Error, Factory, Fault, Method, Shaping, Snapshot, Trainee};

/// At worst a fit takes time in the square of the pairs, so more than this are thinned evenly.
const MOST_PAIRS: usize = 8192;

/// A decision tree that predicts the demonstrator's action. As an agent, it never learns.
///
/// It is CART with the entropy criterion. In place of C4.5's pruning, the least size of a leaf is
/// chosen on a held-out fifth of the pairs.
#[derive(Clone)]
pub struct Imitation(Arc<Tree>);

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
        (!pairs.is_empty()).ok_or(Error::EmptyDemonstration)?;
        let training = Pairs::new(&part(false).collect::<Vec<_>>());
        let mistakes = |&least_leaf: &usize| {
            let tree = training.fit(least_leaf);
            part(true).filter(|&(state, action)| tree.action(state) != action).count()
        };
        let least_leaf = [1, 4, 16, 64].into_iter().min_by_key(mistakes).unwrap_or(1);
        Ok(Self(Arc::new(Pairs::new(&pairs).fit(least_leaf))))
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
