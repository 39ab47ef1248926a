//! The native part of the Python package. It converts values and errors, and computes nothing itself.

mod agent;
mod arrays;
mod audit;
mod builtin;
mod command;
mod demonstrations;
mod error;
mod experiment;
mod gymnasium;
mod inspection;
mod json;
mod observation;
mod potentials;
mod shaping;
mod subject;
mod task;
mod threads;
mod watch;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        agent::Agent,
        audit::audit,
        builtin::Builtin,
        command::command,
        demonstrations::Demonstrations,
        experiment::Experiment,
        inspection::{Inspection, inspect, load},
        observation::{flatten, sorted_keys},
        potentials::{FittedValue, GoalDistance, Potential, Similarity},
        shaping::Shaper,
        task::{Task, read_settings},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const TASKS: &[&str] = demoshape::experiments::Builtin::NAMES;
}
