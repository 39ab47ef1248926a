#![doc = include_str!("../README.md")]

mod advice;
mod form;
mod report;
mod stationary;
#[cfg(test)]
mod tests;
mod timed;
mod verdict;

use demoshape_environments::{Branch, Mdp, MdpError};

pub use advice::Advice;
pub use report::{Audit, Cycle, Mistake, Witness};

/// One transition of an [`Mdp`]. States are numbers: [`Mdp::state`] gives their vectors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// Where it begins.
    pub state: usize,
    /// The action taken.
    pub action: usize,
    /// Where it leads.
    pub next: usize,
    /// Whether it ends the task.
    pub terminated: bool,
}

impl Move {
    fn new(state: usize, action: usize, branch: &Branch) -> Self {
        Self { state, action, next: branch.next, terminated: branch.terminated }
    }
}

/// What is added to the task's reward. It is asked only about moves that an agent can make.
#[derive(Clone, Copy)]
pub enum Shaping<'a> {
    /// A bonus F(s, a, s′).
    Step(&'a dyn Fn(Move) -> f64),
    /// A bonus that also depends on the time. Both problems are solved over state and time.
    Timed {
        /// The steps of an episode. The last of them counts as terminating it.
        horizon: usize,
        /// The bonus for a move, after this many earlier steps.
        bonus: &'a dyn Fn(Move, usize) -> f64,
    },
    /// A bonus from a potential of state and action, which depends on the next action.
    Advice(Advice<'a>),
}

/// Solves `mdp` under the discount `gamma`, with and without `shaping`, and compares the two.
///
/// The optimal policy is preserved if, in every state that an agent can reach, every action that is
/// best under the shaping is best for the task. So a bad action that merely ties is a failure.
pub fn audit(mdp: &Mdp, gamma: f64, shaping: Shaping<'_>) -> Result<Audit, AuditError> {
    if !(gamma > 0.0 && gamma <= 1.0) {
        return Err(AuditError::Discount(gamma));
    }
    match shaping {
        Shaping::Step(bonus) => stationary::audit(mdp, gamma, bonus),
        Shaping::Timed { horizon, bonus } => timed::audit(mdp, gamma, horizon, bonus),
        Shaping::Advice(advice) => advice.audit(mdp, gamma),
    }
}

/// Why an audit has no verdict.
#[derive(Debug, thiserror::Error)]
pub enum AuditError {
    /// A discount outside its range.
    #[error("an audit needs a gamma above 0 and at most 1, but it is {0}")]
    Discount(f64),
    /// A bonus or potential that is NaN or infinite.
    #[error("the shaping gives {value} for action {action} in state {state:?}, but must be finite")]
    NotFinite {
        /// What it gave.
        value: f64,
        /// The state's vector.
        state: Vec<f64>,
        /// The action.
        action: usize,
    },
    /// Bonuses so large that the task's rewards are lost in their rounding.
    #[error(
        "the shaped values are over a million times the task's, too large to tell ties from losses\n\
         help: scale the shaping down"
    )]
    Drowned,
    /// A horizon of zero, or one that makes too many pairs of state and time.
    #[error(
        "a horizon of {0} steps cannot be audited: it must give 1 to {max} pairs of state and time",
        max = timed::MAX_PAIRS
    )]
    Horizon(usize),
    /// One of the two problems cannot be solved.
    #[error(transparent)]
    Mdp(#[from] MdpError),
}

#[inline]
fn finite(value: f64, mdp: &Mdp, state: usize, action: usize) -> Result<f64, AuditError> {
    if value.is_finite() {
        return Ok(value);
    }
    Err(AuditError::NotFinite { value, state: mdp.state(state).into(), action })
}
