use std::fmt;
use std::str::FromStr;

use demoshape_core::{Agent, Policy, Rng, Spec};

use crate::TaskError;

/// The kinds of scripted player that every task has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Demonstrator {
    /// Meets the task's target.
    Good,
    /// `Good`, with enough random actions to fall short of the target. It usually finishes.
    Noisy,
    /// `Good`, stopped part of the way.
    Unfinished,
    /// Does the wrong thing on purpose.
    Misleading,
}

impl Demonstrator {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Good, Self::Noisy, Self::Unfinished, Self::Misleading];

    /// The name that users type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Noisy => "noisy",
            Self::Unfinished => "unfinished",
            Self::Misleading => "misleading",
        }
    }
}

impl fmt::Display for Demonstrator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Demonstrator {
    type Err = TaskError;

    fn from_str(name: &str) -> Result<Self, TaskError> {
        let known = Self::ALL.into_iter().find(|kind| kind.name() == name);
        known.ok_or_else(|| TaskError::Demonstrator(name.into()))
    }
}

/// A scripted player, and how long it plays.
pub struct Script {
    /// The player.
    pub agent: Box<dyn Agent + Send>,
    /// Episodes are cut after this many steps: pass it to `Runner::limited_to`.
    pub steps: usize,
}

impl Script {
    /// Follows `policy` for `steps`.
    pub(crate) fn new(steps: usize, policy: impl Fn(&[f64]) -> usize + Send + 'static) -> Self {
        Self { agent: Box::new(Policy(move |state: &[f64], _: &mut Rng| policy(state))), steps }
    }

    /// Follows `policy` to the horizon, but acts at random with probability `noise`.
    pub(crate) fn noisy(
        spec: &Spec,
        noise: f64,
        policy: impl Fn(&[f64]) -> usize + Send + 'static,
    ) -> Self {
        let actions = spec.actions();
        let agent = Policy(
            move |state: &[f64], rng: &mut Rng| {
                if rng.chance(noise) { rng.below(actions) } else { policy(state) }
            },
        );
        Self { agent: Box::new(agent), steps: spec.horizon() }
    }
}
