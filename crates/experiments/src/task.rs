use std::sync::{Arc, OnceLock};

use demoshape_core::{Environment, Score, Spec};

use crate::{Builtin, Config, Error, Result};

// The streams under a seed.
pub(crate) const TRAINING: u64 = 0;
pub(crate) const EVALUATION: u64 = 1;
/// The stream under a seed that demonstrations are recorded on, and that no run trains on.
pub const RECORDING: u64 = 2;

/// How long a run is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Budget {
    /// This many environment steps.
    Steps(u64),
    /// This many whole episodes.
    Episodes(u64),
}

impl Budget {
    /// The number of steps or episodes.
    pub fn amount(self) -> u64 {
        let (Self::Steps(amount) | Self::Episodes(amount)) = self;
        amount
    }
}

type Make = Arc<dyn Fn() -> Box<dyn Environment> + Send + Sync>;

/// Where tasks come from whose names are not built in, such as Gymnasium's registry.
pub trait TaskSource: Sync {
    /// The task that `config` names, with the defaults that it brings, or `None` if it has none such.
    fn task(&self, config: &Config) -> Result<Option<(Task, Config)>>;
}

static SOURCE: OnceLock<&dyn TaskSource> = OnceLock::new();

/// A source of environments: each run gets one to train on and one to be evaluated on.
#[derive(Clone)]
pub struct Task {
    make: Make,
    make_for_checks: Option<Make>,
    spec: Spec,
    builtin: Option<Builtin>,
    pub(crate) score: Score,
    /// The steps between evaluations, where a paper's protocol fixes them. The first evaluation
    /// that meets the target then counts.
    pub(crate) evaluation_interval: Option<u64>,
    /// Whether a paper fixes how it is evaluated, whatever that costs.
    pub(crate) is_protocol: bool,
}

impl Task {
    /// A task of your own.
    pub fn new<E: Environment + 'static>(make: impl Fn() -> E + Send + Sync + 'static) -> Self {
        Self {
            spec: make().spec().clone(),
            make: Arc::new(move || Box::new(make())),
            make_for_checks: None,
            builtin: None,
            score: Score::Return,
            evaluation_interval: None,
            is_protocol: false,
        }
    }

    /// The same task under a paper's protocol: evaluations are `steps` apart, and the first that
    /// meets the target counts.
    pub fn evaluated_every(self, steps: u64) -> Self {
        Self { evaluation_interval: Some(steps.max(1)), is_protocol: true, ..self }
    }

    /// The steps between evaluations, where a paper's protocol fixes them.
    pub fn evaluation_interval(&self) -> Option<u64> {
        self.evaluation_interval
    }

    /// The same task, with its recordings checked against what `make` gives. That suits a task that
    /// may not repeat itself from a seed, where a replay would prove nothing.
    pub fn checked_against<E: Environment + 'static>(
        self,
        make: impl Fn() -> E + Send + Sync + 'static,
    ) -> Self {
        Self { make_for_checks: Some(Arc::new(move || Box::new(make()))), ..self }
    }

    /// Lets [`Self::from_config`] ask `source` for names that are not built in. A process has one
    /// source: the first that it sets.
    pub fn set_source(source: &'static dyn TaskSource) {
        SOURCE.get_or_init(|| source);
    }

    pub(crate) fn from_source(config: Config) -> Result<(Self, Config)> {
        let name = config.task.name.as_deref().unwrap_or_default();
        let is_id = name.contains(':')
            || name.rsplit_once("-v").is_some_and(|(_, version)| version.parse::<u32>().is_ok());
        match SOURCE.get().map(|source| source.task(&config)).transpose()? {
            Some(Some((task, defaults))) => Ok((task, config.or(defaults))),
            None if is_id => Err(Error::Config(format!(
                "{name} is not a built-in task: those are {}\n\
                 help: the demoshape command that comes with the Python package takes Gymnasium \
                 ids; run `pip install ./crates/python` in a checkout",
                Builtin::NAMES.join(", ")
            ))),
            _ => Err(Error::unknown("task", name, Builtin::NAMES)),
        }
    }

    /// A new environment to check recordings against.
    pub fn environment_for_checks(&self) -> Box<dyn Environment> {
        self.make_for_checks.as_ref().unwrap_or(&self.make)()
    }

    /// A new environment.
    pub fn environment(&self) -> Box<dyn Environment> {
        (self.make)()
    }

    /// Its states, actions and step limit.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The environment, if it is one of ours.
    pub fn builtin(&self) -> Option<&Builtin> {
        self.builtin.as_ref()
    }

    /// What is reported as a return.
    pub fn score(&self) -> Score {
        self.score
    }
}

impl From<Builtin> for Task {
    fn from(builtin: Builtin) -> Self {
        let task = crate::builtin::with_environment!(builtin.clone(), environment => Self::new(move || environment.clone()));
        Self { builtin: Some(builtin), ..task }
    }
}
