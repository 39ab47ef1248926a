//! Version 1 of the `.agent` file.

use demoshape_agents::{Material, Snapshot};
use demoshape_core::demonstrations::Version1;
use serde::Deserialize;

use super::Shape;
use super::saved::Saved;
use crate::{Config, Result};

#[derive(Deserialize)]
pub(super) struct Old {
    config: String,
    shape: Shape,
    demonstrations: Version1,
    learned: Learned,
    steps: u64,
    episodes: u64,
}

impl Old {
    pub(super) fn upgraded(self) -> Result<Saved> {
        let Self { config, shape, demonstrations: Version1(shown), learned, steps, episodes } =
            self;
        let (config, spec) = (Config::from_toml(&config)?.without_paths(), shape.to_spec()?);
        // Its tiles took their missing bounds from the demonstrations.
        let seen = Shape::of(Material::new(&spec, &shown)?.spec());
        let snapshot = match config.methods.as_deref() {
            Some([method]) if method == "guided" => learned.guided(spec.state_dim()),
            _ => learned.into(),
        };
        let (config, demonstrations) = (config.to_toml()?, Some(shown));
        Ok(Saved { config, shape, seen, demonstrations, snapshot, steps, episodes })
    }
}

impl Learned {
    /// Its `guided` kept its doubt, and then rows of s, s′, a, r and two flags from its first steps.
    /// It had advice in the weights of the states that it had met. In the others a clone of the
    /// demonstrator now breaks the tie: that takes a tiny lead.
    fn guided(self, state_dim: usize) -> Snapshot {
        let rows = self.method.get(1..).unwrap_or_default().chunks_exact(2 * state_dim + 4);
        let reordered = |row: &[f64]| {
            [&row[..2 * state_dim], &[row[2 * state_dim + 1], row[2 * state_dim]]].concat()
        };
        let evidence: Vec<f64> = rows.flat_map(reordered).collect();
        Snapshot::from(self)
            .with("guided.evidence", evidence)
            .with("guided.stage", [0_u64, 1])
            .with("guided.trust", [1.0, 1e-9, 0.0, 0.0, 0.0])
    }
}

#[derive(Deserialize)]
struct Learned {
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
