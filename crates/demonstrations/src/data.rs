//! The demonstrations themselves.

use std::ops::Range;

use demoshape_core::{Spec, Status};
use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::{Error, Result};

/// One episode, or as much of it as was recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Episode<'a> {
    /// Its states, row after row: one more than its actions, unless the final state is unknown.
    pub states: &'a [f64],
    /// The action taken from each state.
    pub actions: Option<&'a [usize]>,
    /// The reward for each action.
    pub rewards: Option<&'a [f64]>,
    /// How its last step ended, if that is known.
    pub end: Option<Status>,
    /// The seed that the task drew from, if it is known.
    pub seed: Option<u64>,
}

/// Recorded episodes of one task: at least one, with finite values and matching lengths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Flat")]
pub struct Demonstrations(Flat);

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

    fn episode(&self, index: usize) -> Episode<'_> {
        let ([states, actions, rewards], mark) = (self.ranges(index), self.marks[index]);
        Episode {
            states: &self.states[states],
            actions: (!actions.is_empty()).then(|| &self.actions[actions]),
            rewards: (!rewards.is_empty()).then(|| &self.rewards[rewards]),
            end: mark.terminated.map(|terminated| Status::from_flags(terminated, true)),
            seed: mark.seed,
        }
    }
}

impl TryFrom<Flat> for Demonstrations {
    type Error = Error;

    fn try_from(flat: Flat) -> Result<Self> {
        let Some(last) = flat.marks.last().filter(|_| !flat.states.is_empty()) else {
            return Err(invalid!("the demonstration is empty"));
        };
        check_dimension(flat.state_dim)?;
        let stops = [last.states, last.actions, last.rewards];
        let mut ranges = (0..flat.marks.len()).flat_map(|index| flat.ranges(index));
        if stops != [flat.states.len(), flat.actions.len(), flat.rewards.len()]
            || ranges.any(|range| range.start > range.end)
        {
            return Err(invalid!("the episodes do not match the data"));
        }
        for index in 0..flat.marks.len() {
            check_episode(flat.episode(index), flat.state_dim)
                .map_err(|error| error.at(format!("episode {index}")))?;
        }
        Ok(Self(flat))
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

fn count_states(states: &[f64], state_dim: usize) -> Result<usize> {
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

impl Episode<'_> {
    /// Its actions or, without actions, its states less one.
    pub(crate) fn steps(&self, state_dim: usize) -> usize {
        self.actions.map_or(self.states.len() / state_dim - 1, <[_]>::len)
    }

    /// The episode as if it had been stopped after `steps`.
    pub(crate) fn cut(self, steps: usize, state_dim: usize) -> Self {
        if steps >= self.steps(state_dim) {
            return self;
        }
        Self {
            states: &self.states[..(steps + 1) * state_dim],
            actions: self.actions.map(|actions| &actions[..steps]),
            rewards: self.rewards.map(|rewards| &rewards[..steps]),
            end: Some(Status::Truncated),
            ..self
        }
    }
}

impl Demonstrations {
    /// Demonstrations made of whole episodes.
    pub fn from_episodes<'a>(
        state_dim: usize,
        episodes: impl IntoIterator<Item = Episode<'a>>,
    ) -> Result<Self> {
        let mut flat = Flat::new(state_dim);
        episodes.into_iter().for_each(|episode| flat.push(episode));
        flat.try_into()
    }

    /// Demonstrations from states laid row after row.
    ///
    /// `episode_starts` has a flag for each state; without it there is one episode. There is an
    /// action and a reward for every state, or for all but the last of each episode.
    pub fn from_arrays(
        state_dim: usize,
        states: &[f64],
        actions: Option<&[usize]>,
        rewards: Option<&[f64]>,
        episode_starts: Option<&[bool]>,
    ) -> Result<Self> {
        if states.is_empty() {
            return Self::from_episodes(state_dim, []);
        }
        check_dimension(state_dim)?;
        let rows = count_states(states, state_dim)?;
        let starts = episode_starts.unwrap_or_default();
        if episode_starts.is_some() && starts.len() != rows {
            return Err(invalid!("there are {rows} states, but {} start flags", starts.len()));
        }
        let stops: Vec<_> = (1..starts.len()).filter(|&row| starts[row]).chain([rows]).collect();
        let (actions_less, rewards_less) = {
            let less = |name, count: Option<usize>| match count {
                Some(count) if count + stops.len() == rows => Ok(1),
                Some(count) if count != rows => {
                    Err(invalid!("there are {rows} states, but {count} {name}")
                        .help("give one for every state, or for all but each episode's last"))
                }
                _ => Ok(0),
            };
            (less("actions", actions.map(<[_]>::len))?, less("rewards", rewards.map(<[_]>::len))?)
        };
        let episodes = stops.iter().enumerate().map(|(index, &stop)| {
            let start = index.checked_sub(1).map_or(0, |before| stops[before]);
            let range = |less: usize| start - index * less..stop - (index + 1) * less;
            Episode {
                states: &states[start * state_dim..stop * state_dim],
                actions: actions.map(|actions| &actions[range(actions_less)]),
                rewards: rewards.map(|rewards| &rewards[range(rewards_less)]),
                ..Episode::default()
            }
        });
        Self::from_episodes(state_dim, episodes)
    }

    /// The episodes of all `parts`, each with what it had.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut parts = parts.into_iter();
        let mut all = parts.next().map(|first| first.0).unwrap_or_default();
        for part in parts {
            if part.state_dim() != all.state_dim {
                let (these, those) = (part.state_dim(), all.state_dim);
                let error = invalid!("the state has {these} values, but earlier ones have {those}");
                return Err(part.place(error, 0, None));
            }
            let sources = part.0.sources.0.iter().cloned();
            all.sources.0.push((all.marks.len(), String::new()));
            all.sources.0.extend(sources.map(|(first, name)| (first + all.marks.len(), name)));
            part.episodes().for_each(|episode| all.push(episode));
        }
        all.try_into()
    }

    /// The number of values in a state.
    pub fn state_dim(&self) -> usize {
        self.0.state_dim
    }

    /// The episodes, in order.
    pub fn episodes(&self) -> impl ExactSizeIterator<Item = Episode<'_>> + Clone {
        (0..self.0.marks.len()).map(|index| self.0.episode(index))
    }

    /// The number of actions. An episode without actions counts its states less one.
    pub fn steps(&self) -> usize {
        self.episodes().map(|episode| episode.steps(self.state_dim())).sum()
    }

    /// Whether any episode has actions.
    pub fn has_actions(&self) -> bool {
        !self.0.actions.is_empty()
    }

    /// Whether any episode has rewards.
    pub fn has_rewards(&self) -> bool {
        !self.0.rewards.is_empty()
    }

    /// Whether these are trajectories. Unordered pairs are held as episodes of one state and
    /// no end, so this is false when most episodes are such.
    pub fn is_ordered(&self) -> bool {
        let lone = self.episodes().filter(|episode| episode.states.len() == self.state_dim());
        2 * lone.filter(|episode| episode.end.is_none()).count() <= self.episodes().len()
    }

    /// The mean return of the episodes that have rewards. Unordered pairs have none.
    pub fn mean_return(&self) -> Option<f64> {
        let rewarded = self.episodes().filter(|episode| episode.rewards.is_some()).count();
        let total: f64 = self.0.rewards.iter().sum();
        (rewarded > 0 && self.is_ordered()).then(|| total / rewarded as f64)
    }

    /// The same episodes without actions or rewards.
    pub fn states_only(&self) -> Self {
        self.derive(self.episodes().map(|all| Episode { actions: None, rewards: None, ..all }))
    }

    /// The first `steps` steps, and at least one. An episode that this cuts is truncated.
    pub fn first_steps(&self, steps: usize) -> Self {
        let mut left = steps.max(1);
        self.derive(self.episodes().map_while(|episode| {
            let kept = (left > 0).then(|| episode.cut(left, self.state_dim()))?;
            left -= kept.steps(self.state_dim());
            Some(kept)
        }))
    }

    /// The states of all episodes, row after row.
    pub(crate) fn all_states(&self) -> &[f64] {
        &self.0.states
    }

    /// Demonstrations made of sound parts of these, which need no second check.
    pub(crate) fn derive<'a>(&self, episodes: impl IntoIterator<Item = Episode<'a>>) -> Self {
        let mut flat = Flat { sources: self.0.sources.clone(), ..Flat::new(self.state_dim()) };
        episodes.into_iter().for_each(|episode| flat.push(episode));
        Self(flat)
    }

    pub(crate) fn named(mut self, name: impl ToString) -> Self {
        self.0.sources = Sources(vec![(0, name.to_string())]);
        self
    }

    /// `error`, placed in the file that an episode came from, and at one of its steps.
    pub(crate) fn place(&self, error: Error, episode: usize, step: Option<usize>) -> Error {
        let source = self.0.sources.0.iter().rfind(|(first, _)| *first <= episode);
        let (first, name) = source.map_or((0, ""), |(first, name)| (*first, name.as_str()));
        let error = match step {
            Some(step) => error.at(format!("episode {}, step {step}", episode - first)),
            None => error,
        };
        if name.is_empty() { error } else { error.at(name) }
    }
}
