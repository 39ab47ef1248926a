//! What a method may ask of a learner, and how it gets one.

use std::sync::Arc;

use demoshape_core::{Agent, Environment, Rng, Runner, Score, Spec, Tally, Transition};
use demoshape_potentials::{Discount, Potential};

use crate::trainee::learner_is_all;
use crate::{Error, Fault, Snapshot, Term, Trainee};

/// An agent that estimates Q. It knows no method.
///
/// A method may take another action than `act` chose, and may add to the reward. So `observe` must
/// learn from the transition that it is handed.
pub trait Learner: Agent + Send + 'static {
    /// Q(`state`, a) for each action a. Asking must not change what it later does.
    fn values(&mut self, state: &[f64]) -> &[f64];

    /// Its γ, which shaping also takes.
    fn discount(&self) -> Discount;

    /// Learns from a transition that is not its own. Call it between steps.
    fn remember(&mut self, transition: &Transition<'_>);

    /// All that it has learned. Take it between episodes.
    fn snapshot(&self) -> Snapshot;

    /// Goes on from the snapshot of a learner that was made in the same way.
    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error>;

    /// Whether it can go on learning.
    fn check(&self) -> Result<(), Fault>;

    /// The networks that its values are the sum of, if that is all that they are.
    fn terms(&self) -> Option<Vec<Term>> {
        None
    }

    /// An action of the highest value, uniform among ties.
    fn best_action(&mut self, state: &[f64], rng: &mut Rng) -> usize {
        best_of(self.values(state), rng)
    }

    /// [`Runner::run`], compiled for its own type. It may choose its code once for all the steps.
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

    /// It as a whole agent, whose training loop is compiled for its own type.
    fn alone(self: Box<Self>) -> Box<dyn Trainee> {
        Box::new(Alone { learner: self })
    }
}

/// An action of the highest value, uniform among ties.
pub(crate) fn best_of(values: &[f64], rng: &mut Rng) -> usize {
    action_with(values.iter().copied().fold(f64::NEG_INFINITY, f64::max), values, rng)
}

/// An action whose value is `best`, uniform among ties.
#[inline(always)]
pub(crate) fn action_with(best: f64, values: &[f64], rng: &mut Rng) -> usize {
    let (mut action, mut ties) = (0, 0);
    for (candidate, &value) in values.iter().enumerate() {
        if value == best {
            ties += 1;
            if ties == 1 || rng.below(ties) == 0 {
                action = candidate;
            }
        }
    }
    action
}

/// What a learner believes before any experience.
#[derive(Clone, Default)]
pub enum Prior {
    /// Nothing.
    #[default]
    None,
    /// Q₀ = Φ. Each of n active features starts from Φ/n at its centre, so the learner can
    /// represent, and unlearn, just what it could without Φ.
    Initial(Arc<dyn Potential>),
    /// Q = Φ + Q̂. This is learning Q̂ from r + γΦ(s′, a′) − Φ(s, a) and acting on Q̂ + Φ.
    /// On a table it is the same as `Initial`.
    Added(Arc<dyn Potential>),
}

impl Prior {
    pub(crate) fn potential(self) -> Option<Arc<dyn Potential>> {
        let (Self::Initial(potential) | Self::Added(potential)) = self else { return None };
        Some(potential)
    }

    /// Refuses a potential of another task than one with these numbers of state values and actions.
    pub fn check_fits(&self, state_dim: usize, actions: usize) -> Result<(), Error> {
        let (Self::Initial(potential) | Self::Added(potential)) = self else { return Ok(()) };
        Error::check_equal("the potential's state dimension", state_dim, potential.state_dim())?;
        Error::check_equal("the potential's actions", actions, potential.actions())
    }
}

type Make = dyn Fn(&Spec, Prior, u64) -> Result<Box<dyn Learner>, Error> + Send + Sync;

/// A source of fresh learners of one kind. A method gets no learner in any other way, so it never
/// meets one with a past. A clone is cheap.
#[derive(Clone)]
pub struct Factory {
    name: &'static str,
    make: Arc<Make>,
    refused: &'static [&'static str],
}

impl Factory {
    /// The learners that `make` gives for a task, a prior and a seed. It answers a prior that makes
    /// no sense for them with [`Error::Refused`].
    pub fn new<L: Learner>(
        name: &'static str,
        make: impl Fn(&Spec, Prior, u64) -> Result<L, Error> + Send + Sync + 'static,
    ) -> Self {
        Self::boxed(name, move |spec, prior, seed| Ok(Box::new(make(spec, prior, seed)?)))
    }

    pub(crate) fn boxed(
        name: &'static str,
        make: impl Fn(&Spec, Prior, u64) -> Result<Box<dyn Learner>, Error> + Send + Sync + 'static,
    ) -> Self {
        Self { name, make: Arc::new(make), refused: &[] }
    }

    /// The same learners, which make no sense with the methods of these names.
    pub fn refusing(self, methods: &'static [&'static str]) -> Self {
        Self { refused: methods, ..self }
    }

    /// What its learners are called.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Refuses a method that was named to [`Self::refusing`].
    pub fn check_suits(&self, method: &str) -> Result<(), Error> {
        (!self.refused.contains(&method))
            .ok_or_else(|| Error::Refused { learner: self.name, what: method.into() })
    }

    /// A learner that has seen nothing. `seed` fixes whatever it starts with at random.
    pub fn make(&self, spec: &Spec, prior: Prior, seed: u64) -> Result<Box<dyn Learner>, Error> {
        prior.check_fits(spec.state_dim(), spec.actions())?;
        (self.make)(spec, prior, seed)
    }
}

struct Alone<L: ?Sized> {
    learner: Box<L>,
}

impl<L: Learner + ?Sized> Agent for Alone<L> {
    #[inline(always)]
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.learner.act(state, time, rng)
    }

    #[inline(always)]
    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        self.learner.observe(transition, rng);
    }
}

impl<L: Learner + ?Sized> Trainee for Alone<L> {
    fn terms(&self) -> Option<Vec<Term>> {
        self.learner.terms()
    }

    fn act_greedily(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        self.learner.best_action(state, rng)
    }

    fn values(&mut self, state: &[f64], _time: usize) -> Option<&[f64]> {
        Some(self.learner.values(state))
    }

    fn train(
        &mut self,
        runner: &mut Runner<Box<dyn Environment>>,
        score: Score,
        tally: &mut Tally,
        steps: u64,
        episodes: u64,
    ) {
        self.learner.train(runner, score, tally, steps, episodes);
    }

    learner_is_all!();
}
