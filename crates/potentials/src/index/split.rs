//! Dividing points into compact parts, by cutting them in two again and again.

use std::array::from_fn;
use std::ops::Range;

use super::points::Points;

/// Consecutive items, and how many cuts were made before the one that precedes them.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub(super) items: Range<usize>,
    depth: u32,
}

// Whole parts need no padding, but finding them takes time, and parting equal values, such as a
// flag's, makes boxes overlap. These sizes are in parts.

/// A cut of no more than this always leaves whole parts.
const FINE: usize = 4;

/// A cut of no more than this leaves whole parts unless it would part equal values.
const ROUGH: usize = 16;

/// Orders the `rows` of the `points` into parts of at most `size`.
pub(super) fn divide(rows: &mut [u32], size: usize, points: &Points) -> Vec<Part> {
    let mut spare = vec![0; rows.len()];
    let mut parts = Vec::new();
    let mut pending = vec![(Part { items: 0..rows.len(), depth: 0 }, 1)];
    while let Some((Part { items, depth }, next)) = pending.pop() {
        if items.len() <= size {
            parts.push(Part { items, depth });
        } else {
            let cut = items.start + cut(&mut rows[items.clone()], size, points, &mut spare);
            pending.push((Part { items: cut..items.end, depth: next }, next + 1));
            pending.push((Part { items: items.start..cut, depth }, next + 1));
        }
    }
    parts
}

/// Undoes the last cuts: each result is up to `size` of the `parts`.
pub(super) fn join(parts: &[Part], size: usize) -> Vec<Part> {
    let mut joined = Vec::new();
    let mut pending = Vec::from_iter(Some(0..parts.len()));
    while let Some(items) = pending.pop() {
        if items.len() > size {
            let cuts = items.start + 1..items.end;
            let cut = cuts.min_by_key(|&part| parts[part].depth).expect("there are two parts");
            pending.extend([cut..items.end, items.start..cut]);
        } else {
            joined.push(Part { depth: parts[items.start].depth, items });
        }
    }
    joined
}

/// Divides the rows near the mean of the axis along which they vary most, and says where.
fn cut(rows: &mut [u32], size: usize, points: &Points, spare: &mut [u32]) -> usize {
    let (axis, mean) = widest_axis(rows, points);
    let (count, key) = (rows.len(), points.axis(axis));
    let below = partition(rows, spare, |row| key(row) < mean);
    // Moves the cut, and says whether it then parts equal values.
    let mut move_to = |cut: usize| {
        let (side, rank) = match cut.checked_sub(below) {
            Some(0) => return false,
            Some(rank) => (&mut rows[below..], rank),
            None => (&mut rows[..below], cut),
        };
        let (lower, first_upper, _) =
            side.select_nth_unstable_by(rank, |&a, &b| key(a).total_cmp(&key(b)));
        lower.iter().any(|&row| key(row) == key(*first_upper))
    };

    // A least share for each side bounds the depth, and the padding of the parts.
    let least = (count / 32).max(size / 4);
    let fair = if below % count == 0 { count / 2 } else { below.clamp(least, count - least) };
    let whole = ((fair + size / 2) / size).clamp(1, (count - 1) / size) * size;
    if count <= ROUGH * size && (!move_to(whole) || count <= FINE * size) {
        return whole;
    }
    move_to(fair);
    fair
}

/// The axis of the largest variance in a sample of the rows, and the mean along it.
fn widest_axis(rows: &[u32], points: &Points) -> (usize, f32) {
    let sample = rows.iter().step_by((rows.len() / 32).max(4));
    let count = sample.len() as f32;
    let (mut widest, mut most) = ((0, 0.0), f32::NEG_INFINITY);
    for quad in 0..points.quads() {
        let origin = points.quad(rows[0], quad);
        let (mut sums, mut squares) = ([0.0; 4], [0.0; 4]);
        for &row in sample.clone() {
            let point = points.quad(row, quad);
            let offsets: [f32; 4] = from_fn(|k| point[k] - origin[k]);
            sums = from_fn(|k| sums[k] + offsets[k]);
            squares = from_fn(|k| squares[k] + offsets[k] * offsets[k]);
        }
        for k in 0..4 {
            let spread = squares[k] - sums[k] * sums[k] / count;
            if spread > most {
                (widest, most) = ((4 * quad + k, origin[k] + sums[k] / count), spread);
            }
        }
    }
    widest
}

/// Puts the rows that are low first, and counts them. It has no branch to guess, and it keeps the
/// order on each side, so that later passes read memory forwards.
fn partition(rows: &mut [u32], spare: &mut [u32], is_low: impl Fn(u32) -> bool) -> usize {
    let mut low = 0;
    for at in 0..rows.len() {
        let row = rows[at];
        (rows[low], spare[at - low]) = (row, row);
        low += usize::from(is_low(row));
    }
    let high = &mut rows[low..];
    high.copy_from_slice(&spare[..high.len()]);
    low
}
