use std::borrow::Cow;

use demoshape_core::{Dimension, Kind};
use demoshape_potentials::{Discount, Progress, Trajectory};

use super::inference::Step;
use super::survey::Rewards;
use crate::Error;

/// States that differ in a label are this far apart, where a whole range is 1.
const LABEL_DISTANCE: f64 = 1e4;

/// The scale of a label, and the distance within which states have the same labels.
pub(super) const LABEL_SCALE: f64 = 1.0 / LABEL_DISTANCE;
pub(super) const REACH: f64 = LABEL_DISTANCE / 2.0;

/// One demonstrated episode.
#[derive(Clone, Debug)]
pub struct Demonstrated {
    /// Its states, row after row. The final one may be missing if there are actions or rewards.
    pub states: Vec<f64>,
    /// The action taken from each state.
    pub actions: Option<Vec<usize>>,
    /// The reward of each step.
    pub rewards: Option<Vec<f64>>,
    /// Whether the task itself ended it.
    pub terminated: bool,
}

impl Demonstrated {
    pub(super) fn steps(&self, state_dim: usize) -> usize {
        let recorded = self.actions.as_ref().map(Vec::len).or(self.rewards.as_ref().map(Vec::len));
        recorded.unwrap_or((self.states.len() / state_dim).saturating_sub(1))
    }

    pub(super) fn check(&self, state_dim: usize, actions: usize) -> Result<(), Error> {
        let (steps, states) = (self.steps(state_dim), self.states.len() / state_dim);
        Error::check_equal(
            "the values in a demonstration",
            states.clamp(steps, steps + 1) * state_dim,
            self.states.len(),
        )?;
        Error::check_equal(
            "the rewards in a demonstration",
            steps,
            self.rewards.as_ref().map_or(steps, Vec::len),
        )?;
        let numbers = self.states.iter().chain(self.rewards.iter().flatten());
        Error::check_equal(
            "demonstrated numbers that are not finite",
            0,
            numbers.filter(|it| !it.is_finite()).count(),
        )?;
        let strays = self.actions.iter().flatten().filter(|&&action| action >= actions);
        Error::check_equal("demonstrated actions that the task does not have", 0, strays.count())
    }

    /// Its own rewards, or else the `assumed` ones.
    pub(super) fn rewards_or(&self, assumed: Rewards, state_dim: usize) -> Cow<'_, [f64]> {
        let steps = self.steps(state_dim);
        let assume =
            |step| if self.terminated && step == steps { assumed.end } else { assumed.step };
        self.rewards.as_deref().map_or_else(|| (1..=steps).map(assume).collect(), Cow::Borrowed)
    }

    /// The steps whose next state is known.
    pub(super) fn transitions(&self, state_dim: usize) -> impl Iterator<Item = Step<'_>> {
        let pairs = self.states.chunks(state_dim).zip(self.states.chunks(state_dim).skip(1));
        pairs
            .enumerate()
            .map(|(time, (state, next))| (state, self.actions.as_ref().map(|it| it[time]), next))
    }

    /// Each state with the action taken from it.
    pub(super) fn pairs(&self, state_dim: usize) -> impl Iterator<Item = (&[f64], usize)> {
        self.states.chunks(state_dim).zip(self.actions.iter().flatten().copied())
    }

    /// The fixed form of `guided`'s potential, for any learner: [`Progress`] along `episodes`, from
    /// them alone.
    ///
    /// An episode without rewards is taken to cost 1 a step. One that was cut short is taken to go on
    /// as it went if its steps pay. If they do not, it is used only when none terminated.
    pub fn fixed_potential(
        episodes: &[Self],
        dimensions: &[Dimension],
        discount: Discount,
    ) -> Result<Progress, Error> {
        let state_dim = dimensions.len().max(1);
        episodes.iter().try_for_each(|episode| episode.check(state_dim, usize::MAX))?;
        let rewards = || episodes.iter().flat_map(|episode| episode.rewards.iter().flatten());
        let pays = 2 * rewards().filter(|&&reward| reward > 0.0).count() > rewards().count();
        let longest = episodes.iter().map(|episode| episode.steps(state_dim)).max().unwrap_or(0);
        let mean = rewards().sum::<f64>() / rewards().count() as f64;
        let then =
            if pays { mean * (1.0 - discount.get()).recip().min(longest as f64) } else { 0.0 };

        let needs_an_end = !pays && episodes.iter().any(|episode| episode.terminated);
        let chosen: Vec<&Self> =
            episodes.iter().filter(|episode| episode.terminated || !needs_an_end).collect();
        let progress =
            progress(&chosen, dimensions, Rewards { step: -1.0, end: -1.0 }, discount, then)?;
        let least = progress.values().iter().copied().fold(f64::INFINITY, f64::min);
        Ok(progress.within(REACH, least))
    }
}

/// Progress along `episodes`, where `unknown` is the value of what they do not show: what follows
/// a cut, and states with labels that they never had.
pub(super) fn progress(
    episodes: &[&Demonstrated],
    dimensions: &[Dimension],
    assumed: Rewards,
    discount: Discount,
    unknown: f64,
) -> Result<Progress, Error> {
    let state_dim = dimensions.len();
    let rewards: Vec<_> =
        episodes.iter().map(|episode| episode.rewards_or(assumed, state_dim)).collect();
    let trajectories = episodes.iter().zip(&rewards).map(|(episode, rewards)| Trajectory {
        states: &episode.states[..rewards.len() * state_dim],
        rewards,
        then: (!episode.terminated).then_some(unknown),
    });
    let progress = Progress::new(
        &trajectories.collect::<Vec<_>>(),
        &scales(dimensions, LABEL_SCALE),
        discount,
    )?;
    Ok(progress.within(REACH, unknown))
}

/// Each dimension's range, but `label` for a label, and ∞ for the clock.
pub(super) fn scales(dimensions: &[Dimension], label: f64) -> Vec<f64> {
    let scale = |dimension: &Dimension| match dimension.kind {
        Kind::Label => label,
        Kind::Real | Kind::Integer if dimension.high > dimension.low => {
            dimension.high - dimension.low
        }
        _ => f64::INFINITY,
    };
    dimensions.iter().map(scale).collect()
}

/// The episodes' states with their actions, the best episode last.
pub(super) fn pairs<'a>(
    episodes: &[&'a Demonstrated],
    state_dim: usize,
) -> impl Iterator<Item = (&'a [f64], usize)> {
    episodes.iter().rev().flat_map(move |episode| episode.pairs(state_dim))
}
