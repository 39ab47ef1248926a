//! Results go to standard output, and all else to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Result, anyhow};
use demoshape::demonstrations::{self, Finding};
use demoshape::experiments;
use serde::Serialize;

/// The form of a result.
#[derive(Clone, Copy, clap::Args)]
pub(crate) struct Format {
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Format {
    pub(crate) fn print(self, value: &impl Serialize, text: impl Display) -> Result<()> {
        if self.json { print(serde_json::to_string_pretty(value)?) } else { print(text) }
    }
}

pub(crate) fn print(text: impl Display) -> Result<()> {
    let mut stdout = io::stdout().lock();
    written(writeln!(stdout, "{}", text.to_string().trim_end()).and_then(|()| stdout.flush()))
}

/// A reader that has seen enough, as `head` has, is no error.
pub(crate) fn written(result: io::Result<()>) -> Result<()> {
    match result {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(anyhow!("cannot write to standard output: {cause}"))
        }
        _ => Ok(()),
    }
}

/// Unlike `eprintln!`, this does not panic when there is nowhere to say it.
pub(crate) fn say(message: impl Display) {
    writeln!(io::stderr(), "{message}").ok();
}

pub(crate) fn say_findings(findings: &[Finding]) {
    findings.iter().for_each(say);
}

/// Reports `error`, and gives the exit code.
pub(crate) fn fail(error: &anyhow::Error) -> u8 {
    say(format_args!("error: {}", error.to_string().trim_end()));
    let file_error = match error.downcast_ref() {
        Some(experiments::Error::Stopped) => return 130,
        Some(experiments::Error::Demonstrations(inner)) => Some(inner),
        _ => error.downcast_ref(),
    };
    if let Some(demonstrations::Error::Exists(_)) = file_error {
        say("help: choose another name, or add --force to replace it");
    }
    1
}

/// `count` and its noun, in the plural unless there is one.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", indicatif::HumanCount(count), if count == 1 { "" } else { "s" })
}
