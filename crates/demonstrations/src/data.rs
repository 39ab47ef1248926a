//! The demonstrations themselves.

use demoshape_core::Status;
use serde::{Deserialize, Serialize};

use crate::error::invalid;
use crate::flat::{Flat, Sources, check_dimension, count_states};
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

impl TryFrom<Flat> for Demonstrations {
    type Error = Error;

    fn try_from(flat: Flat) -> Result<Self> {
        flat.check().map(|()| Self(flat))
    }
}

impl Episode<'_> {
    /// Its actions or, without actions, its states less one.
    pub fn steps(&self, state_dim: usize) -> usize {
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
    pub fn states(&self) -> &[f64] {
        &self.0.states
    }

    /// Every state that has an action, row after row, and those actions.
    pub fn pairs(&self) -> (Vec<f64>, &[usize]) {
        let acted_in = self.episodes().flat_map(|episode| {
            &episode.states[..episode.actions.unwrap_or_default().len() * self.state_dim()]
        });
        (acted_in.copied().collect(), &self.0.actions)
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
