#![doc = include_str!("../README.md")]

mod commands;
mod host;
mod options;
mod output;
mod play;
mod progress;
mod signals;

use std::ffi::OsString;

use clap::Parser;
pub use host::{Frame, Host, Rendered};

/// Runs a command line, whose first item is the program's name, and gives the exit code: 0 for
/// success, 1 for an error, 2 for wrong usage and 130 after Ctrl-C.
///
/// Long work and play install signal handlers, which stay for the life of the process.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    run_with(arguments, None)
}

/// [`run`], where a task may also be one of `host`'s.
pub fn run_hosted(arguments: impl IntoIterator<Item = OsString>, host: &'static dyn Host) -> u8 {
    demoshape::Task::set_source(host);
    run_with(arguments, Some(host))
}

fn run_with(arguments: impl IntoIterator<Item = OsString>, host: Option<&dyn Host>) -> u8 {
    let ended = match commands::Command::try_parse_from(arguments) {
        Ok(command) => command.run(host),
        Err(usage) if usage.use_stderr() => {
            usage.print().ok();
            return 2;
        }
        Err(help) => output::written(help.print()),
    };
    ended.map_or_else(|error| output::fail(&error), |()| 0)
}
