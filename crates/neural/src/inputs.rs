use demoshape_core::{Dimension, Kind};

use crate::matrix::LANES;
use crate::{Pass, Perceptron};

/// The most inputs for one label. Ids beyond share them.
const MOST_LABELS: usize = 1024;

/// What the input of the label that is on holds: about as much as a few numbers together.
pub(crate) const LABEL: f32 = 3.0;

/// A number that many spreads from the centre is cut off, and calls for a new standard.
pub const FAR: f64 = 20.0;

/// The size of some numbers: their root mean square, unless rare ones are over eight times that.
#[derive(Clone, Copy, Default)]
pub struct Spread {
    count: f64,
    squares: f64,
    largest: f64,
}

impl Spread {
    /// Counts one more number.
    pub fn add(&mut self, value: f64) {
        self.count += 1.0;
        self.squares += value * value;
        self.largest = self.largest.max(value.abs());
    }

    /// Their size.
    pub fn get(self) -> f64 {
        (self.squares / self.count.max(1.0)).sqrt().max(self.largest / 8.0)
    }
}

/// How a state becomes a perceptron's inputs: numbers are standardised, and labels are one-hot.
#[derive(Clone)]
pub struct Inputs {
    pub(crate) readings: Vec<Reading>,
}

/// One value of a state.
#[derive(Clone, Copy)]
pub(crate) struct Reading {
    /// Its first input, and its number of ids if it is a label.
    row: usize,
    pub(crate) labels: Option<usize>,
    /// The input is (value − centre) · gain. The gain is 0 until the value has varied.
    pub(crate) centre: f64,
    pub(crate) gain: f64,
    /// A whole number that seldom changes is no more important for that.
    least_spread: f64,
}

impl Inputs {
    /// Inputs that ignore every number until they are [fitted](Self::fitted).
    pub fn new(dimensions: &[Dimension]) -> Self {
        let mut rows = 0;
        let reading = |&Dimension { kind, low, high, .. }| {
            let labels =
                (kind == Kind::Label).then(|| ((high - low) as usize).min(MOST_LABELS - 1) + 1);
            let row = rows;
            rows += labels.unwrap_or(1);
            let least_spread = if kind == Kind::Real { 0.0 } else { 0.5 };
            Reading { row, labels, centre: labels.map_or(0.0, |_| low), gain: 0.0, least_spread }
        };
        Self { readings: dimensions.iter().map(reading).collect() }
    }

    /// How many inputs a state makes.
    pub fn count(&self) -> usize {
        self.readings.iter().map(|reading| reading.labels.unwrap_or(1)).sum()
    }

    /// The place in a state, the centre and the gain of each number that has varied.
    pub fn varying(&self) -> impl Iterator<Item = (usize, f64, f64)> {
        self.readings
            .iter()
            .enumerate()
            .map(|(at, it)| (at, it.centre, it.gain))
            .filter(|it| it.2 > 0.0)
    }

    /// The same inputs, standardised on `states`, of which there is one at least.
    pub fn fitted<'a>(&self, states: impl Iterator<Item = &'a [f64]> + Clone) -> Self {
        let mut means = vec![0.0; self.readings.len()];
        for (state, count) in states.clone().zip(1u32..) {
            let share = f64::from(count).recip();
            means.iter_mut().zip(state).for_each(|(mean, value)| *mean += (value - *mean) * share);
        }
        let mut spreads = vec![Spread::default(); means.len()];
        for state in states {
            (0..means.len()).for_each(|at| spreads[at].add(state[at] - means[at]));
        }
        let fit = |(at, &reading): (usize, &Reading)| match spreads[at].get() {
            _ if reading.labels.is_some() => reading,
            0.0 => Reading { centre: means[at], ..reading },
            spread => Reading {
                centre: means[at],
                gain: spread.max(reading.least_spread).recip(),
                ..reading
            },
        };
        Self { readings: self.readings.iter().enumerate().map(fit).collect() }
    }

    /// Whether `state` lies so far from those it was fitted on that it cannot be told apart.
    pub fn misses(&self, state: &[f64]) -> bool {
        self.readings.iter().zip(state).any(|(&Reading { labels, centre, gain, .. }, &value)| {
            labels.is_none()
                && value != centre
                && (gain == 0.0 || (value - centre).abs() * gain > FAR)
        })
    }

    /// Makes `perceptron`, which read these inputs, give the same outputs from the `new` ones.
    pub fn carry(&self, new: &Self, perceptron: &mut Perceptron) {
        let (bias, weights) = (perceptron.sizes[0], &mut perceptron.layers[0]);
        for (old, new) in self.readings.iter().zip(&new.readings).filter(|it| it.0.gain > 0.0) {
            // Where the spread has leapt, what was learned says little, and must not drown the rest.
            let factor = (old.gain / new.gain).min(4.0);
            let shift = (new.centre - old.centre) * new.gain * factor;
            for unit in 0..perceptron.sizes[1] {
                weights[bias][unit] += weights[old.row][unit] * shift.clamp(-FAR, FAR) as f32;
                weights[old.row][unit] *= factor as f32;
            }
        }
    }

    /// Writes each state into a column of the input of `pass`.
    pub fn write<'a>(&self, states: impl Iterator<Item = &'a [f64]>, pass: &mut Pass) {
        let input = &mut pass.inputs[0];
        let (stride, ones) = (input.width * LANES, input.rows - 1);
        let cells = &mut input.values_mut()[..ones * stride];
        cells.fill(0.0);
        for (column, state) in states.enumerate() {
            self.read(state, |row, value| cells[row * stride + column] = value);
        }
    }

    /// Calls `set` with the row and the value of each input that may not be 0.
    #[inline(always)]
    pub(crate) fn read(&self, state: &[f64], mut set: impl FnMut(usize, f32)) {
        for (&Reading { row, labels, centre, gain, .. }, value) in self.readings.iter().zip(state) {
            match labels {
                None => set(row, ((value - centre) * gain).clamp(-FAR, FAR) as f32),
                Some(labels) => {
                    let id = (value - centre) as u32 as usize;
                    set(
                        row + if id < labels { id } else { (value - centre) as usize % labels },
                        LABEL,
                    );
                }
            }
        }
    }

    /// All that was fitted.
    pub fn numbers(&self) -> impl Iterator<Item = f64> {
        self.readings.iter().flat_map(|it| [it.centre, it.gain])
    }

    /// The same, to write to.
    pub fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f64> {
        self.readings.iter_mut().flat_map(|it| [&mut it.centre, &mut it.gain])
    }
}
