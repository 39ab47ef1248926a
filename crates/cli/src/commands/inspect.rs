use std::path::PathBuf;

use anyhow::{Result, ensure};
use demoshape::Task;
use demoshape::demonstrations::{Inspection, Options, inspect};

use crate::options::{Layout, Settings};
use crate::output::Format;

/// Show how a demonstration file is read, and what is wrong with it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  demoshape inspect drives.csv --task mountaincar
  demoshape inspect drives.csv --columns state=s0,s1,action=action --json")]
pub(crate) struct Inspect {
    #[command(flatten)]
    source: Source,
    #[command(flatten)]
    format: Format,
}

impl Inspect {
    pub(crate) fn run(self) -> Result<()> {
        let inspection = self.source.inspect()?;
        self.format.print(&inspection, &inspection)
    }
}

/// Demonstrations to read, and the task to replay them in.
#[derive(clap::Args)]
pub(super) struct Source {
    /// A file or folder of demonstrations, in any known format
    pub(super) path: PathBuf,
    /// Replay them in this task (a name or an experiment file), and repair what that proves wrong
    #[arg(long)]
    task: Option<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    #[command(flatten)]
    layout: Layout,
}

impl Source {
    pub(super) fn inspect(&self) -> Result<Inspection> {
        let columns = self.layout.columns().as_deref().map(str::parse).transpose()?;
        let options =
            Options { actions: self.layout.actions.clone(), columns: columns.unwrap_or_default() };
        let Some(task) = &self.task else {
            ensure!(self.settings.is_empty(), "--set changes a task\nhelp: name one with --task");
            return Ok(inspect(&self.path, &options, None)?);
        };
        let (task, _) = Task::from_config(self.settings.of_task(task)?)?;
        Ok(inspect(&self.path, &options, Some(&mut *task.environment_for_checks()))?)
    }
}
