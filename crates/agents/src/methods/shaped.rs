//! Methods that only add to the reward.

use std::sync::Arc;

use demoshape_core::{Agent, Rng, Spec, Status, Transition};
use demoshape_potentials::{Discount, Potential, Successor, shaping_reward};

use crate::trainee::learner_is_all;
use crate::{Bonus, Error, Factory, Learner, Method, Prior, Recipe, Shaping, Term, Trainee};

/// A learner that learns from the task's reward plus a [`Bonus`].
pub struct Shaped<B> {
    /// The learner.
    pub learner: Box<dyn Learner>,
    /// What is added to its reward.
    pub bonus: B,
}

impl<B: Bonus> Agent for Shaped<B> {
    #[inline]
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.learner.act(state, time, rng)
    }

    #[inline]
    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        let reward = transition.reward + self.bonus.of(transition, self.learner.discount());
        self.learner.observe(&Transition { reward, ..*transition }, rng);
    }
}

impl<B: Bonus> Trainee for Shaped<B> {
    fn act_greedily(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        self.learner.best_action(state, rng)
    }

    fn values(&mut self, state: &[f64], _time: usize) -> Option<&[f64]> {
        Some(self.learner.values(state))
    }

    fn terms(&self) -> Option<Vec<Term>> {
        self.learner.terms()
    }

    learner_is_all!();
}

pub(super) fn successor(status: Status, potential: impl FnOnce() -> f64) -> Successor {
    match status {
        Status::Terminated => Successor::Terminal,
        Status::Running | Status::Truncated => Successor::Potential(potential()),
    }
}

/// F = γΦ(s′) − Φ(s), for a state potential.
pub struct StateShaping {
    potential: Arc<dyn Potential>,
    /// The latest state looked up, which the next transition usually starts from.
    state: Vec<f64>,
    value: f64,
}

impl StateShaping {
    /// Shaping by `potential`, which must have one value for each state.
    pub fn new(potential: Arc<dyn Potential>) -> Result<Self, Error> {
        Error::check_equal("a state potential's values", 1, potential.actions())?;
        Ok(Self { potential, state: Vec::new(), value: 0.0 })
    }

    fn at(&mut self, state: &[f64]) -> f64 {
        if self.state != state {
            state.clone_into(&mut self.state);
            self.potential.write(state, std::slice::from_mut(&mut self.value));
        }
        self.value
    }
}

impl Bonus for StateShaping {
    fn of(&mut self, transition: &Transition<'_>, discount: Discount) -> f64 {
        let from = self.at(transition.state);
        shaping_reward(discount, from, successor(transition.status, || self.at(transition.next)))
    }
}

struct ByState(Arc<dyn Potential>);

impl Method for ByState {
    fn agent(&self, spec: &Spec, learners: &Factory, seed: u64) -> Result<Box<dyn Trainee>, Error> {
        Error::check_equal(
            "the potential's state dimension",
            spec.state_dim(),
            self.0.state_dim(),
        )?;
        let learner = learners.make(spec, Prior::None, seed)?;
        Ok(Box::new(Shaped { learner, bonus: StateShaping::new(self.0.clone())? }))
    }

    fn shaping(&self, _: Discount) -> Shaping {
        Shaping::Potential(self.0.clone())
    }

    fn reads_the_clock(&self) -> bool {
        false
    }
}

impl Recipe {
    /// The sound use of any potential: shaping if it is over states, else Q₀ = Φ.
    pub fn of_potential(potential: impl Potential + 'static) -> Self {
        match potential.actions() {
            1 => Self::new(ByState(Arc::new(potential))),
            _ => Self::new(Prior::Initial(Arc::new(potential))),
        }
    }
}
