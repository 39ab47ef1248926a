//! The one way in: read, understand, check and repair.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use demoshape_core::Environment;

use crate::error::invalid;
use crate::names::Role;
use crate::save::read_demo;
use crate::table::Budget;
use crate::{Code, Columns, Demonstrations, Finding, Result, layout, read};

/// What a file cannot say for itself.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A second file or folder, which holds the actions.
    pub actions: Option<PathBuf>,
    /// What the columns mean.
    pub columns: Columns,
}

/// Demonstrations after repair, how they were read, and what was found.
///
/// It prints as a report, and serialises to the same facts.
#[derive(Clone, Debug)]
pub struct Inspection {
    /// The demonstrations, repaired.
    pub demonstrations: Demonstrations,
    /// What is or was wrong.
    pub findings: Vec<Finding>,
    /// How they were replayed, or why they were not.
    pub replay: String,
    pub(crate) format: Option<&'static str>,
    pub(crate) columns: BTreeMap<Role, Vec<String>>,
    /// What to call each value of a state.
    pub(crate) dimensions: Vec<String>,
}

/// Reads a file or folder in any known format. With no task, nothing is replayed.
pub fn load(path: impl AsRef<Path>) -> Result<Demonstrations> {
    Ok(inspect(path, &Options::default(), None)?.demonstrations)
}

/// Reads a file or folder, checks it against `task`, and repairs what a replay proves wrong.
pub fn inspect(
    path: impl AsRef<Path>,
    options: &Options,
    task: Option<&mut dyn Environment>,
) -> Result<Inspection> {
    let path = path.as_ref();
    let files = read::files(path)?;
    if files.iter().all(|file| read::is_ours(file)) {
        if options.actions.is_some() || options.columns != Columns::default() {
            let error = invalid!("a .demo file has no columns to name, and takes no other actions");
            return Err(error.at(path.display()));
        }
        let parts = files.iter().map(|file| read_demo(file)).collect::<Result<Vec<_>>>()?;
        let all = Demonstrations::merge(parts)?;
        return Ok(Inspection { format: Some("demoshape"), ..all.inspect(task)? });
    }

    let budget = Budget::default();
    let contents = read::read(&files, options.actions.as_deref(), &budget)?;
    let layout = layout::understand(contents.tables, &options.columns, task.as_deref(), &budget)?;
    if layout.parts.is_empty() {
        return Err(invalid!("the demonstration is empty").at(path.display()));
    }
    let all = Demonstrations::merge(layout.parts)?;
    let checked = all.named(path.display()).inspect(task)?;
    Ok(Inspection {
        format: Some(contents.format),
        columns: layout.columns,
        findings: [layout.findings, checked.findings].concat(),
        ..checked
    })
}

/// Checking demonstrations that are already in memory.
pub trait Inspect {
    /// Checks and repairs them as [`inspect`] does.
    fn inspect(self, task: Option<&mut dyn Environment>) -> Result<Inspection>;
}

impl Inspect for Demonstrations {
    fn inspect(mut self, task: Option<&mut dyn Environment>) -> Result<Inspection> {
        let dimensions = match &task {
            Some(task) => task.spec().dimensions().iter().map(|it| it.name.clone()).collect(),
            None => (0..self.state_dim()).map(|at| format!("s{at}")).collect(),
        };
        let mut findings = Vec::new();
        let replay = demoshape_replay::check(&mut self, task, &mut findings)?;
        let (format, columns) = (None, BTreeMap::new());
        Ok(Inspection { demonstrations: self, findings, replay, format, columns, dimensions })
    }
}

impl Inspection {
    /// Also compares the first states with those of `task`, which is only reset. This is for
    /// demonstrations that were inspected with a mere description of that task.
    pub fn compare_starts(&mut self, task: &mut dyn Environment) {
        let is_known = self.findings.iter().any(|finding| finding.code == Code::ForeignStates);
        if !is_known && task.spec().state_dim() == self.demonstrations.state_dim() {
            self.findings.extend(demoshape_replay::foreign_starts(&self.demonstrations, task));
        }
    }
}
