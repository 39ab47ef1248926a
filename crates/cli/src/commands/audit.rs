use anyhow::Result;
use clap::builder::PossibleValuesParser;
use demoshape::experiments::{MISTAKES, method_named};

use crate::options::{self, Setup, method_help};
use crate::output::Format;

/// Solve a finite task with and without a method's shaping, and say whether the optimal policy is kept
#[derive(clap::Args)]
#[command(after_help = "Examples:
  demoshape audit gridworld --method d-shape
  demoshape audit gridworld --method manhattan --set demo.by=misleading --set potential.scale=10
  demoshape audit gridworld --method similarity --mistake act-on-learned")]
pub(crate) struct Audit {
    #[command(flatten)]
    setup: Setup,
    #[arg(long, value_name = "M", help = method_help("The method"))]
    method: String,
    /// Get the method's shaping wrong on purpose, to see what that would cost
    #[arg(long, value_name = "NAME")]
    #[arg(value_parser = PossibleValuesParser::new(MISTAKES))]
    mistake: Option<String>,
    #[command(flatten)]
    format: Format,
}

impl Audit {
    pub(crate) fn run(self) -> Result<()> {
        let method = method_named(&self.method)?.name();
        let experiment =
            options::experiment(self.setup.config(&[("methods", &Some(method.into()))])?)?;
        let audit = experiment.audit_with(method, self.mistake.as_deref())?;
        self.format.print(&audit, &audit)
    }
}
