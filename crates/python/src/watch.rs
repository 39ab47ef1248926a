//! How Python follows long work, and stops it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;

use demoshape::{Monitor, experiments};
use pyo3::prelude::*;

use crate::error::{experiment_error, unwind};
use crate::threads::pool;

const TICK: Duration = Duration::from_millis(50);

/// A run's progress, and the first exception that was raised during it.
#[derive(Default)]
pub(crate) struct Watch {
    pub(crate) monitor: Monitor,
    /// Is called now and then with the budget spent.
    report: OnceLock<Py<PyAny>>,
    exception: Mutex<Option<PyErr>>,
    unwinds: bool,
}

impl Watch {
    pub(crate) fn new() -> Arc<Self> {
        Arc::default()
    }

    /// For work that has a monitor of its own, and must not go on to save what a failed environment
    /// gave it: an exception unwinds it.
    pub(crate) fn unwinding() -> Arc<Self> {
        Arc::new(Self { unwinds: true, ..Self::default() })
    }

    pub(crate) fn report_to(&self, report: Option<Py<PyAny>>) {
        report.map(|report| self.report.set(report));
    }

    /// Stops the run, and keeps `exception` to raise when it has unwound.
    pub(crate) fn fail(&self, exception: PyErr) {
        if self.unwinds && !std::thread::panicking() {
            unwind(exception);
        }
        self.monitor.stop();
        self.exception.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(exception);
    }

    /// Looks for Ctrl-C, and reports.
    pub(crate) fn tick(&self, py: Python<'_>) {
        let report = |report: &Py<PyAny>| report.call1(py, (self.monitor.done(),)).map(drop);
        if let Err(exception) =
            py.check_signals().and_then(|()| self.report.get().map_or(Ok(()), report))
        {
            self.fail(exception);
        }
    }

    /// Does `work`: on the calling thread if it steps a Python environment, which may be tied to
    /// that thread, and otherwise on the pool with the GIL released.
    pub(crate) fn run<T: Send>(
        &self,
        py: Python<'_>,
        steps_python: bool,
        work: impl FnOnce() -> experiments::Result<T> + Send,
    ) -> PyResult<T> {
        let mut result = Err(experiments::Error::Stopped);
        if steps_python {
            result = work();
        } else {
            let (pool, result) = (pool(py)?, &mut result);
            py.detach(|| {
                let (working, ended) = mpsc::channel::<()>();
                pool.in_place_scope(|scope| {
                    scope.spawn(move |_| {
                        *result = work();
                        drop(working);
                    });
                    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                        Python::attach(|py| self.tick(py));
                    }
                });
            });
        }
        self.outcome(result)
    }

    /// `result`, unless an exception came first.
    pub(crate) fn outcome<T>(&self, result: experiments::Result<T>) -> PyResult<T> {
        let exception = self.exception.lock().unwrap_or_else(PoisonError::into_inner).take();
        exception.map_or_else(|| result.map_err(experiment_error), Err)
    }
}
