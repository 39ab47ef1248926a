//! The potential for a learner that is not ours.

use std::borrow::Cow;

use demoshape_core::{Dimension, Kind, Status};
use demoshape_demonstrations::{Demonstrations, Episode};
use demoshape_potentials::{Discount, FittedValue, Reading, Walk};

use crate::{Error, Result};

/// A state potential for a learner of your own with the discount `gamma`: the [`FittedValue`] of the
/// demonstrations. It needs no actions.
///
/// Without rewards, each step is taken to cost 1, so that an ending is a goal. Where that is not
/// so, use [`Unrecorded::potential`].
pub fn fixed_potential(
    demonstrations: &Demonstrations,
    dimensions: &[Dimension],
    gamma: f64,
) -> Result<FittedValue> {
    Unrecorded::default().potential(demonstrations, dimensions, gamma)
}

/// What to assume of a task where its recording does not say.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unrecorded {
    /// The reward of a step, if no episode has rewards.
    pub step_reward: f64,
    /// Likewise, the reward of a step that terminates.
    pub last_reward: f64,
    /// An episode whose end is unknown was cut if it is this long, and otherwise terminated.
    /// Without it, the longest episodes were cut if there are several, and others are shorter or
    /// the rewards vary.
    pub horizon: Option<usize>,
}

impl Default for Unrecorded {
    fn default() -> Self {
        Self { step_reward: -1.0, last_reward: -1.0, horizon: None }
    }
}

impl Unrecorded {
    /// [`fixed_potential`], under these assumptions.
    pub fn potential(
        self,
        demonstrations: &Demonstrations,
        dimensions: &[Dimension],
        gamma: f64,
    ) -> Result<FittedValue> {
        let state_dim = demonstrations.state_dim();
        if !demonstrations.is_ordered() {
            return Err(Error::Config(
                "the potential needs trajectories, but the demonstration is unordered pairs".into(),
            ));
        }
        if state_dim != dimensions.len() {
            let expected = dimensions.len();
            return Err(Error::Config(format!(
                "the demonstrated states have {state_dim} values, but the task's have {expected}"
            )));
        }
        let horizon = self.horizon.unwrap_or_else(|| shared_length(demonstrations));
        let episodes = demonstrations.episodes();
        let episodes = episodes.filter(|it| it.rewards.is_some() == demonstrations.has_rewards());
        let parts: Vec<_> = episodes.map(|it| self.completed(it, state_dim, horizon)).collect();
        let walks: Vec<_> =
            parts.iter().map(|(states, rewards)| Walk { states, rewards }).collect();
        let reading = |dimension: &Dimension| match dimension.kind {
            Kind::Real | Kind::Integer => Reading::Amount,
            Kind::Label => Reading::Label,
            Kind::Clock => Reading::Ignored,
        };
        let readings: Vec<_> = dimensions.iter().map(reading).collect();
        Ok(FittedValue::new(&walks, &readings, Discount::new(gamma)?)?)
    }

    /// The states and rewards of an episode's [`Walk`].
    fn completed(
        self,
        episode: Episode<'_>,
        state_dim: usize,
        horizon: usize,
    ) -> (&[f64], Cow<'_, [f64]>) {
        let rows = episode.states.len() / state_dim;
        let terminated = episode.end.map_or(rows < horizon, |end| end == Status::Terminated);
        let recorded = episode.rewards.map_or(episode.steps(state_dim), <[_]>::len);
        let steps = if terminated { recorded } else { recorded.min(rows - 1) };
        let assumed =
            |step| if terminated && step == steps { self.last_reward } else { self.step_reward };
        let rewards = match episode.rewards {
            Some(rewards) => rewards[..steps].into(),
            None => (1..=steps).map(assumed).collect(),
        };
        (&episode.states[..(steps + usize::from(!terminated)) * state_dim], rewards)
    }
}

/// The states in the longest episodes, if they look cut by a time limit.
fn shared_length(demonstrations: &Demonstrations) -> usize {
    let lengths = demonstrations.episodes().map(|it| it.states.len() / demonstrations.state_dim());
    let longest = lengths.clone().max().unwrap_or(0);
    let sharing = lengths.clone().filter(|&length| length == longest).count();
    let rewards = demonstrations.episodes().flat_map(|it| it.rewards.unwrap_or_default());
    let vary = rewards.clone().zip(rewards.skip(1)).any(|(a, b)| a != b);
    if sharing > 1 && (sharing < lengths.len() || vary) { longest } else { usize::MAX }
}
