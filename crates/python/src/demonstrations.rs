//! Demonstrations in memory.

use std::path::PathBuf;

use demoshape::Status;
use demoshape::demonstrations::container::{self, Kind};
use demoshape::demonstrations::{self as inner, Episode};
use numpy::PyArray1;
use numpy::prelude::*;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays;
use crate::error::{experiment_error, file_error, invalid};
use crate::task::Task;
use crate::threads::released;

const PICKLE: Kind = Kind::new("pickled demos", 1);

/// Recorded episodes of one task. They never change.
#[derive(Clone, PartialEq)]
#[pyclass(frozen, eq, from_py_object, module = "demoshape")]
pub(crate) struct Demonstrations {
    pub(crate) inner: inner::Demonstrations,
    /// What the environment calls action 0.
    pub(crate) first_action: i64,
}

/// An episode's states, actions and rewards, and whether it terminated.
type Played = (Vec<f64>, Option<Vec<i64>>, Vec<f64>, bool);

/// The least of `actions` if that is negative, since Rust counts them from 0.
fn origin<'a>(actions: impl IntoIterator<Item = &'a i64>) -> i64 {
    actions.into_iter().fold(0, |least, &action| action.min(least))
}

fn counted_from(first: i64, actions: &[i64]) -> Vec<usize> {
    actions.iter().map(|action| (action - first) as usize).collect()
}

#[pymethods]
impl Demonstrations {
    /// Demonstrations from `states` of the shape (n, d).
    ///
    /// `episode_starts` has a flag for each state; without it there is one episode. There is an
    /// action and a reward for every state, or for all but the last of each episode.
    #[staticmethod]
    #[pyo3(signature = (states, actions=None, rewards=None, episode_starts=None))]
    fn from_arrays(
        states: &Bound<'_, PyAny>,
        actions: Option<&Bound<'_, PyAny>>,
        rewards: Option<&Bound<'_, PyAny>>,
        episode_starts: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Self> {
        let (states, state_dim) = arrays::states(states)?;
        let actions = actions.map(arrays::actions).transpose()?;
        let first_action = origin(actions.iter().flatten());
        let actions = actions.map(|actions| counted_from(first_action, &actions));
        let rewards = rewards.map(|rewards| arrays::column("rewards", rewards)).transpose()?;
        let starts = episode_starts.map(|it| arrays::column("episode_starts", it)).transpose()?;
        if let Some(other) = starts.iter().flatten().find(|&&flag| flag != 0.0 && flag != 1.0) {
            return Err(invalid!(
                "episode_starts holds {other}, but must be true or false for each state"
            ));
        }
        let starts: Option<Vec<_>> = starts.map(|all| all.iter().map(|&it| it == 1.0).collect());
        let inner = inner::Demonstrations::from_arrays(
            state_dim,
            states.as_slice()?,
            actions.as_deref(),
            rewards.as_deref(),
            starts.as_deref(),
        );
        Ok(Self { inner: inner.map_err(file_error)?, first_action })
    }

    #[staticmethod]
    fn _from_played(task: &Task, played: Vec<Played>) -> PyResult<Self> {
        let first_action = origin(played.iter().flat_map(|episode| episode.1.iter().flatten()));
        let counted = |episode: &Played| Some(counted_from(first_action, episode.1.as_ref()?));
        let actions: Vec<_> = played.iter().map(counted).collect();
        let episodes = played.iter().zip(&actions).map(|((states, _, rewards, ended), actions)| {
            let (actions, end) = (actions.as_deref(), Some(Status::from_flags(*ended, true)));
            Episode { states, actions, rewards: Some(rewards), end, seed: None }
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

    /// Whether any episode has actions.
    #[getter]
    fn has_actions(&self) -> bool {
        self.inner.has_actions()
    }

    /// The mean return of the episodes that have rewards, or None.
    #[getter]
    fn mean_return(&self) -> Option<f64> {
        self.inner.mean_return()
    }

    /// A dict for each episode, of its `states`, `actions`, `rewards` and `terminated`. What is
    /// not known is None.
    fn to_episodes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let episode = |episode: Episode<'_>| {
            let fields = PyDict::new(py);
            let shape = [episode.states.len() / self.state_dim(), self.state_dim()];
            fields.set_item("states", PyArray1::from_slice(py, episode.states).reshape(shape)?)?;
            fields.set_item("actions", episode.actions.map(|it| self.named(py, it)))?;
            fields.set_item("rewards", episode.rewards.map(|it| PyArray1::from_slice(py, it)))?;
            fields.set_item("terminated", episode.end.map(|end| end == Status::Terminated))?;
            Ok(fields)
        };
        self.inner.episodes().map(episode).collect()
    }

    /// The states that have an action, and those actions: what `Similarity` takes.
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

    /// Writes a `.csv` or `.demo` file, whole or not at all.
    #[pyo3(signature = (path, *, overwrite=false))]
    fn save(&self, py: Python<'_>, path: PathBuf, overwrite: bool) -> PyResult<()> {
        if self.first_action < 0 {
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
        let (inner, first_action) = container::decode(PICKLE, bytes).map_err(file_error)?;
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
