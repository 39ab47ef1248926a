use rustc_hash::FxHashSet;

use super::QLearner;
use super::lanes::WIDTH;
use crate::{Error, Features, Snapshot};

impl<F: Features> QLearner<F> {
    pub(super) fn export(&self) -> Snapshot {
        let ((weights, visits), steps) = (self.weights.export(), self.replay.steps.iter());
        Snapshot::default()
            .with("features", self.weights.rows.features())
            .with("weights", weights)
            .with("visits", visits)
            .with("replay.actions", steps.clone().map(|&(action, ..)| action as u64))
            .with("replay.rewards", steps.clone().map(|&(_, reward, _)| reward))
            .with("replay.terminated", steps.map(|&(.., terminated)| u32::from(terminated)))
            // Positions in `features`.
            .with(
                "replay.features",
                self.replay.rows.iter().map(|&row| self.weights.position_of(row)),
            )
            .with("replay.added", self.replay.added.as_flattened().to_vec())
            .with("replay.pushed", [self.replay.pushed])
    }

    pub(super) fn import(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let features: &[u64] = snapshot.get("features")?;
        let weights: &[f64] = snapshot.get("weights")?;
        let visits: &[f64] = snapshot.get("visits")?;
        let actions: &[u64] = snapshot.get("replay.actions")?;
        let rewards: &[f64] = snapshot.get("replay.rewards")?;
        let terminated: &[u32] = snapshot.get("replay.terminated")?;
        let positions: &[u32] = snapshot.get("replay.features")?;
        let (added, []) = snapshot.get::<f64>("replay.added")?.as_chunks::<WIDTH>() else {
            return Err(Error::Snapshot);
        };
        let &[pushed] = snapshot.get("replay.pushed")? else { return Err(Error::Snapshot) };

        let (values, count) = (features.len() * self.actions, self.encoder.features.count());
        let fits = weights.len() == values
            && visits.len() == if self.settings.alpha_decay > 0.0 { values } else { 0 }
            && weights.iter().chain(visits).all(|value| value.is_finite())
            && features.iter().all(|&feature| feature < count || count == u64::MAX)
            && features.iter().collect::<FxHashSet<_>>().len() == features.len()
            && positions.iter().all(|&position| (position as usize) < features.len())
            && actions.iter().all(|&action| action < self.actions as u64)
            && [rewards.len(), terminated.len()] == [actions.len(); 2];
        fits.ok_or(Error::Snapshot)?;

        let mut replay = Self::empty_replay(&self.encoder, &self.settings);
        let step = |at: usize| (actions[at] as usize, rewards[at], terminated[at] != 0);
        replay.steps.extend((0..actions.len()).map(step));
        replay.rows.extend(positions.iter().map(|&position| self.weights.row_at(position)));
        replay.added.extend(added);
        replay.pushed = pushed;
        replay.is_whole().ok_or(Error::Snapshot)?;

        self.forget();
        self.weights.import(features, weights, visits);
        self.replay = replay;
        Ok(())
    }
}
