//! How episodes are stored, and what makes them sound.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::episode::{ContinuousActions, Episode};
use super::invalid::{Result, invalid};
use crate::{Spec, Status};

/// All episodes end to end, not yet checked. `try_into` makes `Demonstrations` of it without a
/// copy. Its fields are version 2 of the `.demo` file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Flat {
    /// The number of values in a state.
    pub state_dim: usize,
    /// The states, row after row.
    pub states: Vec<f64>,
    /// The actions, if they are discrete.
    pub actions: Vec<usize>,
    /// The rewards.
    pub rewards: Vec<f64>,
    /// One for each episode.
    pub marks: Vec<Mark>,
    /// The number of values in a continuous action, or 0 if there are none.
    pub action_dim: usize,
    /// The actions, row after row, if they are continuous.
    pub continuous_actions: Vec<f64>,
}

/// Where an episode stops in each array, and what else is known of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    /// The state values up to its end.
    pub states: usize,
    /// The actions, of either kind, up to its end.
    pub actions: usize,
    /// The rewards up to its end.
    pub rewards: usize,
    /// Whether its last step terminated.
    pub terminated: Option<bool>,
    /// The seed that the task drew from.
    pub seed: Option<u64>,
}

impl Flat {
    /// No episodes yet.
    pub fn new(state_dim: usize) -> Self {
        Self { state_dim, ..Self::default() }
    }

    pub(super) fn of<'a>(
        state_dim: usize,
        episodes: impl IntoIterator<Item = Episode<'a>>,
    ) -> Result<Self> {
        let mut flat = Self::new(state_dim);
        episodes.into_iter().try_for_each(|episode| flat.push(episode)).map(|()| flat)
    }

    /// Adds an episode, unless its actions are of another kind than the earlier ones.
    pub fn push(&mut self, episode: Episode<'_>) -> Result<()> {
        let continuous = episode.continuous_actions.filter(|all| !all.values.is_empty());
        let discrete = episode.actions.filter(|all| !all.is_empty());
        if let Some(dim) = continuous.map(|all| all.dim).or(discrete.map(|_| 0)) {
            if self.action_count() > 0 && dim != self.action_dim {
                let [these, those] = [dim, self.action_dim].map(|dim| match dim {
                    0 => "discrete".into(),
                    dim => format!("continuous, of {dim} values"),
                });
                return Err(invalid!("the actions are {these}, but earlier ones are {those}"));
            }
            self.action_dim = dim;
        }
        self.states.extend_from_slice(episode.states);
        self.actions.extend(discrete.unwrap_or_default());
        self.continuous_actions.extend(continuous.map_or(&[][..], |all| all.values));
        self.rewards.extend_from_slice(episode.rewards.unwrap_or_default());
        self.close(episode.end, episode.seed);
        Ok(())
    }

    /// Makes an episode of all that was added since the last.
    pub fn close(&mut self, end: Option<Status>, seed: Option<u64>) {
        self.marks.push(Mark {
            states: self.states.len(),
            actions: self.action_count(),
            rewards: self.rewards.len(),
            terminated: end.map(|end| end == Status::Terminated),
            seed,
        });
    }

    fn action_count(&self) -> usize {
        self.continuous_actions.len().checked_div(self.action_dim).unwrap_or(self.actions.len())
    }

    fn ranges(&self, index: usize) -> [Range<usize>; 3] {
        let from = index.checked_sub(1).map_or_else(Mark::default, |before| self.marks[before]);
        let to = self.marks[index];
        [from.states..to.states, from.actions..to.actions, from.rewards..to.rewards]
    }

    pub(super) fn episode(&self, index: usize) -> Episode<'_> {
        let ([states, actions, rewards], mark) = (self.ranges(index), self.marks[index]);
        let dim = self.action_dim;
        let values = &self.continuous_actions[actions.start * dim..actions.end * dim];
        Episode {
            states: &self.states[states],
            actions: (dim == 0 && !actions.is_empty()).then(|| &self.actions[actions]),
            continuous_actions: (!values.is_empty()).then_some(ContinuousActions { dim, values }),
            rewards: (!rewards.is_empty()).then(|| &self.rewards[rewards]),
            end: mark.terminated.map(|terminated| Status::from_flags(terminated, true)),
            seed: mark.seed,
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let Some(last) = self.marks.last().filter(|_| !self.states.is_empty()) else {
            return Err(invalid!("the demonstration is empty"));
        };
        check_dimension(self.state_dim)?;
        let (dim, values) = (self.action_dim, self.continuous_actions.len());
        if !values.is_multiple_of(dim) || dim > 0 && (values == 0 || !self.actions.is_empty()) {
            return Err(invalid!("{values} values do not make continuous actions of {dim} each"));
        }
        let stops = [last.states, last.actions, last.rewards];
        let mut ranges = (0..self.marks.len()).flat_map(|index| self.ranges(index));
        if stops != [self.states.len(), self.action_count(), self.rewards.len()]
            || ranges.any(|range| range.start > range.end)
        {
            return Err(invalid!("the episodes do not match the data"));
        }
        for index in 0..self.marks.len() {
            check_episode(self.episode(index), self.state_dim)
                .map_err(|error| error.at(format!("episode {index}")))?;
        }
        Ok(())
    }
}

pub(super) fn check_dimension(state_dim: usize) -> Result<()> {
    let most = Spec::MAX_DIMENSIONS;
    if !(1..=most).contains(&state_dim) {
        return Err(invalid!("a state must have 1 to {most} values, but these have {state_dim}"));
    }
    Ok(())
}

/// Where the first NaN or infinity is.
pub fn first_not_finite(values: &[f64]) -> Option<usize> {
    // A loop with no early exit runs on vectors.
    let all_finite = values.iter().fold(true, |all, value| all & (value.abs() <= f64::MAX));
    if all_finite { None } else { values.iter().position(|value| !value.is_finite()) }
}

pub(super) fn count_states(states: &[f64], state_dim: usize) -> Result<usize> {
    if states.is_empty() || !states.len().is_multiple_of(state_dim) {
        return Err(invalid!("{} values do not make states of {state_dim} each", states.len()));
    }
    Ok(states.len() / state_dim)
}

fn check_episode(episode: Episode<'_>, state_dim: usize) -> Result<()> {
    let states = count_states(episode.states, state_dim)?;
    let (actions, rewards) = (episode.action_count(), episode.rewards.map(<[_]>::len));
    for (name, count) in [("actions", actions), ("rewards", rewards)] {
        if let Some(count) = count.filter(|&count| count != states && count + 1 != states) {
            return Err(invalid!("there are {states} states, but {count} {name}"));
        }
    }
    if let Some((actions, rewards)) = actions.zip(rewards).filter(|(a, r)| a != r) {
        return Err(invalid!("there are {actions} actions, but {rewards} rewards"));
    }
    let rewards = episode.rewards.unwrap_or_default();
    let continuous = episode.continuous_actions.map(|all| ("action", all.values, all.dim));
    let numbers = [("state", episode.states, state_dim), ("reward", rewards, 1)];
    for (name, values, width) in numbers.into_iter().chain(continuous) {
        if let Some(at) = first_not_finite(values) {
            let error = invalid!("the {name} holds {}, which is not a finite number", values[at]);
            return Err(error.at(format!("step {}", at / width)));
        }
    }
    let actions = episode.actions.unwrap_or_default();
    if let Some(at) = actions.iter().position(|&action| action >= Spec::MAX_ACTIONS) {
        let error = invalid!("action {} is not under {}", actions[at], Spec::MAX_ACTIONS);
        return Err(error.at(format!("step {at}")));
    }
    Ok(())
}
