use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x16};

use crate::matrix::{Group, LANES};
use crate::{Matrix, Pass, Perceptron};

/// How slowly Adam's averages of the gradient, and of its square, move.
const MEMORIES: [f32; 2] = [0.9, 0.999];

/// Backpropagation, and Adam (Kingma and Ba 2015) with decoupled weight decay.
pub struct Training {
    /// The slope of the loss in each layer's outputs, and the same transposed.
    slopes: Vec<Matrix>,
    turned: Vec<Matrix>,
    pub(crate) gradient: Vec<Matrix>,
    means: Vec<Matrix>,
    squares: Vec<Matrix>,
    /// Each of [`MEMORIES`] to the power of the updates so far.
    powers: [f32; 2],
}

impl Training {
    /// For batches of `batch` examples.
    pub fn new(perceptron: &Perceptron, batch: usize) -> Self {
        let each = |shape: &dyn Fn(usize, usize) -> Matrix| -> Vec<Matrix> {
            perceptron.layers.iter().map(|layer| shape(layer.rows, layer.columns)).collect()
        };
        let zeros = each(&Matrix::zeros);
        Self {
            slopes: each(&|_, units| Matrix::zeros(units.next_multiple_of(LANES), batch)),
            turned: each(&|_, units| Matrix::zeros(batch.next_multiple_of(LANES), units)),
            gradient: zeros.clone(),
            means: zeros.clone(),
            squares: zeros,
            powers: [1.0; 2],
        }
    }

    /// The slope of the loss in each output for each example, for the caller to write.
    pub fn slope(&mut self) -> &mut Matrix {
        self.slopes.last_mut().expect("there is a layer")
    }

    /// One step down that slope, from the `pass` that `perceptron` has just made.
    pub fn step(&mut self, perceptron: &mut Perceptron, pass: &Pass, rate: f32, decay: f32) {
        dispatch!(perceptron.level, simd => {
            self.backward(simd, perceptron, pass);
            self.descend(simd, perceptron, rate, decay);
        });
    }

    #[inline(always)]
    fn backward<S: Simd>(&mut self, simd: S, perceptron: &Perceptron, pass: &Pass) {
        for (depth, weights) in perceptron.layers.iter().enumerate().rev() {
            let (input, turned) = (&pass.inputs[depth], &mut self.turned[depth]);
            turned.transpose(simd, &self.slopes[depth]);
            self.gradient[depth].multiply::<_, false>(
                simd,
                input,
                turned,
                [input.rows, turned.rows],
            );
            let [.., below, above] = &mut self.slopes[..=depth] else { break };
            let (normal, units) = (&pass.outputs[depth - 1], perceptron.sizes[depth + 1]);
            below.multiply::<_, false>(simd, weights, above, [normal.rows, units]);
            for group in 0..normal.width {
                let gain = pass.gains.groups[(depth - 1) * normal.width + group].load(simd);
                unnormalise(simd, below, normal, gain, group);
            }
        }
    }

    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, perceptron: &mut Perceptron, rate: f32, decay: f32) {
        let [first, second] = MEMORIES;
        // The floor keeps the powers, and below it the averages, from the slow subnormal numbers.
        self.powers = [0, 1].map(|at| (self.powers[at] * MEMORIES[at]).max(1e-20));
        let unbiased = rate * (1.0 - self.powers[1]).sqrt() / (1.0 - self.powers[0]);
        for (depth, weights) in perceptron.layers.iter_mut().enumerate() {
            let averages = self.means[depth].groups.iter_mut().zip(&mut self.squares[depth].groups);
            let slopes = weights.groups.iter_mut().zip(&self.gradient[depth].groups);
            for ((weight, slope), (mean, square)) in slopes.zip(averages) {
                let slope = slope.load(simd);
                mean.store(mean.load(simd) * first + slope * (1.0 - first) + 1e-20);
                square.store(square.load(simd) * second + slope * slope * (1.0 - second) + 1e-25);
                let step = mean.load(simd) * unbiased / (square.load(simd).sqrt() + 1e-7);
                weight.store(weight.load(simd) * (1.0 - rate * decay) - step);
            }
        }
    }

    /// All that Adam remembers.
    pub fn numbers(&self) -> impl Iterator<Item = f32> {
        self.means.iter().chain(&self.squares).flat_map(Matrix::numbers).chain(self.powers)
    }

    /// The same, to write to.
    pub fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        let averages = self.means.iter_mut().chain(&mut self.squares);
        averages.flat_map(Matrix::numbers_mut).chain(&mut self.powers)
    }
}

/// Takes `slopes` back through ReLU, and then through the normalisation that gave `normal`:
/// g ← (g − mean(g) − z · mean(g z)) / σ.
#[inline(always)]
fn unnormalise<S: Simd>(
    simd: S,
    slopes: &mut Matrix,
    normal: &Matrix,
    gain: f32x16<S>,
    group: usize,
) {
    let (zero, share) = (f32x16::splat(simd, 0.0), 1.0 / normal.rows as f32);
    let (mut sum, mut along) = (zero, zero);
    // Storing what is selected would compile to a masked store, which some processors take long over.
    let passed = |slope: &Group, normal: &Group| {
        normal.load(simd).simd_gt(zero).select(slope.load(simd), zero)
    };
    for (slope, normal) in slopes.column(group).zip(normal.column(group)) {
        sum += passed(slope, normal);
        along += passed(slope, normal) * normal.load(simd);
    }
    let (mean, along) = (sum * share, along * share);
    for (slope, normal) in slopes.column_mut(group).zip(normal.column(group)) {
        slope.store((passed(slope, normal) - mean - along * normal.load(simd)) * gain);
    }
}
