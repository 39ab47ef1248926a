//! One method on one seed.

use demoshape_core::{Environment, Rng, Runner, Tally};
use serde::{Deserialize, Serialize};

use crate::evaluation::Evaluator;
use crate::task::TRAINING;
use crate::{Budget, Error, Experiment, Monitor, Result};

/// A target counts once it has been met at every evaluation for this many steps, and this many times.
const HOLD_STEPS: u64 = 5_000;
const HOLD_EVALUATIONS: usize = 3;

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
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
}

impl Experiment {
    /// The runner that trains every method under `seed`.
    pub fn runner(&self, seed: u64) -> Runner<Box<dyn Environment>> {
        Runner::new(self.task().environment(), Rng::derive(seed, TRAINING))
    }

    /// Trains and evaluates one method on one seed.
    pub fn run(&self, method: &str, seed: u64, monitor: &Monitor) -> Result<Run> {
        let recipe = self.recipe(method)?;
        let (mut agent, mut runner) = (self.agent(method, seed)?, self.runner(seed));
        let mut evaluator = Evaluator::new(self, seed, recipe.reads_the_clock());
        let (mut tally, mut curve, mut steps_to_target) =
            (Tally::default(), Vec::<Point>::new(), None);
        let (budget, mut spent) = (self.budget(), 0);
        let total = budget.amount();

        while spent < total
            && !(steps_to_target.is_some() && self.config().until_solved == Some(true))
        {
            let (evaluate_at, before, episodes_before) =
                (self.next_evaluation(spent).min(total), tally, runner.episodes());
            while spent < evaluate_at {
                let (steps, episodes) = match budget {
                    Budget::Steps(_) => (evaluate_at, u64::MAX),
                    Budget::Episodes(_) => (u64::MAX, evaluate_at),
                };
                let steps = steps.min(tally.steps + STRETCH);
                agent.train(&mut runner, self.task().score, &mut tally, steps, episodes);
                let now =
                    if let Budget::Steps(_) = budget { tally.steps } else { runner.episodes() };
                monitor.advance(now - std::mem::replace(&mut spent, now));
                if monitor.is_stopped() {
                    return Err(Error::Stopped);
                }
                let is_finite = (tally.returns + tally.current).is_finite();
                let sound = agent.check().and(is_finite.ok_or(demoshape_agents::Fault::Diverged));
                sound.map_err(|fault| Error::of_fault(fault, method, tally.steps))?;
            }
            let ended = runner.episodes() - episodes_before;
            curve.push(Point {
                steps: tally.steps,
                episodes: runner.episodes(),
                greedy_return: evaluator.evaluate(&mut *agent, spent == total),
                training_return: (ended > 0)
                    .then(|| (tally.returns - before.returns) / ended as f64),
            });
            steps_to_target = steps_to_target.or_else(|| self.held_since(&curve, spent == total));
        }
        monitor.advance(total - spent);
        if monitor.is_stopped() {
            return Err(Error::Stopped);
        }
        Ok(Run {
            method: method.into(),
            seed,
            steps_to_target,
            mean_return: if runner.episodes() > 0 {
                tally.returns / runner.episodes() as f64
            } else {
                tally.current
            },
            final_return: curve[curve.len() - 1].greedy_return,
            curve,
            note: agent.note(),
        })
    }

    /// Evaluations begin at step 100 and are a tenth further apart each time, so that a fast method
    /// is not rounded up to a slow one. A budget of episodes is evaluated forty times.
    fn next_evaluation(&self, spent: u64) -> u64 {
        match (self.budget(), self.task().evaluation_interval) {
            (Budget::Episodes(total), _) => spent + total.div_ceil(40),
            (Budget::Steps(total), Some(interval)) => spent + interval.max(total / 10_000),
            (Budget::Steps(_), None) => (spent + spent / 10).max(100),
        }
    }

    /// The start of the latest streak of evaluations that meet the target, if it is long enough.
    fn held_since(&self, curve: &[Point], is_last: bool) -> Option<u64> {
        let target = self.config().target?;
        // Rounding in a mean must not hide an exact optimum.
        let meets = |point: &&Point| point.greedy_return >= target - 1e-9 * target.abs();
        let streak = curve.iter().rev().take_while(meets).count();
        let (first, last) = (curve.get(curve.len() - streak)?.steps, curve.last()?.steps);
        // The next evaluation may fall outside the steps that must hold, and then has no say.
        let is_over = match self.budget() {
            Budget::Steps(_) => self.next_evaluation(last) > first + HOLD_STEPS,
            Budget::Episodes(_) => last >= first + HOLD_STEPS,
        };
        let is_held = streak >= HOLD_EVALUATIONS && (is_over || is_last);
        (is_held || self.task().evaluation_interval.is_some()).then_some(first)
    }
}
