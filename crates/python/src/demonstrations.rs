//! Demonstrations in memory.

use std::path::PathBuf;

use demoshape::Status;
use demoshape::demonstrations::container::{self, Kind};
use demoshape::demonstrations::{
    self as inner, Arrays, ContinuousActions, Episode, Save, Version1,
};
use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays;
use crate::error::{experiment_error, file_error, invalid};
use crate::task::Task;
use crate::threads::released;

const PICKLE: Kind = Kind::new("pickled demos", 2);

/// Recorded episodes of one task. They never change.
#[derive(Clone, PartialEq)]
#[pyclass(frozen, eq, from_py_object, module = "demoshape")]
pub(crate) struct Demonstrations {
    pub(crate) inner: inner::Demonstrations,
    /// What the environment calls action 0.
    pub(crate) first_action: i64,
}

/// An episode's states, actions and rewards, and whether it terminated.
type Played = (Vec<f64>, Vec<f64>, Vec<f64>, bool);

/// The least of `actions` if that is negative, since Rust counts them from 0.
fn origin<'a>(actions: impl IntoIterator<Item = &'a i64>) -> i64 {
    actions.into_iter().fold(0, |least, &action| action.min(least))
}

fn counted_from(first: i64, actions: &[i64]) -> Vec<usize> {
    actions.iter().map(|action| (action - first) as usize).collect()
}

fn flags(name: &str, value: Option<&Bound<'_, PyAny>>) -> PyResult<Option<Vec<bool>>> {
    let flag = |value: f64| match value {
        0.0 | 1.0 => Ok(value == 1.0),
        _ => Err(invalid!("{name} holds {value}, but must be true or false")),
    };
    value.map(|value| arrays::column(name, value)?.into_iter().map(flag).collect()).transpose()
}

#[pymethods]
impl Demonstrations {
    /// Demonstrations from `states` of the shape (n, d).
    ///
    /// There is an action and a reward for every state, or for all but the last of each episode.
    /// Actions are continuous if they have fractions or several values, or if `continuous` is set.
    /// `episode_starts` has a flag for each state. `terminated` and `truncated` have one for each
    /// step or for each episode. With no flags there is one episode.
    #[staticmethod]
    #[pyo3(signature = (
        states, actions=None, rewards=None, episode_starts=None,
        *, terminated=None, truncated=None, continuous=false
    ))]
    fn from_arrays(
        states: &Bound<'_, PyAny>,
        actions: Option<&Bound<'_, PyAny>>,
        rewards: Option<&Bound<'_, PyAny>>,
        episode_starts: Option<&Bound<'_, PyAny>>,
        terminated: Option<&Bound<'_, PyAny>>,
        truncated: Option<&Bound<'_, PyAny>>,
        continuous: bool,
    ) -> PyResult<Self> {
        let (states, state_dim) = arrays::states(states)?;
        let rewards = rewards.map(|rewards| arrays::column("rewards", rewards)).transpose()?;
        let starts = flags("episode_starts", episode_starts)?;
        let (terminated, truncated) =
            (flags("terminated", terminated)?, flags("truncated", truncated)?);
        let numbers = actions.map(|actions| arrays::numbers("actions", actions)).transpose()?;
        let dim = numbers.as_ref().map_or(1, |all| all.shape().iter().skip(1).product());
        let values = numbers.as_ref().map(|all| all.as_slice()).transpose()?;
        let has_fractions = |all: &[f64]| all.iter().any(|value| value.fract().abs() > 0.0);
        let values = values.filter(|all| continuous || dim > 1 || has_fractions(all));
        let actions = actions.filter(|_| values.is_none()).map(arrays::actions).transpose()?;
        let first_action = origin(actions.iter().flatten());
        let actions = actions.map(|actions| counted_from(first_action, &actions));
        let arrays = Arrays {
            state_dim,
            states: states.as_slice()?,
            actions: actions.as_deref(),
            continuous_actions: values.map(|values| ContinuousActions { dim, values }),
            rewards: rewards.as_deref(),
            episode_starts: starts.as_deref(),
            terminated: terminated.as_deref(),
            truncated: truncated.as_deref(),
        };
        Ok(Self { inner: arrays.try_into().map_err(file_error)?, first_action })
    }

    /// `action_dim` is the number of values in an action, if actions are continuous.
    #[staticmethod]
    fn _from_played(task: &Task, played: Vec<Played>, action_dim: Option<usize>) -> PyResult<Self> {
        let discrete = |episode: &Played| Vec::from_iter(episode.1.iter().map(|&it| it as i64));
        let actions = Vec::from_iter(played.iter().filter(|_| action_dim.is_none()).map(discrete));
        let first_action = origin(actions.iter().flatten());
        let actions = Vec::from_iter(actions.iter().map(|all| counted_from(first_action, all)));
        let episodes =
            played.iter().enumerate().map(|(index, (states, values, rewards, ended))| Episode {
                states,
                actions: actions.get(index).map(Vec::as_slice),
                continuous_actions: action_dim.map(|dim| ContinuousActions { dim, values }),
                rewards: Some(rewards),
                end: Some(Status::from_flags(*ended, true)),
                seed: None,
            });
        let inner = inner::Demonstrations::from_episodes(task.spec.state_dim(), episodes);
        Ok(Self { inner: inner.map_err(file_error)?, first_action })
    }

    #[staticmethod]
    fn _from_script(
        py: Python<'_>,
        task: &Task,
        by: &str,
        episodes: usize,
        seed: u64,
    ) -> PyResult<Self> {
        let own = task.in_rust().filter(|_| !task.is_python());
        let (task, builtin) =
            own.and_then(|task| task.builtin().map(|it| (task, it))).ok_or_else(|| {
                invalid!("only built-in tasks have demonstrators by name\nhelp: pass a function")
            })?;
        let script = builtin.script(by).map_err(experiment_error)?;
        let inner = released(py, || task.record(script, episodes, seed).map_err(experiment_error))?;
        Ok(Self { inner, first_action: 0 })
    }

    /// The episodes of all `parts`.
    #[staticmethod]
    fn merge(parts: Vec<Self>) -> PyResult<Self> {
        let first_action = origin(parts.iter().map(|part| &part.first_action));
        let parts = parts.into_iter().map(|part| part.counted_from(first_action));
        let inner = inner::Demonstrations::merge(parts.collect::<PyResult<Vec<_>>>()?);
        Ok(Self { inner: inner.map_err(file_error)?, first_action })
    }

    /// The number of episodes.
    #[getter]
    fn episodes(&self) -> usize {
        self.inner.episodes().len()
    }

    /// The number of actions. An episode without actions counts its states less one.
    #[getter]
    fn steps(&self) -> usize {
        self.inner.steps()
    }

    /// The number of values in a state.
    #[getter]
    fn state_dim(&self) -> usize {
        self.inner.state_dim()
    }

    /// Whether any episode has actions, discrete or continuous.
    #[getter]
    fn has_actions(&self) -> bool {
        self.inner.has_actions() || self.action_dim().is_some()
    }

    /// The number of values in an action if actions are continuous, or else None.
    #[getter]
    fn action_dim(&self) -> Option<usize> {
        self.inner.action_dim()
    }

    /// The mean return of the episodes that have rewards, or None.
    #[getter]
    fn mean_return(&self) -> Option<f64> {
        self.inner.mean_return()
    }

    /// A dict for each episode, of its `states`, `actions`, `rewards` and `terminated`. What is
    /// not known is None. Continuous actions have the shape (steps, action_dim).
    fn to_episodes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let episode = |episode: Episode<'_>| {
            let fields = PyDict::new(py);
            let shape = [episode.states.len() / self.state_dim(), self.state_dim()];
            fields.set_item("states", PyArray1::from_slice(py, episode.states).reshape(shape)?)?;
            fields.set_item("actions", episode.actions.map(|it| self.named(py, it)))?;
            if let Some(ContinuousActions { dim, values }) = episode.continuous_actions {
                let rows = PyArray1::from_slice(py, values).reshape([values.len() / dim, dim])?;
                fields.set_item("actions", rows)?;
            }
            fields.set_item("rewards", episode.rewards.map(|it| PyArray1::from_slice(py, it)))?;
            fields.set_item("terminated", episode.end.map(|end| end == Status::Terminated))?;
            Ok(fields)
        };
        self.inner.episodes().map(episode).collect()
    }

    /// The states that have a discrete action, and those actions: what `Similarity` takes.
    fn pairs<'py>(
        &self,
        py: Python<'py>,
    ) -> PyResult<(Bound<'py, PyAny>, Bound<'py, PyArray1<i64>>)> {
        let (states, actions) = self.inner.pairs();
        let states = states.into_pyarray(py).reshape([actions.len(), self.state_dim()])?;
        Ok((states.into_any(), self.named(py, actions)))
    }

    /// The same episodes without actions or rewards.
    fn states_only(&self) -> Self {
        Self { inner: self.inner.states_only(), first_action: 0 }
    }

    /// The same episodes with `map(states)` in place of all their states, which come as rows.
    fn _with_states(&self, map: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (all, state_dim) = (self.inner.states(), self.state_dim());
        let rows =
            PyArray1::from_slice(map.py(), all).reshape([all.len() / state_dim, state_dim])?;
        let (mapped, new_dim) = arrays::states(&map.call1((rows,))?)?;
        let mut left = mapped.as_slice()?;
        let episodes = self.inner.episodes().map(|episode| Episode {
            states: left.split_off(..episode.states.len() / state_dim * new_dim).unwrap_or(&[]),
            ..episode
        });
        let inner = inner::Demonstrations::from_episodes(new_dim, episodes);
        Ok(Self { inner: inner.map_err(file_error)?, ..*self })
    }

    fn _fits_a_file(&self) -> bool {
        self.first_action >= 0
    }

    /// Writes a `.csv` or `.demo` file, whole or not at all.
    #[pyo3(signature = (path, *, overwrite=false))]
    fn save(&self, py: Python<'_>, path: PathBuf, overwrite: bool) -> PyResult<()> {
        if !self._fits_a_file() {
            return Err(invalid!("a file cannot hold negative actions\nhelp: use pickle"));
        }
        released(py, || self.inner.save(path, overwrite).map_err(file_error))
    }

    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<(Bound<'py, PyAny>, (Vec<u8>,))> {
        let Self { inner, first_action } = this.get();
        let bytes = container::encode(PICKLE, &(inner, first_action)).map_err(file_error)?;
        Ok((this.get_type().getattr("_from_bytes")?, (bytes,)))
    }

    #[staticmethod]
    fn _from_bytes(bytes: &[u8]) -> PyResult<Self> {
        let upgrade = |(Version1(inner), first_action)| (inner, first_action);
        let (inner, first_action) =
            container::decode_or_upgrade(PICKLE, bytes, upgrade).map_err(file_error)?;
        Ok(Self { inner, first_action })
    }

    fn __repr__(&self) -> String {
        let (episodes, steps, state_dim) = (self.episodes(), self.steps(), self.state_dim());
        format!("<Demonstrations: episodes={episodes}, steps={steps}, state_dim={state_dim}>")
    }
}

impl Demonstrations {
    /// Demonstrations whose actions are counted from `first`, with the environment's own actions.
    pub(crate) fn of(inner: inner::Demonstrations, first: i64) -> PyResult<Self> {
        let first_action = first.min(0);
        Ok(Self {
            inner: Self { inner, first_action: first }.counted_from(first_action)?,
            first_action,
        })
    }

    /// The same episodes, in which the environment's action `first` is action 0.
    pub(crate) fn counted_from(self, first: i64) -> PyResult<inner::Demonstrations> {
        if first == self.first_action {
            return Ok(self.inner);
        }
        let count = |&action: &usize| {
            let action = self.first_action + action as i64;
            usize::try_from(action - first)
                .map_err(|_| invalid!("an action is {action}, but the task's begin at {first}"))
        };
        let actions = self
            .inner
            .episodes()
            .map(|it| it.actions.map(|all| all.iter().map(count).collect()).transpose());
        let actions: Vec<Option<Vec<_>>> = actions.collect::<PyResult<_>>()?;
        let episodes = self.inner.episodes().zip(&actions);
        let episodes = episodes.map(|(episode, it)| Episode { actions: it.as_deref(), ..episode });
        inner::Demonstrations::from_episodes(self.state_dim(), episodes).map_err(file_error)
    }

    fn named<'py>(&self, py: Python<'py>, actions: &[usize]) -> Bound<'py, PyArray1<i64>> {
        PyArray1::from_iter(py, actions.iter().map(|&action| self.first_action + action as i64))
    }
}
