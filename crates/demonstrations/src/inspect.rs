//! The one way in: read, understand, check and repair.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use demoshape_core::Environment;

use crate::error::invalid;
use crate::layout::names::Role;
use crate::save::read_demo;
use crate::table::Budget;
use crate::{Columns, Demonstrations, Finding, Result, check, layout, read};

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
    let all = Demonstrations::merge(layout.parts).map_err(|error| error.at(path.display()))?;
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
    fn inspect(self, task: Option<&mut dyn Environment>) -> Result<Inspection> {
        let spec = task.as_ref().map(|task| task.spec());
        spec.map_or(Ok(()), |spec| self.check_fits(spec))?;
        let name =
            |at: usize| spec.map_or(format!("s{at}"), |spec| spec.dimensions()[at].name.clone());
        let mut inspection = Inspection {
            dimensions: (0..self.state_dim()).map(name).collect(),
            demonstrations: self,
            findings: Vec::new(),
            replay: String::new(),
            format: None,
            columns: BTreeMap::new(),
        };
        check::check(&mut inspection, task)?;
        Ok(inspection)
    }
}
