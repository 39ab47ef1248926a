//! The real command, run as a user runs it.

mod agent_file;
mod audit;
mod compare;
mod demonstrations;
mod errors;
#[cfg(unix)]
mod faults;
mod kept_runs;
#[cfg(unix)]
mod terminal;
mod train;
mod user;
