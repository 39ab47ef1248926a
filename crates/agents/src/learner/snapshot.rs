use demoshape_core::Agent;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::QLearner;
use super::lanes::Lanes;
use crate::{Error, Features};

/// An agent that learns, and so has something to save.
pub trait Learner: Agent + Send {
    /// All that it has learned. Take it between episodes.
    fn snapshot(&self) -> Snapshot;

    /// Goes on from the snapshot of an agent that was built in the same way.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error>;

    /// Whether its values have left all bounds, after which its actions mean nothing.
    fn has_diverged(&self) -> bool;

    /// What it has chosen for itself, in a line for a person.
    fn note(&self) -> Option<String> {
        None
    }
}

/// What a [`Learner`] has learned, as plain data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Snapshot {
    features: Vec<u64>,
    weights: Vec<f64>,
    visits: Vec<f64>,
    replay_steps: Vec<(usize, f64, bool)>,
    /// Positions in `features`.
    replay_features: Vec<u32>,
    replay_added: Vec<Lanes>,
    replay_pushed: u64,
    /// What a method keeps besides its learner's weights.
    pub extra: Vec<f64>,
}

impl<F: Features> Learner for QLearner<F> {
    fn snapshot(&self) -> Snapshot {
        let (weights, visits) = self.weights.export();
        Snapshot {
            features: self.weights.rows.features(),
            weights,
            visits,
            replay_steps: self.replay.steps.clone(),
            replay_features: self
                .replay
                .rows
                .iter()
                .map(|&row| self.weights.position_of(row))
                .collect(),
            replay_added: self.replay.added.clone(),
            replay_pushed: self.replay.pushed,
            extra: Vec::new(),
        }
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let Snapshot { features, weights, visits, replay_steps, replay_features, .. } = snapshot;
        let (values, count) = (features.len() * self.actions, self.encoder.features.count());
        let fits = weights.len() == values
            && visits.len() == if self.settings.alpha_decay > 0.0 { values } else { 0 }
            && weights.iter().chain(visits).all(|value| value.is_finite())
            && features.iter().all(|&feature| feature < count || count == u64::MAX)
            && features.iter().collect::<FxHashSet<_>>().len() == features.len()
            && replay_features.iter().all(|&position| (position as usize) < features.len())
            && replay_steps.iter().all(|&(action, ..)| action < self.actions);
        if !fits {
            return Err(Error::Snapshot);
        }
        let mut replay = Self::empty_replay(&self.encoder, &self.settings);
        replay.steps.extend(replay_steps);
        replay.rows.extend(replay_features.iter().map(|&position| self.weights.row_at(position)));
        replay.added.extend(&snapshot.replay_added);
        replay.pushed = snapshot.replay_pushed;
        if !replay.is_whole() {
            return Err(Error::Snapshot);
        }
        self.forget();
        self.weights.import(features, weights, visits);
        self.replay = replay;
        Ok(())
    }

    fn has_diverged(&self) -> bool {
        self.diverged
    }
}

/// Implements [`Learner`] for a method that keeps nothing between episodes but its `learner`.
macro_rules! learner_is_all {
    () => {
        fn snapshot(&self) -> $crate::Snapshot {
            self.learner.snapshot()
        }

        fn restore(&mut self, snapshot: &$crate::Snapshot) -> Result<(), $crate::Error> {
            self.learner.restore(snapshot)
        }

        fn has_diverged(&self) -> bool {
            self.learner.has_diverged()
        }
    };
}
pub(crate) use learner_is_all;
