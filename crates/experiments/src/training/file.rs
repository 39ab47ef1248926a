//! The `.agent` file.

use std::path::Path;

use demoshape_demonstrations::container::{self, Kind};

use super::TrainedAgent;
use super::saved::Saved;
use super::version1::Old;
use crate::{Error, Result};

const AGENT: Kind = Kind::new("agent", 2);

/// A file of this version, or what came of upgrading an older one.
#[derive(serde::Deserialize)]
#[serde(from = "Saved")]
struct Either(Result<Saved>);

impl From<Saved> for Either {
    fn from(saved: Saved) -> Self {
        Self(Ok(saved))
    }
}

impl TrainedAgent {
    /// The bytes of its `.agent` file. An agent that has diverged has none.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        Ok(container::encode(AGENT, &self.saved()?)?)
    }

    /// The agent in the bytes of an `.agent` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let upgrade = |old: Old| Either(old.upgraded());
        container::decode_or_upgrade(AGENT, bytes, upgrade)?.0?.restore()
    }

    /// Writes it whole or not at all, and replaces an existing file only if `overwrite` is set.
    pub fn save(&self, path: impl AsRef<Path>, overwrite: bool) -> Result<()> {
        Ok(container::write(path, overwrite, AGENT, &self.saved()?)?)
    }

    /// Reads what [`Self::save`] wrote. It needs no other file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let restored = container::read_or_upgrade(path, AGENT, |old: Old| Either(old.upgraded()))?;
        let restored = restored.0.and_then(Saved::restore);
        restored.map_err(|error| Error::Config(format!("{}: {error}", path.display())))
    }
}
