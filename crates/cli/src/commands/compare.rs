use std::path::{Path, PathBuf};

use anyhow::Result;
use demoshape::Experiment;
use demoshape::experiments::store::Store;
use demoshape::experiments::{Comparison, report};

use crate::options::{self, Setup, method_help};
use crate::output::{Format, say};
use crate::progress::{Threads, Watch, watched};

/// Learn with and without demonstrations on many seeds, and say whether they helped
#[derive(clap::Args)]
#[command(after_help = "Examples:
  demoshape compare mountaincar
  demoshape compare gridworld --set task.size=10 --methods guided,d-shape,plain --out results
  demoshape compare results/experiment.toml --json")]
pub(crate) struct Compare {
    #[command(flatten)]
    setup: Setup,
    #[arg(long, value_name = "A,B", help = method_help("The methods to compare"))]
    methods: Option<String>,
    /// How many times each method is run [default: 10]
    #[arg(long, value_name = "N")]
    seeds: Option<String>,
    /// The steps of each run [default: the task's own budget]
    #[arg(long, value_name = "N")]
    steps: Option<String>,
    #[command(flatten)]
    threads: Threads,
    /// Write a report, the curves and the settings here, and keep each run as it ends
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace other results in that folder
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    format: Format,
}

impl Compare {
    pub(crate) fn run(self) -> Result<()> {
        let Self { methods, seeds, steps, .. } = &self;
        let config =
            self.setup.config(&[("methods", methods), ("seeds", seeds), ("steps", steps)])?;
        self.threads.run(|| {
            let experiment = options::experiment(config)?;
            match &self.out {
                Some(folder) => self.keep(&experiment, folder),
                None => self.print(&watched(advice(false), |watch| {
                    begin(watch, &experiment);
                    experiment.compare(&watch.monitor)
                })?),
            }
        })
    }

    fn keep(&self, experiment: &Experiment, folder: &Path) -> Result<()> {
        let store = Store::open(folder)?;
        let kept = store.kept(experiment)?;
        if !self.force {
            report::check_free(experiment, folder, kept > 0)?;
        }
        if kept > 0 {
            say(format_args!("{kept} of {} runs are already done", experiment.jobs().len()));
        }
        let comparison = watched(advice(true), |watch| {
            begin(watch, experiment);
            store.compare(experiment, &watch.monitor)
        })?;
        // The result is worth having even if the report cannot be written, and the other way round.
        let written = report::write(experiment, &comparison, folder, self.force);
        self.print(&comparison)?;
        written?;
        say(format_args!("the report is in {}", folder.join("report.html").display()));
        Ok(())
    }

    fn print(&self, comparison: &Comparison) -> Result<()> {
        self.format.print(&comparison.summary, &comparison.summary)
    }
}

fn begin(watch: &Watch, experiment: &Experiment) {
    let total = experiment.budget().amount().saturating_mul(experiment.jobs().len() as u64);
    watch.stage(experiment.task().spec().name(), total);
}

/// What to do after Ctrl-C.
pub(super) fn advice(keeps_runs: bool) -> &'static str {
    match keeps_runs {
        true => "the finished runs are kept: run the same command to go on",
        false => "add --out DIR to keep finished runs",
    }
}
