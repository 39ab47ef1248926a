//! A trained agent.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use demoshape::experiments::MethodName;
use demoshape::experiments::training::TrainedAgent;
use demoshape::{Agent as _, Rng, Runner, Spec};
use pyo3::prelude::*;

use crate::error::{experiment_error, invalid};
use crate::experiment::Experiment;
use crate::observation;
use crate::task::Task;
use crate::threads::released;
use crate::watch::Watch;

#[pyclass(frozen, module = "demoshape._native")]
pub(crate) struct Agent {
    inner: Mutex<TrainedAgent>,
    spec: Spec,
    /// What the environment calls action 0.
    first_action: i64,
}

impl Agent {
    fn new(inner: TrainedAgent, first_action: i64) -> Self {
        Self { spec: inner.spec().clone(), inner: inner.into(), first_action }
    }

    /// It is never held while Python runs: an environment may ask this very agent for a move.
    fn lock(&self) -> MutexGuard<'_, TrainedAgent> {
        self.inner.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl demoshape::Agent for &Agent {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.lock().act(state, time, rng)
    }
}

#[pymethods]
impl Agent {
    #[new]
    fn from_bytes(py: Python<'_>, bytes: &[u8], first_action: i64) -> PyResult<Self> {
        let inner = released(py, || TrainedAgent::from_bytes(bytes).map_err(experiment_error))?;
        Ok(Self::new(inner, first_action))
    }

    fn __getnewargs__(&self) -> PyResult<(Vec<u8>, i64)> {
        Ok((self.lock().to_bytes().map_err(experiment_error)?, self.first_action))
    }

    #[staticmethod]
    fn train(py: Python<'_>, experiment: &Experiment, report: Option<Py<PyAny>>) -> PyResult<Self> {
        let Experiment { inner, watch, is_python, first_action } = experiment;
        watch.report_to(report);
        let trained = watch.run(py, *is_python, || {
            let mut agent = TrainedAgent::new(inner)?;
            agent.train(inner.task(), inner.budget(), &watch.monitor).map(|()| agent)
        })?;
        Ok(Self::new(trained, *first_action))
    }

    #[staticmethod]
    fn load(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        let inner = released(py, || TrainedAgent::load(path).map_err(experiment_error))?;
        Ok(Self::new(inner, 0))
    }

    fn save(&self, path: PathBuf, overwrite: bool) -> PyResult<()> {
        if self.first_action != 0 {
            let first = self.first_action;
            return Err(invalid!(
                "a file cannot say that actions begin at {first}\nhelp: use pickle"
            ));
        }
        self.lock().save(path, overwrite).map_err(experiment_error)
    }

    /// Its method, steps and episodes, and what the method chose for itself.
    fn facts(&self) -> (&str, u64, u64, Option<String>) {
        let agent = self.lock();
        (agent.method().name(), agent.steps(), agent.episodes(), agent.note())
    }

    /// The name of the function that made its states, if one did.
    fn features(&self) -> Option<String> {
        self.lock().config().task.features.clone()
    }

    fn predict(&self, observation: &Bound<'_, PyAny>, time: Option<usize>) -> PyResult<i64> {
        let mut state = Vec::new();
        observation::read(observation, self.spec.state_dim(), &mut state)?;
        observation::check_whole(&state, self.spec.dimensions())?;
        let mut agent = self.lock();
        let method = agent.method();
        if time.is_none()
            && matches!(method, MethodName::DShape | MethodName::DShapeNoRelabel | MethodName::Ridm)
        {
            return Err(invalid!(
                "{method} follows a goal that moves with the clock\nhelp: pass time, the steps so far in this episode"
            ));
        }
        // The same stream each time, so that ties fall the same way.
        Ok(self.first_action + agent.act(&state, time.unwrap_or(0), &mut Rng::new(0)) as i64)
    }

    fn evaluate(&self, py: Python<'_>, task: &Task, episodes: u64, seed: u64) -> PyResult<f64> {
        let watch = Watch::new();
        self.lock().check_fits(&task.spec).map_err(experiment_error)?;
        watch.run(py, task.is_python(), || {
            let task = task.watched(&watch);
            let mut runner = Runner::new(task.environment(), seed);
            let each = (0..episodes).take_while(|_| !watch.monitor.is_stopped());
            Ok(each.map(|_| task.score().mean(&mut runner, &mut &*self, 1)).sum::<f64>()
                / episodes as f64)
        })
    }
}
