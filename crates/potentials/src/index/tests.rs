//! The index and the similarity against brute force, on every instruction set of this machine.

use fearless_simd::{Level, Simd};
use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::rngs::Xoshiro256PlusPlus as Generator;
use rand::{RngExt, SeedableRng};

use super::frame::Frame;
use super::points::Points;
use super::split::{divide, join};
use super::{Index, Neighbour};
use crate::{Covariance, Potential, Similarity};

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![Level::fallback(), best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    {
        levels.extend(best.as_sse2().map(Simd::level));
        levels.extend(best.as_sse4_2().map(Simd::level));
        levels.extend(best.as_avx2().map(Simd::level));
    }
    levels
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Cloud,
    /// Many repeats and ties.
    Lattice,
    /// Ties that only double precision can break.
    ShakenLattice,
    /// Mostly the median value.
    Flags,
    FarFromOrigin,
    /// Two clouds, so far apart that single precision sees one of them as a point.
    TwoClouds,
    /// Clouds at every distance from the centre at which single precision starts to fail.
    ManyClouds,
    BadlyScaled,
    Outliers,
    Tiny,
    Huge,
}

impl Shape {
    fn any() -> impl Strategy<Value = Self> {
        use Shape::*;
        prop::sample::select(vec![
            Cloud,
            Flags,
            Lattice,
            ShakenLattice,
            FarFromOrigin,
            TwoClouds,
            ManyClouds,
            BadlyScaled,
            Outliers,
            Tiny,
            Huge,
        ])
    }

    fn draw(self, count: usize, dim: usize, rng: &mut Generator) -> Vec<f64> {
        let mut points = Vec::new();
        for _ in 0..count {
            let cloud = rng.random_range(0..12);
            points.extend((0..dim as i32).map(|axis| {
                let x: f64 = rng.random_range(-2.0..2.0);
                match self {
                    Self::Cloud => x,
                    Self::Lattice => x.round(),
                    Self::ShakenLattice => x.round() + 1e-9 * x,
                    Self::Flags => (0.53 * x).trunc(),
                    Self::FarFromOrigin => 1e12 + x,
                    Self::TwoClouds => f64::from(cloud % 2) * 1e13 + x,
                    Self::ManyClouds => 3f64.powi(cloud) + x,
                    Self::BadlyScaled => 1e4f64.powi(axis % 5 - 2) * x,
                    Self::Outliers if cloud == 0 => 8e307 * x,
                    Self::Outliers => x,
                    Self::Tiny => 1e-120 * x,
                    Self::Huge => 1e120 * x,
                }
            }));
        }
        points
    }

    /// Queries like the points, on them, beside them, and ever farther away.
    fn queries(self, points: &[f64], dim: usize, rng: &mut Generator) -> Vec<f64> {
        let mut queries = self.draw(12, dim, rng);
        for offset in [0.0, 0.0, 1e-7, 1e-3, 0.1, 0.3, 0.5, 1.0, 1.0, 3.0, 1e3, 1e7, 1e11, 1e40] {
            let point = &points[rng.random_range(0..points.len() / dim) * dim..][..dim];
            queries.extend(point.iter().map(|x| x + offset * rng.random_range(-1.0..1.0)));
        }
        queries
    }
}

fn sizes() -> impl Strategy<Value = (usize, usize)> {
    prop_oneof![(1..70usize, 1..10usize), (70..3000usize, 1..10usize), (1..700usize, 10..=256usize)]
}

fn brute_force(points: &[f64], query: &[f64]) -> Neighbour {
    let mut nearest = Neighbour::NONE;
    for (index, point) in points.chunks(query.len()).enumerate() {
        let squared_distance = point.iter().zip(query).map(|(a, b)| (a - b) * (a - b)).sum();
        if squared_distance < nearest.squared_distance {
            nearest = Neighbour { index, squared_distance };
        }
    }
    nearest
}

fn assert_exact(points: &[f64], dim: usize, queries: &[f64]) {
    let mut index = Index::new(points, dim).unwrap();
    for query in queries.chunks(dim) {
        let expected = brute_force(points, query);
        for level in levels() {
            index.forest.level = level;
            assert_eq!(index.nearest(query), expected, "{level:?} at {query:?}");
        }
    }
}

/// A covariance of each form, and its matrix.
fn covariance(form: usize, dim: usize, rng: &mut Generator) -> (Covariance, DMatrix<f64>) {
    let variance = 10f64.powf(rng.random_range(-2.0..2.0));
    let variances = DVector::from_fn(dim, |_, _| variance * rng.random_range(0.1..10.0));
    let diagonal = DMatrix::from_diagonal(&variances);
    match form {
        0 => (Covariance::scalar(variance).unwrap(), DMatrix::identity(dim, dim) * variance),
        1 => (Covariance::diagonal(variances.as_slice()).unwrap(), diagonal),
        _ => {
            let factors = DMatrix::from_fn(dim, 2, |_, _| rng.random_range(-1.0..1.0));
            let matrix = &factors * factors.transpose() * variance
                + diagonal * 10f64.powf(rng.random_range(-5.0..0.0));
            (Covariance::from_matrix(&matrix).unwrap(), matrix)
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn the_index_matches_brute_force(shape in Shape::any(), (count, dim) in sizes(), seed: u64) {
        let rng = &mut Generator::seed_from_u64(seed);
        let points = shape.draw(count, dim, rng);
        assert_exact(&points, dim, &shape.queries(&points, dim, rng));
    }

    #[test]
    fn similarity_is_within_a_millionth_of_its_definition(
        shape in Shape::any(), count in 1..900usize, dim in prop_oneof![4 => 1..7usize, 1 => 7..30usize], form in 0..3usize, seed: u64,
    ) {
        let rng = &mut Generator::seed_from_u64(seed);
        let states = shape.draw(count, dim, rng);
        let actions: Vec<usize> = (0..count).map(|_| rng.random_range(0..5) / 2).collect();
        let (covariance, matrix) = covariance(form, dim, rng);
        let precision = matrix.try_inverse().unwrap();
        let mut similarity = Similarity::new(&states, dim, &actions, 4, &covariance).unwrap();
        for query in shape.queries(&states, dim, rng).chunks(dim) {
            let mut expected = [0.0f64; 4];
            for (state, &action) in states.chunks(dim).zip(&actions) {
                let x = DVector::from_fn(dim, |k, _| query[k] - state[k]);
                if x.amax() < 1e100 {
                    expected[action] = expected[action].max((-0.5 * x.dot(&(&precision * &x))).exp());
                }
            }
            for level in levels() {
                similarity.forest.level = level;
                let found = similarity.lookup(query).unwrap();
                let close = found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() <= 1e-6);
                prop_assert!(close, "{level:?}: {found:?} is not {expected:?}");
            }
        }
        for (state, &action) in states.chunks(dim).zip(&actions).take(50) {
            prop_assert_eq!(similarity.lookup(state).unwrap()[action], 1.0);
        }
    }
}

#[test]
fn the_index_is_exact_in_a_deep_tree_and_at_the_extreme_sizes() {
    let rng = &mut Generator::seed_from_u64(1);
    for (count, dim) in [(1, 1), (1, 256), (40_000, 1), (40_000, 3), (1500, 256), (540_000, 7)] {
        let points = Shape::Cloud.draw(count, dim, rng);
        assert_exact(&points, dim, &Shape::Cloud.queries(&points, dim, rng));
    }
}

#[test]
fn the_index_is_exact_where_every_split_is_lopsided() {
    let doubling: Vec<f64> = (0..20_000).map(|k| 1.01f64.powi(k)).collect();
    assert_exact(&doubling, 1, &[0.0, 3.0, 1e20, 1e80, 1e100]);
    let one_hot = DMatrix::<f64>::identity(256, 256);
    assert_exact(one_hot.as_slice(), 256, (&one_hot * 0.6).as_slice());
}

#[test]
fn the_index_is_exact_where_differences_overflow() {
    assert_exact(&[f64::MAX, f64::MIN, f64::MIN, 1.0], 1, &[f64::MAX, f64::MIN, 0.0, 1e200]);
}

#[test]
fn repeats_are_stored_once() {
    let points = [[0.0, 1.0], [0.0, 1.0], [1.0, 0.0]].repeat(1000);
    assert_eq!(Index::new(points.as_flattened(), 2).unwrap().forest.distinct.rows, [0, 2]);
}

#[test]
fn trees_of_every_height_are_searched_together() {
    let rng = &mut Generator::seed_from_u64(2);
    for (shape, dim) in [(Shape::Cloud, 2), (Shape::Cloud, 8), (Shape::Flags, 27)] {
        let counts = [2000, 0, 80_000, 30, 9000];
        let actions: Vec<usize> =
            (0..).zip(counts).flat_map(|(action, count)| vec![action; count]).collect();
        let states = shape.draw(actions.len(), dim, rng);
        let mut similarity =
            Similarity::new(&states, dim, &actions, 5, &Covariance::scalar(1.0).unwrap()).unwrap();
        if dim == 2 {
            let heights = similarity.forest.trees.trees.iter().map(|tree| tree.height);
            assert_eq!(heights.collect::<Vec<_>>(), [1, 0, 3, 0, 2]);
        }
        for query in shape.queries(&states, dim, rng).chunks(dim) {
            let mut rest = &states[..];
            let expected = counts.map(|count| {
                brute_force(rest.split_off(..count * dim).unwrap(), query).squared_distance
            });
            for level in levels() {
                similarity.forest.level = level;
                // The estimates, since an exact second search would hide a neighbour that they missed.
                let mut found = [0.0; 5];
                let slack = similarity.forest.estimate(query, 100.0, &mut found);
                for (found, expected) in found.into_iter().zip(expected) {
                    let error = (found - expected.min(100.0)).abs();
                    assert!(
                        error <= slack.error(found) || slack.absolute.is_infinite(),
                        "{level:?}: {found} is not {expected}"
                    );
                }
            }
        }
    }
}

#[test]
fn single_precision_is_enough_for_data_that_is_only_far_from_the_origin() {
    let rng = &mut Generator::seed_from_u64(3);
    let mut points = Shape::FarFromOrigin.draw(500, 3, rng);
    points[..3].fill(0.0);
    let index = Index::new(&points, 3).unwrap();
    let slack = index.forest.estimate(&points[3..6], 1.0, &mut [0.0]);
    assert!(slack.absolute < 1e-6 && slack.relative < 1e-6);
}

#[test]
fn parts_are_nearly_full_and_compact() {
    // A shuffled 64 × 64 grid along the last two of six axes.
    let cells = (0..4096).map(|cell| cell * 1237 % 4096).map(|cell| [cell / 64, cell % 64]);
    let cells: Vec<[u32; 2]> = cells.collect();
    let states: Vec<f64> =
        cells.iter().flat_map(|&[x, y]| [0, 0, 0, 0, x, y]).map(f64::from).collect();
    let frame = Frame::new(&states, &states, 6, &Covariance::scalar(1.0).unwrap());
    let mut rows: Vec<u32> = (0..4096).collect();
    let parts = divide(&mut rows, 32, &Points::new(&states, 6, &frame));
    let side = |rows: &[u32]| {
        let along = |axis: usize| {
            let values = || rows.iter().map(|&row| cells[row as usize][axis]);
            values().max().unwrap() - values().min().unwrap() + 1
        };
        along(0).max(along(1))
    };
    assert!(parts.len() <= 128 * 5 / 4, "{}", parts.len());
    assert!(
        parts.iter().all(|part| part.items.len() <= 32 && side(&rows[part.items.clone()]) <= 14)
    );

    let joined = join(&parts, 16);
    assert!(joined.len() <= 20, "{}", joined.len());
    for group in joined {
        let (first, last) = (&parts[group.items.start], &parts[group.items.end - 1]);
        assert!(side(&rows[first.items.start..last.items.end]) <= 36);
    }
}

#[test]
fn flags_that_are_rarely_set_do_not_get_a_part_each() {
    let one_hot = DMatrix::<f64>::identity(256, 256);
    let states = one_hot.as_slice();
    let frame = Frame::new(states, states, 256, &Covariance::scalar(1.0).unwrap());
    let parts = divide(&mut Vec::from_iter(0..256), 32, &Points::new(states, 256, &frame));
    assert!(parts.len() <= 256 / 8, "{}", parts.len());
}

#[test]
fn the_index_is_exact_at_the_centre_of_a_sphere_of_points() {
    let rng = &mut Generator::seed_from_u64(4);
    for _ in 0..20 {
        // Each lies on one plane through the origin, and so the median does on all of them.
        let point = |_| {
            let (mut point, angle) = ([0.0; 8], rng.random_range(0.0..7.0f64));
            let first = 2 * rng.random_range(0..4);
            (point[first], point[first + 1]) = angle.sin_cos();
            point.map(|x| x * (1.0 + rng.random_range(0.0..1e-8)))
        };
        assert_exact(Vec::from_fn(300, point).as_flattened(), 8, &[0.0; 8]);
    }
}

#[test]
fn a_near_state_that_rounding_puts_far_away_is_still_similar() {
    // Single precision has steps of 64 out there, so some of these pairs fall on either side of one.
    for far in (0..130).map(|step| 1e9 + f64::from(step)) {
        let states = [-1.0, 0.0, 1.0, far, 2e9];
        let similarity = Similarity::of_states(&states, 1, &Covariance::scalar(1.0).unwrap());
        let found = similarity.unwrap().lookup(&[far + 1.0]).unwrap()[0];
        assert!((found - (-0.5f64).exp()).abs() <= 1e-6, "{found} at {far}");
    }
}

#[test]
fn a_node_marks_the_axes_on_which_a_box_lies_to_either_side_of_the_centre() {
    // The first three axes are 0 in most rows, and the last tells the rows apart.
    let point = |row: usize| match row % 4 {
        0 => [-1e6, 0.0, 0.0, row as f64],
        1 => [0.0, 0.0, 1e6, row as f64],
        _ => [0.0, 0.0, 0.0, row as f64],
    };
    let trees = Index::new(Vec::from_fn(2048, point).as_flattened(), 4).unwrap().forest.trees;
    let top = &trees.blocks[trees.trees[0].top.clone()];
    assert_eq!(top.iter().fold(0, |bits, node| bits | node.off_centre), 0b1101);
}
