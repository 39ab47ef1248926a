use crate::{Rng, Status};

/// One step of experience.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transition<'a> {
    /// Where the step began.
    pub state: &'a [f64],
    /// The action taken from `state`.
    pub action: usize,
    /// The task's own reward. Shaping is derived from a transition, and never stored in one.
    pub reward: f64,
    /// Where the step led.
    pub next: &'a [f64],
    /// Whether the episode goes on.
    pub status: Status,
    /// The steps of this episode before this one.
    pub time: usize,
}

/// Something that chooses actions, and may learn from what follows.
///
/// Within an episode, calls alternate: `act`, then `observe` with that state, then `act` in the
/// state that it led to.
pub trait Agent {
    /// The action to take in `state`, after `time` steps of the episode. It may explore.
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize;

    /// Learns from the step just taken.
    fn observe(&mut self, _transition: &Transition<'_>, _rng: &mut Rng) {}
}

/// An agent that is only a function from states to actions.
pub struct Policy<F>(pub F);

impl<F: FnMut(&[f64], &mut Rng) -> usize> Agent for Policy<F> {
    fn act(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        self.0(state, rng)
    }
}
