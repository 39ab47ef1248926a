use demoshape_core::{Dimension, Rng};
use fearless_simd::{Level, Simd};

use super::*;

/// Sizes that are no whole groups or blocks, and sizes that take the widest kernel.
const SHAPES: [([usize; 4], usize); 2] = [([3, 7, 21, 2], 5), ([6, 64, 64, 4], 64)];

/// A perceptron with outputs of some size, a random batch, and the slope of the loss ½ Σ output².
fn lesson(sizes: [usize; 4], batch: usize, level: Level) -> (Perceptron, Pass, Training) {
    let rng = &mut Rng::new(1);
    let mut perceptron = Perceptron { level, ..Perceptron::new(sizes.into(), rng) };
    perceptron.scale(50.0);
    let (mut pass, mut training) = (perceptron.pass(batch), Training::new(&perceptron, batch));
    for row in 0..sizes[0] {
        pass.inputs[0][row][..batch].fill_with(|| rng.uniform(-2.0, 2.0) as f32);
    }
    perceptron.forward(&mut pass);
    for row in 0..sizes[3] {
        training.slope()[row][..batch].copy_from_slice(&pass.output()[row][..batch]);
    }
    (perceptron, pass, training)
}

/// The same loss, in `f64` and one example at a time.
fn literal_loss(layers: &[Vec<Vec<f64>>], inputs: &Matrix, batch: usize) -> f64 {
    let loss = |column: usize| {
        let mut values = Vec::from_fn(inputs.rows - 1, |row| f64::from(inputs[row][column]));
        for (depth, weights) in layers.iter().enumerate() {
            values.push(1.0);
            let sum = |unit: usize| values.iter().zip(weights).map(|(x, row)| x * row[unit]).sum();
            values = Vec::from_fn(weights[0].len(), sum);
            if depth + 1 < layers.len() {
                let mean = values.iter().sum::<f64>() / values.len() as f64;
                let variance =
                    values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / values.len() as f64;
                values
                    .iter_mut()
                    .for_each(|it| *it = ((*it - mean) / (variance + 1e-5).sqrt()).max(0.0));
            }
        }
        values.iter().map(|it| it * it / 2.0).sum::<f64>()
    };
    (0..batch).map(loss).sum()
}

#[test]
fn the_gradient_is_that_of_finite_differences() {
    for (sizes, batch) in SHAPES {
        let (mut perceptron, pass, mut training) = lesson(sizes, batch, Level::new());
        let widened = |row: &Vec<f32>| row.iter().copied().map(f64::from).collect();
        let term = Term::new(&Inputs::new(&[]), &perceptron, false, 1.0);
        let mut layers: Vec<Vec<Vec<f64>>> =
            term.layers.iter().map(|it| it.iter().map(widened).collect()).collect();
        training.step(&mut perceptron, &pass, 0.0, 0.0);
        let rng = &mut Rng::new(0);
        for draw in 0..60 {
            let depth = draw % 3;
            let row = if draw < 6 { sizes[depth] } else { rng.below(sizes[depth]) };
            let unit = rng.below(sizes[depth + 1]);
            let [up, down, _] = [1e-7, -2e-7, 1e-7].map(|change| {
                layers[depth][row][unit] += change;
                literal_loss(&layers, &pass.inputs[0], batch)
            });
            let (found, expected) =
                (f64::from(training.gradient[depth][row][unit]), (up - down) / 2e-7);
            assert!(
                (found - expected).abs() < 1e-3 * (1.0 + expected.abs()),
                "{found} for {expected}"
            );
        }
    }
}

#[test]
fn adams_first_step_moves_each_weight_by_the_rate_after_its_decay() {
    let (mut perceptron, pass, mut training) = lesson(SHAPES[0].0, 5, Level::new());
    let before = perceptron.layers[0][1][2];
    training.step(&mut perceptron, &pass, 0.01, 10.0);
    let expected = 0.9 * before - 0.01 * training.gradient[0][1][2].signum();
    assert!((perceptron.layers[0][1][2] - expected).abs() < 1e-5);
}

#[test]
fn every_vector_width_gives_the_same_bits() {
    let trained = |level, (sizes, batch)| {
        let (mut perceptron, mut pass, mut training) = lesson(sizes, batch, level);
        for _ in 0..3 {
            training.step(&mut perceptron, &pass, 0.01, 0.1);
            perceptron.forward(&mut pass);
        }
        (Vec::from_iter(perceptron.numbers()), pass.output().values().to_vec())
    };
    let best = Level::new();
    let mut levels = vec![best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        best.as_sse4_2().map(Simd::level).into_iter().chain(best.as_avx2().map(Simd::level)),
    );
    for (level, shape) in levels.into_iter().flat_map(|level| SHAPES.map(|shape| (level, shape))) {
        assert!(trained(level, shape) == trained(Level::fallback(), shape), "{level:?}");
    }
}

#[test]
fn standardising_anew_leaves_the_outputs_as_they_were() {
    let inputs = Inputs::new(&[Dimension::real("far", 0.0, 1e10), Dimension::label("flag", 2)]);
    let states = [[1e9, 0.0], [1e9 + 1.0, 1.0], [1e9 + 3.0, 1.0]];
    let [old, new] = [2, 3].map(|count| inputs.fitted(states[..count].iter().map(|it| &it[..])));
    let (mut perceptron, mut pass, _) = lesson(SHAPES[0].0, 5, Level::new());
    let mut outputs = |inputs: &Inputs, perceptron: &Perceptron| {
        inputs.write(states.iter().map(|it| &it[..]), &mut pass);
        perceptron.forward(&mut pass);
        pass.output()[0][..3].to_vec()
    };
    let before = outputs(&old, &perceptron);
    old.carry(&new, &mut perceptron);
    assert!((before[1] - before[2]).abs() > 1e-3);
    for (before, after) in before.iter().zip(outputs(&new, &perceptron)) {
        assert!((before - after).abs() < 1e-5, "{before} became {after}");
    }
    assert!(old.misses(&[1e9 + 11.0, 0.0]) && !old.misses(&[1e9 + 10.0, 0.0]));
}

#[test]
fn one_state_gets_the_bits_that_it_gets_in_a_batch() {
    let states = [[0.3, 1.0], [-2.0, 0.0], [1e9, 7.0]];
    let states = || states.iter().map(|it| &it[..]);
    for (sizes, _) in SHAPES {
        let dimensions = [Dimension::real("x", -1e9, 1e9), Dimension::label("id", sizes[0] - 1)];
        let inputs = Inputs::new(&dimensions).fitted(states().take(2));
        let (perceptron, mut pass, _) = lesson(sizes, 3, Level::new());
        inputs.write(states(), &mut pass);
        perceptron.forward(&mut pass);
        let single = &mut perceptron.single();
        for (column, state) in states().enumerate() {
            let expected = Vec::from_fn(sizes[3], |row| pass.output()[row][column]);
            assert_eq!(perceptron.answer(&inputs, state, single), expected);
        }
    }
}
