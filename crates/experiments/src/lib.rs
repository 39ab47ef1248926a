#![doc = include_str!("../README.md")]

pub mod audit;
mod builtin;
mod comparison;
pub mod config;
mod error;
mod evaluation;
mod experiment;
mod method;
mod method_audit;
mod parts;
mod recipe;
#[cfg(feature = "report")]
pub mod report;
#[cfg(feature = "report")]
pub mod reproduce;
mod run;
pub mod statistics;
pub mod store;
mod task;
pub mod training;
mod tuning;
mod verdict;

pub use builtin::Builtin;
pub use comparison::{Comparison, MethodSummary, Summary};
pub use config::Config;
pub use error::{Error, Result};
pub use experiment::Experiment;
pub use method::Method;
pub use method_audit::{MethodAudit, Mistake};
pub use parts::fixed_potential;
pub use recipe::Recipe;
pub use run::{Monitor, Point, Run, Tally, Trainee};
pub use task::{Budget, Score, Task};
pub use verdict::{Outcome, Verdict};
