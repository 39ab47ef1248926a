//! One of our environments, stepped from Python.

use demoshape::experiments::Builtin as Inner;
use demoshape::{Environment, Rng, Status};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::error::invalid;
use crate::task::Task;

#[pyclass(module = "demoshape._native")]
pub(crate) struct Builtin {
    inner: Inner,
    rng: Rng,
    state: Vec<f64>,
    /// The steps of the episode under way, if there is one.
    time: Option<usize>,
}

fn environment(inner: &mut Inner) -> &mut dyn Environment {
    match inner {
        Inner::Cliffwalk(environment) => environment,
        Inner::Gridworld(environment) => environment,
        Inner::CartPole(environment) => environment,
        Inner::MountainCar(environment) => environment,
        Inner::Acrobot(environment) => environment,
        Inner::Platformer(environment) => environment,
    }
}

#[pymethods]
impl Builtin {
    #[new]
    fn new(task: &Task) -> PyResult<Self> {
        let inner = task.in_rust().and_then(demoshape::Task::builtin).cloned();
        let inner = inner.ok_or_else(|| invalid!("{} is not built in", task.spec.name()))?;
        Ok(Self { inner, rng: Rng::new(0), state: vec![0.0; task.spec.state_dim()], time: None })
    }

    fn reset<'py>(&mut self, py: Python<'py>, seed: u64) -> Bound<'py, PyArray1<f64>> {
        (self.rng, self.time) = (Rng::new(seed), Some(0));
        environment(&mut self.inner).reset(&mut self.rng, &mut self.state);
        PyArray1::from_slice(py, &self.state)
    }

    fn step<'py>(
        &mut self,
        py: Python<'py>,
        action: i64,
    ) -> PyResult<(Bound<'py, PyArray1<f64>>, f64, bool, bool)> {
        let environment = environment(&mut self.inner);
        let (actions, horizon) = (environment.spec().actions(), environment.spec().horizon());
        let time = self.time.ok_or_else(|| invalid!("no episode is under way: call reset"))? + 1;
        if !(0..actions as i64).contains(&action) {
            return Err(invalid!("the action is {action}, but must be from 0 to {}", actions - 1));
        }
        let state = self.state.clone();
        let step = environment.step(&state, action as usize, &mut self.rng, &mut self.state);
        let terminated = step.status == Status::Terminated;
        let truncated = step.status == Status::Truncated || time >= horizon;
        self.time = (!terminated && !truncated).then_some(time);
        Ok((PyArray1::from_slice(py, &self.state), step.reward, terminated, truncated))
    }
}
