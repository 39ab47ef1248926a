//! Potentials, called on a state or a batch.

use std::sync::Arc;

use demoshape::experiments::Unrecorded;
use demoshape::potentials::{self as inner, Covariance, Metric};
use numpy::prelude::*;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use crate::arrays::{self, numbers, shape};
use crate::demonstrations::Demonstrations;
use crate::error::{experiment_error, invalid, value_error};
use crate::task::{Axis, dimensions};
use crate::threads::released;

/// A batch with fewer rows than this is done before a thread would wake.
const FEW_ROWS: usize = 256;
/// The most values that one call returns: 16 GiB of them.
const MOST_VALUES: usize = 1 << 31;

/// A potential Φ. Call it on a state (d,) or a batch (n, d).
///
/// A state-action potential gives (actions,) or (n, actions), and a state potential a float or (n,).
#[pyclass(frozen, subclass, module = "demoshape")]
pub(crate) struct Potential {
    pub(crate) inner: Arc<dyn inner::Potential>,
    pub(crate) is_of_states: bool,
    /// Copies of what it was made from, for pickle.
    arguments: Py<PyTuple>,
}

impl Potential {
    fn new<'py>(
        py: Python<'py>,
        inner: impl inner::Potential + 'static,
        is_of_states: bool,
        arguments: impl IntoPyObject<'py, Output = Bound<'py, PyTuple>, Error = PyErr>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let arguments = arguments.into_pyobject(py)?.unbind();
        Ok(Self { inner: Arc::new(inner), is_of_states, arguments }.into())
    }
}

#[pymethods]
impl Potential {
    /// The number of values in a state.
    #[getter]
    fn state_dim(&self) -> usize {
        self.inner.state_dim()
    }

    /// The number of actions, or None for a state potential.
    #[getter]
    fn actions(&self) -> Option<usize> {
        (!self.is_of_states).then(|| self.inner.actions())
    }

    #[pyo3(signature = (states, /))]
    fn __call__<'py>(&self, states: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, state_dim) = (states.py(), self.state_dim());
        let array = numbers("states", states)?;
        let states = array.as_slice()?;
        let rows = match *array.shape() {
            [] | [_] if states.len() == state_dim => None,
            [rows, columns] if columns == state_dim => Some(rows),
            _ => {
                let found = shape(array.shape());
                return Err(invalid!(
                    "states must have the shape ({state_dim},) or (n, {state_dim}), not {found}"
                ));
            }
        };
        let lookup = || self.inner.lookup_batch(states).map_err(value_error);
        let values = match rows {
            None => lookup(),
            Some(rows) if rows.saturating_mul(self.inner.actions()) > MOST_VALUES => Err(invalid!(
                "the result would have over {MOST_VALUES} values\nhelp: split the batch"
            )),
            Some(..=FEW_ROWS) => py.detach(lookup),
            Some(_) => released(py, lookup),
        }?;
        match (rows, self.actions()) {
            (None, None) => values[0].into_bound_py_any(py),
            (None, Some(_)) => Ok(values.to_pyarray(py).into_any()),
            (Some(_), None) => Ok(values.into_pyarray(py).into_any()),
            (Some(rows), Some(actions)) => {
                Ok(values.into_pyarray(py).reshape([rows, actions])?.into_any())
            }
        }
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> (Bound<'py, PyType>, Py<PyTuple>) {
        (this.get_type(), this.get().arguments.clone_ref(this.py()))
    }
}

/// A variance, a vector of variances or a matrix; and a copy of it.
fn covariance<'py>(value: &Bound<'py, PyAny>) -> PyResult<(Covariance, Bound<'py, PyAny>)> {
    let array = numbers("the covariance", value)?;
    let entries = array.as_slice()?;
    let covariance = match *array.shape() {
        [] => Covariance::scalar(entries[0]),
        [_] => Covariance::diagonal(entries),
        [rows, columns] if rows == columns => Covariance::full(entries, rows),
        _ => {
            let found = shape(array.shape());
            return Err(invalid!(
                "the covariance must have the shape (), (d,) or (d, d), not {found}"
            ));
        }
    };
    Ok((covariance.map_err(value_error)?, array.call_method0("copy")?))
}

/// The Gaussian similarity to demonstrated states (Brys et al. 2015).
///
/// Φ(s, a) is the largest exp(−½ (s − sᵈ)ᵀ Σ⁻¹ (s − sᵈ)) over the `states` sᵈ whose action is a.
/// `covariance` is a variance, a vector of variances or a matrix. `action_count` defaults to the
/// largest action plus one. With `actions=None` it is a state potential.
#[pyclass(frozen, extends = Potential, module = "demoshape")]
pub(crate) struct Similarity;

#[pymethods]
impl Similarity {
    #[new]
    #[pyo3(signature = (states, actions, covariance, action_count=None))]
    fn new(
        py: Python<'_>,
        states: &Bound<'_, PyAny>,
        actions: Option<&Bound<'_, PyAny>>,
        covariance: &Bound<'_, PyAny>,
        action_count: Option<i64>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let ((array, state_dim), (covariance, spread)) =
            (arrays::states(states)?, self::covariance(covariance)?);
        let (states, given) = (array.as_slice()?, actions.map(arrays::actions).transpose()?);
        let counted = |&number: &i64| {
            usize::try_from(number)
                .map_err(|_| invalid!("actions count from 0, so cannot be {number}"))
        };
        let similarity = match &given {
            None => released(py, || {
                inner::Similarity::of_states(states, state_dim, &covariance).map_err(value_error)
            }),
            Some(given) => {
                let actions = given.iter().map(counted).collect::<PyResult<Vec<_>>>()?;
                let count = action_count.or(given.iter().max().map(|last| last + 1));
                let count = counted(&count.unwrap_or(1))?;
                released(py, || {
                    inner::Similarity::new(states, state_dim, &actions, count, &covariance)
                        .map_err(value_error)
                })
            }
        }?;
        let (is_of_states, given) = (given.is_none(), given.map(|it| it.into_pyarray(py)));
        let arguments = (array.call_method0("copy")?, given, spread, action_count);
        Ok(Potential::new(py, similarity, is_of_states, arguments)?.add_subclass(Self))
    }
}

/// D-Shape's potential −d(s, g), on a state of `goal_dim` values followed by its goal.
///
/// `metric` is "manhattan", "euclidean" or "mahalanobis"; the last takes a `covariance`.
#[pyclass(frozen, extends = Potential, module = "demoshape")]
pub(crate) struct GoalDistance;

#[pymethods]
impl GoalDistance {
    #[new]
    #[pyo3(signature = (goal_dim, metric="manhattan", covariance=None))]
    fn new(
        py: Python<'_>,
        goal_dim: i64,
        metric: &str,
        covariance: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let most = demoshape::Spec::MAX_DIMENSIONS;
        let Some(dim) = usize::try_from(goal_dim).ok().filter(|dim| (1..=most).contains(dim))
        else {
            return Err(invalid!("goal_dim is {goal_dim}, but must be from 1 to {most}"));
        };
        let (covariance, spread) = covariance.map(self::covariance).transpose()?.unzip();
        let distance = match (metric, covariance) {
            ("manhattan", None) => Metric::manhattan(&vec![1.0; dim]).map_err(value_error)?,
            ("euclidean", None) => Metric::euclidean(),
            ("mahalanobis", Some(covariance)) => Metric::mahalanobis(&covariance),
            _ => {
                return Err(invalid!(
                    "the metric must be manhattan or euclidean, or mahalanobis with a covariance"
                ));
            }
        };
        let potential = inner::GoalDistance::new(distance, dim).map_err(value_error)?;
        Ok(Potential::new(py, potential, true, (goal_dim, metric, spread))?.add_subclass(Self))
    }
}

/// The state potential that `ShapeReward` fits to demonstrations.
#[pyclass(frozen, extends = Potential, module = "demoshape._native")]
pub(crate) struct FittedValue {
    /// The share of a constant's error that the fit explains on held-out episodes.
    #[pyo3(get)]
    skill: f64,
    /// Whether it is 0 everywhere.
    #[pyo3(get)]
    is_flat: bool,
}

#[pymethods]
impl FittedValue {
    /// `assumed` is the reward of a step, and of one that terminates, if `demos` have none.
    #[new]
    fn new(
        demos: &Bound<'_, Demonstrations>,
        axes: Vec<Axis>,
        gamma: f64,
        assumed: [f64; 2],
        horizon: Option<usize>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let (held, dimensions) = (&demos.get().inner, dimensions(axes.clone()));
        let unrecorded = Unrecorded { step_reward: assumed[0], last_reward: assumed[1], horizon };
        let make = || unrecorded.potential(held, &dimensions, gamma).map_err(experiment_error);
        let fitted = released(demos.py(), make)?;
        let facts = Self { skill: fitted.skill(), is_flat: fitted.is_flat() };
        let arguments = (demos, axes, gamma, assumed, horizon);
        Ok(Potential::new(demos.py(), fitted, true, arguments)?.add_subclass(facts))
    }
}
