//! Writing our two formats.

use std::io::{self, Write};
use std::path::Path;

use demoshape_core::Status;
use demoshape_core::demonstrations::Version1;

use crate::container::{self, Kind};
use crate::error::invalid;
use crate::{Demonstrations, Result, write_file};

const DEMO: Kind = Kind::new("demonstrations", 2);

/// Reads a `.demo` file of any version.
pub(crate) fn read_demo(path: &Path) -> Result<Demonstrations> {
    let all = container::read_or_upgrade(path, DEMO, |Version1(all)| all)?;
    Ok(all.named(path.display()))
}

/// Writing demonstrations to a file.
pub trait Save {
    /// Writes our CSV or our binary file, as `path` ends in `.csv` or `.demo`. Both keep every
    /// bit of every number. An existing file is replaced only if `overwrite` is set.
    fn save(&self, path: impl AsRef<Path>, overwrite: bool) -> Result<()>;
}

impl Save for Demonstrations {
    fn save(&self, path: impl AsRef<Path>, overwrite: bool) -> Result<()> {
        let path = path.as_ref();
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => write_file(path, overwrite, |file| write_csv(self, file)),
            Some("demo") => container::write(path, overwrite, DEMO, self),
            _ => Err(invalid!("the name must end in .csv or .demo").at(path.display())),
        }
    }
}

fn write_csv(all: &Demonstrations, file: &mut dyn Write) -> io::Result<()> {
    let seeded = all.episodes().any(|episode| episode.seed.is_some());
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(file);
    let states: Vec<_> = (0..all.state_dim()).map(|index| format!("s{index}")).collect();
    let dim = all.action_dim().unwrap_or(0);
    let mut actions = Vec::from_iter((0..dim).map(|index| format!("continuous_action_{index}")));
    actions.extend((dim == 0).then(|| "action".into()));
    let rest = ["reward", "terminated", "truncated", "seed"];
    csv.serialize(("episode", "step", states, actions, &rest[..3 + usize::from(seeded)]))?;

    for (index, episode) in all.episodes().enumerate() {
        let rewards = episode.rewards.unwrap_or_default();
        let steps = episode.steps(all.state_dim()).max(rewards.len());
        for (step, state) in episode.states.chunks_exact(all.state_dim()).enumerate() {
            let status = if step + 1 < steps {
                Some(Status::Running)
            } else {
                episode.end.filter(|_| step + 1 == steps.max(1))
            };
            let flag = |of| status.map(|status| status == of);
            let action = episode.actions.and_then(|actions| actions.get(step));
            let action = &[action][..usize::from(dim == 0)];
            let values = episode.continuous_actions.map_or(&[][..], |all| all.values);
            let values = Vec::from_iter((0..dim).map(|index| values.get(step * dim + index)));
            let flags = (flag(Status::Terminated), flag(Status::Truncated));
            let seed = &[episode.seed][..usize::from(seeded)];
            csv.serialize((index, step, state, action, values, rewards.get(step), flags, seed))?;
        }
    }
    csv.flush()
}
