//! Replaying one step through a task's model, allowing for rounding and for chance.

use demoshape_core::{Model, Outcome, Spec};

use crate::rounding::{own_rounding, rounding};

/// One recorded step, as far as it is known.
#[derive(Clone, Copy)]
pub struct Link<'a> {
    /// Where it began.
    pub state: &'a [f64],
    /// What was done.
    pub action: Option<usize>,
    /// Where it led.
    pub next: Option<&'a [f64]>,
    /// What it paid.
    pub reward: Option<f64>,
}

/// What the task says of a step.
#[derive(Clone, Copy, Default)]
pub struct Verdict {
    /// How likely the next state is, under the likeliest action if that is unknown.
    pub probability: f64,
    pub(crate) can_end: bool,
    pub(crate) can_go_on: bool,
    /// Whether it can bring the recorded reward.
    pub(crate) reward_fits: bool,
    /// The most that the task itself pays for it.
    pub(crate) reward: f64,
}

impl Verdict {
    /// Whether the task can take the step.
    pub fn follows(self) -> bool {
        self.probability > 0.0
    }

    pub(crate) fn must_end(self) -> bool {
        self.can_end && !self.can_go_on
    }

    fn admit(&mut self, outcome: Outcome<'_>, recorded: Option<f64>) {
        let is_first = !self.can_end && !self.can_go_on;
        self.reward = if is_first { outcome.reward } else { self.reward.max(outcome.reward) };
        self.can_end |= outcome.terminated;
        self.can_go_on |= !outcome.terminated;
        self.reward_fits |= recorded.is_none_or(|recorded| same_reward(recorded, outcome.reward));
    }
}

/// Whether a recorded reward is the task's, written with three digits or more.
pub(crate) fn same_reward(recorded: f64, paid: f64) -> bool {
    (recorded - paid).abs() <= 5e-3 * paid.abs() + 1e-6
}

/// A task's model, with the tolerance that one recording's digits need.
pub struct Dynamics<'a> {
    pub(crate) model: &'a dyn Model,
    actions: usize,
    /// How far each value of a recorded state may be from the true one.
    rounding: Vec<f64>,
    /// Twice that, since the state before was rounded too.
    tolerance: Vec<f64>,
}

impl<'a> Dynamics<'a> {
    /// The dynamics for a recording with these `states`.
    pub fn new(model: &'a dyn Model, spec: &Spec, states: &[f64]) -> Self {
        Self::with(model, spec.actions(), rounding(spec, states))
    }

    fn with(model: &'a dyn Model, actions: usize, rounding: Vec<f64>) -> Self {
        let tolerance = rounding.iter().map(|error| 2.0 * error).collect();
        Self { model, actions, rounding, tolerance }
    }

    /// Whether a recording can begin in `state`, if it leaves out the very first. Only a task that
    /// lists its first states can deny that.
    pub(crate) fn may_be_first(&self, state: &[f64]) -> bool {
        let leads_there = |(_, start): &(f64, Vec<f64>)| {
            self.replay(Link { state: start, action: None, next: Some(state), reward: None })
                .follows()
        };
        self.model.can_start(state)
            || self.model.starts().is_none_or(|all| all.iter().any(leads_there))
    }

    /// What the task says of a step.
    pub fn replay(&self, link: Link<'_>) -> Verdict {
        self.judge(link, false)
    }

    /// The verdict with all that rounding leaves open, to be asked before anything is changed.
    pub(crate) fn replay_warily(&self, link: Link<'_>) -> Verdict {
        self.judge(link, true)
    }

    /// Some rows may have been written with fewer digits than the rest.
    fn judge(&self, link: Link<'_>, wary: bool) -> Verdict {
        let verdict = self.judge_as_rounded(link, wary);
        if verdict.follows() || self.rounding.iter().all(|&error| error == 0.0) {
            return verdict;
        }
        let mut rounding = self.rounding.clone();
        for own in [link.state].into_iter().chain(link.next).map(own_rounding) {
            let errors = rounding.iter_mut().zip(own).filter(|(error, _)| **error > 0.0);
            errors.for_each(|(error, own)| *error = own.max(*error));
        }
        if rounding == self.rounding {
            return verdict;
        }
        Self::with(self.model, self.actions, rounding).judge_as_rounded(link, wary)
    }

    fn judge_as_rounded(&self, link: Link<'_>, wary: bool) -> Verdict {
        let actions = link.action.map_or(0..self.actions, |action| action..action + 1);
        let is_exact = self.rounding.iter().all(|&error| error == 0.0);
        let mut verdict = Verdict::default();
        for widened in [false, true] {
            for action in actions.clone() {
                let wider = widened.then(|| self.spread(link.state, action));
                let tolerance = wider.as_ref().unwrap_or(&self.tolerance);
                let mut probability = 0.0;
                self.model.outcomes(link.state, action, &mut |outcome| {
                    if link.next.is_none_or(|next| is_near(next, outcome.next, tolerance)) {
                        probability += outcome.probability;
                        verdict.admit(outcome, link.reward);
                    }
                });
                verdict.probability = verdict.probability.max(probability);
                if wary && probability > 0.0 {
                    self.nudge(link.state, &mut |state| {
                        self.model.outcomes(state, action, &mut |o| verdict.admit(o, link.reward));
                    });
                }
            }
            if verdict.follows() || is_exact {
                break;
            }
        }
        verdict
    }

    /// Visits states around `state`, which enclose all that could have been rounded to it.
    fn nudge(&self, state: &[f64], visit: &mut dyn FnMut(&[f64])) {
        let mut nudged = state.to_vec();
        for (at, error) in self.rounding.iter().enumerate().filter(|(_, error)| **error > 0.0) {
            for sign in [-1.0, 1.0] {
                nudged[at] = state[at] + sign * error * state.len() as f64;
                visit(&nudged);
            }
            nudged[at] = state[at];
        }
    }

    /// The tolerance once the dynamics have spread each value's rounding over the others.
    fn spread(&self, state: &[f64], action: usize) -> Vec<f64> {
        let mean = |state: &[f64]| {
            let mut mean = None;
            self.model.outcomes(state, action, &mut |outcome| {
                let sums = mean.get_or_insert_with(|| vec![0.0; state.len()]).iter_mut();
                sums.zip(outcome.next).for_each(|(sum, value)| *sum += outcome.probability * value);
            });
            mean
        };
        let mut spread = vec![0.0; state.len()];
        if let Some(centre) = mean(state) {
            self.nudge(state, &mut |state| {
                let moves = mean(state).into_iter().flatten().zip(&centre);
                for (spread, (moved, centre)) in spread.iter_mut().zip(moves) {
                    *spread = f64::max(*spread, (moved - centre).abs());
                }
            });
        }
        spread.iter().zip(&self.rounding).map(|(spread, error)| spread + 2.0 * error).collect()
    }
}

pub(crate) fn is_near(a: &[f64], b: &[f64], tolerance: &[f64]) -> bool {
    a.iter().zip(b).zip(tolerance).all(|((a, b), tolerance)| (a - b).abs() <= *tolerance)
}
