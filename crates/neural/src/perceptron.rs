use demoshape_core::Rng;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use crate::{Inputs, Matrix};

/// What is added to the variance in layer normalisation.
pub(crate) const EPSILON: f32 = 1e-5;

/// Linear layers, with layer normalisation and then ReLU between them.
#[derive(Clone)]
pub struct Perceptron {
    /// The inputs, and then the units of each layer.
    pub(crate) sizes: Vec<usize>,
    /// A row for each input, and a last one for the bias.
    pub(crate) layers: Vec<Matrix>,
    pub(crate) level: Level,
}

/// The values of all units for one batch.
pub struct Pass {
    /// What each layer reads, above a row of ones.
    pub(crate) inputs: Vec<Matrix>,
    /// What each layer gives: normalised, unless it is the last.
    pub(crate) outputs: Vec<Matrix>,
    /// For each layer, one over the deviation that it was normalised by.
    pub(crate) gains: Matrix,
}

/// The same for one example. Its units lie along the lanes, which a batch of one would waste.
pub struct Single {
    /// What each layer reads, with a 1 after it, and what it gives.
    layers: Vec<[Matrix; 2]>,
}

impl Pass {
    /// A row for each output.
    pub fn output(&self) -> &Matrix {
        &self.outputs[self.outputs.len() - 1]
    }
}

impl Perceptron {
    /// Layers of these `sizes`, the inputs first, with random weights under which every output is near 0.
    pub fn new(sizes: Vec<usize>, rng: &mut Rng) -> Self {
        let layer = |(depth, &[inputs, units]): (usize, &[usize; 2])| {
            let mut weights = Matrix::zeros(inputs + 1, units);
            let (weight, bias) = match depth {
                _ if depth + 2 == sizes.len() => (0.005, 0.0),
                // Without a bias, normalisation would keep only a state's direction from the mean.
                0 => (0.9 / (inputs as f64).sqrt(), 0.9),
                _ => (0.9 / (inputs as f64).sqrt(), 0.0),
            };
            for row in 0..=inputs {
                let most = if row < inputs { weight } else { bias };
                weights[row][..units].fill_with(|| rng.uniform(-most, most) as f32);
            }
            weights
        };
        let layers = sizes.array_windows().enumerate().map(layer).collect();
        Self { sizes, layers, level: Level::new() }
    }

    /// Room for `batch` examples.
    pub fn pass(&self, batch: usize) -> Pass {
        let input = |&size: &usize| {
            let mut input = Matrix::zeros(size + 1, batch);
            input[size].fill(1.0);
            input
        };
        Pass {
            inputs: self.sizes[..self.layers.len()].iter().map(input).collect(),
            outputs: self.sizes[1..].iter().map(|&size| Matrix::zeros(size, batch)).collect(),
            gains: Matrix::zeros(self.layers.len(), batch),
        }
    }

    /// From the input of `pass` to its output.
    pub fn forward(&self, pass: &mut Pass) {
        dispatch!(self.level, simd => {
            for (depth, weights) in self.layers.iter().enumerate() {
                let (output, shape) = (&mut pass.outputs[depth], [self.sizes[depth + 1], weights.rows]);
                output.multiply::<_, true>(simd, weights, &pass.inputs[depth], shape);
                if let Some(next) = pass.inputs.get_mut(depth + 1) {
                    for group in 0..output.width {
                        let gain = normalise(simd, output, next, group);
                        pass.gains.groups[depth * output.width + group].store(gain);
                    }
                }
            }
        });
    }

    /// Room for one example.
    pub fn single(&self) -> Single {
        let layer = |&[inputs, units]: &[usize; 2]| {
            let mut input = Matrix::zeros(1, inputs + 1);
            input[0][inputs] = 1.0;
            [input, Matrix::zeros(1, units)]
        };
        Single { layers: self.sizes.array_windows().map(layer).collect() }
    }

    /// The outputs for one `state`, with the bits that [`Self::forward`] gives.
    pub fn answer<'a>(&self, inputs: &Inputs, state: &[f64], room: &'a mut Single) -> &'a [f32] {
        let first = &mut room.layers[0][0][0][..self.sizes[0]];
        first.fill(0.0);
        inputs.read(state, |row, value| first[row] = value);
        dispatch!(self.level, simd => {
            for (depth, weights) in self.layers.iter().enumerate() {
                let [[input, output], rest @ ..] = &mut room.layers[depth..] else { break };
                output.multiply::<_, false>(simd, input, weights, [1, weights.rows]);
                let (sums, [[next, _], ..]) = (&output[0][..output.columns], rest) else { break };
                let moments = sums.iter().fold([0.0; 2], |[a, b], sum| [a + sum, b + sum * sum]);
                let (mean, gain) = standard(simd, moments.map(|it| f32x16::splat(simd, it)), sums.len());
                for (next, sum) in next[0].iter_mut().zip(sums) {
                    *next = ((sum - mean[0]) * gain[0]).max(0.0);
                }
            }
        });
        let [_, output] = &room.layers[self.layers.len() - 1];
        &output[0][..output.columns]
    }

    /// w ← w + `share` · (w′ − w), with w′ the weights of `leader`.
    pub fn follow(&mut self, leader: &Self, share: f32) {
        dispatch!(self.level, _simd => {
            for (own, led) in self.layers.iter_mut().zip(&leader.layers) {
                for (weight, aim) in own.values_mut().iter_mut().zip(led.values()) {
                    *weight += share * (aim - *weight);
                }
            }
        });
    }

    /// Multiplies every output by `factor`.
    pub fn scale(&mut self, factor: f32) {
        let last = self.layers.last_mut().expect("there is a layer");
        last.values_mut().iter_mut().for_each(|weight| *weight *= factor);
    }

    /// Every weight.
    pub fn numbers(&self) -> impl Iterator<Item = f32> {
        self.layers.iter().flat_map(Matrix::numbers)
    }

    /// The same, to write to.
    pub fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        self.layers.iter_mut().flat_map(Matrix::numbers_mut)
    }
}

/// μ and 1 / σ, from the sum of so many `units` and the sum of their squares.
#[inline(always)]
fn standard<S: Simd>(
    simd: S,
    [sum, squares]: [f32x16<S>; 2],
    units: usize,
) -> (f32x16<S>, f32x16<S>) {
    let (zero, share) = (f32x16::splat(simd, 0.0), 1.0 / units as f32);
    let mean = sum * share;
    (mean, (zero + 1.0) / ((squares * share - mean * mean).max(zero) + EPSILON).sqrt())
}

/// z ← (z − μ) / σ over the units, and `next` ← max(z, 0). Returns 1 / σ.
#[inline(always)]
fn normalise<S: Simd>(simd: S, sums: &mut Matrix, next: &mut Matrix, group: usize) -> f32x16<S> {
    let zero = f32x16::splat(simd, 0.0);
    let (mut sum, mut squares) = (zero, zero);
    for unit in sums.column(group) {
        sum += unit.load(simd);
        squares += unit.load(simd) * unit.load(simd);
    }
    let (mean, gain) = standard(simd, [sum, squares], sums.rows);
    for (unit, next) in sums.column_mut(group).zip(next.column_mut(group)) {
        let normal = (unit.load(simd) - mean) * gain;
        unit.store(normal);
        next.store(normal.max(zero));
    }
    gain
}
