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

/// Where value iteration ends up: after n more sweeps, each value would be `values + n × gains`.
pub(super) struct Limit {
    pub(super) values: Vec<f64>,
    /// The reward a step in the long run. All zero unless γ = 1.
    pub(super) gains: Vec<f64>,
    /// The least difference that is not a tie.
    pub(super) tolerance: f64,
}

impl Table {
    /// Iterates from `values` until they stop changing or, with γ = 1, change at a steady rate.
    pub(super) fn settle(&self, gamma: f64, mut values: Vec<f64>) -> Result<Limit, MdpError> {
        let sweeps = (4_000_000_000 / self.size()).clamp(5_000, 4_000_000);
        let (mut change, mut before) = (vec![0.0; values.len()], vec![0.0; values.len()]);
        // Rewards that cancel leave rounding behind, however small the values are.
        let least_scale = 1e-3 * self.largest_reward().max(largest(values.iter().copied()));
        let mut next_look = 8;
        for sweep in 0..sweeps {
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
            let off_course =
                |rate: f64| largest(change.iter().zip(&before).map(|(a, b)| a - rate * b));
            let is_steady = gamma == 1.0 && off_course(1.0) <= ROUNDING * scale;
            let leap = if is_steady || off_course(0.0) <= SETTLED * scale {
                let tolerance = TIED * scale;
                change
                    .iter_mut()
                    .filter(|gain| gain.abs() <= tolerance)
                    .for_each(|gain| *gain = 0.0);
                match self.overtaking(&values, &change, tolerance) {
                    Some(steps) => steps,
                    None => return Ok(Limit { values, gains: change, tolerance }),
                }
            } else {
                // Aitken's method: changes that shrink at one rate add up to a geometric series.
                let slowest = 1.0 - DAMPING * (1.0 - gamma);
                let rate = (dot(&change, &before) / dot(&before, &before)).min(slowest);
                // Only a discount keeps a rate that is blurred by rounding from leaping without bound.
                let blur = if gamma < 1.0 { ROUNDING * scale } else { 0.0 };
                let allowance = 0.1 * (1.0 - rate) * off_course(0.0) + blur;
                let is_geometric = rate < 1.0 && off_course(rate) <= allowance;
                if is_geometric { DAMPING * rate / (1.0 - rate) } else { 0.0 }
            };
            values.iter_mut().zip(&change).for_each(|(value, change)| *value += leap * change);
        }
        Err(MdpError::Unsettled)
    }

    /// The steps until some actions that lead to a better gain have overtaken those now best.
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
        // Going twice as far as the first needs takes in many at once.
        steps.min_by(f64::total_cmp).map(|first| 2.0 * first.max(1.0))
    }
}

pub(super) fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).fold(0.0, greater)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
