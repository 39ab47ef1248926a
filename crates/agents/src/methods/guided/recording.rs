//! The part of the demonstrations that `guided` uses.

use std::fmt;

use demoshape_core::{Demonstrations, Episode, Kind, Spec, Status, Transition};
use rustc_hash::FxHashSet;

use crate::Error;

/// The best episodes are kept up to this many steps, which is plenty for a small clone.
const MOST_STEPS: usize = 10_000;

/// The most of those that the learner remembers, so that its own soon outnumber them.
const MOST_REMEMBERED: usize = 4_000;

/// The worst episode counts for e to the minus this of the best. Luck also ranks episodes.
const PREFERENCE: f64 = 1.5;

/// One recorded step, as far as it is known.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// The row of its state. The next state, if it is known, is in the next row.
    row: usize,
    has_next: bool,
    pub(super) action: Option<usize>,
    pub(super) reward: Option<f64>,
    status: Status,
    time: usize,
    /// How much it counts for the clone.
    pub(super) weight: f64,
}

/// Episodes, the best first.
pub(super) struct Recording {
    pub(super) state_dim: usize,
    states: Vec<f64>,
    pub(super) steps: Vec<Step>,
    /// Its states, if a state is only an id.
    pub(super) ids: Option<FxHashSet<i64>>,
    /// The variance of their returns.
    pub(super) variance: f64,
    /// How many episodes are kept, and how many there were.
    episodes: [usize; 2],
}

impl Recording {
    pub(super) fn new(spec: &Spec, demonstrations: &Demonstrations) -> Result<Self, Error> {
        let state_dim = spec.state_dim();
        // An episode that stops early would look better or worse than its player.
        let score = |episode: &Episode<'_>| {
            let is_whole = episode.end.is_some_and(|end| end == Status::Terminated)
                || episode.steps(state_dim) + 1 >= spec.horizon();
            episode.rewards.filter(|_| is_whole).map(|rewards| rewards.iter().sum::<f64>())
        };
        let mut episodes: Vec<_> = demonstrations.episodes().map(|it| (score(&it), it)).collect();
        episodes.sort_by(|a, b| b.0.unwrap_or(f64::MIN).total_cmp(&a.0.unwrap_or(f64::MIN)));
        let (all, mut steps) = (episodes.len(), 0);
        episodes.retain(|(_, episode)| {
            let has_room = steps < MOST_STEPS;
            steps += episode.steps(state_dim);
            has_room
        });
        let scores: Vec<f64> = episodes.iter().filter_map(|&(score, _)| score).collect();
        let mean = scores.iter().sum::<f64>() / scores.len() as f64;
        let variance = scores.iter().map(|it| (it - mean).powi(2) / scores.len() as f64).sum();

        let (mut states, mut steps) = (Vec::new(), Vec::new());
        for &(score, episode) in &episodes {
            let (first, length) = (states.len() / state_dim, episode.steps(state_dim));
            let better =
                score.map_or(scores.len() / 2, |score| scores.partition_point(|&it| it > score));
            // A slow episode does not get more of a say by being long.
            let brevity =
                score.map_or(1.0, |_| episodes[0].1.steps(state_dim) as f64 / length as f64);
            let weight =
                brevity.min(1.0) * (-PREFERENCE * better as f64 / episodes.len() as f64).exp();
            let episode = episode.cut(MOST_STEPS, state_dim);
            let length = episode.steps(state_dim);
            states.extend(episode.states);
            steps.extend((0..length).map(|time| Step {
                row: first + time,
                has_next: (time + 1) * state_dim < episode.states.len(),
                action: episode.actions.map(|actions| actions[time]),
                reward: episode.rewards.map(|rewards| rewards[time]),
                status: if time + 1 < length {
                    Status::Running
                } else {
                    episode.end.unwrap_or(Status::Truncated)
                },
                time,
                weight,
            }));
        }
        (!steps.is_empty()).ok_or(Error::EmptyDemonstration)?;
        let is_id = matches!(spec.dimensions(), [only] if only.kind == Kind::Label);
        let ids = is_id.then(|| steps.iter().map(|step| states[step.row] as i64).collect());
        Ok(Self { state_dim, states, steps, ids, variance, episodes: [episodes.len(), all] })
    }

    pub(super) fn state(&self, step: &Step) -> &[f64] {
        &self.states[step.row * self.state_dim..][..self.state_dim]
    }

    pub(super) fn next(&self, step: &Step) -> Option<&[f64]> {
        step.has_next.then(|| &self.states[(step.row + 1) * self.state_dim..][..self.state_dim])
    }

    /// Numbers are like their neighbours, but one id says nothing of another.
    pub(super) fn speaks_of(&self, state: &[f64]) -> bool {
        self.ids.as_ref().is_none_or(|ids| ids.contains(&(state[0] as i64)))
    }

    pub(super) fn has_actions(&self) -> bool {
        self.steps.iter().all(|step| step.action.is_some())
    }

    /// Whether nothing is left that could be inferred.
    pub(super) fn is_complete(&self) -> bool {
        self.steps.iter().all(|step| !step.has_next || step.action.and(step.reward).is_some())
    }

    /// The first of `steps` that are wholly known. Where a step ends the task, it matters not where.
    pub(super) fn transitions<'a>(
        &'a self,
        steps: &'a [Step],
    ) -> impl Iterator<Item = Transition<'a>> {
        let transition = |step @ &Step { action, reward, status, time, .. }| {
            let state = self.state(step);
            let next = self.next(step).or((status == Status::Terminated).then_some(state))?;
            Some(Transition { state, action: action?, reward: reward?, next, status, time })
        };
        steps.iter().filter_map(transition).take(MOST_REMEMBERED)
    }
}

impl fmt::Display for Recording {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "learned from {} recorded steps", self.steps.len())?;
        if let [kept, all] = self.episodes
            && kept < all
        {
            write!(formatter, " in {kept} of the {all} episodes")?;
        }
        match (self.is_complete(), self.has_actions()) {
            (true, _) => Ok(()),
            (false, true) => write!(formatter, ", whose rewards it infers"),
            (false, false) => write!(formatter, ", whose actions it infers"),
        }
    }
}
