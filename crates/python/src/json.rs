//! Results reach Python as the JSON that the command prints, so the two cannot differ.

use pyo3::prelude::*;
use serde::Serialize;

use crate::error::value_error;

pub(crate) fn to_python<'py>(
    py: Python<'py>,
    value: &impl Serialize,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("json")?.call_method1("loads", (serde_json::to_string(value).map_err(value_error)?,))
}
