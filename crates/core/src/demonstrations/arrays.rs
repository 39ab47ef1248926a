//! Parting plain arrays into episodes.

use super::episode::{ContinuousActions, Episode};
use super::flat::{Flat, check_dimension, count_states};
use super::invalid::{Result, invalid};
use crate::Status;

/// Episodes end to end, as a user's program holds them. `try_into` makes `Demonstrations` of them.
///
/// There is an action and a reward for every state, or for all but the last of each episode.
/// With no flags there is one episode.
#[derive(Clone, Copy, Debug, Default)]
pub struct Arrays<'a> {
    /// The number of values in a state.
    pub state_dim: usize,
    /// The states, row after row.
    pub states: &'a [f64],
    /// The actions, if they are discrete.
    pub actions: Option<&'a [usize]>,
    /// The actions, if they are continuous.
    pub continuous_actions: Option<ContinuousActions<'a>>,
    /// The rewards.
    pub rewards: Option<&'a [f64]>,
    /// For each state, whether an episode begins in it.
    pub episode_starts: Option<&'a [bool]>,
    /// For each step, or each episode, whether it ended the task.
    pub terminated: Option<&'a [bool]>,
    /// For each step, or each episode, whether it was the last that time allowed.
    pub truncated: Option<&'a [bool]>,
}

impl Arrays<'_> {
    pub(super) fn part(self) -> Result<Flat> {
        let Self { state_dim, states, actions, continuous_actions, rewards, .. } = self;
        if states.is_empty() {
            return Ok(Flat::new(state_dim));
        }
        check_dimension(state_dim)?;
        let rows = count_states(states, state_dim)?;
        let stops = self.stops(rows)?;
        // The rows of an array of `count` steps that belong to an episode.
        let rows_of = |name: &str, count: usize, index: usize| {
            let less = usize::from(count != rows);
            if count + less * stops.len() != rows {
                return Err(invalid!("there are {rows} states, but {count} {name}")
                    .help("give one for every state, or for all but each episode's last"));
            }
            let start = index.checked_sub(1).map_or(0, |before| stops[before]);
            Ok(start - index * less..stops[index] - (index + 1) * less)
        };
        let flag = |name, flags: Option<&[bool]>, index: usize| match flags {
            None => Ok(None),
            Some(flags) if flags.len() == stops.len() => Ok(Some(flags[index])),
            Some(flags) => {
                let own = &flags[rows_of(name, flags.len(), index)?];
                // The flag of the last step may stand one row above the final state.
                if own[..own.len().saturating_sub(2)].contains(&true) {
                    return Err(invalid!("the {name} end episode {index} before the next starts"));
                }
                Ok(Some(own.contains(&true)))
            }
        };
        let all = Episode { states, actions, continuous_actions, ..Episode::default() };
        let episode = |index| {
            let terminated = flag("terminated flags", self.terminated, index)?;
            let truncated = flag("truncated flags", self.truncated, index)?;
            let steps = rows_of("actions", all.action_count().unwrap_or(rows), index)?;
            let paid = rows_of("rewards", rewards.map_or(rows, <[_]>::len), index)?;
            let end = terminated.or(truncated.filter(|&is| is).map(|_| false));
            Ok(Episode {
                rewards: rewards.map(|rewards| &rewards[paid]),
                end: end.map(|terminated| Status::from_flags(terminated, true)),
                ..all.part(rows_of("states", rows, index)?, steps, state_dim)
            })
        };
        Flat::of(state_dim, (0..stops.len()).map(episode).collect::<Result<Vec<_>>>()?)
    }

    /// The row of states at which each episode stops.
    fn stops(&self, rows: usize) -> Result<Vec<usize>> {
        if let Some(starts) = self.episode_starts {
            if starts.len() != rows {
                return Err(invalid!("there are {rows} states, but {} start flags", starts.len()));
            }
            return Ok((1..rows).filter(|&row| starts[row]).chain([rows]).collect());
        }
        let flags = [self.terminated, self.truncated].into_iter().flatten();
        let count = flags.clone().map(<[_]>::len).min().unwrap_or(0);
        let ends = (1..count.min(rows)).filter(|&row| flags.clone().any(|flags| flags[row - 1]));
        // With fewer flags than states, each episode has its final state too.
        let finals = usize::from(count < rows);
        let stops = ends.enumerate().map(|(before, row)| row + finals * (before + 1));
        Ok(stops.filter(|&row| row < rows).chain([rows]).collect())
    }
}
