//! Human-Agent Transfer (Taylor, Suay and Chernova 2011): a learner advised by a decision tree.

use std::sync::Arc;

use demoshape_core::{Agent, Rng, Spec, Transition};
use demoshape_potentials::{Discount, state_action_potential};

use super::imitation::Imitation;
use super::material::{Material, Parameters};
use crate::trainee::learner_is_all;
use crate::{
    Error, Factory, Fault, Learner, Method, Prior, Recipe, Shaping, Snapshot, Term, Trainee,
};

/// Q₀ = B for the tree's action, and 0 for the others.
pub(super) fn bonus(
    material: &Material<'_>,
    Parameters { scale, .. }: Parameters,
) -> Result<Recipe, Error> {
    let (tree, spec) = (material.tree()?, material.spec());
    let bonus = move |state: &[f64], action| if tree.action(state) == action { scale } else { 0.0 };
    let potential = state_action_potential(spec.state_dim(), spec.actions(), bonus);
    Ok(Recipe::new(Prior::Initial(Arc::new(potential))))
}

pub(super) fn extra_action(material: &Material<'_>, _: Parameters) -> Result<Recipe, Error> {
    Ok(Recipe::new(Steering::ExtraAction(material.tree()?)))
}

pub(super) fn reuse(material: &Material<'_>, _: Parameters) -> Result<Recipe, Error> {
    Ok(Recipe::new(Steering::Reuse(material.tree()?)))
}

/// The forms in which the tree only steers which actions are tried.
enum Steering {
    ExtraAction(Imitation),
    Reuse(Imitation),
}

impl Method for Steering {
    fn agent(&self, spec: &Spec, learners: &Factory, seed: u64) -> Result<Box<dyn Trainee>, Error> {
        Ok(match self {
            Self::ExtraAction(tree) => {
                Box::new(ExtraAction::new(spec, learners, seed, tree.clone())?)
            }
            Self::Reuse(tree) => {
                Box::new(Reuse::new(learners.make(spec, Prior::None, seed)?, tree.clone()))
            }
        })
    }

    fn shaping(&self, _: Discount) -> Shaping {
        Shaping::None
    }

    fn reads_the_clock(&self) -> bool {
        false
    }
}

/// A learner with one more action, "do what the tree says", which has its own value.
pub struct ExtraAction {
    learner: Box<dyn Learner>,
    tree: Imitation,
    extra: usize,
    chosen: usize,
    values: Vec<f64>,
}

impl ExtraAction {
    /// One of `learners`, with one action more than the task of `spec`. Its last is the tree's.
    pub fn new(spec: &Spec, learners: &Factory, seed: u64, tree: Imitation) -> Result<Self, Error> {
        let widened = spec.seen_as(spec.dimensions().to_vec(), spec.actions() + 1);
        let learner = learners.make(&widened, Prior::None, seed)?;
        Ok(Self { learner, tree, extra: spec.actions(), chosen: 0, values: Vec::new() })
    }

    fn resolve(&self, chosen: usize, state: &[f64]) -> usize {
        if chosen == self.extra { self.tree.action(state) } else { chosen }
    }
}

impl Agent for ExtraAction {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.chosen = self.learner.act(state, time, rng);
        self.resolve(self.chosen, state)
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        self.learner.observe(&Transition { action: self.chosen, ..*transition }, rng);
    }
}

impl Trainee for ExtraAction {
    fn act_greedily(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        let chosen = self.learner.best_action(state, rng);
        self.resolve(chosen, state)
    }

    /// The tree's action can be taken in two ways, and has the better value of the two.
    fn values(&mut self, state: &[f64], _time: usize) -> Option<&[f64]> {
        self.learner.values(state).clone_into(&mut self.values);
        let (extra, advised) = (self.values.pop()?, self.tree.action(state));
        self.values[advised] = self.values[advised].max(extra);
        Some(&self.values)
    }

    learner_is_all!();
}

/// Probabilistic policy reuse: follow the tree with probability ψ, which starts at 1 and is
/// multiplied by 0.99 each episode. Evaluation uses the learned values alone.
pub struct Reuse {
    learner: Box<dyn Learner>,
    tree: Imitation,
    chance: f64,
}

impl Reuse {
    /// A `learner` that at first does what `tree` says.
    pub fn new(learner: Box<dyn Learner>, tree: Imitation) -> Self {
        Self { learner, tree, chance: 1.0 }
    }
}

impl Agent for Reuse {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        let own = self.learner.act(state, time, rng);
        if rng.chance(self.chance) { self.tree.action(state) } else { own }
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        self.learner.observe(transition, rng);
        if transition.status.ends_episode() {
            self.chance *= 0.99;
        }
    }
}

impl Trainee for Reuse {
    fn act_greedily(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        self.learner.best_action(state, rng)
    }

    fn values(&mut self, state: &[f64], _time: usize) -> Option<&[f64]> {
        Some(self.learner.values(state))
    }

    fn terms(&self) -> Option<Vec<Term>> {
        self.learner.terms()
    }

    fn snapshot(&self) -> Snapshot {
        self.learner.snapshot().with("method", [self.chance])
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let &[chance @ 0.0..=1.0] = snapshot.get::<f64>("method")? else {
            return Err(Error::Snapshot);
        };
        self.learner.restore(snapshot)?;
        self.chance = chance;
        Ok(())
    }

    fn check(&self) -> Result<(), Fault> {
        self.learner.check()
    }
}
