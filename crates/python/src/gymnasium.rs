//! A Gymnasium environment as one of ours.

use std::sync::Arc;

use demoshape::{Environment, Model, Rng, Spec, Status, Step};
use demoshape_cli::{Frame, Rendered};
use numpy::PyArray3;
use numpy::prelude::*;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;

use crate::error::invalid;
use crate::observation;
use crate::watch::Watch;

const STEPS_PER_TICK: u32 = 256;

const NOTHING: Step = Step { reward: 0.0, status: Status::Terminated };

/// What is known of an environment without running it. Recordings are checked against this.
pub(crate) struct Description {
    pub(crate) spec: Spec,
    /// An environment in Rust with the same dynamics, if there is one.
    pub(crate) twin: Option<Box<dyn Environment>>,
}

impl Environment for Description {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    /// Without a twin, the first state is one that no recording begins in, so none is replayed.
    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        match &mut self.twin {
            Some(twin) => twin.reset(rng, state),
            None => state.fill(f64::MAX),
        }
    }

    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        self.twin.as_mut().map_or(NOTHING, |twin| twin.step(state, action, rng, next))
    }

    fn model(&self) -> Option<&dyn Model> {
        self.twin.as_ref()?.model()
    }
}

/// A Python environment, which is made at its first reset.
///
/// An [`Environment`] cannot fail. So an exception goes to the [`Watch`], which stops the run, and
/// until it has stopped every step ends an episode without calling Python.
pub(crate) struct Gymnasium {
    description: Description,
    make: Arc<Py<PyAny>>,
    first_action: i64,
    watch: Arc<Watch>,
    environment: Option<Py<PyAny>>,
    state: Vec<f64>,
    steps: u32,
}

impl Gymnasium {
    pub(crate) fn new(
        description: Description,
        make: Arc<Py<PyAny>>,
        first_action: i64,
        watch: Arc<Watch>,
    ) -> Self {
        let state = Vec::new();
        Self { description, make, first_action, watch, environment: None, state, steps: 0 }
    }

    /// The same environment, whose `render` gives an array, to be played at `speed` steps a second.
    pub(crate) fn rendered(self, speed: f64) -> impl Rendered {
        Drawn { inner: self, speed }
    }

    /// Calls the environment, and writes the state that it gives.
    fn call<T>(
        &mut self,
        state: &mut [f64],
        call: impl for<'py> FnOnce(&Bound<'py, PyAny>) -> PyResult<(Bound<'py, PyAny>, T)>,
    ) -> Option<T> {
        if self.watch.monitor.is_stopped() {
            return None;
        }
        let result = Python::attach(|py| {
            self.steps = (self.steps + 1) % STEPS_PER_TICK;
            if self.steps == 0 {
                self.watch.tick(py);
            }
            let environment = match &self.environment {
                Some(environment) => environment,
                None => self.environment.insert(self.make.call0(py)?),
            };
            let (observation, rest) = call(environment.bind(py))?;
            observation::read(&observation, state.len(), &mut self.state)?;
            observation::check_whole(&self.state, self.description.spec.dimensions())?;
            state.copy_from_slice(&self.state);
            Ok(rest)
        });
        result.map_err(|exception| self.watch.fail(exception)).ok()
    }
}

impl Environment for Gymnasium {
    fn spec(&self) -> &Spec {
        self.description.spec()
    }

    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        // Some environments hand the seed to a generator that takes only 31 bits.
        let seed = rng.bits() >> 33;
        self.call(state, |environment| {
            let arguments = pyo3::types::PyDict::new(environment.py());
            arguments.set_item("seed", seed)?;
            let result = environment.call_method("reset", (), Some(&arguments))?;
            let (observation, _): (_, Bound<'_, pyo3::types::PyDict>) =
                result.extract().map_err(|_| misshapen("reset", "observation, info"))?;
            Ok((observation, ()))
        });
    }

    fn step(&mut self, _: &[f64], action: usize, _: &mut Rng, next: &mut [f64]) -> Step {
        let action = self.first_action + action as i64;
        let step = self.call(next, |environment| {
            let result = environment.call_method1(intern!(environment.py(), "step"), (action,))?;
            let ([observation, ..], step) = read_step(&result)?;
            Ok((observation, step))
        });
        step.unwrap_or(NOTHING)
    }

    fn model(&self) -> Option<&dyn Model> {
        self.description.model()
    }
}

impl Drop for Gymnasium {
    fn drop(&mut self) {
        if let Some(environment) = self.environment.take()
            && let Err(exception) = Python::attach(|py| environment.call_method0(py, "close"))
        {
            self.watch.fail(exception);
        }
    }
}

struct Drawn {
    inner: Gymnasium,
    speed: f64,
}

impl Environment for Drawn {
    fn spec(&self) -> &Spec {
        self.inner.spec()
    }

    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        self.inner.reset(rng, state);
    }

    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        self.inner.step(state, action, rng, next)
    }
}

impl Rendered for Drawn {
    fn speed(&self) -> f64 {
        self.speed
    }

    fn frame(&self) -> Frame {
        let render = |environment: &Py<PyAny>| {
            Python::attach(|py| {
                let image = environment.bind(py).call_method0("render")?;
                let image = py.import("numpy")?.call_method1("ascontiguousarray", (image,))?;
                match image.cast::<PyArray3<u8>>().map(|image| (image.shape(), image.to_vec())) {
                    Ok((&[_, width, 3], Ok(bytes))) => {
                        Ok(Frame { width, pixels: bytes.as_chunks().0.to_vec() })
                    }
                    _ => Err(invalid!("render must give bytes of the shape (height, width, 3)")),
                }
            })
        };
        let frame = self.inner.environment.as_ref().map(render);
        let frame = frame.and_then(|it| it.map_err(|error| self.inner.watch.fail(error)).ok());
        frame.unwrap_or(Frame { width: 0, pixels: Vec::new() })
    }
}

/// The five values that `step` returned, and what its reward and flags say.
pub(crate) fn read_step<'py>(
    result: &Bound<'py, PyAny>,
) -> PyResult<([Bound<'py, PyAny>; 5], Step)> {
    let values: (_, _, _, _, _) = result
        .extract()
        .map_err(|_| misshapen("step", "observation, reward, terminated, truncated, info"))?;
    let values: [Bound<'py, PyAny>; 5] = values.into();
    let reward: f64 = values[1].extract().map_err(|_| {
        PyTypeError::new_err(format!("the reward is {:?}, but must be a number", values[1]))
    })?;
    if !reward.is_finite() {
        return Err(invalid!("the reward is {reward}, but must be finite"));
    }
    let status = Status::from_flags(values[2].is_truthy()?, values[3].is_truthy()?);
    Ok((values, Step { reward, status }))
}

fn misshapen(method: &str, values: &str) -> PyErr {
    PyTypeError::new_err(format!("the environment's {method} must return ({values})"))
}
