//! Squared distances from a query to 16 points or boxes at once.
//!
//! Here and in the searches, functions are inlined into the one that chose the instruction set.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::tree::{Axis, LANES, Trees, axis_bits};

/// A query's coordinates.
pub(super) trait Coordinates: Copy {
    /// Passes on each axis of a block that can add to a distance, with the query's coordinate.
    fn each_axis(self, trees: &Trees, block: usize, add: impl FnMut(&Axis, f32));
}

/// A few coordinates, which stay in registers.
impl<const DIM: usize> Coordinates for [f32; DIM] {
    #[inline(always)]
    fn each_axis(self, trees: &Trees, block: usize, mut add: impl FnMut(&Axis, f32)) {
        for (axis, x) in trees.axes.as_chunks::<DIM>().0[block].iter().zip(self) {
            add(axis, x);
        }
    }
}

/// Any number of coordinates. A flag mostly has its median value, which is 0 here, and an axis on
/// which both the query and the points are at 0 need not be read.
#[derive(Clone, Copy)]
pub(super) struct Sparse<'a> {
    values: &'a [f32],
    /// The axes on which the query is not at 0, unless they are too many for skipping to pay.
    off_centre: Option<u64>,
}

impl<'a> Sparse<'a> {
    #[inline(always)]
    pub(super) fn new(values: &'a [f32]) -> Self {
        // The first axis is always read, which keeps padding infinitely far.
        let bits = 1 | axis_bits(values.iter().map(|&x| x != 0.0));
        let pays = values.len() <= 64 && 2 * bits.count_ones() as usize <= values.len();
        Self { values, off_centre: pays.then_some(bits) }
    }
}

impl Coordinates for Sparse<'_> {
    #[inline(always)]
    fn each_axis(self, trees: &Trees, block: usize, mut add: impl FnMut(&Axis, f32)) {
        let axes = &trees.axes[block * self.values.len()..][..self.values.len()];
        if let Some(bits) = self.off_centre {
            for axis in set_bits(bits | trees.blocks[block].off_centre) {
                add(&axes[axis], self.values[axis]);
            }
        } else {
            for (axis, &x) in axes.iter().zip(self.values) {
                add(axis, x);
            }
        }
    }
}

/// A query of some trees, and the instruction set that measures distances from it.
#[derive(Clone, Copy)]
pub(super) struct Query<'a, S, C> {
    pub(super) simd: S,
    pub(super) trees: &'a Trees,
    pub(super) coordinates: C,
}

impl<S: Simd, C: Coordinates> Query<'_, S, C> {
    /// To the points of a leaf.
    #[inline(always)]
    pub(super) fn to_points(self, leaf: usize) -> [f32x16<S>; 2] {
        let mut sums = [self.splat(0.0); 2];
        self.coordinates.each_axis(
            self.trees,
            leaf,
            #[inline(always)]
            |axis, x| {
                for (sum, points) in sums.iter_mut().zip(&axis.0) {
                    let gap = self.splat(x) - self.load(points);
                    *sum = gap.mul_add(gap, *sum);
                }
            },
        );
        sums
    }

    /// To the boxes of a node. Rounding is monotonic, so no point comes out nearer than its box.
    #[inline(always)]
    pub(super) fn to_boxes(self, node: usize) -> f32x16<S> {
        let mut sum = self.splat(0.0);
        self.coordinates.each_axis(
            self.trees,
            node,
            #[inline(always)]
            |Axis([lower, upper]), x| {
                let x = self.splat(x);
                let gap = x - x.max(self.load(lower)).min(self.load(upper));
                sum = gap.mul_add(gap, sum);
            },
        );
        sum
    }

    #[inline(always)]
    pub(super) fn splat(self, value: f32) -> f32x16<S> {
        f32x16::splat(self.simd, value)
    }

    #[inline(always)]
    pub(super) fn load(self, lanes: &[f32; LANES]) -> f32x16<S> {
        f32x16::load_array_ref(self.simd, lanes)
    }
}

#[inline(always)]
pub(super) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
