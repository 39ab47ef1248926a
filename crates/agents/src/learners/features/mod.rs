//! How a state picks its weights.

mod table;
mod tiles;

use demoshape_core::{Dimension, Rng};

pub use table::Table;
pub use tiles::Tiles;

/// Binary features of a state, of which a fixed number are active at once.
pub trait Features: Send + Sync {
    /// Whether just one feature is active in any state, so that there is nothing to sum.
    const IS_ONE_HOT: bool = false;

    /// The number of values in a state.
    fn state_dim(&self) -> usize;

    /// How many features are active in any state.
    fn active(&self) -> usize;

    /// A number above every index, or `u64::MAX` if the indices are hashes.
    fn count(&self) -> u64;

    /// Writes the indices of the features that are active in `state`.
    fn write(&self, state: &[f64], indices: &mut [u64]);

    /// Moves `state` to the middle of its `slot`th active feature.
    fn centre(&self, slot: usize, state: &mut [f64]);
}

/// `value` rounded to a whole number from 0 to `most`, which is under 2⁵¹. NaN gives 0.
///
/// Adding 2⁵² leaves the number in the low bits, in fewer instructions than a saturating cast.
#[inline(always)]
fn whole(value: f64, most: f64) -> u64 {
    const SHIFT: f64 = (1u64 << 52) as f64;
    let value = if value > 0.0 { value } else { 0.0 };
    ((if value < most { value } else { most }) + SHIFT).to_bits() - SHIFT.to_bits()
}

/// The strides that number the cells of a grid with these sides, and the number of cells.
///
/// Where that overflows, the strides are random, which makes a cell's number a 64-bit hash.
fn strides(sides: &[u64]) -> (Vec<u64>, u64) {
    let mut cells = Some(1u64);
    let exact: Option<Vec<u64>> = sides
        .iter()
        .map(|&side| {
            let stride = cells?;
            cells = stride.checked_mul(side);
            Some(stride)
        })
        .collect();
    exact.zip(cells).unwrap_or_else(|| {
        let mut rng = Rng::new(0);
        (sides.iter().map(|_| rng.bits() | 1).collect(), u64::MAX)
    })
}

/// `dimensions` with each missing bound replaced by one that suits the row-major `states`.
///
/// The new bound is twice as far from the states' middle as the states reach, or 1 away if they do
/// not vary. A bound past ±10¹⁵, such as the largest `f32`, counts as missing.
pub fn bounded(dimensions: &[Dimension], states: &[f64]) -> Vec<Dimension> {
    let is_missing = |bound: f64| bound.abs() > 1e15;
    let bound = |(index, dimension): (usize, &Dimension)| {
        let values = || states.iter().skip(index).step_by(dimensions.len()).copied();
        let anchor = 0f64.clamp(dimension.low, dimension.high);
        let least = values().reduce(f64::min).unwrap_or(anchor);
        let most = values().reduce(f64::max).unwrap_or(anchor);
        let margin = if most > least { (most - least) / 2.0 } else { 1.0 };
        let Dimension { mut low, mut high, .. } = *dimension;
        if is_missing(low) {
            low = least.min(high) - margin;
        }
        if is_missing(high) {
            high = most.max(low) + margin;
        }
        Dimension { low, high, ..dimension.clone() }
    };
    dimensions.iter().enumerate().map(bound).collect()
}
