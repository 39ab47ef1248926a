use std::path::PathBuf;

use anyhow::Result;
use demoshape::experiments::reproduce::{self, NAMES, Options};

use super::compare::advice;
use crate::output::print;
use crate::progress::{Threads, watched};

/// Run the experiments of the papers again
#[derive(clap::Args)]
#[command(after_help = "Examples:
  demoshape reproduce paper-cartpole --quick
  demoshape reproduce --out papers")]
pub(crate) struct Reproduce {
    #[arg(help = format!("One of {} [default: all]", NAMES.join(", ")))]
    name: Option<String>,
    /// Use few seeds, and leave out the slow parts
    #[arg(long)]
    quick: bool,
    /// A recording of your own for paper-platformer; repeat it for more
    #[arg(long, value_name = "PATH")]
    demo: Vec<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// Write the reports here, and keep each run as it ends
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace other results in that folder
    #[arg(long, requires = "out")]
    force: bool,
}

impl Reproduce {
    pub(crate) fn run(self) -> Result<()> {
        let Self { name, quick, demo, threads, out, force } = self;
        let options = Options { quick, demo, out, overwrite: force };
        let names = name.as_deref().map_or(NAMES.to_vec(), |name| vec![name]);
        for (index, name) in names.into_iter().enumerate() {
            let text = threads.run(|| {
                watched(advice(options.out.is_some()), |watch| {
                    let on_stage = |title: &str, total| watch.stage(title, total);
                    reproduce::run(name, &options, &watch.progress, &on_stage)
                })
            })?;
            print(format_args!("{}{text}", if index > 0 { "\n\n" } else { "" }))?;
        }
        Ok(())
    }
}
