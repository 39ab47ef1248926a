//! The values that `guided` starts from.

use std::sync::Arc;

use demoshape_core::{Dimension, Kind};
use demoshape_potentials::{Advice, Potential, Progress};
use rustc_hash::FxHashMap;

use crate::{Features, Table};

/// How far a state's value is moved from the demonstrated route's to that of a straight line to the
/// goal. Less misses short cuts, and more explores walls that the demonstrator rightly went round.
const HOPE: f64 = 0.65;

/// Q₀ less the learner's own initial value.
pub(super) struct Start {
    pub(super) dimensions: Vec<Dimension>,
    pub(super) actions: usize,
    pub(super) initial: f64,
    pub(super) progress: Option<Arc<Progress>>,
    pub(super) choice: Choice,
}

/// What sets the actions of a state apart.
pub(super) enum Choice {
    Nothing,
    /// Q₀(s, a) = V(s) + weight · advice(s, a).
    Fitted {
        advice: Arc<Advice>,
        weight: f64,
    },
    /// Q₀(s, a) = V(s), less `gap` if s was demonstrated with another action.
    Shown {
        table: Table,
        actions: FxHashMap<u64, usize>,
        gap: f64,
    },
    /// Q₀(s, a) = r + γV(s + move(a)).
    Ahead(Lookahead),
}

pub(super) struct Lookahead {
    pub(super) moves: Vec<Vec<f64>>,
    /// The states in which demonstrations terminated, and the reward for arriving.
    pub(super) goals: Vec<(Vec<f64>, f64)>,
    pub(super) step_reward: f64,
    pub(super) gamma: f64,
}

impl Start {
    /// V(s).
    fn value(&self, state: &[f64]) -> f64 {
        self.progress.as_ref().map_or(self.initial, |progress| progress.at(state))
    }

    /// r + γV(`next`), drawn towards the return of a straight walk through `next` to the best goal.
    fn value_of_entering(&self, next: &[f64], ahead: &Lookahead) -> f64 {
        let Lookahead { step_reward, gamma, .. } = *ahead;
        let length = |change: &mut dyn Iterator<Item = f64>| -> f64 {
            change
                .zip(&self.dimensions)
                .filter(|(_, it)| it.kind != Kind::Clock)
                .map(|(value, _)| value.abs())
                .sum()
        };
        let stride = ahead
            .moves
            .iter()
            .map(|change| length(&mut change.iter().copied()))
            .fold(1.0, f64::max);
        let demonstrated = step_reward + gamma * self.value(next);
        let mut straight = None;
        for (goal, prize) in &ahead.goals {
            let steps = (length(&mut next.iter().zip(goal).map(|(a, b)| a - b)) / stride).ceil();
            if steps == 0.0 {
                return *prize;
            }
            let discount = gamma.powf(steps);
            let paid_steps = if gamma < 1.0 { (1.0 - discount) / (1.0 - gamma) } else { steps };
            straight = Some(
                (paid_steps * step_reward + discount * prize).max(straight.unwrap_or(f64::MIN)),
            );
        }
        straight.map_or(demonstrated, |straight| demonstrated + HOPE * (straight - demonstrated))
    }
}

impl Potential for Start {
    fn state_dim(&self) -> usize {
        self.dimensions.len()
    }

    fn actions(&self) -> usize {
        self.actions
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        match &self.choice {
            Choice::Nothing => values.fill(self.value(state)),
            Choice::Fitted { advice, weight } => {
                advice.write(state, values);
                let base = self.value(state);
                values.iter_mut().for_each(|value| *value = base + weight * *value);
            }
            Choice::Shown { table, actions, gap } => {
                let (base, mut index) = (self.value(state), [0]);
                table.write(state, &mut index);
                let shown = actions.get(&index[0]);
                for (action, value) in values.iter_mut().enumerate() {
                    *value =
                        if shown.is_none_or(|&shown| shown == action) { base } else { base - gap };
                }
            }
            Choice::Ahead(ahead) => {
                let next = &mut [0.0; Lookahead::MOST_DIMENSIONS][..state.len()];
                for (value, change) in values.iter_mut().zip(&ahead.moves) {
                    for (i, dimension) in self.dimensions.iter().enumerate() {
                        next[i] = (state[i] + change[i]).clamp(dimension.low, dimension.high);
                    }
                    *value = self.value_of_entering(next, ahead);
                }
            }
        }
        values.iter_mut().for_each(|value| *value -= self.initial);
    }
}

impl Lookahead {
    /// Lookups keep the next state on the stack.
    pub(super) const MOST_DIMENSIONS: usize = 32;
    /// Each lookup measures the distance to every goal.
    pub(super) const MOST_GOALS: usize = 64;
}
