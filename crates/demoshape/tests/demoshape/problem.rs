//! Random tasks with terminal states, and random potentials on them.

use std::sync::Arc;

use demoshape::agents::{Prior, QLearner, Settings, Table};
use demoshape::environments::{Mdp, Solution};
use demoshape::potentials::{Discount, state_action_potential, state_potential};
use demoshape::{Environment, Potential, Rng};
use proptest::prelude::*;

#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub(crate) mdp: Mdp,
    pub(crate) gamma: f64,
    /// Φ(s, a), up to five times any reward, and not 0 in terminal states. Φ(s) is Φ(s, 0).
    pub(crate) potentials: Vec<Vec<f64>>,
    pub(crate) seed: u64,
}

impl Problem {
    pub(crate) fn new(states: usize, actions: usize, gamma: f64, seed: u64) -> Self {
        let mut rng = Rng::new(!seed);
        let row = |_| (0..actions).map(|_| rng.uniform(-5.0, 5.0)).collect();
        let potentials = (0..states).map(row).collect();
        Self { mdp: Mdp::random(states, actions, seed).unwrap(), gamma, potentials, seed }
    }

    /// Up to nine actions, because the learner works on four at a time.
    pub(crate) fn any(gamma: impl Strategy<Value = f64>) -> impl Strategy<Value = Self> {
        (2..12_usize, 2..10_usize, gamma, any::<u64>())
            .prop_map(|(states, actions, gamma, seed)| Self::new(states, actions, gamma, seed))
    }

    pub(crate) fn discount(&self) -> Discount {
        Discount::new(self.gamma).unwrap()
    }

    pub(crate) fn solution(&self) -> Solution {
        self.mdp.solve(self.gamma).unwrap()
    }

    /// Each state that an agent can have to act in, with each action.
    pub(crate) fn pairs(&self) -> Vec<(usize, usize)> {
        let depths = self.mdp.depths();
        let states = (0..self.mdp.states()).filter(|&state| depths[state].is_some());
        states.flat_map(|state| (0..self.mdp.actions()).map(move |it| (state, it))).collect()
    }

    /// The same problem, with Φ(s, a) = Φ(s).
    pub(crate) fn with_state_potential(mut self) -> Self {
        self.potentials.iter_mut().for_each(|row| *row = vec![row[0]; row.len()]);
        self
    }

    pub(crate) fn state_potential(&self) -> Arc<dyn Potential> {
        let potentials = self.potentials.clone();
        Arc::new(state_potential(1, move |state| potentials[state[0] as usize][0]))
    }

    pub(crate) fn action_potential(&self) -> Arc<dyn Potential> {
        let potentials = self.potentials.clone();
        let potential = move |state: &[f64], action: usize| potentials[state[0] as usize][action];
        Arc::new(state_action_potential(1, self.mdp.actions(), potential))
    }

    pub(crate) fn table(&self) -> Table {
        Table::new(self.mdp.spec().dimensions()).unwrap()
    }

    /// A learner on a table, with the problem's γ.
    pub(crate) fn learner(&self, settings: Settings, prior: Prior) -> QLearner<Table> {
        let settings = Settings { gamma: self.gamma, ..settings };
        QLearner::new(self.table(), self.mdp.actions(), settings, prior).unwrap()
    }
}

/// Any γ, with γ = 1 a quarter of the time.
pub(crate) fn any_gamma() -> impl Strategy<Value = f64> {
    prop_oneof![3 => 0.0..0.99, 1 => Just(1.0)]
}
