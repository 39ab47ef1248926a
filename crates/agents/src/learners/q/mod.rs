//! Q(λ), on a table or on tiles.

mod encoder;
mod lanes;
mod mode;
mod replay;
mod rows;
mod settings;
mod snapshot;
#[cfg(test)]
mod tests;
mod weights;

use demoshape_core::{Agent, Environment, Rng, Runner, Score, Status, Tally, Transition};
use demoshape_potentials::Discount;
use fearless_simd::{Level, dispatch};

pub use settings::Settings;

use crate::learner::action_with;
use crate::{Error, Fault, Features, Learner, Prior, Snapshot};
use encoder::{Encoded, Encoder};
use lanes::{Lanes, WIDTH, largest};
use mode::Mode;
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
    mode: Mode,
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
        let weights = Weights::new(encoder.features.count(), active, actions, &settings);
        Ok(Self {
            mode: Mode {
                groups: values.len(),
                has_traces: weights.has_traces(),
                has_replay: settings.replay > 0,
                has_added: encoder.added_groups() > 0,
            },
            settings,
            discount: Discount::new(settings.gamma)?,
            actions,
            weights,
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
    fn look_at(&mut self, mode: Mode, state: &[f64], time: usize) {
        if self.cursor != Cursor::Encoded(time) {
            self.find(state);
        }
        let values = &mut self.values[..mode.groups];
        self.weights.values(mode, self.current.view(self.encoder.features.active()), values);
        self.best = largest(values);
        self.cursor = Cursor::Valued(time);
    }

    /// Encodes a state that its last step did not lead to.
    #[cold]
    fn find(&mut self, state: &[f64]) {
        self.weights.cut_traces(self.mode);
        self.encoder.encode(self.mode, state, &mut self.weights, &mut self.current);
    }

    /// Looks at the start of a transition that it did not act in itself.
    #[cold]
    fn catch_up(&mut self, state: &[f64], time: usize) {
        self.look_at(self.mode, state, time);
    }

    #[inline(always)]
    fn encode_next(&mut self, mode: Mode, transition: &Transition<'_>) {
        if transition.status != Status::Terminated {
            self.encoder.encode(mode, transition.next, &mut self.weights, &mut self.next);
        }
    }

    #[inline(always)]
    fn is_filling_replay(&self, mode: Mode) -> bool {
        mode.has_replay && self.settings.replay_only && !self.replay.is_full()
    }

    #[inline(always)]
    fn replay(&mut self, mode: Mode, transition: &Transition<'_>, rng: &mut Rng) {
        let (active, gamma) = (self.encoder.features.active(), self.settings.gamma);
        self.replay.push(experience(transition, &self.current, &self.next, active));
        if !self.is_filling_replay(mode) {
            for _ in 0..self.settings.replay {
                let experience = self.replay.sample(active, rng);
                self.diverged |=
                    !learn_once(mode, &mut self.weights, experience, gamma, &mut self.scratch);
            }
        }
    }

    /// One step of Q(λ), from the state just valued.
    #[inline(always)]
    fn learn(&mut self, mode: Mode, transition: &Transition<'_>) {
        let active = self.encoder.features.active();
        let experience = experience(transition, &self.current, &self.next, active);
        let value = self.values[..mode.groups].as_flattened()[transition.action];
        if value < self.best {
            self.weights.cut_traces(mode);
        }
        let error =
            target(mode, &self.weights, experience, self.settings.gamma, &mut self.scratch) - value;
        self.weights.update(mode, experience.state.rows, transition.action, error);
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
fn target(
    mode: Mode,
    weights: &Weights,
    experience: Experience<'_>,
    gamma: f64,
    scratch: &mut [Lanes],
) -> f64 {
    let Some(next) = experience.next else { return experience.reward };
    weights.values(mode, next, scratch);
    experience.reward + gamma * largest(&scratch[..mode.groups])
}

/// One step of Q-learning without traces. False if it diverges.
#[inline(always)]
fn learn_once(
    mode: Mode,
    weights: &mut Weights,
    experience: Experience<'_>,
    gamma: f64,
    scratch: &mut [Lanes],
) -> bool {
    let target = target(mode, weights, experience, gamma, scratch);
    weights.values(mode, experience.state, scratch);
    let error = target - scratch.as_flattened()[experience.action];
    weights.update_once(mode.groups, experience.state.rows, experience.action, error);
    is_bounded(error)
}

/// The learner in a mode that the compiler may know.
struct InMode<'a, F>(&'a mut QLearner<F>, Mode);

impl<F: Features> Agent for InMode<'_, F> {
    #[inline(always)]
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        let (learner, mode) = (&mut *self.0, self.1);
        learner.look_at(mode, state, time);
        if rng.chance(learner.settings.epsilon) || learner.is_filling_replay(mode) {
            rng.below(learner.actions)
        } else {
            action_with(learner.best, learner.values[..mode.groups].as_flattened(), rng)
                .min(learner.actions - 1)
        }
    }

    #[inline(always)]
    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        let (learner, mode) = (&mut *self.0, self.1);
        if learner.cursor != Cursor::Valued(transition.time) {
            learner.catch_up(transition.state, transition.time);
        }
        learner.encode_next(mode, transition);
        if !(mode.has_replay && learner.settings.replay_only) {
            learner.learn(mode, transition);
        }
        if mode.has_replay {
            learner.replay(mode, transition, rng);
        }
        if transition.status.ends_episode() {
            learner.weights.cut_traces(mode);
            learner.cursor = Cursor::Unknown;
        } else {
            learner.current.take_from(&mut learner.next, mode, F::IS_ONE_HOT);
            learner.cursor = Cursor::Encoded(transition.time + 1);
        }
    }
}

/// Evaluates `$work` with the widest vector instructions that the processor has, if there is more
/// than one feature to sum over. Every choice gives the same numbers.
macro_rules! vectorised {
    ($learner:ident, $work:expr) => {
        if F::IS_ONE_HOT { $work } else { dispatch!($learner.level, _simd => $work) }
    };
}

/// Evaluates `$work` with `$agent` as the learner in its mode, compiled apart for a single group:
/// most tasks have at most four actions.
macro_rules! by_groups {
    ($learner:ident, |$agent:ident| $work:expr) => {
        vectorised!(
            $learner,
            match $learner.mode {
                mode @ Mode { groups: 1, .. } => {
                    let mut $agent = InMode($learner, Mode { groups: 1, ..mode });
                    $work
                }
                mode => {
                    let mut $agent = InMode($learner, mode);
                    $work
                }
            }
        )
    };
}

impl<F: Features> Agent for QLearner<F> {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        by_groups!(self, |agent| agent.act(state, time, rng))
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        by_groups!(self, |agent| agent.observe(transition, rng));
    }
}

impl<F: Features + 'static> Learner for QLearner<F> {
    fn values(&mut self, state: &[f64]) -> &[f64] {
        self.encoder.encode(self.mode, state, &mut self.weights, &mut self.aside);
        self.weights.values(
            self.mode,
            self.aside.view(self.encoder.features.active()),
            &mut self.scratch,
        );
        &self.scratch.as_flattened()[..self.actions]
    }

    fn discount(&self) -> Discount {
        self.discount
    }

    /// Through replay if there is any, or else by one update at once.
    fn remember(&mut self, transition: &Transition<'_>) {
        self.cursor = Cursor::Unknown;
        self.encoder.encode(self.mode, transition.state, &mut self.weights, &mut self.current);
        self.encode_next(self.mode, transition);
        let experience =
            experience(transition, &self.current, &self.next, self.encoder.features.active());
        if self.settings.replay > 0 {
            self.replay.push(experience);
        } else {
            self.diverged |= !learn_once(
                self.mode,
                &mut self.weights,
                experience,
                self.settings.gamma,
                &mut self.scratch,
            );
        }
    }

    fn snapshot(&self) -> Snapshot {
        self.export()
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.import(snapshot)
    }

    fn check(&self) -> Result<(), Fault> {
        (!self.weights.is_full()).ok_or(Fault::Full { what: "its weights" })?;
        (!self.diverged).ok_or(Fault::Diverged)
    }

    fn train(
        &mut self,
        runner: &mut Runner<Box<dyn Environment>>,
        score: Score,
        tally: &mut Tally,
        steps: u64,
        episodes: u64,
    ) {
        match self.mode {
            Mode::ONE_STEP if F::IS_ONE_HOT => {
                runner.run(&mut InMode(self, Mode::ONE_STEP), score, tally, steps, episodes)
            }
            Mode::TRACED => vectorised!(
                self,
                runner.run(&mut InMode(self, Mode::TRACED), score, tally, steps, episodes)
            ),
            _ => runner.run(self, score, tally, steps, episodes),
        }
    }
}
