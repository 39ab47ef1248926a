//! Reading, checking and repairing demonstrations.

use std::path::PathBuf;

use demoshape::Environment;
use demoshape::demonstrations::{self as inner, Inspect, Options};
use pyo3::prelude::*;

use crate::demonstrations::Demonstrations;
use crate::error::{file_error, invalid, value_error};
use crate::task::Task;
use crate::threads::released;
use crate::watch::Watch;

#[derive(FromPyObject)]
pub(crate) enum Source {
    Held(Demonstrations),
    Path(PathBuf),
}

/// Demonstrations after repair, and what was found. It prints as a report.
#[pyclass(frozen, module = "demoshape")]
pub(crate) struct Inspection {
    pub(crate) inner: inner::Inspection,
    first_action: i64,
}

#[pymethods]
impl Inspection {
    /// The demonstrations, repaired.
    #[getter]
    fn demonstrations(&self) -> PyResult<Demonstrations> {
        Demonstrations::of(self.inner.demonstrations.clone(), self.first_action)
    }

    /// What is or was wrong: a list of dicts of `code`, `message` and `repaired`.
    #[getter]
    fn findings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        crate::json::to_python(py, &self.inner.findings)
    }

    /// The dict that `demoshape inspect --json` prints.
    #[getter]
    fn summary<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        crate::json::to_python(py, &self.inner)
    }

    fn __repr__(&self) -> String {
        self.inner.to_string()
    }
}

/// With `resets`, a task of unknown dynamics is reset a few times, to see where it begins.
#[pyfunction]
#[pyo3(signature = (source, task, actions, columns, resets=false))]
pub(crate) fn inspect(
    py: Python<'_>,
    source: Source,
    task: Option<&Task>,
    actions: Option<PathBuf>,
    columns: Option<&str>,
    resets: bool,
) -> PyResult<Inspection> {
    if matches!(source, Source::Held(_)) && (actions.is_some() || columns.is_some()) {
        return Err(invalid!(
            "actions and columns describe a file, but these demonstrations are read"
        ));
    }
    let columns = columns.map(str::parse).transpose().map_err(value_error)?.unwrap_or_default();
    let options = Options { actions, columns };
    let mut inspection = released(py, || {
        let mut description = task.map(Task::description);
        let environment = description.as_mut().map(|it| it as &mut dyn Environment);
        let first_action = task.map(|task| task.first_action);
        let held = match source {
            Source::Held(held) => held,
            Source::Path(path) if first_action.unwrap_or(0) == 0 => {
                let inner = inner::inspect(path, &options, environment).map_err(file_error)?;
                return Ok(Inspection { inner, first_action: 0 });
            }
            Source::Path(path) => {
                let read = inner::inspect(path, &options, None).map_err(file_error)?;
                Demonstrations::of(read.demonstrations, 0)?
            }
        };
        let first_action = first_action.unwrap_or(held.first_action);
        let inner = held.counted_from(first_action)?.inspect(environment).map_err(file_error)?;
        Ok(Inspection { inner, first_action })
    })?;
    if let Some(task) = task.filter(|task| resets && task.in_rust().is_none()) {
        let watch = Watch::new();
        watch.run(py, true, || {
            inspection.inner.compare_starts(&mut *task.watched(&watch).environment());
            Ok(())
        })?;
    }
    Ok(inspection)
}

/// The demonstrations and findings of [`inspect`]. Copying them out of it would take longer than
/// reading an `.npz`.
#[pyfunction]
#[pyo3(signature = (source, task, actions, columns, resets=false))]
pub(crate) fn load<'py>(
    py: Python<'py>,
    source: Source,
    task: Option<&Task>,
    actions: Option<PathBuf>,
    columns: Option<&str>,
    resets: bool,
) -> PyResult<(Demonstrations, Bound<'py, PyAny>)> {
    let inspection = inspect(py, source, task, actions, columns, resets)?;
    let findings = inspection.findings(py)?;
    Ok((Demonstrations::of(inspection.inner.demonstrations, inspection.first_action)?, findings))
}
