//! A trained agent.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use demoshape::experiments::training::TrainedAgent;
use demoshape::experiments::{Budget, MethodName};
use demoshape::{Agent as _, Rng, Runner, Spec};
use numpy::prelude::*;
use numpy::{PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::error::{experiment_error, invalid};
use crate::experiment::Experiment;
use crate::task::Task;
use crate::threads::released;
use crate::watch::Watch;
use crate::{json, observation};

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

    /// The steps so far in the episode, which only some methods must be told.
    fn time(&self, time: Option<usize>) -> PyResult<usize> {
        match (time, self.lock().method()) {
            (
                None,
                method @ (MethodName::DShape | MethodName::DShapeNoRelabel | MethodName::Ridm),
            ) => Err(invalid!(
                "{method} follows a goal that moves with the clock\n\
                     help: pass time, the steps so far in this episode"
            )),
            _ => Ok(time.unwrap_or(0)),
        }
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

    /// Its method, learner, steps and episodes, and what the method chose for itself.
    fn facts(&self) -> (&str, &str, u64, u64, Option<String>) {
        let agent = self.lock();
        (agent.method().name(), agent.learner(), agent.steps(), agent.episodes(), agent.note())
    }

    /// The networks that its values are the sum of, and what the environment calls action 0.
    fn terms<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, i64)> {
        let (terms, method, learner) = {
            let agent = self.lock();
            (agent.terms(), agent.method(), agent.learner())
        };
        let terms = terms.ok_or_else(|| {
            invalid!(
                "{method} on the {learner} is not made of networks\n\
                 help: train guided or plain with settings={{\"learner.kind\": \"network\"}}"
            )
        })?;
        Ok((json::to_python(py, &terms)?, self.first_action))
    }

    /// The name of the function that made its states, if one did.
    fn features(&self) -> Option<String> {
        self.lock().config().task.features.clone()
    }

    /// The best action in each of `states`, which are rows.
    fn actions<'py>(
        &self,
        states: PyReadonlyArray2<'py, f64>,
        time: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let (time, mut agent) = (self.time(time)?, self.lock());
        // The same stream each time, so that ties fall the same way.
        let act = |state| self.first_action + agent.act(state, time, &mut Rng::new(0)) as i64;
        Ok(PyArray1::from_iter(
            states.py(),
            states.as_slice()?.chunks(self.spec.state_dim()).map(act),
        ))
    }

    /// The value of each action in each of `states`.
    fn values<'py>(
        &self,
        states: PyReadonlyArray2<'py, f64>,
        time: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        let (time, mut agent) = (self.time(time)?, self.lock());
        let (method, mut values) = (agent.method(), Vec::new());
        for state in states.as_slice()?.chunks(self.spec.state_dim()) {
            let found = agent.values(state, time);
            let found = found.ok_or_else(|| invalid!("{method} estimates no values"))?;
            values.extend(found.iter().take(self.spec.actions()));
        }
        values.into_pyarray(states.py()).reshape([states.shape()[0], self.spec.actions()])
    }

    /// The states of an observation, or of a batch if that is allowed; and whether it was a batch.
    fn states<'py>(
        &self,
        observations: &Bound<'py, PyAny>,
        allows_batch: bool,
    ) -> PyResult<(Bound<'py, PyArray2<f64>>, bool)> {
        let (state_dim, mut states) = (self.spec.state_dim(), Vec::new());
        let count = if allows_batch { observation::count(observations, state_dim)? } else { None };
        match count {
            Some(count) => states = observation::read_batch(observations, count, state_dim)?,
            None => observation::read(observations, state_dim, &mut states)?,
        }
        for state in states.chunks(state_dim) {
            observation::check_finite(state)?;
            observation::check_whole(state, self.spec.dimensions())?;
        }
        let shape = [count.unwrap_or(1), state_dim];
        Ok((states.into_pyarray(observations.py()).reshape(shape)?, count.is_some()))
    }

    /// A copy that has trained for `steps` more. So a task that fails spoils nothing.
    fn learn(
        &self,
        py: Python<'_>,
        task: &Task,
        steps: u64,
        report: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let (watch, bytes) = (Watch::new(), self.lock().to_bytes().map_err(experiment_error)?);
        watch.report_to(report);
        let trained = watch.run(py, task.is_python(), || {
            let mut agent = TrainedAgent::from_bytes(&bytes)?;
            let total = Budget::Steps(agent.steps() + steps);
            agent.train(&task.watched(&watch), total, &watch.monitor).map(|()| agent)
        })?;
        Ok(Self::new(trained, task.first_action))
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
