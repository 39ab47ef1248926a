//! Q(λ), on a table or on tiles.

mod encoder;
mod lanes;
mod replay;
mod rows;
mod settings;
mod snapshot;
#[cfg(test)]
mod tests;
mod weights;

use demoshape_core::{Agent, Rng, Status, Transition};
use demoshape_potentials::Discount;
use fearless_simd::{Level, dispatch};

pub use settings::Settings;

use crate::learner::action_with;
use crate::{Error, Fault, Features, Learner, Prior, Snapshot};
use encoder::{Encoded, Encoder};
use lanes::{Lanes, WIDTH, largest, with_groups};
use replay::{Experience, Replay};
use weights::Weights;

/// Watkins' Q(λ), ε-greedy, with replacing traces and ties broken at random.
///
/// δ = r + γ maxₐ Q(s′, a) − Q(s, a), with no second term at termination. Traces are cut after an
/// exploratory action and at the end of an episode.
pub struct QLearner<F> {
    settings: Settings,
    discount: Discount,
    actions: usize,
    encoder: Encoder<F>,
    weights: Weights,
    replay: Replay,
    diverged: bool,
    level: Level,
    cursor: Cursor,
    current: Encoded,
    next: Encoded,
    /// Q(`current`, ·), and its maximum.
    values: Box<[Lanes]>,
    best: f64,
    /// For everything that happens beside the training episode.
    aside: Encoded,
    scratch: Box<[Lanes]>,
}

/// How much is known of the training episode's state at a time step, so that no work is repeated.
#[derive(Clone, Copy, PartialEq)]
enum Cursor {
    Unknown,
    Encoded(usize),
    Valued(usize),
}

impl<F: Features> QLearner<F> {
    /// A learner that starts from `prior`, and chooses among `actions` actions.
    pub fn new(
        features: F,
        actions: usize,
        settings: Settings,
        prior: Prior,
    ) -> Result<Self, Error> {
        settings.check()?;
        Error::check_equal("the least number of actions", 1, actions.min(1))?;
        prior.check_fits(features.state_dim(), actions)?;
        let encoder = Encoder::new(features, prior, settings.initial);
        let active = encoder.features.active();
        Error::check_memory("the action table", &[actions, actions, 8], "the number of actions")?;
        if settings.replay > 0 {
            let each = 24 + 8 * active + 64 * encoder.added_groups();
            Error::check_memory(
                "the replay memory",
                &[settings.replay_capacity, each],
                "learner.replay_capacity",
            )?;
        }
        let values: Box<[Lanes]> = vec![[0.0; WIDTH]; actions.div_ceil(WIDTH)].into();
        Ok(Self {
            settings,
            discount: Discount::new(settings.gamma)?,
            actions,
            weights: Weights::new(encoder.features.count(), active, actions, &settings),
            replay: Self::empty_replay(&encoder, &settings),
            diverged: false,
            level: Level::new(),
            cursor: Cursor::Unknown,
            current: encoder.buffer(),
            next: encoder.buffer(),
            aside: encoder.buffer(),
            encoder,
            scratch: values.clone(),
            values,
            best: 0.0,
        })
    }

    fn empty_replay(encoder: &Encoder<F>, settings: &Settings) -> Replay {
        let capacity = if settings.replay > 0 { settings.replay_capacity } else { 0 };
        Replay::new(capacity, encoder.features.active(), encoder.added_groups())
    }

    /// Drops all experience.
    fn forget(&mut self) {
        let features = &self.encoder.features;
        self.weights =
            Weights::new(features.count(), features.active(), self.actions, &self.settings);
        self.replay = Self::empty_replay(&self.encoder, &self.settings);
        (self.cursor, self.diverged) = (Cursor::Unknown, false);
    }

    #[inline(always)]
    fn look_at(&mut self, groups: usize, state: &[f64], time: usize) {
        if self.cursor != Cursor::Encoded(time) {
            self.weights.cut_traces();
            self.encoder.encode(state, &mut self.weights, &mut self.current);
        }
        let values = &mut self.values[..groups];
        self.weights.values(self.current.view(self.encoder.features.active()), values);
        self.best = largest(values);
        self.cursor = Cursor::Valued(time);
    }

    /// Looks at the start of a transition that it did not act in itself.
    #[cold]
    fn catch_up(&mut self, transition: &Transition<'_>) {
        self.look_at(self.values.len(), transition.state, transition.time);
    }

    #[inline(always)]
    fn encode_next(&mut self, transition: &Transition<'_>) {
        if transition.status != Status::Terminated {
            self.encoder.encode(transition.next, &mut self.weights, &mut self.next);
        }
    }

    #[inline(always)]
    fn is_filling_replay(&self) -> bool {
        self.settings.replay_only && !self.replay.is_full()
    }

    #[inline(never)]
    fn replay(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        let active = self.encoder.features.active();
        self.replay.push(experience(transition, &self.current, &self.next, active));
        if !self.is_filling_replay() {
            with_groups!(self.scratch.len(), |groups| {
                let (gamma, scratch) = (self.settings.gamma, &mut self.scratch[..groups]);
                for _ in 0..self.settings.replay {
                    let experience = self.replay.sample(active, rng);
                    self.diverged |= !learn_once(&mut self.weights, experience, gamma, scratch);
                }
            });
        }
    }

    /// One step of Q(λ), from the state just valued.
    #[inline(always)]
    fn learn(&mut self, groups: usize, transition: &Transition<'_>) {
        let active = self.encoder.features.active();
        let experience = experience(transition, &self.current, &self.next, active);
        let value = self.values[..groups].as_flattened()[transition.action];
        self.weights.cut_traces_if(value < self.best);
        let scratch = &mut self.scratch[..groups];
        let error = target(&self.weights, experience, self.settings.gamma, scratch) - value;
        self.weights.update(groups, experience.state.rows, transition.action, error);
        if !is_bounded(error) {
            self.diverged = true;
        }
    }
}

/// An error past this is divergence, not learning.
#[inline(always)]
fn is_bounded(error: f64) -> bool {
    error.abs() < 1e18
}

#[inline(always)]
fn experience<'a>(
    transition: &Transition<'_>,
    state: &'a Encoded,
    next: &'a Encoded,
    active: usize,
) -> Experience<'a> {
    let next = (transition.status != Status::Terminated).then(|| next.view(active));
    Experience {
        state: state.view(active),
        action: transition.action,
        reward: transition.reward,
        next,
    }
}

/// r + γ maxₐ Q(s′, a). A truncated episode bootstraps like any other step.
#[inline(always)]
fn target(weights: &Weights, experience: Experience<'_>, gamma: f64, scratch: &mut [Lanes]) -> f64 {
    let Some(next) = experience.next else { return experience.reward };
    weights.values(next, scratch);
    experience.reward + gamma * largest(scratch)
}

/// One step of Q-learning without traces. False if it diverges.
#[inline(always)]
fn learn_once(
    weights: &mut Weights,
    experience: Experience<'_>,
    gamma: f64,
    scratch: &mut [Lanes],
) -> bool {
    let target = target(weights, experience, gamma, scratch);
    weights.values(experience.state, scratch);
    let error = target - scratch.as_flattened()[experience.action];
    weights.update_once(scratch.len(), experience.state.rows, experience.action, error);
    is_bounded(error)
}

impl<F: Features> QLearner<F> {
    #[inline(always)]
    fn choose(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        with_groups!(self.values.len(), |groups| {
            self.look_at(groups, state, time);
            if rng.chance(self.settings.epsilon) || self.is_filling_replay() {
                rng.below(self.actions)
            } else {
                action_with(self.best, self.values[..groups].as_flattened(), rng)
                    .min(self.actions - 1)
            }
        })
    }

    #[inline(always)]
    fn absorb(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        if self.cursor != Cursor::Valued(transition.time) {
            self.catch_up(transition);
        }
        self.encode_next(transition);
        if !self.settings.replay_only {
            with_groups!(self.values.len(), |groups| self.learn(groups, transition));
        }
        if self.settings.replay > 0 {
            self.replay(transition, rng);
        }
        if transition.status.ends_episode() {
            self.weights.cut_traces();
            self.cursor = Cursor::Unknown;
        } else {
            std::mem::swap(&mut self.current, &mut self.next);
            self.cursor = Cursor::Encoded(transition.time + 1);
        }
    }
}

/// Evaluates `$step` with the widest vector instructions that the processor has, if there is more
/// than one feature to sum over. Every choice gives the same numbers.
macro_rules! vectorised {
    ($learner:ident, $step:expr) => {
        match $learner.encoder.features.active() {
            1 => $step,
            _ => dispatch!($learner.level, _simd => $step),
        }
    };
}

impl<F: Features> Agent for QLearner<F> {
    #[inline(always)]
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        vectorised!(self, self.choose(state, time, rng))
    }

    #[inline(always)]
    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        vectorised!(self, self.absorb(transition, rng));
    }
}

impl<F: Features + 'static> Learner for QLearner<F> {
    fn values(&mut self, state: &[f64]) -> &[f64] {
        self.encoder.encode(state, &mut self.weights, &mut self.aside);
        self.weights.values(self.aside.view(self.encoder.features.active()), &mut self.scratch);
        &self.scratch.as_flattened()[..self.actions]
    }

    fn discount(&self) -> Discount {
        self.discount
    }

    /// Through replay if there is any, or else by one update at once.
    fn remember(&mut self, transition: &Transition<'_>) {
        self.cursor = Cursor::Unknown;
        self.encoder.encode(transition.state, &mut self.weights, &mut self.current);
        self.encode_next(transition);
        let experience =
            experience(transition, &self.current, &self.next, self.encoder.features.active());
        if self.settings.replay > 0 {
            self.replay.push(experience);
        } else {
            self.diverged |=
                !learn_once(&mut self.weights, experience, self.settings.gamma, &mut self.scratch);
        }
    }

    fn snapshot(&self) -> Snapshot {
        self.export()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.import(snapshot)
    }

    fn check(&self) -> Result<(), Fault> {
        (!self.diverged).ok_or(Fault::Diverged)
    }

    fn initial(&self) -> f64 {
        self.settings.initial
    }
}
