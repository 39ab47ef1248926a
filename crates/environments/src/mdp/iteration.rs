//! Value iteration that skips ahead once it sees where the values are going.

use super::MdpError;
use super::table::{Table, greater};

/// Each sweep moves the values this share of the way. Less than all damps the echo of a loop.
const DAMPING: f64 = 0.875;
/// The share of the largest value that one sweep can lose to rounding.
const ROUNDING: f64 = 4e-15;
/// Changes under this share of the largest value are not worth another sweep.
const SETTLED: f64 = 1e-13;
/// Differences under this share of the largest value are ties.
const TIED: f64 = 1e-9;
/// The branches to visit before giving up: some seconds' worth.
const WORK: usize = 4_000_000_000;

/// Where value iteration ends up: after n more sweeps, each value would be `values + n × gains`.
pub(super) struct Limit {
    pub(super) values: Vec<f64>,
    /// The reward a step in the long run. All zero unless γ = 1.
    pub(super) gains: Vec<f64>,
    /// The least difference that is not a tie.
    pub(super) tolerance: f64,
}

impl Table {
    /// Iterates until the values stop changing or, with γ = 1, change at a steady rate. They start
    /// from zero, or rise from a `floor` and never overshoot.
    pub(super) fn settle(&self, gamma: f64, floor: Option<Vec<f64>>) -> Result<Limit, MdpError> {
        let may_overshoot = floor.is_none();
        let zeros = || vec![0.0; self.states().count()];
        let (mut values, mut change, mut before) = (floor.unwrap_or_else(zeros), zeros(), zeros());
        // Rewards that cancel leave rounding behind, however small the values are.
        let least_scale = 1e-3 * self.largest_reward().max(largest(values.iter().copied()));
        let (mut next_look, mut waited) = (8, 1.0);
        for sweep in 0..(WORK / self.size()).clamp(5_000, 4_000_000) {
            std::mem::swap(&mut change, &mut before);
            self.sweep(gamma, &values, &mut change);
            for (value, change) in values.iter_mut().zip(&mut change) {
                *change -= *value;
                *value += DAMPING * *change;
            }
            // Looking costs a few sweeps, and a leap leaves ripples that need time to fade.
            if sweep < next_look {
                continue;
            }
            next_look = sweep + 8 + sweep / 16;

            let scale = largest(values.iter().copied()).max(least_scale);
            let trend = Trend { change: &change, before: &before, rounding: ROUNDING * scale };
            let is_steady = gamma == 1.0 && trend.misses(1.0) <= trend.rounding;
            let leap = if is_steady || trend.misses(0.0) <= SETTLED * scale {
                let tolerance = TIED * scale;
                change
                    .iter_mut()
                    .filter(|gain| gain.abs() <= tolerance)
                    .for_each(|gain| *gain = 0.0);
                let Some(steps) = self.overtaking(&values, &change, tolerance) else {
                    return Ok(Limit { values, gains: change, tolerance });
                };
                // Tripling the wait each time takes in many at once.
                waited = steps.max(3.0 * waited);
                waited
            } else {
                trend.remainder(gamma).filter(|_| may_overshoot).unwrap_or(0.0)
            };
            values.iter_mut().zip(&change).for_each(|(value, change)| *value += leap * change);
        }
        Err(MdpError::Unsettled)
    }

    /// The steps until an action that leads to a better gain first overtakes the one now best.
    fn overtaking(&self, values: &[f64], gains: &[f64], tolerance: f64) -> Option<f64> {
        // Waiting for anything slower would swell the values until their differences were lost.
        let least_speed = tolerance.max(1e-5 * largest(gains.iter().copied()));
        let choices =
            self.states().enumerate().flat_map(|(s, all)| all.iter().map(move |c| (s, c)));
        let steps = choices.filter_map(|(state, choice)| {
            let speed = self.expect(choice, gains) - gains[state];
            let behind = values[state] + gains[state] - choice.reward - self.expect(choice, values);
            (speed > least_speed).then(|| behind / speed)
        });
        steps.min_by(f64::total_cmp)
    }
}

/// The changes that the last two sweeps called for.
struct Trend<'a> {
    change: &'a [f64],
    before: &'a [f64],
    rounding: f64,
}

impl Trend<'_> {
    /// How far the last change is from `rate` times the one before.
    fn misses(&self, rate: f64) -> f64 {
        largest(self.change.iter().zip(self.before).map(|(change, before)| change - rate * before))
    }

    /// Aitken's method: if the changes shrink at one rate, all those to come sum to this multiple
    /// of the last.
    fn remainder(&self, gamma: f64) -> Option<f64> {
        let slowest = 1.0 - DAMPING * (1.0 - gamma);
        let rate = (dot(self.change, self.before) / dot(self.before, self.before)).min(slowest);
        // Only a discount keeps a rate that rounding has blurred from leaping without bound.
        let blur = if gamma < 1.0 { self.rounding } else { 0.0 };
        let is_geometric = self.misses(rate) <= 0.1 * (1.0 - rate) * self.misses(0.0) + blur;
        (rate < 1.0 && is_geometric).then(|| DAMPING * rate / (1.0 - rate))
    }
}

pub(super) fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).fold(0.0, greater)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
