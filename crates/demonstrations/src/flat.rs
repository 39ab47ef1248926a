//! How episodes are stored, and what makes them sound.

use std::ops::Range;

use demoshape_core::{Spec, Status};
use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::{Episode, Result};

/// All episodes end to end. Its fields are version 1 of the `.demo` file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Flat {
    pub(crate) state_dim: usize,
    pub(crate) states: Vec<f64>,
    pub(crate) actions: Vec<usize>,
    pub(crate) rewards: Vec<f64>,
    pub(crate) marks: Vec<Mark>,
    #[serde(skip)]
    pub(crate) sources: Sources,
}

/// Where an episode stops in each array, and what else is known of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub(crate) states: usize,
    pub(crate) actions: usize,
    pub(crate) rewards: usize,
    pub(crate) terminated: Option<bool>,
    pub(crate) seed: Option<u64>,
}

/// The first episode and the name of each file. They serve messages, and are no part of the value.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sources(pub(crate) Vec<(usize, String)>);

impl PartialEq for Sources {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Flat {
    pub(crate) fn new(state_dim: usize) -> Self {
        Self { state_dim, ..Self::default() }
    }

    pub(crate) fn push(&mut self, episode: Episode<'_>) {
        self.states.extend_from_slice(episode.states);
        self.actions.extend_from_slice(episode.actions.unwrap_or_default());
        self.rewards.extend_from_slice(episode.rewards.unwrap_or_default());
        self.close(episode.end, episode.seed);
    }

    /// Makes an episode of all that was added since the last.
    pub(crate) fn close(&mut self, end: Option<Status>, seed: Option<u64>) {
        self.marks.push(Mark {
            states: self.states.len(),
            actions: self.actions.len(),
            rewards: self.rewards.len(),
            terminated: end.map(|end| end == Status::Terminated),
            seed,
        });
    }

    pub(crate) fn append(&mut self, more: Self) {
        if self.marks.is_empty() {
            *self = more;
        } else {
            (0..more.marks.len()).for_each(|index| self.push(more.episode(index)));
        }
    }

    fn ranges(&self, index: usize) -> [Range<usize>; 3] {
        let from = index.checked_sub(1).map_or_else(Mark::default, |before| self.marks[before]);
        let to = self.marks[index];
        [from.states..to.states, from.actions..to.actions, from.rewards..to.rewards]
    }

    pub(crate) fn episode(&self, index: usize) -> Episode<'_> {
        let ([states, actions, rewards], mark) = (self.ranges(index), self.marks[index]);
        Episode {
            states: &self.states[states],
            actions: (!actions.is_empty()).then(|| &self.actions[actions]),
            rewards: (!rewards.is_empty()).then(|| &self.rewards[rewards]),
            end: mark.terminated.map(|terminated| Status::from_flags(terminated, true)),
            seed: mark.seed,
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        let Some(last) = self.marks.last().filter(|_| !self.states.is_empty()) else {
            return Err(invalid!("the demonstration is empty"));
        };
        check_dimension(self.state_dim)?;
        let stops = [last.states, last.actions, last.rewards];
        let mut ranges = (0..self.marks.len()).flat_map(|index| self.ranges(index));
        if stops != [self.states.len(), self.actions.len(), self.rewards.len()]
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

pub(crate) fn check_dimension(state_dim: usize) -> Result<()> {
    let most = Spec::MAX_DIMENSIONS;
    if !(1..=most).contains(&state_dim) {
        return Err(invalid!("a state must have 1 to {most} values, but these have {state_dim}"));
    }
    Ok(())
}

pub(crate) fn first_not_finite(values: &[f64]) -> Option<usize> {
    // A loop with no early exit runs on vectors.
    let all_finite = values.iter().fold(true, |all, value| all & (value.abs() <= f64::MAX));
    if all_finite { None } else { values.iter().position(|value| !value.is_finite()) }
}

pub(crate) fn count_states(states: &[f64], state_dim: usize) -> Result<usize> {
    if states.is_empty() || !states.len().is_multiple_of(state_dim) {
        return Err(invalid!("{} values do not make states of {state_dim} each", states.len()));
    }
    Ok(states.len() / state_dim)
}

fn check_episode(episode: Episode<'_>, state_dim: usize) -> Result<()> {
    let states = count_states(episode.states, state_dim)?;
    let (actions, rewards) = (episode.actions.map(<[_]>::len), episode.rewards.map(<[_]>::len));
    for (name, count) in [("actions", actions), ("rewards", rewards)] {
        if let Some(count) = count.filter(|&count| count != states && count + 1 != states) {
            return Err(invalid!("there are {states} states, but {count} {name}"));
        }
    }
    if let Some((actions, rewards)) = actions.zip(rewards).filter(|(a, r)| a != r) {
        return Err(invalid!("there are {actions} actions, but {rewards} rewards"));
    }
    let rewards = episode.rewards.unwrap_or_default();
    for (name, values, width) in [("state", episode.states, state_dim), ("reward", rewards, 1)] {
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
