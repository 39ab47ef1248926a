use demoshape_core::{Agent, Environment, Rng, Runner, Score, Tally};

use crate::{Error, Fault, Snapshot, Term};

/// The agent that a [`Method`](crate::Method) makes: it can be trained, evaluated and saved.
pub trait Trainee: Agent + Send {
    /// The action that it believes best. This must not change what it later does, even in the
    /// middle of a training episode.
    fn act_greedily(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize;

    /// The value that it gives each action, if it has values. Like acting greedily, it changes nothing.
    fn values(&mut self, _state: &[f64], _time: usize) -> Option<&[f64]> {
        None
    }

    /// The networks that those values are the sum of, if that is all that they are.
    fn terms(&self) -> Option<Vec<Term>> {
        None
    }

    /// All that it has learned. Take it between episodes.
    fn snapshot(&self) -> Snapshot;

    /// Goes on from the snapshot of an agent that was made in the same way.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error>;

    /// Whether it can go on learning.
    fn check(&self) -> Result<(), Fault>;

    /// What it has chosen for itself, in a line for a person.
    fn note(&self) -> Option<String> {
        None
    }

    /// [`Runner::run`], compiled for its own type, so that a pointer to it costs nothing per step.
    fn train(
        &mut self,
        runner: &mut Runner<Box<dyn Environment>>,
        score: Score,
        tally: &mut Tally,
        steps: u64,
        episodes: u64,
    ) {
        runner.run(self, score, tally, steps, episodes);
    }
}

/// An agent under evaluation: it neither explores nor learns.
pub struct Greedy<'a, T: ?Sized>(pub &'a mut T);

impl<T: Trainee + ?Sized> Agent for Greedy<'_, T> {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.0.act_greedily(state, time, rng)
    }
}

/// The saving and checking of a [`Trainee`] that keeps nothing between episodes but its `learner`.
macro_rules! learner_is_all {
    () => {
        fn snapshot(&self) -> $crate::Snapshot {
            self.learner.snapshot()
        }

        fn restore(&mut self, snapshot: &$crate::Snapshot) -> Result<(), $crate::Error> {
            self.learner.restore(snapshot)
        }

        fn check(&self) -> Result<(), $crate::Fault> {
            self.learner.check()
        }
    };
}
pub(crate) use learner_is_all;
