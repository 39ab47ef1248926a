//! What an agent has learned, as version 1 of the file lays it out.

use demoshape_agents::Snapshot;
use serde::{Deserialize, Serialize};

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Learned {
    features: Vec<u64>,
    weights: Vec<f64>,
    visits: Vec<f64>,
    replay_steps: Vec<(u64, f64, bool)>,
    replay_features: Vec<u32>,
    replay_added: Vec<[f64; 4]>,
    replay_pushed: u64,
    method: Vec<f64>,
}

impl From<Learned> for Snapshot {
    fn from(learned: Learned) -> Self {
        let steps = learned.replay_steps.iter();
        Self::default()
            .with("features", learned.features)
            .with("weights", learned.weights)
            .with("visits", learned.visits)
            .with("replay.actions", steps.clone().map(|step| step.0))
            .with("replay.rewards", steps.clone().map(|step| step.1))
            .with("replay.terminated", steps.map(|step| u32::from(step.2)))
            .with("replay.features", learned.replay_features)
            .with("replay.added", learned.replay_added.into_flattened())
            .with("replay.pushed", [learned.replay_pushed])
            .with("method", learned.method)
    }
}

impl From<Snapshot> for Learned {
    fn from(snapshot: Snapshot) -> Self {
        let reals = |name| snapshot.get::<f64>(name).unwrap_or_default();
        let wholes = |name| snapshot.get::<u64>(name).unwrap_or_default();
        let halves = |name| snapshot.get::<u32>(name).unwrap_or_default();
        let steps = wholes("replay.actions")
            .iter()
            .zip(reals("replay.rewards"))
            .zip(halves("replay.terminated"));
        Self {
            features: wholes("features").into(),
            weights: reals("weights").into(),
            visits: reals("visits").into(),
            replay_steps: steps
                .map(|((&action, &reward), &end)| (action, reward, end != 0))
                .collect(),
            replay_features: halves("replay.features").into(),
            replay_added: reals("replay.added").as_chunks().0.into(),
            replay_pushed: wholes("replay.pushed").first().copied().unwrap_or(0),
            method: reals("method").into(),
        }
    }
}
