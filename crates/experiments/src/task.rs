use std::sync::Arc;

use demoshape_core::{Environment, Spec};

use crate::Builtin;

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

/// What is reported as an episode's return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// The sum of the task's rewards.
    Return,
    /// The number of steps, as on `paper-cartpole`.
    Length,
    /// Minus the number of steps, as on `mountaincar-sparse`, whose reward is the same for a slow
    /// drive as for a fast one.
    Haste,
}

impl Score {
    /// What a step with this reward adds.
    #[inline]
    pub fn of(self, reward: f64) -> f64 {
        match self {
            Self::Return => reward,
            Self::Length => 1.0,
            Self::Haste => -1.0,
        }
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
        }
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
