//! The `.agent` file.

use std::path::Path;

use demoshape_agents::Material;
use demoshape_core::demonstrations::Version1;
use demoshape_demonstrations::container::{self, Kind};
use serde::{Deserialize, Serialize};

use super::version1::Learned;
use super::{Shape, TrainedAgent};
use crate::{Config, Error, Result, choice};

const AGENT: Kind = Kind::new("agent", 1);

/// Its fields are version 1 of the file.
#[derive(Serialize, Deserialize)]
struct Saved {
    /// As TOML, so that a new setting needs no new version.
    config: String,
    shape: Shape,
    demonstrations: Version1,
    snapshot: Learned,
    steps: u64,
    episodes: u64,
}

impl TrainedAgent {
    /// The bytes of its `.agent` file. An agent that has diverged has none.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(container::encode(AGENT, &self.saved()?)?)
    }

    /// The agent in the bytes of an `.agent` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        container::decode::<Saved>(AGENT, bytes)?.restore()
    }

    /// Writes it whole or not at all, and replaces an existing file only if `overwrite` is set.
    pub fn save(&self, path: impl AsRef<Path>, overwrite: bool) -> Result<()> {
        Ok(container::write(path, overwrite, AGENT, &self.saved()?)?)
    }

    /// Reads what [`Self::save`] wrote. It needs no other file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let restored = container::read::<Saved>(path, AGENT)?.restore();
        restored.map_err(|error| Error::Config(format!("{}: {error}", path.display())))
    }

    fn saved(&self) -> Result<Saved> {
        self.check_sound()?;
        if self.demonstrations.states().is_empty() {
            return Err(Error::Config(
                "this version of the file cannot hold an agent without demonstrations".into(),
            ));
        }
        Ok(Saved {
            config: self.config.to_toml()?,
            shape: Shape::of(&self.spec),
            demonstrations: Version1(self.demonstrations.clone()),
            snapshot: self.learner.snapshot().into(),
            steps: self.steps,
            episodes: self.episodes,
        })
    }
}

impl Saved {
    fn restore(self) -> Result<TrainedAgent> {
        let Self {
            config,
            shape,
            demonstrations: Version1(demonstrations),
            snapshot,
            steps,
            episodes,
        } = self;
        if episodes > steps || steps > u64::MAX / 2 {
            let cause = format!("the file is damaged: {steps} steps make no {episodes} episodes");
            return Err(Error::Config(cause));
        }
        let (config, spec) = (Config::from_toml(&config)?, shape.into_spec()?);
        crate::experiment::check(&config)?;
        let method =
            choice::method_named(config.methods.iter().flatten().next().map_or("", |it| it))?;
        let material = Material::new(&spec, &demonstrations)?;
        let recipe = choice::recipe(method, &material, &config)?;
        let mut learner =
            recipe.agent(material.spec(), &config.learner.factory(), config.seed.unwrap_or(0))?;
        if recipe.learns() {
            learner.restore(&snapshot.into())?;
        }
        Ok(TrainedAgent { method, config, spec, demonstrations, learner, steps, episodes })
    }
}
