//! Replaying one step through a task's model, allowing for rounding and for chance.

use demoshape_core::{Model, Outcome, Spec};

use super::rounding::rounding;

/// One recorded step, as far as it is known.
#[derive(Clone, Copy)]
pub(crate) struct Link<'a> {
    pub(crate) state: &'a [f64],
    pub(crate) action: Option<usize>,
    pub(crate) next: Option<&'a [f64]>,
    pub(crate) reward: Option<f64>,
}

/// What the task says of a step.
#[derive(Clone, Copy, Default)]
pub(crate) struct Verdict {
    /// How likely the next state is, under the likeliest action if that is unknown.
    pub(crate) probability: f64,
    pub(super) can_end: bool,
    pub(super) can_go_on: bool,
    /// Whether it can bring the recorded reward.
    pub(super) reward_fits: bool,
    /// The most that the task itself pays for it.
    pub(super) reward: f64,
}

impl Verdict {
    pub(super) fn follows(self) -> bool {
        self.probability > 0.0
    }

    pub(super) fn must_end(self) -> bool {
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
pub(super) fn same_reward(recorded: f64, paid: f64) -> bool {
    (recorded - paid).abs() <= 5e-3 * paid.abs() + 1e-6
}

pub(crate) struct Dynamics<'a> {
    pub(super) model: &'a dyn Model,
    actions: usize,
    /// How far each value of a recorded state may be from the true one.
    rounding: Vec<f64>,
    /// Twice that, since the state before was rounded too.
    tolerance: Vec<f64>,
}

impl<'a> Dynamics<'a> {
    /// The dynamics for a recording with these `states`.
    pub(crate) fn new(model: &'a dyn Model, spec: &Spec, states: &[f64]) -> Self {
        let rounding = rounding(spec, states);
        let tolerance = rounding.iter().map(|error| 2.0 * error).collect();
        Self { model, actions: spec.actions(), rounding, tolerance }
    }

    pub(crate) fn replay(&self, link: Link<'_>) -> Verdict {
        self.judge(link, false)
    }

    /// The verdict with all that rounding leaves open, to be asked before anything is changed.
    pub(super) fn replay_warily(&self, link: Link<'_>) -> Verdict {
        self.judge(link, true)
    }

    fn judge(&self, link: Link<'_>, wary: bool) -> Verdict {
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

pub(super) fn is_near(a: &[f64], b: &[f64], tolerance: &[f64]) -> bool {
    a.iter().zip(b).zip(tolerance).all(|((a, b), tolerance)| (a - b).abs() <= *tolerance)
}
