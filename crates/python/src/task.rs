//! A task: one of ours, or a description of a Gymnasium environment.

use std::path::PathBuf;
use std::sync::Arc;

use demoshape::environments::{Branch, Mdp};
use demoshape::{Config, Dimension, Environment, Kind, Rng, Spec, Status};
use pyo3::prelude::*;

use crate::error::{experiment_error, invalid, value_error};
use crate::gymnasium::{Description, Gymnasium};
use crate::watch::Watch;

/// Keys of an experiment file, each with its value as TOML.
pub(crate) type Settings = Vec<(String, String)>;

/// A toy-text environment's `P` as lists, and the chance of starting in each state.
type Table = (Vec<Vec<Vec<(f64, usize, f64, bool)>>>, Vec<f64>);

/// A dimension's name, kind and bounds.
pub(crate) type Axis = (String, String, f64, f64);

const KINDS: [(&str, Kind); 4] = [
    ("real", Kind::Real),
    ("integer", Kind::Integer),
    ("label", Kind::Label),
    ("clock", Kind::Clock),
];

pub(crate) fn config(settings: &Settings) -> PyResult<Config> {
    let mut config = Config::default();
    settings
        .iter()
        .try_for_each(|(key, value)| config.set(key, value))
        .map_err(experiment_error)?;
    Ok(config)
}

pub(crate) fn dimensions(axes: Vec<Axis>) -> Vec<Dimension> {
    let kind = |name| KINDS.iter().find(|(known, _)| *known == name).map_or(Kind::Real, |it| it.1);
    let dimension = |(name, of, low, high): Axis| Dimension { name, kind: kind(of), low, high };
    axes.into_iter().map(dimension).collect()
}

#[derive(Clone)]
#[pyclass(frozen, module = "demoshape._native")]
pub(crate) struct Task {
    pub(crate) spec: Spec,
    /// What the environment calls action 0.
    pub(crate) first_action: i64,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Builtin(demoshape::Task),
    Python { make: Arc<Py<PyAny>>, twin: Option<demoshape::Task> },
}

#[pymethods]
impl Task {
    #[staticmethod]
    pub(crate) fn builtin(settings: Settings) -> PyResult<Self> {
        let (task, _) =
            demoshape::Task::from_config(config(&settings)?).map_err(experiment_error)?;
        Ok(Self { spec: task.spec().clone(), first_action: 0, source: Source::Builtin(task) })
    }

    /// `actions` is the first action and their number, if they are discrete.
    #[staticmethod]
    fn gymnasium(
        make: Py<PyAny>,
        name: String,
        axes: Vec<Axis>,
        actions: Option<(i64, usize)>,
        horizon: usize,
        table: Option<Table>,
        twin: Option<&Self>,
    ) -> PyResult<Self> {
        let (first_action, actions) = actions.unwrap_or((0, Spec::MAX_ACTIONS));
        let spec = Spec::new(name, dimensions(axes), actions, horizon).map_err(value_error)?;
        let mut twin = twin.and_then(|twin| twin.in_rust().cloned());
        if let Some((rows, starts)) = table {
            let branch = |&(probability, next, reward, terminated): &_| Branch {
                probability,
                next,
                reward,
                terminated,
            };
            let row =
                |row: &Vec<Vec<_>>| row.iter().map(|it| it.iter().map(branch).collect()).collect();
            let rows: Vec<_> = rows.iter().map(row).collect();
            let mdp = Mdp::new(&rows, &starts, horizon).map_err(value_error)?;
            twin = Some(demoshape::Task::new(move || mdp.clone()));
        }
        Ok(Self { spec, first_action, source: Source::Python { make: Arc::new(make), twin } })
    }

    #[getter]
    pub(crate) fn axes(&self) -> Vec<Axis> {
        let kind = |kind| KINDS.iter().find(|it| it.1 == kind).map_or("real", |it| it.0).into();
        let axis = |it: &Dimension| (it.name.clone(), kind(it.kind), it.low, it.high);
        self.spec.dimensions().iter().map(axis).collect()
    }

    #[getter]
    fn actions(&self) -> usize {
        self.spec.actions()
    }

    #[getter]
    fn horizon(&self) -> usize {
        self.spec.horizon()
    }

    /// The next state, the reward and whether it terminates, if the dynamics are known.
    fn step(&self, state: Vec<f64>, action: usize) -> PyResult<(Vec<f64>, f64, bool)> {
        if state.len() != self.spec.state_dim() || action >= self.spec.actions() {
            return Err(invalid!("{} has no such state or action", self.spec.name()));
        }
        let mut next = state.clone();
        let step = self.description().step(&state, action, &mut Rng::new(0), &mut next);
        Ok((next, step.reward, step.status == Status::Terminated))
    }

    /// The best possible mean return, if the task is finite.
    fn optimum(&self) -> Option<f64> {
        Some(Mdp::of(&self.description()).ok()?.best_return(self.spec.horizon()))
    }
}

impl Task {
    pub(crate) fn is_python(&self) -> bool {
        matches!(self.source, Source::Python { .. })
    }

    /// Itself if it is one of ours, or else a task with the same dynamics.
    pub(crate) fn in_rust(&self) -> Option<&demoshape::Task> {
        match &self.source {
            Source::Builtin(task) => Some(task),
            Source::Python { twin, .. } => twin.as_ref(),
        }
    }

    /// An environment that never calls Python.
    pub(crate) fn description(&self) -> Description {
        let twin = self.in_rust().map(demoshape::Task::environment);
        Description { spec: self.spec.clone(), twin }
    }

    /// The task to run. Exceptions of its environments go to `watch`.
    pub(crate) fn watched(&self, watch: &Arc<Watch>) -> demoshape::Task {
        let (task, checked, watch) = match &self.source {
            Source::Builtin(task) => return task.clone(),
            Source::Python { .. } => (self.clone(), self.clone(), watch.clone()),
        };
        demoshape::Task::new(move || task.environment(&watch).expect("it is Python's"))
            .checked_against(move || checked.description())
    }

    /// A new environment, if it is Python's.
    pub(crate) fn environment(&self, watch: &Arc<Watch>) -> Option<Gymnasium> {
        let Source::Python { make, .. } = &self.source else { return None };
        Some(Gymnasium::new(self.description(), make.clone(), self.first_action, watch.clone()))
    }
}

/// The settings of an experiment file, as a dict.
#[pyfunction]
pub(crate) fn read_settings(py: Python<'_>, path: PathBuf) -> PyResult<Bound<'_, PyAny>> {
    crate::json::to_python(py, &Config::load(path).map_err(experiment_error)?)
}
