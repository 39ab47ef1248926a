use std::sync::Arc;

use demoshape_core::{Environment, Score, Spec};

use crate::Builtin;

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

/// A source of environments: each run gets one to train on and one to be evaluated on.
#[derive(Clone)]
pub struct Task {
    make: Arc<dyn Fn() -> Box<dyn Environment> + Send + Sync>,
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
