//! One method on one seed.

use demoshape_agents::Fault;
use demoshape_core::Tally;
use serde::{Deserialize, Serialize};

use crate::evaluation::{Examiner, HOLD_EVALUATIONS, HOLD_STEPS, Purpose, Rules};
use crate::{Budget, Error, Monitor, Result, Subject};

/// The steps before the first evaluation.
const FIRST: u64 = 100;

/// The steps between looks at [`Monitor`].
const STRETCH: u64 = 16_384;

/// One evaluation.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    /// The training steps before it.
    pub steps: u64,
    /// The training episodes that ended before it.
    pub episodes: u64,
    /// The mean return of the greedy policy.
    pub greedy_return: f64,
    /// The mean return of the training episodes that ended since the last evaluation.
    pub training_return: Option<f64>,
}

/// What one method did on one seed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// The method's name.
    pub method: String,
    /// The seed.
    pub seed: u64,
    /// The evaluations, in order.
    pub curve: Vec<Point>,
    /// The steps after which the target was met and held, if it was.
    pub steps_to_target: Option<u64>,
    /// The mean return of the training episodes.
    pub mean_return: f64,
    /// The mean return at the last evaluation.
    pub final_return: f64,
    /// What the method chose for itself.
    pub note: Option<String>,
    /// The environment steps of its training.
    pub training_steps: u64,
    /// The environment steps of its evaluations.
    pub evaluation_steps: u64,
}

impl Run {
    /// Whether it held the target from the earliest evaluation that a run can have.
    pub fn needed_no_training(&self) -> bool {
        self.steps_to_target.is_some_and(|steps| steps <= FIRST)
    }
}

/// How every run of an experiment goes.
pub(crate) struct Schedule {
    pub(crate) rules: Rules,
    /// The steps between evaluations, where a protocol fixes them. The first that meets the target
    /// then counts.
    pub(crate) interval: Option<u64>,
    pub(crate) until_solved: bool,
}

impl Schedule {
    pub(crate) fn run(
        &self,
        method: &str,
        seed: u64,
        subject: &mut dyn Subject,
        monitor: &Monitor,
    ) -> Result<Run> {
        let mut run = Run { method: method.into(), seed, ..Run::default() };
        let mut examiner = Examiner::new(self.rules);
        let spent = match self.rules.budget {
            Budget::Steps(total) if !subject.learns() && !self.rules.is_protocol => {
                self.only_evaluate(&mut run, examiner.evaluate_once(subject)?, total);
                0
            }
            _ => self.train(&mut run, subject, &mut examiner, monitor)?,
        };
        monitor.advance(self.rules.budget.amount() - spent);
        (!monitor.is_stopped()).ok_or(Error::Stopped)?;
        let final_return = run.curve.last().map_or(f64::NAN, |last| last.greedy_return);
        Ok(Run { final_return, evaluation_steps: examiner.spent, note: subject.note(), ..run })
    }

    /// The curve of a policy that would be the same however long it trained.
    fn only_evaluate(&self, run: &mut Run, mean_return: f64, total: u64) {
        let point = |steps| Point {
            steps,
            episodes: 0,
            greedy_return: mean_return,
            training_return: Some(mean_return),
        };
        run.mean_return = mean_return;
        run.steps_to_target = self.rules.is_met_by(mean_return).then_some(FIRST.min(total));
        run.curve.push(point(FIRST.min(total)));
        if total > FIRST && !(self.until_solved && run.steps_to_target.is_some()) {
            run.curve.push(point(total));
        }
    }

    /// Trains and evaluates by turns, and returns how much of the budget that took.
    fn train(
        &self,
        run: &mut Run,
        subject: &mut dyn Subject,
        examiner: &mut Examiner,
        monitor: &Monitor,
    ) -> Result<u64> {
        let (mut tally, mut evaluated) = (Tally::default(), Tally::default());
        let total = self.rules.budget.amount();
        loop {
            let until = self.next_evaluation(self.spent(&tally)).min(total);
            self.train_until(until, &run.method, subject, &mut tally, monitor)?;
            let is_last = self.spent(&tally) == total;
            let purpose = match self.streak(&run.curve).first() {
                _ if is_last => Purpose::Final,
                _ if self.rules.target.is_none() || run.steps_to_target.is_some() => Purpose::Curve,
                Some(first) => Purpose::Hold(first.steps),
                None => Purpose::Search,
            };
            if examiner.is_due(tally.steps, purpose)
                && let Some(greedy_return) = examiner.evaluate(subject, tally.steps, purpose)?
            {
                let ended = tally.episodes - evaluated.episodes;
                let training_return =
                    (ended > 0).then(|| (tally.returns - evaluated.returns) / ended as f64);
                let Tally { steps, episodes, .. } = tally;
                run.curve.push(Point { steps, episodes, greedy_return, training_return });
                evaluated = tally;
            }
            run.steps_to_target =
                run.steps_to_target.or_else(|| self.held_since(&run.curve, tally.steps, is_last));
            let is_settled = run.steps_to_target.is_some() && examiner.is_paid_by(tally.steps);
            if is_last || self.until_solved && is_settled {
                run.training_steps = tally.steps;
                run.mean_return = match tally.episodes {
                    0 => tally.current,
                    episodes => tally.returns / episodes as f64,
                };
                return Ok(self.spent(&tally));
            }
        }
    }

    fn train_until(
        &self,
        until: u64,
        method: &str,
        subject: &mut dyn Subject,
        tally: &mut Tally,
        monitor: &Monitor,
    ) -> Result<()> {
        let (steps, episodes) = match self.rules.budget {
            Budget::Steps(_) => (until, u64::MAX),
            Budget::Episodes(_) => (u64::MAX, until),
        };
        while self.spent(tally) < until {
            let before = *tally;
            subject.train(tally, steps.min(before.steps + STRETCH), episodes)?;
            (!monitor.is_stopped()).ok_or(Error::Stopped)?;
            let fail = |fault| Error::of_fault(fault, method, tally.steps);
            (tally.steps > before.steps).ok_or_else(|| {
                fail(Fault::Other("its training takes no steps of the task".into()))
            })?;
            (tally.returns + tally.current).is_finite().ok_or_else(|| fail(Fault::Diverged))?;
            monitor.advance(self.spent(tally) - self.spent(&before));
        }
        Ok(())
    }

    /// How much of the budget `tally` has taken.
    fn spent(&self, tally: &Tally) -> u64 {
        match self.rules.budget {
            Budget::Steps(total) => tally.steps.min(total),
            Budget::Episodes(total) => tally.episodes.min(total),
        }
    }

    /// The chances to evaluate begin at step 100 and are a tenth further apart each time, so that a
    /// fast method is not rounded up to a slow one. A budget of episodes has forty.
    fn next_evaluation(&self, spent: u64) -> u64 {
        match (self.rules.budget, self.interval) {
            (Budget::Episodes(total), _) => spent + total.div_ceil(40),
            (Budget::Steps(total), Some(interval)) => spent + interval.max(total / 10_000),
            (Budget::Steps(_), None) => (spent + spent / 10).max(FIRST),
        }
    }

    /// The latest evaluations that all meet the target.
    fn streak<'a>(&self, curve: &'a [Point]) -> &'a [Point] {
        let missed = curve.iter().rposition(|point| !self.rules.is_met_by(point.greedy_return));
        &curve[missed.map_or(0, |missed| missed + 1)..]
    }

    /// The start of the streak, if it is long enough after `steps`.
    fn held_since(&self, curve: &[Point], steps: u64, is_last: bool) -> Option<u64> {
        let streak = self.streak(curve);
        let first = streak.first()?.steps;
        // The next evaluation may fall outside the steps that must hold, and then has no say.
        let is_over = match self.rules.budget {
            Budget::Steps(_) => self.next_evaluation(steps) > first + HOLD_STEPS,
            Budget::Episodes(_) => steps >= first + HOLD_STEPS,
        };
        let is_held = streak.len() >= HOLD_EVALUATIONS && (is_over || is_last);
        (is_held || self.interval.is_some()).then_some(first)
    }
}
