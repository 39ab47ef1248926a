//! The audit of a Python function.

use std::cell::OnceCell;

use demoshape::environments::Mdp;
use demoshape::experiments::audit::{self as inner, Move, Shaping};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::error::value_error;
use crate::json;
use crate::task::Task;

/// The findings as a dict, and in words. `bonus` takes s, a, s′ and whether the step terminates.
#[pyfunction]
pub(crate) fn audit<'py>(
    task: &Task,
    bonus: &Bound<'py, PyAny>,
    gamma: f64,
) -> PyResult<(Bound<'py, PyAny>, String)> {
    let py = bonus.py();
    let mdp = Mdp::of(&task.description()).map_err(value_error)?;
    let state = |state| match mdp.state(state) {
        [only] => (*only as i64).into_bound_py_any(py),
        values => PyTuple::new(py, values.iter().map(|&value| value as i64))?.into_bound_py_any(py),
    };
    let states = (0..mdp.states()).map(state).collect::<PyResult<Vec<_>>>()?;

    // A bonus that is not finite ends the audit, and the exception is raised in its place.
    let exception = OnceCell::new();
    let shaping = |step: Move| {
        let arguments = (&states[step.state], step.action, &states[step.next], step.terminated);
        let value = exception.get().is_none().then(|| bonus.call1(arguments)?.extract::<f64>());
        value
            .and_then(|value| value.map_err(|raised| exception.set(raised)).ok())
            .unwrap_or(f64::NAN)
    };
    let report = inner::audit(&mdp, gamma, Shaping::Step(&shaping));
    let report = exception.into_inner().map_or_else(|| report.map_err(value_error), Err)?;
    Ok((json::to_python(py, &report)?, report.to_string()))
}
