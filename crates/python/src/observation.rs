//! Gymnasium's observations as states.

use demoshape::demonstrations::natural_order;
use demoshape::{Dimension, Kind};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArrayDyn, PyUntypedArray};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyString, PyTuple};

use crate::arrays::numbers;
use crate::error::invalid;

/// Far above any real space, and far below what the stack can take.
const DEEPEST: usize = 32;

/// The keys of a dict, in the order that files give their columns.
#[pyfunction]
pub(crate) fn sorted_keys<'py>(parts: &Bound<'py, PyDict>) -> Vec<Bound<'py, PyAny>> {
    let mut keys: Vec<_> = parts.keys().iter().collect();
    keys.sort_by_cached_key(|key| natural_order(&key.to_string()));
    keys
}

/// Calls `visit` with each number or array inside tuples and dicts. Parts that are text are left out.
fn leaves(
    observation: &Bound<'_, PyAny>,
    depth: usize,
    visit: &mut impl FnMut(&Bound<'_, PyAny>) -> PyResult<()>,
) -> PyResult<()> {
    if depth > DEEPEST {
        Err(invalid!("the observation nests more than {DEEPEST} deep"))
    } else if let Ok(parts) = observation.cast::<PyTuple>() {
        parts.iter().try_for_each(|part| leaves(&part, depth + 1, visit))
    } else if let Ok(parts) = observation.cast::<PyDict>() {
        let mut keys = sorted_keys(parts).into_iter();
        keys.try_for_each(|key| leaves(&observation.get_item(key)?, depth + 1, visit))
    } else if depth > 0 && observation.is_instance_of::<PyString>() {
        Ok(())
    } else {
        visit(observation)
    }
}

/// Appends the values of an array of `T`, if that is what `leaf` is.
fn append_as<T: Element + Copy>(
    leaf: &Bound<'_, PyAny>,
    values: &mut Vec<f64>,
    convert: impl Fn(T) -> f64,
) -> bool {
    let array = leaf.cast::<PyArrayDyn<T>>().ok().filter(|array| array.is_c_contiguous());
    let items = array.and_then(|array| array.to_vec().ok());
    items.map(|items| values.extend(items.into_iter().map(convert))).is_some()
}

fn append(leaf: &Bound<'_, PyAny>, values: &mut Vec<f64>) -> PyResult<()> {
    if append_as::<f32>(leaf, values, f64::from)
        || append_as::<f64>(leaf, values, |value| value)
        || append_as::<i64>(leaf, values, |value| value as f64)
        || append_as::<u8>(leaf, values, f64::from)
    {
        return Ok(());
    }
    if leaf.is_instance_of::<PyInt>() || leaf.hasattr(pyo3::intern!(leaf.py(), "is_integer"))? {
        values.push(leaf.extract()?);
    } else {
        values.extend(numbers("an observation", leaf)?.as_slice()?);
    }
    Ok(())
}

/// Replaces `state` with the values of `observation`, which must be `state_dim` finite numbers.
pub(crate) fn read(
    observation: &Bound<'_, PyAny>,
    state_dim: usize,
    state: &mut Vec<f64>,
) -> PyResult<()> {
    state.clear();
    leaves(observation, 0, &mut |leaf| append(leaf, state))?;
    if state.len() != state_dim {
        let found = state.len();
        return Err(invalid!("the observation has {found} values, but a state has {state_dim}"));
    }
    check_finite(state)
}

/// How many observations there are, if this is a batch: each part then has a first axis that long.
pub(crate) fn count(observations: &Bound<'_, PyAny>, state_dim: usize) -> PyResult<Option<usize>> {
    let (mut values, mut length) = (Vec::new(), None);
    leaves(observations, 0, &mut |leaf| {
        length = length.or(leaf.len().ok());
        append(leaf, &mut values)
    })?;
    let is_matrix = observations.cast::<PyUntypedArray>().is_ok_and(|array| array.ndim() == 2);
    Ok(length.filter(|&count| count * state_dim == values.len() && (count != 1 || is_matrix)))
}

/// The states of a vector environment's `count` observations, row after row.
pub(crate) fn read_batch(
    observations: &Bound<'_, PyAny>,
    count: usize,
    state_dim: usize,
) -> PyResult<Vec<f64>> {
    let mut parts = Vec::new();
    leaves(observations, 0, &mut |leaf| {
        let mut values = Vec::new();
        append(leaf, &mut values).map(|()| parts.push(values))
    })?;
    let mut states = Vec::with_capacity(count * state_dim);
    for row in 0..count {
        for part in &parts {
            states.extend(&part[row * part.len() / count..(row + 1) * part.len() / count]);
        }
    }
    if states.len() != count * state_dim
        || parts.iter().any(|part| !part.len().is_multiple_of(count))
    {
        return Err(invalid!("the observations are not {count} states of {state_dim} values each"));
    }
    Ok(states)
}

pub(crate) fn check_finite(state: &[f64]) -> PyResult<()> {
    match state.iter().position(|value| !value.is_finite()) {
        Some(at) => {
            Err(invalid!("value {at} of the observation is {}, but must be finite", state[at]))
        }
        None => Ok(()),
    }
}

/// Refuses a value that has no place in a table, where it would be taken for another.
pub(crate) fn check_whole(state: &[f64], dimensions: &[Dimension]) -> PyResult<()> {
    for (value, Dimension { name, kind, low, high }) in state.iter().zip(dimensions) {
        if *kind != Kind::Real && (value.fract() != 0.0 || value < low || value > high) {
            return Err(invalid!(
                "{name} is {value}, but its space has the whole numbers from {low} to {high}"
            ));
        }
    }
    Ok(())
}

/// An observation of any supported space as one row of numbers: the state that demonstrations and
/// potentials have for it.
#[pyfunction]
pub(crate) fn flatten<'py>(observation: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyArray1<f64>>> {
    let mut state = Vec::new();
    leaves(observation, 0, &mut |leaf| append(leaf, &mut state))?;
    Ok(state.into_pyarray(observation.py()))
}
