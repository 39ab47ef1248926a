use crate::{Rng, Spec};

/// Whether an episode goes on, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The episode goes on.
    Running,
    /// The task itself ended: nothing follows the last state, so it has no value.
    Terminated,
    /// The episode was cut short: the last state keeps its value.
    Truncated,
}

impl Status {
    /// The status that Gymnasium's two flags describe. Termination wins if both are set.
    #[inline]
    pub fn from_flags(terminated: bool, truncated: bool) -> Self {
        match (terminated, truncated) {
            (true, _) => Self::Terminated,
            (false, true) => Self::Truncated,
            (false, false) => Self::Running,
        }
    }

    /// Whether the episode is over, for either reason.
    #[inline]
    pub fn ends_episode(self) -> bool {
        self != Self::Running
    }
}

/// What one action brought, apart from the next state.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    /// The task's reward.
    pub reward: f64,
    /// Whether the episode goes on.
    pub status: Status,
}

impl Step {
    /// A step that terminates the episode or leaves it running.
    #[inline]
    pub fn new(reward: f64, terminated: bool) -> Self {
        Self { reward, status: Status::from_flags(terminated, false) }
    }
}

/// A task. It draws all its randomness from the `rng` that it is handed, and leaves the step
/// limit to the [`Runner`](crate::Runner).
pub trait Environment {
    /// Its states, actions and step limit.
    fn spec(&self) -> &Spec;

    /// Starts an episode, and writes its first state.
    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]);

    /// Takes `action` and writes the `next` state. `state` is the one that it wrote last, so a
    /// task that hides nothing needs no memory.
    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step;

    /// Its dynamics, if a state alone fixes what can follow. Learners never see them.
    fn model(&self) -> Option<&dyn Model> {
        None
    }
}

/// One thing that can follow an action.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'a> {
    /// How likely it is.
    pub probability: f64,
    /// The next state.
    pub next: &'a [f64],
    /// The task's reward.
    pub reward: f64,
    /// Whether it ends the task.
    pub terminated: bool,
}

/// A task's dynamics from any state: for checking recordings, and for solving it exactly.
pub trait Model {
    /// Calls `visit` with everything that can follow `action` in `state`. If the task has no such
    /// state, there are no calls.
    fn outcomes(&self, state: &[f64], action: usize, visit: &mut dyn FnMut(Outcome<'_>));

    /// Whether an episode can begin in `state`, allowing for rounding.
    fn can_start(&self, state: &[f64]) -> bool;

    /// Each first state with its probability, if the task has finitely many states.
    fn starts(&self) -> Option<Vec<(f64, Vec<f64>)>> {
        None
    }
}

macro_rules! forward_environment {
    ($pointer:ty) => {
        impl<E: Environment + ?Sized> Environment for $pointer {
            fn spec(&self) -> &Spec {
                (**self).spec()
            }

            fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
                (**self).reset(rng, state);
            }

            #[inline]
            fn step(
                &mut self,
                state: &[f64],
                action: usize,
                rng: &mut Rng,
                next: &mut [f64],
            ) -> Step {
                (**self).step(state, action, rng, next)
            }

            fn model(&self) -> Option<&dyn Model> {
                (**self).model()
            }
        }
    };
}

forward_environment!(&mut E);
forward_environment!(Box<E>);
