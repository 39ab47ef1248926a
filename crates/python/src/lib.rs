//! The native part of the Python package. It converts values and errors, and computes nothing itself.

mod agent;
mod arrays;
mod audit;
mod builtin;
mod demonstrations;
mod error;
mod experiment;
mod gymnasium;
mod inspection;
mod json;
mod observation;
mod potentials;
mod shaping;
mod task;
mod threads;
mod watch;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        agent::Agent,
        audit::audit,
        builtin::Builtin,
        demonstrations::Demonstrations,
        experiment::Experiment,
        inspection::{Inspection, inspect, load},
        observation::{flatten, sorted_keys},
        potentials::{FittedValue, GoalDistance, Potential, Similarity},
        shaping::Shaper,
        task::Task,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const TASKS: &[&str] = demoshape::experiments::Builtin::NAMES;

    /// Runs the `demoshape` command, and returns its exit status.
    #[pyfunction]
    fn command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| demoshape_cli::run(arguments))
    }
}
