//! Anything that NumPy can make an array of numbers from.

use numpy::prelude::*;
use numpy::{PyArrayDyn, PyReadonlyArrayDyn, PyUntypedArray};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;

use crate::error::invalid;

/// `value` as row-major `f64`s. It is copied only if it is not that already.
pub(crate) fn numbers<'py>(
    name: &str,
    value: &Bound<'py, PyAny>,
) -> PyResult<PyReadonlyArrayDyn<'py, f64>> {
    if let Ok(array) = value.cast::<PyArrayDyn<f64>>()
        && array.is_c_contiguous()
        && array.is_aligned()
    {
        return Ok(array.try_readonly()?);
    }
    let numpy = value.py().import("numpy")?;
    let array = numpy.call_method1("asarray", (value,))?.cast_into::<PyUntypedArray>()?;
    // NumPy would parse text, drop imaginary parts, and make NaN of a lone None.
    let is_objects = array.dtype().kind() == b'O' && array.ndim() > 0;
    if !(is_objects || b"biuf".contains(&array.dtype().kind())) {
        let (kind, dtype) = (value.get_type().name()?, array.dtype());
        let message = format!("{name} must be real numbers, not a {kind} of dtype {dtype}");
        return Err(PyTypeError::new_err(message));
    }
    let array = numpy.call_method1("require", (array, "float64", "CA"))?;
    Ok(array.cast_into::<PyArrayDyn<f64>>()?.try_readonly()?)
}

/// States, one to a row, and the number of values in each. A flat array has one value a state.
pub(crate) fn states<'py>(
    value: &Bound<'py, PyAny>,
) -> PyResult<(PyReadonlyArrayDyn<'py, f64>, usize)> {
    let array = numbers("states", value)?;
    let Some((_, each)) = array.shape().split_first() else {
        return Err(invalid!("states must have the shape (n, d), but this is a single number"));
    };
    let state_dim = each.iter().product();
    Ok((array, state_dim))
}

/// One number a row.
pub(crate) fn column(name: &str, value: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
    let array = numbers(name, value)?;
    match array.shape() {
        [_] | [_, 1] => Ok(array.as_slice()?.to_vec()),
        other => Err(invalid!("{name} must have the shape (n,), not {}", shape(other))),
    }
}

/// One whole number a row.
pub(crate) fn actions(value: &Bound<'_, PyAny>) -> PyResult<Vec<i64>> {
    let whole = |(row, action): (usize, f64)| {
        if action.fract() == 0.0 && action.abs() < 1e15 {
            return Ok(action as i64);
        }
        Err(invalid!(
            "action {row} is {action:?}, but must be a whole number\n\
             help: leave continuous actions out; the states alone give a potential"
        ))
    };
    column("actions", value)?.into_iter().enumerate().map(whole).collect()
}

/// A shape as Python writes it.
pub(crate) fn shape(sides: &[usize]) -> String {
    let sides: Vec<_> = sides.iter().map(usize::to_string).collect();
    format!("({}{})", sides.join(", "), if sides.len() == 1 { "," } else { "" })
}
