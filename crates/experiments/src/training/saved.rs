//! An agent as plain data.

use demoshape_agents::{Material, Snapshot};
use demoshape_core::Demonstrations;
use serde::{Deserialize, Serialize};

use super::{Shape, TrainedAgent};
use crate::{Config, Error, Result, choice};

/// Its fields are version 2 of the `.agent` file.
#[derive(Serialize, Deserialize)]
pub(super) struct Saved {
    /// As TOML, so that a new setting needs no new version.
    pub(super) config: String,
    /// The task, and the task as the learner sees it.
    pub(super) shape: Shape,
    pub(super) seen: Shape,
    pub(super) demonstrations: Option<Demonstrations>,
    pub(super) snapshot: Snapshot,
    pub(super) steps: u64,
    pub(super) episodes: u64,
}

impl TrainedAgent {
    pub(super) fn saved(&self) -> Result<Saved> {
        self.check_sound()?;
        Ok(Saved {
            config: self.config.to_toml()?,
            shape: Shape::of(&self.spec),
            seen: Shape::of(&self.seen),
            demonstrations: (!self.demonstrations.states().is_empty())
                .then(|| self.demonstrations.clone()),
            snapshot: self.learner.snapshot(),
            steps: self.steps,
            episodes: self.episodes,
        })
    }
}

impl Saved {
    pub(super) fn restore(self) -> Result<TrainedAgent> {
        let Self { config, shape, seen, demonstrations, snapshot, steps, episodes } = self;
        let (config, spec, seen) = (Config::from_toml(&config)?, shape.to_spec()?, seen.to_spec()?);
        let sizes = [&spec, &seen].map(|it| (it.state_dim(), it.actions()));
        if episodes > steps || steps > u64::MAX / 2 || sizes[0] != sizes[1] {
            let cause = format!(
                "the file is damaged: {steps} steps make no {episodes} episodes of its task"
            );
            return Err(Error::Config(cause));
        }
        crate::experiment::check(&config)?;
        let demonstrations =
            demonstrations.unwrap_or_else(|| Demonstrations::none(spec.state_dim()));
        let method =
            choice::method_named(config.methods.iter().flatten().next().map_or("", |it| it))?;
        let recipe = choice::recipe(method, &Material::new(&spec, &demonstrations)?, &config)?;
        let mut learner =
            recipe.agent(&seen, &config.learner.factory(), config.seed.unwrap_or(0))?;
        if recipe.learns() {
            learner.restore(&snapshot)?;
        }
        Ok(TrainedAgent { method, config, spec, seen, demonstrations, learner, steps, episodes })
    }
}
