use std::path::PathBuf;

use anyhow::{Result, ensure};
use demoshape::experiments::reproduce::{self, NAMES, Options};

use super::compare::advice;
use crate::options::Layout;
use crate::output::print;
use crate::progress::{Threads, watched};

const TAKES_DEMO: &str = "paper-platformer";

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
    layout: Layout,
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
        let Self { name, quick, demo, layout, threads, out, force } = self;
        let (columns, actions) = (layout.columns(), layout.actions);
        let mut names = name.as_deref().map_or(NAMES.to_vec(), |name| vec![name]);
        if demo.is_empty() {
            let is_plain = actions.is_none() && columns.is_none();
            ensure!(is_plain, "--actions and --columns describe a file, but there is no --demo");
        } else {
            // It goes first, so that a recording that cannot be used is refused at once.
            names.sort_by_key(|name| !name.eq_ignore_ascii_case(TAKES_DEMO));
            ensure!(names[0].eq_ignore_ascii_case(TAKES_DEMO), "only {TAKES_DEMO} takes --demo");
        }
        let options = Options { quick, demo, actions, columns, out, overwrite: force };
        for (index, name) in names.into_iter().enumerate() {
            let text = threads.run(|| {
                watched(advice(options.out.is_some()), |watch| {
                    let on_stage = |title: &str, total| watch.stage(title, total);
                    reproduce::run(name, &options, &watch.monitor, &on_stage)
                })
            })?;
            print(format_args!("{}{text}", if index > 0 { "\n\n" } else { "" }))?;
        }
        Ok(())
    }
}
