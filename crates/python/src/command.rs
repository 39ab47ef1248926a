//! The `demoshape` command, with Gymnasium's tasks beside ours.

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use demoshape::Config;
use demoshape::experiments::config::TaskConfig;
use demoshape::experiments::{Error, Result, TaskSource};
use demoshape_cli::{Host, Rendered};
use pyo3::prelude::*;

use crate::error::unwind;
use crate::task::Task;
use crate::watch::Watch;

struct Registry;

impl Registry {
    /// Calls a function of `_registry.py` on the task that `config` names.
    fn ask<T: for<'py> FromPyObjectOwned<'py>>(function: &str, config: &Config) -> Result<T> {
        let TaskConfig { name, horizon, .. } = config.task.clone();
        if config.task != (TaskConfig { name: name.clone(), horizon, ..TaskConfig::default() }) {
            return Err(Error::Config(format!(
                "{} is not built in, so of the task's keys only task.horizon applies",
                name.unwrap_or_default()
            )));
        }
        let answer = Python::attach(|py| {
            let registry = py.import("demoshape._registry")?;
            registry.call_method1(function, (name, horizon))?.extract().map_err(Into::into)
        });
        Ok(answer.unwrap_or_else(|exception| unwind(exception)))
    }
}

impl TaskSource for Registry {
    fn task(&self, config: &Config) -> Result<Option<(demoshape::Task, Config)>> {
        let found: Option<(Py<Task>, Option<f64>)> = Self::ask("task", config)?;
        Ok(found.map(|(task, target)| {
            (task.get().watched(&Watch::unwinding()), Config { target, ..Config::default() })
        }))
    }
}

impl Host for Registry {
    fn rendered(&self, config: &Config) -> Result<Box<dyn Rendered>> {
        let (task, speed): (Py<Task>, f64) = Self::ask("rendered", config)?;
        let environment = task.get().environment(&Watch::unwinding());
        let environment = environment.ok_or_else(|| Error::Config("it is built in".into()))?;
        Ok(Box::new(environment.rendered(speed)))
    }
}

/// Runs the command, and returns its exit status. An environment's exception ends it.
#[pyfunction]
pub(crate) fn command(py: Python<'_>, arguments: Vec<OsString>) -> PyResult<u8> {
    let run = || demoshape_cli::run_hosted(arguments, &Registry);
    py.detach(|| catch_unwind(AssertUnwindSafe(run))).map_err(|failure| {
        *failure.downcast::<PyErr>().unwrap_or_else(|panic| resume_unwind(panic))
    })
}
