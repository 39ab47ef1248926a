//! One agent that is trained, saved, loaded and trained further.
//!
//! ```
//! use demoshape_experiments::training::TrainedAgent;
//! use demoshape_experiments::{Budget, Config, Experiment, Monitor};
//!
//! let experiment = Experiment::new(Config::of_task("cliffwalk"))?;
//! let mut agent = TrainedAgent::new(&experiment)?;
//! agent.train(experiment.task(), Budget::Steps(5_000), &Monitor::default())?;
//!
//! let mut copy = TrainedAgent::from_bytes(&agent.to_bytes()?)?;
//! copy.train(experiment.task(), Budget::Steps(8_000), &Monitor::default())?;
//! assert!(copy.steps() >= 8_000);
//! # Ok::<(), demoshape_experiments::Error>(())
//! ```

mod file;
mod fit;
mod saved;
mod shape;
#[cfg(test)]
mod tests;
mod version1;

use std::path::Path;
use std::time::{Duration, Instant};

use demoshape_agents::{Fault, MethodName, Term, Trainee};
use demoshape_core::{Agent, Rng, Runner, Spec, Tally};
use demoshape_demonstrations::{Demonstrations, check_writable};

use crate::task::TRAINING;
use crate::{Budget, Config, Error, Experiment, Monitor, Result, Task, method_named};
pub(crate) use shape::Shape;

/// The least time between checkpoints.
const CHECKPOINTS_APART: Duration = Duration::from_secs(2);
/// A large agent trains at least this many times as long as it takes to save.
const TRAINING_PER_SAVING: u32 = 20;

/// A method's agent, with all that it needs to act or to go on learning.
///
/// It holds no environment. As an [`Agent`] it acts greedily, and learns nothing.
pub struct TrainedAgent {
    method: MethodName,
    config: Config,
    spec: Spec,
    /// The task as its learner sees it, which may have bounds that the task lacks.
    seen: Spec,
    demonstrations: Demonstrations,
    learner: Box<dyn Trainee>,
    steps: u64,
    episodes: u64,
}

impl TrainedAgent {
    /// The agent of the experiment's first method and first seed, before any training.
    pub fn new(experiment: &Experiment) -> Result<Self> {
        let method = method_named(experiment.methods().next().unwrap_or_default())?;
        let learner = experiment.learners().name();
        if learner != experiment.config().learner.factory().name() {
            return Err(Error::Config(format!(
                "an agent's file cannot name {learner}, a learner of your own\n\
                 help: train the agent of Experiment::agent, and keep its snapshot"
            )));
        }
        let config = Config {
            methods: Some(vec![method.to_string()]),
            seeds: Some(1),
            ..experiment.config().clone().without_paths()
        };
        // Settings that cannot be saved are refused before the training, not after it.
        config.to_toml()?;
        Ok(Self {
            method,
            config,
            spec: experiment.task().spec().clone(),
            seen: experiment.task().spec().clone(),
            demonstrations: experiment.demonstrations().clone(),
            learner: experiment.agent(method.name(), experiment.seeds().start)?,
            steps: 0,
            episodes: 0,
        })
    }

    /// Its method.
    pub fn method(&self) -> MethodName {
        self.method
    }

    /// Its settings, with every default filled in.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The states and actions of the task that it was made for.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The steps that it has been trained for.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// The episodes that it has been trained for.
    pub fn episodes(&self) -> u64 {
        self.episodes
    }

    /// The total that it was last asked to train for.
    pub fn budget(&self) -> Budget {
        self.config.budget()
    }

    /// What the method chose for itself.
    pub fn note(&self) -> Option<String> {
        self.learner.note()
    }

    /// The value that it gives each action after `time` steps, if it has values.
    pub fn values(&mut self, state: &[f64], time: usize) -> Option<&[f64]> {
        self.learner.values(state, time)
    }

    /// The networks that its values are the sum of, if that is all that they are.
    pub fn terms(&self) -> Option<Vec<Term>> {
        self.learner.terms()
    }

    /// The name of its learner.
    pub fn learner(&self) -> &'static str {
        self.config.learner.factory().name()
    }

    /// Trains to the first episode end at or after `total`, which counts earlier training too.
    /// The result is the same however often the training was stopped, saved and loaded.
    ///
    /// After [`Monitor::stop`] it ends the episode under way, and gives [`Error::Stopped`].
    pub fn train(&mut self, task: &Task, total: Budget, monitor: &Monitor) -> Result<()> {
        self.train_and(task, total, monitor, |_| Ok(()))
    }

    /// Like [`Self::train`], and saves to `path` every few seconds, at the end, and when stopped.
    /// A file that is there at the start is replaced only if `overwrite` is set.
    pub fn train_and_save(
        &mut self,
        task: &Task,
        total: Budget,
        monitor: &Monitor,
        path: &Path,
        mut overwrite: bool,
    ) -> Result<()> {
        check_writable(path, overwrite)?;
        let mut due = Instant::now() + CHECKPOINTS_APART;
        let ended = self.train_and(task, total, monitor, |agent| {
            let now = Instant::now();
            if now >= due {
                agent.save(path, std::mem::replace(&mut overwrite, true))?;
                due = now + CHECKPOINTS_APART.max(now.elapsed() * TRAINING_PER_SAVING);
            }
            Ok(())
        });
        if let Ok(()) | Err(Error::Stopped) = ended {
            self.save(path, overwrite)?;
        }
        ended
    }

    fn train_and(
        &mut self,
        task: &Task,
        total: Budget,
        monitor: &Monitor,
        mut between_episodes: impl FnMut(&Self) -> Result<()>,
    ) -> Result<()> {
        self.check_fits(task.spec())?;
        let most = total.amount();
        let is_steps = total == Budget::Steps(most);
        let config = Config {
            steps: is_steps.then_some(most),
            episodes: (!is_steps).then_some(most),
            ..self.config.clone()
        };
        crate::experiment::check(&config)?;
        self.config = config;

        let seed = Rng::derive(self.config.seed.unwrap_or(0), TRAINING);
        let mut runner = Runner::new(task.environment(), seed).after(self.episodes);
        let mut counted = 0;
        loop {
            let spent = most.min(if is_steps { self.steps } else { self.episodes });
            monitor.advance(spent - std::mem::replace(&mut counted, spent));
            if spent == most {
                return Ok(());
            }
            if monitor.is_stopped() {
                return Err(Error::Stopped);
            }
            between_episodes(self)?;
            let mut tally =
                Tally { steps: self.steps, episodes: self.episodes, ..Tally::default() };
            self.learner.train(&mut runner, task.score(), &mut tally, u64::MAX, self.episodes + 1);
            (self.steps, self.episodes) = (tally.steps, runner.episodes());
            tally.is_finite().ok_or_else(|| self.error(Fault::NotFinite))?;
            self.check_sound()?;
        }
    }

    fn check_sound(&self) -> Result<()> {
        self.learner.check().map_err(|fault| self.error(fault))
    }

    fn error(&self, fault: Fault) -> Error {
        Error::of_fault(fault, self.method.name(), self.steps)
    }
}

impl Agent for TrainedAgent {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.learner.act_greedily(state, time, rng)
    }
}
