//! The demonstrations themselves.

use serde::{Deserialize, Serialize, Serializer};

use super::arrays::Arrays;
use super::episode::Episode;
use super::flat::Flat;
use super::invalid::{Invalid, Result, invalid};

/// Recorded episodes of one task, with finite values and matching lengths.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Flat")]
pub struct Demonstrations {
    pub(super) flat: Flat,
    /// The first episode and the name of each file. They serve messages, and are no part of the
    /// value.
    sources: Vec<(usize, String)>,
}

impl PartialEq for Demonstrations {
    fn eq(&self, other: &Self) -> bool {
        self.flat == other.flat
    }
}

impl Serialize for Demonstrations {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.flat.serialize(serializer)
    }
}

impl TryFrom<Flat> for Demonstrations {
    type Error = Invalid;

    fn try_from(flat: Flat) -> Result<Self> {
        flat.check().map(|()| Self { flat, sources: Vec::new() })
    }
}

impl TryFrom<Arrays<'_>> for Demonstrations {
    type Error = Invalid;

    fn try_from(arrays: Arrays<'_>) -> Result<Self> {
        arrays.part()?.try_into()
    }
}

impl Demonstrations {
    /// No demonstrations at all, for a method that needs none. Nothing else makes an empty value,
    /// and no file holds one.
    pub fn none(state_dim: usize) -> Self {
        Self { flat: Flat::new(state_dim), sources: Vec::new() }
    }

    /// Demonstrations made of whole episodes.
    pub fn from_episodes<'a>(
        state_dim: usize,
        episodes: impl IntoIterator<Item = Episode<'a>>,
    ) -> Result<Self> {
        Flat::of(state_dim, episodes)?.try_into()
    }

    /// Demonstrations from the usual fields of [`Arrays`].
    pub fn from_arrays(
        state_dim: usize,
        states: &[f64],
        actions: Option<&[usize]>,
        rewards: Option<&[f64]>,
        episode_starts: Option<&[bool]>,
    ) -> Result<Self> {
        Arrays { state_dim, states, actions, rewards, episode_starts, ..Arrays::default() }
            .try_into()
    }

    /// The episodes of all `parts`, each with what it had.
    pub fn merge(parts: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut parts = parts.into_iter();
        let Some(mut all) = parts.next() else { return Flat::default().try_into() };
        for part in parts {
            let (these, those) = (part.state_dim(), all.state_dim());
            if these != those {
                let error = invalid!("the state has {these} values, but earlier ones have {those}");
                return Err(part.place(error, 0, None));
            }
            let before = all.episodes().len();
            all.sources.push((before, String::new()));
            all.sources.extend(part.sources.iter().map(|(at, name)| (before + at, name.clone())));
            let pushed = part.episodes().try_for_each(|episode| all.flat.push(episode));
            pushed.map_err(|error| part.place(error, 0, None))?;
        }
        Ok(all)
    }

    /// The number of values in a state.
    pub fn state_dim(&self) -> usize {
        self.flat.state_dim
    }

    /// The episodes, in order.
    pub fn episodes(&self) -> impl ExactSizeIterator<Item = Episode<'_>> + Clone {
        (0..self.flat.marks.len()).map(|index| self.flat.episode(index))
    }

    /// The number of actions. An episode without actions counts its states less one.
    pub fn steps(&self) -> usize {
        self.episodes().map(|episode| episode.steps(self.state_dim())).sum()
    }

    /// Whether any episode has discrete actions.
    pub fn has_actions(&self) -> bool {
        !self.flat.actions.is_empty()
    }

    /// The number of values in an action, if the actions are continuous.
    pub fn action_dim(&self) -> Option<usize> {
        (self.flat.action_dim > 0).then_some(self.flat.action_dim)
    }

    /// Whether any episode has rewards.
    pub fn has_rewards(&self) -> bool {
        !self.flat.rewards.is_empty()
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
        let total: f64 = self.flat.rewards.iter().sum();
        (rewarded > 0 && self.is_ordered()).then(|| total / rewarded as f64)
    }

    /// The same episodes without actions or rewards.
    pub fn states_only(&self) -> Self {
        let bare =
            |Episode { states, end, seed, .. }| Episode { states, end, seed, ..Episode::default() };
        self.parts(self.episodes().map(bare))
    }

    /// The first `steps` steps, and at least one. An episode that this cuts is truncated.
    pub fn first_steps(&self, steps: usize) -> Self {
        let mut left = steps.max(1);
        self.parts(self.episodes().map_while(|episode| {
            let kept = (left > 0).then(|| episode.cut(left, self.state_dim()))?;
            left -= kept.steps(self.state_dim());
            Some(kept)
        }))
    }

    /// The states of all episodes, row after row.
    pub fn states(&self) -> &[f64] {
        &self.flat.states
    }

    /// Every state that has a discrete action, row after row, and those actions.
    pub fn pairs(&self) -> (Vec<f64>, &[usize]) {
        let acted_in = self.episodes().flat_map(|episode| {
            &episode.states[..episode.actions.unwrap_or_default().len() * self.state_dim()]
        });
        (acted_in.copied().collect(), &self.flat.actions)
    }

    /// Other episodes from the same files, such as these after a repair.
    pub fn with_episodes<'a>(
        &self,
        episodes: impl IntoIterator<Item = Episode<'a>>,
    ) -> Result<Self> {
        let all = Self::from_episodes(self.state_dim(), episodes)?;
        Ok(Self { sources: self.sources.clone(), ..all })
    }

    fn parts<'a>(&self, episodes: impl IntoIterator<Item = Episode<'a>>) -> Self {
        self.with_episodes(episodes).expect("parts of sound episodes are sound")
    }

    /// The same demonstrations, which messages will call `name`.
    pub fn named(self, name: impl ToString) -> Self {
        Self { sources: vec![(0, name.to_string())], ..self }
    }

    /// `error`, placed in the file that an episode came from, and at one of its steps.
    pub(super) fn place(&self, error: Invalid, episode: usize, step: Option<usize>) -> Invalid {
        let source = self.sources.iter().rfind(|(first, _)| *first <= episode);
        let (first, name) = source.map_or((0, ""), |(first, name)| (*first, name.as_str()));
        let error = match step {
            Some(step) => error.at(format!("episode {}, step {step}", episode - first)),
            None => error,
        };
        if name.is_empty() { error } else { error.at(name) }
    }
}
