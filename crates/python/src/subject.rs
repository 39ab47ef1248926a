//! A learner in Python, as something that a run trains and evaluates.

use demoshape::experiments::{Error, Result, Subject, Tally};
use pyo3::prelude::*;

use crate::watch::Watch;

/// One of the subjects of `_learners.py`.
pub(crate) struct Outside<'a, 'py> {
    pub(crate) subject: Bound<'py, PyAny>,
    pub(crate) watch: &'a Watch,
}

impl<'py> Outside<'_, 'py> {
    fn call<T: FromPyObjectOwned<'py>>(&self, method: &str, steps: u64) -> Result<T> {
        self.watch.tick(self.subject.py());
        let answer = self.subject.call_method1(method, (steps,));
        answer.and_then(|it| it.extract().map_err(Into::into)).map_err(|exception| {
            self.watch.fail(exception);
            Error::Stopped
        })
    }
}

impl Subject for Outside<'_, '_> {
    fn train(&mut self, tally: &mut Tally, steps: u64, _: u64) -> Result<()> {
        (tally.steps, tally.episodes, tally.returns, tally.current) = self.call("train", steps)?;
        Ok(())
    }

    fn play(&mut self, most_steps: u64) -> Result<Option<(u64, f64)>> {
        self.call("play", most_steps)
    }

    fn learns(&self) -> bool {
        self.subject.hasattr("train").unwrap_or(false)
    }
}
