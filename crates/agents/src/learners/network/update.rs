//! One update of the network.

use demoshape_core::Rng;
use demoshape_neural::{Matrix, Pass, Perceptron};

use super::Network;
use super::memory::Stretch;
use crate::Fault;

/// What advantages are multiplied by. Most of what a step teaches holds for all actions of its state.
pub(super) const ADVANTAGE: f32 = 0.2;

/// The steps whose rewards a target adds up.
const STEPS: usize = 3;

/// The share of an action's shortfall that is taken off its target (Bellemare et al. 2016). It widens
/// the gaps between actions, which noise would hide, and keeps the best one's value.
const GAP: f32 = 0.4;

/// The fewest steps that the recording is replayed as.
const LEAST_GIVEN: usize = 500;

/// How fast the target's weights follow, and how fast all weights decay.
const FOLLOWING: f32 = 0.02;
const DECAY: f32 = 0.01;

/// After this many updates the rate falls as 1 / √updates, so that a long run settles.
const COOLING: f64 = 10_000.0;

/// Room for one update.
pub(super) struct Batch {
    stretches: Vec<Stretch>,
    from: Pass,
    to: Pass,
    /// Q in units of the scale, for each action and stretch; and its maximum, in a last row.
    values: Matrix,
    targets: Vec<f32>,
}

impl Batch {
    pub(super) fn new(perceptron: &Perceptron, size: usize) -> Self {
        let pass = perceptron.pass(size);
        Self {
            stretches: vec![Stretch::default(); size],
            values: Matrix::zeros(pass.output().rows, size),
            from: pass,
            to: perceptron.pass(size),
            targets: vec![0.0; size],
        }
    }
}

impl Network {
    /// One step on the Huber loss of Q(s, a) − y, with
    /// y = Σ γᵏ rₖ + γⁿ maxᵦ Q⁻(sₙ, b) − `GAP` · (maxᵦ Q⁻(s, b) − Q⁻(s, a)).
    pub(super) fn update(&mut self, rng: &mut Rng) {
        let (unit, actions) = (self.unit(), self.values.len());
        let Batch { stretches, from, to, values, targets } = &mut self.batch;
        let (all, given) = (self.memory.len(), self.given as usize);
        // A short recording counts as `LEAST_GIVEN` steps, or its own would drown it at once.
        let repeated = match given {
            2..LEAST_GIVEN if all < self.settings.replay_capacity => {
                stretches.len() * (LEAST_GIVEN - given) / (LEAST_GIVEN + self.seen as usize)
            }
            _ => 0,
        };
        for (at, stretch) in stretches.iter_mut().enumerate() {
            let ages = match at {
                _ if at < repeated => all - given..all,
                // A quarter of the batch is from the newest eighth, where the policy now goes.
                _ if at % 4 == 3 => 0..(all / 8).max(2),
                _ => 0..all,
            };
            *stretch = self.memory.sample(ages, STEPS, self.settings.gamma, rng);
        }
        let rows = |place: fn(&Stretch) -> usize| {
            let memory = &self.memory;
            stretches.iter().map(move |stretch| memory.row(place(stretch)))
        };
        let (firsts, lasts) = (rows(|it| it.from), rows(|it| it.to));
        self.inputs.write(firsts.clone(), from);
        self.inputs.write(lasts.clone(), to);
        let evaluate = |weights: &Perceptron, pass: &mut Pass, rows, values: &mut Matrix| {
            weights.forward(pass);
            combine(pass.output(), values);
            if self.prior.is_some() {
                add_priors(rows, self.state_dim, unit, values);
            }
            find_best(values);
        };

        evaluate(&self.target, to, lasts, values);
        for (at, stretch) in stretches.iter().enumerate() {
            targets[at] =
                (stretch.reward / unit) as f32 + stretch.discount as f32 * values[actions][at];
        }
        evaluate(&self.target, from, firsts.clone(), values);
        for (at, stretch) in stretches.iter().enumerate() {
            targets[at] -= GAP * (values[actions][at] - values[stretch.action][at]);
        }
        evaluate(&self.online, from, firsts, values);

        let (slope, size, mut total) = (self.training.slope(), stretches.len(), 0.0);
        for (at, stretch) in stretches.iter().enumerate() {
            let error = values[stretch.action][at] - targets[at];
            slope[actions][at] = error.clamp(-1.0, 1.0) / size as f32;
            total += error;
        }
        for action in 0..actions {
            for (at, stretch) in stretches.iter().enumerate() {
                let share = f32::from(action == stretch.action) - 1.0 / actions as f32;
                slope[action][at] = ADVANTAGE * share * slope[actions][at];
            }
        }
        if !total.is_finite() {
            self.fault = Some(Fault::Diverged);
        }
        let rate = self.settings.rate / (self.updates as f64 / COOLING).max(1.0).sqrt();
        self.training.step(&mut self.online, from, rate as f32, DECAY);
        self.updates += 1;
        self.target.follow(&self.online, FOLLOWING);
        self.average.follow(&self.online, (10.0 / self.updates as f32).clamp(0.001, 1.0));
    }
}

/// Q = V + `ADVANTAGE` · (A − mean A), with V the last row of `output`.
fn combine(output: &Matrix, values: &mut Matrix) {
    let actions = output.rows - 1;
    let (values, base) = values.split_last();
    base.copy_from_slice(&output[actions]);
    for action in 0..actions {
        let share = ADVANTAGE / actions as f32;
        base.iter_mut().zip(&output[action]).for_each(|(base, own)| *base -= share * own);
    }
    for (action, values) in values.enumerate() {
        for ((value, base), own) in values.iter_mut().zip(&*base).zip(&output[action]) {
            *value = base + ADVANTAGE * own;
        }
    }
}

fn add_priors<'a>(
    rows: impl Iterator<Item = &'a [f64]>,
    first: usize,
    unit: f64,
    values: &mut Matrix,
) {
    for (at, row) in rows.enumerate() {
        for (action, potential) in row[first..].iter().enumerate() {
            values[action][at] += (potential / unit) as f32;
        }
    }
}

/// Writes the largest of each column into the last row.
fn find_best(values: &mut Matrix) {
    let (values, best) = values.split_last();
    best.fill(f32::MIN);
    for values in values {
        best.iter_mut().zip(values).for_each(|(best, value)| *best = best.max(*value));
    }
}
