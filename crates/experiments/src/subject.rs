use demoshape_agents::{Fault, Greedy, Trainee};
use demoshape_core::{Environment, Rng, Runner, Score, Tally};

use crate::exact::Exact;
use crate::{Error, Result};

/// What a run trains and evaluates. Implement it for a learner that has a loop and environments of
/// its own, and pass it to [`Experiment::run_subject`](crate::Experiment::run_subject).
pub trait Subject {
    /// Trains, and counts that in `tally`, until it has `steps` steps or `episodes` episodes in all.
    /// It may go past them, as a learner that gathers whole batches does.
    fn train(&mut self, tally: &mut Tally, steps: u64, episodes: u64) -> Result<()>;

    /// Plays a new episode greedily, apart from its training. Returns its steps and its return, or
    /// `None` if it has not ended after `most_steps`.
    fn play(&mut self, most_steps: u64) -> Result<Option<(u64, f64)>>;

    /// The expected return of its greedy policy, if that can be had without playing.
    fn expected_return(&mut self) -> Option<f64> {
        None
    }

    /// Whether training can change its greedy policy. If not, it is only evaluated.
    fn learns(&self) -> bool {
        true
    }

    /// What it has chosen for itself, in a line for a person.
    fn note(&self) -> Option<String> {
        None
    }
}

/// A method's agent, with an environment and a random stream for training, and others for evaluation.
pub(crate) struct Enrolled<'a> {
    pub(crate) method: &'a str,
    pub(crate) agent: Box<dyn Trainee>,
    pub(crate) learns: bool,
    pub(crate) score: Score,
    pub(crate) training: Runner<Box<dyn Environment>>,
    pub(crate) evaluation: Runner<Box<dyn Environment>>,
    pub(crate) exact: Option<(&'a Exact, Rng)>,
}

impl Subject for Enrolled<'_> {
    fn train(&mut self, tally: &mut Tally, steps: u64, episodes: u64) -> Result<()> {
        self.agent.train(&mut self.training, self.score, tally, steps, episodes);
        tally
            .is_finite()
            .ok_or(Fault::NotFinite)
            .and_then(|()| self.agent.check())
            .map_err(|fault| Error::of_fault(fault, self.method, tally.steps))
    }

    fn play(&mut self, most_steps: u64) -> Result<Option<(u64, f64)>> {
        let mut tally = Tally::default();
        self.evaluation.run(&mut Greedy(&mut *self.agent), self.score, &mut tally, most_steps, 1);
        self.evaluation.abandon();
        Ok((tally.episodes == 1).then_some((tally.steps, tally.returns)))
    }

    fn expected_return(&mut self) -> Option<f64> {
        let (exact, rng) = self.exact.as_mut()?;
        exact.return_of(&mut *self.agent, rng)
    }

    fn learns(&self) -> bool {
        self.learns
    }

    fn note(&self) -> Option<String> {
        self.agent.note()
    }
}
