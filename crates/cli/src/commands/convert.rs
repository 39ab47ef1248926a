use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::{PathBufValueParser, TypedValueParser};
use demoshape::demonstrations::{Inspection, Save, check_writable};
use demoshape::experiments::text::figure;

use super::inspect::Source;
use crate::options::demonstration_file;
use crate::output::{Format, counted, say_findings};

/// Write demonstrations, repaired, as our CSV or our binary file
#[derive(clap::Args)]
#[command(after_help = "Example:
  demoshape convert drives.csv drives.demo --task mountaincar")]
pub(crate) struct Convert {
    #[command(flatten)]
    source: Source,
    /// The file to write, ending in .csv or .demo
    #[arg(value_parser = PathBufValueParser::new().try_map(demonstration_file))]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

impl Convert {
    pub(crate) fn run(self) -> Result<()> {
        check_writable(&self.out, self.force)?;
        let (source, out) = (&self.source.path, std::path::absolute(&self.out)?);
        let folder = out.parent().unwrap_or(&out).canonicalize()?;
        ensure!(
            !source.canonicalize().is_ok_and(|source| folder.starts_with(source)),
            "{} would be read as a part of {} from then on\nhelp: write it outside that folder",
            self.out.display(),
            source.display()
        );
        let inspection = self.source.inspect()?;
        inspection.demonstrations.save(&self.out, self.force)?;
        print_written(&inspection, &self.out, self.format)
    }
}

/// Reports the demonstrations that were just saved in `path`.
pub(super) fn print_written(inspection: &Inspection, path: &Path, format: Format) -> Result<()> {
    say_findings(&inspection.findings);
    let all = &inspection.demonstrations;
    let mean = all.mean_return().map(|mean| format!(", with a mean return of {}", figure(mean)));
    format.print(
        inspection,
        format_args!(
            "Saved {}: {} in {}{}.",
            path.display(),
            counted(all.steps() as u64, "step"),
            counted(all.episodes().len() as u64, "episode"),
            mean.unwrap_or_default()
        ),
    )
}
