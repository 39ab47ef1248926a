//! Dividing points in two.

use super::tree::LEAF;

/// A row of the coordinates, and room for the one that it is being ordered by.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub(super) row: u32,
    key: f32,
}

impl Point {
    pub(super) fn new(row: u32) -> Self {
        Self { row, key: 0.0 }
    }

    pub(super) fn of(self, coordinates: &[f32], dim: usize) -> &[f32] {
        &coordinates[self.row as usize * dim..][..dim]
    }
}

/// Divides the points into compact parts of at most `size`, which is a leaf or more.
pub(super) fn divide<'a>(
    points: &'a mut [Point],
    size: usize,
    coordinates: &[f32],
    dim: usize,
) -> Vec<&'a mut [Point]> {
    let (mut parts, mut pending) = (Vec::new(), vec![points]);
    while let Some(part) = pending.pop() {
        if part.len() <= size {
            parts.push(part);
        } else {
            let (lower, upper) = split(part, coordinates, dim);
            pending.extend([upper, lower]);
        }
    }
    parts
}

/// Divides more than a leaf of points near the mean of the axis along which they vary most.
fn split<'a>(
    points: &'a mut [Point],
    coordinates: &[f32],
    dim: usize,
) -> (&'a mut [Point], &'a mut [Point]) {
    let (axis, mean) = widest_axis(points, coordinates, dim);
    let mut below = 0;
    for point in points.iter_mut() {
        point.key = coordinates[point.row as usize * dim + axis];
        below += usize::from(point.key < mean);
    }
    let count = points.len();
    // A least share for each side bounds the depth of the tree, and the padding of its leaves.
    let least = (count / 32).max(LEAF / 4);
    let below =
        if below == 0 || below == count { count / 2 } else { below.clamp(least, count - least) };

    // Whole leaves need no padding. But parting equal values, such as a flag's, makes boxes overlap.
    let whole = ((below + LEAF / 2) / LEAF).clamp(1, (count - 1) / LEAF) * LEAF;
    let by_key = |a: &Point, b: &Point| a.key.total_cmp(&b.key);
    let (lower, first_upper, _) = points.select_nth_unstable_by(whole, by_key);
    if lower.iter().all(|point| point.key < first_upper.key) {
        return points.split_at_mut(whole);
    }
    points.select_nth_unstable_by(below, by_key);
    points.split_at_mut(below)
}

/// The axis of the largest variance in a sample of the points, and the mean along it.
fn widest_axis(points: &[Point], coordinates: &[f32], dim: usize) -> (usize, f32) {
    let sample = points.iter().step_by((points.len() / 64).max(3));
    let count = sample.len() as f32;
    let origin = points[0].of(coordinates, dim);
    let mut moments = vec![0.0; 2 * dim];
    let (sums, squares) = moments.split_at_mut(dim);
    for point in sample {
        let offsets = point.of(coordinates, dim).iter().zip(origin).map(|(x, origin)| x - origin);
        for ((sum, square), offset) in sums.iter_mut().zip(squares.iter_mut()).zip(offsets) {
            *sum += offset;
            *square += offset * offset;
        }
    }
    let spread = |axis: usize| squares[axis] - sums[axis] * sums[axis] / count;
    let axis = (0..dim).max_by(|&a, &b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
    (axis, origin[axis] + sums[axis] / count)
}
