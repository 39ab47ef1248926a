#![doc = include_str!("../README.md")]

mod auditing;
mod builtin;
mod choice;
mod comparison;
pub mod config;
mod error;
mod evaluation;
mod exact;
mod experiment;
mod monitor;
mod run;
mod samples;
pub mod statistics;
pub mod store;
mod subject;
mod task;
pub mod text;
pub mod training;
mod tuning;
mod verdict;

pub use auditing::{MISTAKES, MethodAudit};
pub use builtin::Builtin;
pub use choice::method_named;
pub use comparison::{Comparison, MethodSummary, Summary};
pub use config::Config;
pub use demoshape_agents::{MethodName, Recipe, fixed_potential};
pub use demoshape_audit as audit;
pub use demoshape_core::{Score, Tally};
pub use error::{Error, Result};
pub use experiment::Experiment;
pub use monitor::Monitor;
pub use run::{Point, Run};
pub use samples::Samples;
pub use subject::Subject;
pub use task::{Budget, RECORDING, Task};
pub use verdict::{Outcome, Verdict};
