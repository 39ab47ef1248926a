//! The one way in.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use demoshape_core::{Environment, Status};
use serde::Serialize;

use crate::data::Flat;
use crate::error::invalid;
use crate::{Demonstrations, Error, Result, container, read_text};

/// What the columns mean.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Columns(());

impl FromStr for Columns {
    type Err = Error;

    fn from_str(_: &str) -> Result<Self> {
        Err(invalid!("columns cannot be named yet"))
    }
}

/// What a file cannot say for itself.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A second file, which holds the actions.
    pub actions: Option<PathBuf>,
    /// What the columns mean.
    pub columns: Columns,
}

/// The kind of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    /// No episode reaches the goal.
    NeverSucceeds,
}

/// Something that is wrong with a recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Its kind.
    pub code: Code,
    /// One line for a person.
    pub message: String,
    /// Whether it was put right.
    pub repaired: bool,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Demonstrations after repair, and what was found.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// The demonstrations, repaired.
    #[serde(skip)]
    pub demonstrations: Demonstrations,
    /// What is or was wrong.
    pub findings: Vec<Finding>,
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} steps", self.demonstrations.steps())
    }
}

impl Demonstrations {
    /// Checks and repairs demonstrations that are already in memory.
    pub fn inspect(self, task: Option<&mut dyn Environment>) -> Result<Inspection> {
        task.map_or(Ok(()), |task| self.check_fits(task.spec()))?;
        Ok(Inspection { demonstrations: self, findings: Vec::new() })
    }
}

/// Reads demonstrations.
pub fn load(path: impl AsRef<Path>) -> Result<Demonstrations> {
    Ok(inspect(path, &Options::default(), None)?.demonstrations)
}

/// Reads, checks and repairs demonstrations.
pub fn inspect(
    path: impl AsRef<Path>,
    _options: &Options,
    task: Option<&mut dyn Environment>,
) -> Result<Inspection> {
    let path = path.as_ref();
    let demonstrations: Demonstrations = if path.extension().is_some_and(|end| end == "demo") {
        container::read(path, crate::save::DEMO)?
    } else {
        our_csv(&read_text(path, crate::MAX_BYTES)?).map_err(|error| error.at(path.display()))?
    };
    demonstrations.named(path.display()).inspect(task)
}

fn our_csv(text: &str) -> Result<Demonstrations> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let names = reader.headers().map_err(Error::invalid)?.clone();
    let is_state = |name: &str| name.strip_prefix('s').is_some_and(|n| n.parse::<u32>().is_ok());
    let mut flat = Flat::new(names.iter().filter(|name| is_state(name)).count());
    let (mut episode, mut end, mut seed) = (None, None, None);
    for record in reader.records() {
        for (name, cell) in names.iter().zip(&record.map_err(Error::invalid)?) {
            if cell.is_empty() {
                continue;
            }
            let flag = cell.parse::<bool>().map(f64::from);
            let value = flag.or_else(|_| cell.parse()).map_err(Error::invalid)?;
            match name {
                "episode" if episode.replace(value).is_some_and(|old| old != value) => {
                    flat.close(end.take(), seed.take());
                }
                "action" => flat.actions.push(value as usize),
                "reward" => flat.rewards.push(value),
                "terminated" if value != 0.0 => end = Some(Status::Terminated),
                "truncated" if value != 0.0 => end = end.or(Some(Status::Truncated)),
                "seed" => seed = Some(value as u64),
                _ if is_state(name) => flat.states.push(value),
                _ => {}
            }
        }
    }
    flat.close(end, seed);
    flat.try_into()
}
