//! When the greedy policy is evaluated, and with how many episodes.
//!
//! Evaluation takes steps of the user's environment too. A run earns them as it trains, and spends
//! them where they decide the answer: on finding when the target is first met, and on seeing it held.

use crate::{Budget, Result, Subject};

/// A target counts once it has been met at every evaluation for this many steps, and this many times.
pub(crate) const HOLD_STEPS: u64 = 5_000;
pub(crate) const HOLD_EVALUATIONS: usize = 3;

/// The steps of evaluation that a step of training earns. The rest of the promised 3 pays for a
/// method that does not train.
const RATE: f64 = 2.5;

/// The same where evaluations only draw a curve.
const SPARE_RATE: f64 = 1.0;

/// While it spends what it has not yet earned, a search spaces its evaluations by this factor.
const SPARSE: f64 = 1.3;

/// The episodes that a run plays before it trusts the best of them as a bound.
const LEAST_SEEN: usize = 3;

/// What an evaluation is for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// To find whether the target is met yet.
    Search,
    /// To see that it is held. It was first met after these steps.
    Hold(u64),
    /// To draw the curve, as there is no target or it has been held.
    Curve,
    /// To give the final return.
    Final,
}

/// The settings of evaluation.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub(crate) budget: Budget,
    pub(crate) target: Option<f64>,
    pub(crate) episodes: usize,
    pub(crate) horizon: usize,
    /// A paper's protocol takes every evaluation in full, whatever it costs.
    pub(crate) is_protocol: bool,
}

impl Rules {
    pub(crate) fn is_met_by(&self, mean_return: f64) -> bool {
        // Rounding in a mean must not hide an exact optimum.
        self.target.is_some_and(|target| mean_return >= target - 1e-9 * target.abs())
    }

    /// The most training steps that a run, which has taken `steps`, can count on.
    fn most_steps(&self, steps: u64) -> f64 {
        match self.budget {
            Budget::Steps(total) => total.max(steps) as f64,
            Budget::Episodes(_) => steps as f64,
        }
    }
}

/// The evaluations of one run.
pub(crate) struct Examiner {
    rules: Rules,
    /// The environment steps that they have taken.
    pub(crate) spent: u64,
    /// The training steps before the latest, and what it cost.
    latest: (u64, u64),
    /// How many episodes have been played, and their best return.
    seen: (usize, f64),
}

impl Examiner {
    pub(crate) fn new(rules: Rules) -> Self {
        Self { rules, spent: 0, latest: (0, 0), seen: (0, f64::NEG_INFINITY) }
    }

    /// Whether `steps` of training have earned all that was spent.
    pub(crate) fn is_paid_by(&self, steps: u64) -> bool {
        self.rules.is_protocol || self.spent as f64 <= RATE * steps as f64
    }

    /// Whether to evaluate after `steps`, if that costs as much as it did last time. A run goes on
    /// for [`HOLD_STEPS`] after it meets the target, so it can borrow what those will earn.
    pub(crate) fn is_due(&self, steps: u64, purpose: Purpose) -> bool {
        let [now, last, cost, spent] =
            [steps, self.latest.0, self.latest.1, self.spent].map(|it| it as f64);
        let is_earned =
            |rate: f64, by: f64| spent + cost <= rate * by.min(self.rules.most_steps(steps));
        match purpose {
            _ if self.rules.is_protocol || cost == 0.0 => true,
            Purpose::Final => true,
            Purpose::Curve => is_earned(SPARE_RATE, now),
            _ if is_earned(RATE, now) => true,
            Purpose::Search => {
                now >= SPARSE * last && is_earned(RATE, now + HOLD_STEPS as f64 / 2.0)
            }
            Purpose::Hold(since) => {
                // As many evaluations as the whole hold pays for, spread evenly over it.
                let end = ((since + HOLD_STEPS) as f64).min(self.rules.most_steps(steps));
                let left = ((RATE * end - spent) / cost).floor();
                left >= 1.0 && (now - last) * left >= end - last
            }
        }
    }

    /// The mean return of the greedy policy after `steps`, unless no episode could be paid for.
    pub(crate) fn evaluate(
        &mut self,
        subject: &mut dyn Subject,
        steps: u64,
        purpose: Purpose,
    ) -> Result<Option<f64>> {
        let Rules { target, episodes, horizon, is_protocol, .. } = self.rules;
        // Without a target, the last evaluation is a headline figure.
        let episodes =
            episodes * if purpose == Purpose::Final && target.is_none() { 10 } else { 1 };
        let all = if is_protocol { f64::INFINITY } else { RATE * self.rules.most_steps(steps) };
        let share = (all / HOLD_EVALUATIONS as f64).min(episodes as f64 * horizon as f64);
        let ceiling = if purpose == Purpose::Final { all } else { all - share };
        let may_give_up = !is_protocol && matches!(purpose, Purpose::Search | Purpose::Hold(_));

        let before = self.spent;
        let left = (ceiling - before as f64) as u64;
        let is_hopeless =
            |examiner: &Self, played, total| may_give_up && examiner.is_hopeless(played, total);
        let mean = self.mean(
            subject,
            episodes,
            [share as u64, left],
            purpose == Purpose::Final,
            is_hopeless,
        )?;
        self.latest = (steps, self.spent - before);
        Ok(mean)
    }

    /// The one evaluation of a subject that does not learn. It stands for those of a whole hold.
    pub(crate) fn evaluate_once(&mut self, subject: &mut dyn Subject) -> Result<f64> {
        let steps = self.rules.budget.amount().min(HOLD_STEPS);
        let episodes = HOLD_EVALUATIONS * self.rules.episodes;
        let mean = self.mean(subject, episodes, [steps; 2], true, |_, _, _| false)?;
        Ok(mean.unwrap_or(f64::NAN))
    }

    /// The mean of up to `episodes` episodes. It begins none that would likely pass `share` steps,
    /// and cuts one off at `left`, unless that is the first and it `must` have one.
    fn mean(
        &mut self,
        subject: &mut dyn Subject,
        episodes: usize,
        [share, left]: [u64; 2],
        must: bool,
        is_hopeless: impl Fn(&Self, usize, f64) -> bool,
    ) -> Result<Option<f64>> {
        if let Some(expected) = subject.expected_return() {
            return Ok(Some(expected));
        }
        let (mut played, mut total, mut used) = (0, 0.0, 0);
        while played == 0
            || played < episodes
                && used + used / played as u64 <= share
                && !is_hopeless(self, played, total)
        {
            let most = if must && played == 0 { u64::MAX } else { left.saturating_sub(used) };
            let Some((steps, score)) = (if most > 0 { subject.play(most)? } else { None }) else {
                used += most;
                break;
            };
            (played, total, used) = (played + 1, total + score, used + steps);
            self.seen = (self.seen.0 + 1, self.seen.1.max(score));
        }
        self.spent += used;
        Ok((played > 0).then(|| total / played as f64))
    }

    /// Whether an evaluation would miss the target, even if each episode to come were the best yet.
    fn is_hopeless(&self, played: usize, total: f64) -> bool {
        let (episodes, (seen, best)) = (self.rules.episodes, self.seen);
        let hope = self.rules.target.map_or(best, |target| best.max(target));
        let at_most = (total + (episodes - played) as f64 * hope) / episodes as f64;
        seen >= LEAST_SEEN && !self.rules.is_met_by(at_most)
    }
}
