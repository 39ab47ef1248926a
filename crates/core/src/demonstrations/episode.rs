use std::ops::Range;

use crate::Status;

/// One episode, or as much of it as was recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Episode<'a> {
    /// Its states, row after row: one more than its actions, unless the final state is unknown.
    pub states: &'a [f64],
    /// The action taken from each state, if actions are discrete.
    pub actions: Option<&'a [usize]>,
    /// The action taken from each state, if actions are continuous.
    pub continuous_actions: Option<ContinuousActions<'a>>,
    /// The reward for each action.
    pub rewards: Option<&'a [f64]>,
    /// How its last step ended, if that is known.
    pub end: Option<Status>,
    /// The seed that the task drew from, if it is known.
    pub seed: Option<u64>,
}

/// Actions that are real numbers, or several numbers at once.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContinuousActions<'a> {
    /// The number of values in an action.
    pub dim: usize,
    /// The actions, row after row.
    pub values: &'a [f64],
}

impl Episode<'_> {
    /// The number of its actions, of either kind, if it has any.
    pub fn action_count(&self) -> Option<usize> {
        let continuous = self.continuous_actions.map(|all| all.values.len() / all.dim.max(1));
        self.actions.map(<[_]>::len).or(continuous)
    }

    /// Its actions or, without actions, its states less one.
    pub fn steps(&self, state_dim: usize) -> usize {
        self.action_count().unwrap_or_else(|| self.states.len() / state_dim - 1)
    }

    /// The episode as if it had been stopped after `steps`.
    pub fn cut(self, steps: usize, state_dim: usize) -> Self {
        if steps >= self.steps(state_dim) {
            return self;
        }
        Self { end: Some(Status::Truncated), ..self.part(0..steps + 1, 0..steps, state_dim) }
    }

    /// Some of its states and some of its steps, with its end and seed if they are still its own.
    ///
    /// # Panics
    /// If it has no such states or steps.
    pub fn part(self, states: Range<usize>, steps: Range<usize>, state_dim: usize) -> Self {
        let scaled = |rows: &Range<usize>, width| rows.start * width..rows.end * width;
        Self {
            states: &self.states[scaled(&states, state_dim)],
            actions: self.actions.map(|actions| &actions[steps.clone()]),
            continuous_actions: self.continuous_actions.map(|all| ContinuousActions {
                values: &all.values[scaled(&steps, all.dim)],
                ..all
            }),
            rewards: self.rewards.map(|rewards| &rewards[steps]),
            end: self.end.filter(|_| states.end * state_dim == self.states.len()),
            seed: self.seed.filter(|_| states.start == 0),
        }
    }
}
