//! The arithmetic of the reward wrappers.

use demoshape::Status;
use demoshape::potentials::{Discount, Successor, shaping_reward};
use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyTuple};

use crate::arrays::column;
use crate::error::{invalid, value_error};
use crate::gymnasium::read_step;
use crate::observation::{self, check_finite};
use crate::potentials::Potential;

/// Φ of each environment's current state, or `None` between episodes.
type Currents = Vec<Option<f64>>;

/// A state potential, its discount, and where each environment stands.
#[pyclass(module = "demoshape._native")]
pub(crate) struct Shaper {
    potential: Py<Potential>,
    discount: Discount,
    /// Whether the learner counts on what would have followed a truncation.
    bootstraps: bool,
    currents: Currents,
    state: Vec<f64>,
}

impl Shaper {
    fn of_state(&self, state: &[f64]) -> f64 {
        let mut value = [0.0];
        self.potential.get().inner.write(state, &mut value);
        value[0]
    }

    fn of_observation(&mut self, observation: &Bound<'_, PyAny>) -> PyResult<f64> {
        observation::read(observation, self.potential.get().inner.state_dim(), &mut self.state)?;
        Ok(self.of_state(&self.state))
    }

    fn of_batch(&self, observations: &Bound<'_, PyAny>) -> PyResult<Vec<f64>> {
        let state_dim = self.potential.get().inner.state_dim();
        let states = observation::read_batch(observations, self.currents.len(), state_dim)?;
        states.chunks(state_dim).map(|it| check_finite(it).map(|()| self.of_state(it))).collect()
    }

    /// The bonus for a step to a state with the potential `next`. A step that follows an episode's
    /// end is an automatic reset, and earns nothing.
    fn advance(&mut self, environment: usize, next: f64, status: Status) -> f64 {
        let to = match status {
            Status::Terminated => Successor::Terminal,
            Status::Truncated if !self.bootstraps => Successor::Terminal,
            _ => Successor::Potential(next),
        };
        let current = (!status.ends_episode()).then_some(next);
        let from = std::mem::replace(&mut self.currents[environment], current);
        from.map_or(0.0, |from| shaping_reward(self.discount, from, to))
    }
}

#[pymethods]
impl Shaper {
    #[new]
    fn new(
        potential: Py<Potential>,
        gamma: f64,
        bootstraps: bool,
        currents: Currents,
    ) -> PyResult<Self> {
        if !potential.get().is_of_states {
            return Err(PyTypeError::new_err(
                "a wrapper takes a state potential only: a state-action bonus changes the optimal \
                 policy of a learner that does not act on Q + Φ\nhelp: pass actions=None",
            ));
        }
        if currents.is_empty() {
            return Err(invalid!("there are no environments"));
        }
        let discount = Discount::new(gamma).map_err(value_error)?;
        Ok(Self { potential, discount, bootstraps, currents, state: Vec::new() })
    }

    fn __getnewargs__(&self, py: Python<'_>) -> (Py<Potential>, f64, bool, Currents) {
        (self.potential.clone_ref(py), self.discount.get(), self.bootstraps, self.currents.clone())
    }

    fn reset(&mut self, observation: &Bound<'_, PyAny>) -> PyResult<()> {
        self.currents[0] = Some(self.of_observation(observation)?);
        Ok(())
    }

    /// What `step` returned, with the bonus added. Φ is of the observation's `features`, if given.
    fn step<'py>(
        &mut self,
        result: &Bound<'py, PyAny>,
        features: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyTuple>> {
        let py = result.py();
        let ([observation, reward, terminated, truncated, info], step) = read_step(result)?;
        let next = match (step.status, features) {
            (Status::Terminated, _) => 0.0,
            (_, Some(features)) => self.of_observation(&features.call1((&observation,))?)?,
            _ => self.of_observation(&observation)?,
        };
        let bonus = self.advance(0, next, step.status);
        // The environment may hand out the same dict again.
        let info = info.cast::<PyDict>()?.copy()?;
        info.set_item(intern!(py, "task_reward"), reward)?;
        info.set_item(intern!(py, "shaping_reward"), bonus)?;
        (observation, PyFloat::new(py, step.reward + bonus), terminated, truncated, info)
            .into_pyobject(py)
    }

    /// Starts an episode in each environment that `mask` marks.
    fn reset_vector(&mut self, observations: &Bound<'_, PyAny>, mask: Vec<bool>) -> PyResult<()> {
        let values = self.of_batch(observations)?;
        for ((current, value), is_reset) in self.currents.iter_mut().zip(values).zip(mask) {
            *current = is_reset.then_some(value).or(*current);
        }
        Ok(())
    }

    /// The bonus of each environment. `finals` has the last observations of episodes that ended,
    /// if `observations` already belong to the next ones.
    fn step_vector<'py>(
        &mut self,
        observations: &Bound<'py, PyAny>,
        terminated: &Bound<'py, PyAny>,
        truncated: &Bound<'py, PyAny>,
        finals: Option<&Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let flags =
            column("terminated", terminated)?.into_iter().zip(column("truncated", truncated)?);
        let mut bonuses = Vec::new();
        for (at, (value, flags)) in self.of_batch(observations)?.into_iter().zip(flags).enumerate()
        {
            let status = Status::from_flags(flags.0 != 0.0, flags.1 != 0.0);
            let next = match finals {
                Some(finals) if status == Status::Truncated => {
                    self.of_observation(&finals.get_item(at)?)?
                }
                _ => value,
            };
            bonuses.push(self.advance(at, next, status));
            if finals.is_some() {
                self.currents[at] = Some(value);
            }
        }
        Ok(bonuses.into_pyarray(observations.py()))
    }
}
