//! The `demoshape` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    demoshape_cli::run(std::env::args_os()).into()
}
