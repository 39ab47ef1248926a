//! Experiments, and their results.

use std::path::PathBuf;
use std::sync::Arc;

use demoshape::experiments::{self as inner, Budget, Comparison, report};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::demonstrations::Demonstrations;
use crate::error::{experiment_error, value_error};
use crate::json;
use crate::subject::Outside;
use crate::task::{Settings, Task, config};
use crate::threads::released;
use crate::watch::Watch;

/// It serves one piece of work: once that has been stopped, so is any other.
#[pyclass(frozen, module = "demoshape._native")]
pub(crate) struct Experiment {
    pub(crate) inner: inner::Experiment,
    pub(crate) watch: Arc<Watch>,
    pub(crate) is_python: bool,
    pub(crate) first_action: i64,
}

#[pymethods]
impl Experiment {
    /// Without `demos`, a built-in task reads or records those that its settings describe.
    /// `subjects` are the methods that run in Python.
    #[new]
    fn new(
        py: Python<'_>,
        task: &Task,
        demos: Option<Demonstrations>,
        settings: Settings,
        subjects: Vec<String>,
    ) -> PyResult<Self> {
        let (mut config, watch) = (config(&settings)?, Watch::new());
        let held = demos.map(|demos| demos.counted_from(task.first_action)).transpose()?;
        let mut inner = released(py, || {
            match held {
                None if task.is_python() => {
                    inner::Experiment::with(task.watched(&watch), None, config)
                }
                None => inner::Experiment::new(config),
                Some(held) => {
                    if !task.is_python() {
                        // The task's own demonstration, and how it is cut, do not apply.
                        let demo = config.demo.clone();
                        (_, config) =
                            demoshape::Task::from_config(config).map_err(experiment_error)?;
                        config.demo = demo;
                    }
                    inner::Experiment::with(task.watched(&watch), held, config)
                }
            }
            .map_err(experiment_error)
        })?;
        subjects.iter().try_for_each(|name| inner.add_subject(name)).map_err(experiment_error)?;
        Ok(Self { inner, watch, is_python: task.is_python(), first_action: task.first_action })
    }

    /// Each method with each seed.
    fn jobs(&self) -> Vec<(&str, u64)> {
        self.inner.jobs()
    }

    /// The length of one run, and its unit.
    fn budget(&self) -> (u64, &str) {
        match self.inner.budget() {
            Budget::Steps(steps) => (steps, "step"),
            Budget::Episodes(episodes) => (episodes, "episode"),
        }
    }

    /// Does `jobs`, and returns each run as JSON.
    fn run(
        &self,
        py: Python<'_>,
        jobs: Vec<(String, u64)>,
        report: Option<Py<PyAny>>,
    ) -> PyResult<Vec<String>> {
        self.watch.report_to(report);
        let run =
            |(method, seed): &(String, u64)| self.inner.run(method, *seed, &self.watch.monitor);
        let runs: Vec<_> = self.watch.run(py, self.is_python, || {
            if self.is_python {
                return jobs.iter().map(run).collect();
            }
            jobs.par_iter().with_max_len(1).map(run).collect()
        })?;
        runs.iter().map(|run| serde_json::to_string(run).map_err(value_error)).collect()
    }

    /// Does one job with `subject`, and returns the run as JSON.
    fn run_subject(
        &self,
        method: &str,
        seed: u64,
        subject: Bound<'_, PyAny>,
        report: Option<Py<PyAny>>,
    ) -> PyResult<String> {
        self.watch.report_to(report);
        let mut subject = Outside { subject, watch: &self.watch };
        let run = self.inner.run_subject(method, seed, &mut subject, &self.watch.monitor);
        serde_json::to_string(&self.watch.outcome(run)?).map_err(value_error)
    }

    /// The summary of `runs` as a dict, and as a table.
    fn summarise<'py>(
        &self,
        py: Python<'py>,
        runs: Vec<String>,
    ) -> PyResult<(Bound<'py, PyAny>, String)> {
        let summary = self.comparison(py, &runs)?.summary;
        Ok((json::to_python(py, &summary)?, summary.to_string()))
    }

    fn html(&self, py: Python<'_>, runs: Vec<String>) -> PyResult<String> {
        let comparison = self.comparison(py, &runs)?;
        self.watch.run(py, self.is_python, || report::html(&self.inner, &comparison))
    }

    fn save(
        &self,
        py: Python<'_>,
        runs: Vec<String>,
        folder: PathBuf,
        overwrite: bool,
    ) -> PyResult<()> {
        let comparison = self.comparison(py, &runs)?;
        self.watch
            .run(py, self.is_python, || report::write(&self.inner, &comparison, &folder, overwrite))
    }
}

impl Experiment {
    fn comparison(&self, py: Python<'_>, runs: &[String]) -> PyResult<Comparison> {
        let runs = runs.iter().map(|run| serde_json::from_str(run).map_err(value_error));
        let runs = runs.collect::<PyResult<_>>()?;
        released(py, || Ok(Comparison::new(&self.inner, runs)))
    }
}
