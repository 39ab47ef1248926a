#![doc = include_str!("../README.md")]

pub mod audit;
mod builtin;
mod comparison;
pub mod config;
mod error;
mod evaluation;
mod experiment;
mod method;
mod parts;
mod recipe;
mod run;
pub mod statistics;
mod task;
mod tuning;
mod verdict;

pub use builtin::Builtin;
pub use comparison::{Comparison, MethodSummary, Summary};
pub use config::Config;
pub use error::{Error, Result};
pub use experiment::Experiment;
pub use method::Method;
pub use recipe::Recipe;
pub use run::{Point, Progress, Run, Tally, Trainee};
pub use task::{Budget, Score, Task};
pub use verdict::{Outcome, Verdict};
