//! Writing our two formats.

use std::io::{self, Write};
use std::path::Path;

use demoshape_core::Status;

use crate::container::{self, Kind};
use crate::error::invalid;
use crate::{Demonstrations, Result, write_file};

pub(crate) const DEMO: Kind = Kind::new("demonstrations", 1);

impl Demonstrations {
    /// Writes our CSV or our binary file, as `path` ends in `.csv` or `.demo`. Both keep every
    /// bit of every number. An existing file is replaced only if `overwrite` is set.
    pub fn save(&self, path: impl AsRef<Path>, overwrite: bool) -> Result<()> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => write_file(path, overwrite, |file| self.write_csv(file)),
            Some("demo") => container::write(path, overwrite, DEMO, self),
            _ => Err(invalid!("the name must end in .csv or .demo").at(path.display())),
        }
    }

    fn write_csv(&self, file: &mut dyn Write) -> io::Result<()> {
        let seeded = self.episodes().any(|episode| episode.seed.is_some());
        let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(file);
        let states: Vec<_> = (0..self.state_dim()).map(|index| format!("s{index}")).collect();
        let rest = ["action", "reward", "terminated", "truncated", "seed"];
        csv.serialize(("episode", "step", states, &rest[..4 + usize::from(seeded)]))?;

        for (index, episode) in self.episodes().enumerate() {
            let rewards = episode.rewards.unwrap_or_default();
            let steps = episode.steps(self.state_dim()).max(rewards.len());
            for (step, state) in episode.states.chunks_exact(self.state_dim()).enumerate() {
                let status = if step + 1 < steps {
                    Some(Status::Running)
                } else {
                    episode.end.filter(|_| step + 1 == steps.max(1))
                };
                let flag = |of| status.map(|status| status == of);
                let action = episode.actions.and_then(|actions| actions.get(step));
                let flags = (flag(Status::Terminated), flag(Status::Truncated));
                let seed = &[episode.seed][..usize::from(seeded)];
                csv.serialize((index, step, state, action, rewards.get(step), flags, seed))?;
            }
        }
        csv.flush()
    }
}
