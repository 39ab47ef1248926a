#![doc = include_str!("../README.md")]

mod brys;
mod cartpole;
mod gridworld;
mod guided;
mod platformer;
mod suite;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use demoshape_experiments::{Error, Monitor, Result};
use demoshape_report::Page;
use suite::Suite;

type Reproduction = fn(&mut Suite<'_>) -> Result<Page>;

const ALL: [(&str, Reproduction); 4] = [
    ("guided", guided::page),
    ("paper-gridworld", gridworld::page),
    ("paper-cartpole", cartpole::page),
    ("paper-platformer", platformer::page),
];

/// The name of each reproduction.
pub const NAMES: &[&str] = &{
    let (mut names, mut index) = ([""; ALL.len()], 0);
    while index < ALL.len() {
        names[index] = ALL[index].0;
        index += 1;
    }
    names
};

/// How to run a reproduction.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Use few seeds and leave out the slow parts.
    pub quick: bool,
    /// Recordings that take the place of the paper's human one. Only `paper-platformer` reads them.
    pub demo: Vec<PathBuf>,
    /// A second file that holds their actions.
    pub actions: Option<PathBuf>,
    /// What their columns mean.
    pub columns: Option<String>,
    /// A folder for the results. It keeps finished runs, so that starting again skips them.
    pub out: Option<PathBuf>,
    /// Replace different results that are already there.
    pub overwrite: bool,
}

/// Runs one of [`NAMES`], and returns its tables and verdicts as text.
///
/// With [`Options::out`], it writes `report.html`, each figure as SVG and `numbers.json` into the
/// folder `name` there. Each stage begins with a call of `on_stage`, with its title and the amount
/// by which it will advance `monitor`.
pub fn run(
    name: &str,
    options: &Options,
    monitor: &Monitor,
    on_stage: &dyn Fn(&str, u64),
) -> Result<String> {
    let found = ALL.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
    let (name, reproduction) = found.ok_or_else(|| Error::unknown("reproduction", name, NAMES))?;
    let mut suite = Suite::new(name, options, monitor, on_stage)?;
    let page = reproduction(&mut suite)?;
    suite.finish(page)
}
