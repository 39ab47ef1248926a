//! Squared distances from a query to 16 points or boxes at once.
//!
//! Here and in the searches, functions are inlined into the one that chose the instruction set.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::tree::{Lanes, Node, Tree, axis_bits};

/// A query's coordinates.
pub(super) trait Coordinates: Copy {
    fn dim(self) -> usize;

    /// Passes on each row of `axes` that can add to a distance, with the query's coordinate.
    /// `off_centre` gives the bits of those among them that do not lie at 0.
    fn each_axis(
        self,
        axes: &[[Lanes; 2]],
        off_centre: impl Fn() -> u64,
        add: impl FnMut(&[Lanes; 2], f32),
    );
}

/// A few coordinates, which stay in registers.
impl<const DIM: usize> Coordinates for [f32; DIM] {
    #[inline(always)]
    fn dim(self) -> usize {
        DIM
    }

    #[inline(always)]
    fn each_axis(
        self,
        axes: &[[Lanes; 2]],
        _: impl Fn() -> u64,
        mut add: impl FnMut(&[Lanes; 2], f32),
    ) {
        for (axis, x) in axes.iter().zip(self) {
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
    pub(super) fn new(values: &'a [f32]) -> Self {
        // The first axis is always read, which keeps padding infinitely far.
        let bits = 1 | axis_bits(values.iter().map(|&x| x != 0.0));
        let pays = values.len() <= 64 && 2 * bits.count_ones() as usize <= values.len();
        Self { values, off_centre: pays.then_some(bits) }
    }
}

impl Coordinates for Sparse<'_> {
    #[inline(always)]
    fn dim(self) -> usize {
        self.values.len()
    }

    #[inline(always)]
    fn each_axis(
        self,
        axes: &[[Lanes; 2]],
        off_centre: impl Fn() -> u64,
        mut add: impl FnMut(&[Lanes; 2], f32),
    ) {
        if let Some(bits) = self.off_centre {
            for axis in set_bits(bits | off_centre()) {
                add(&axes[axis], self.values[axis]);
            }
        } else {
            for (axis, &x) in axes.iter().zip(self.values) {
                add(axis, x);
            }
        }
    }
}

/// A query, and the instruction set that measures distances from it.
#[derive(Clone, Copy)]
pub(super) struct Query<S, C> {
    pub(super) simd: S,
    pub(super) coordinates: C,
}

impl<S: Simd, C: Coordinates> Query<S, C> {
    /// To the points of a leaf.
    #[inline(always)]
    pub(super) fn to_points(self, tree: &Tree, leaf: usize) -> [f32x16<S>; 2] {
        let dim = self.coordinates.dim();
        self.to_axes(&tree.leaves[leaf * dim..][..dim], || tree.off_centre[leaf])
    }

    /// To the points of the leaf that has these axes.
    #[inline(always)]
    pub(super) fn to_axes(
        self,
        axes: &[[Lanes; 2]],
        off_centre: impl Fn() -> u64,
    ) -> [f32x16<S>; 2] {
        let mut sums = [self.splat(0.0); 2];
        self.coordinates.each_axis(
            axes,
            off_centre,
            #[inline(always)]
            |axis, x| {
                for (sum, points) in sums.iter_mut().zip(axis) {
                    let gap = self.splat(x) - self.load(points);
                    *sum = gap.mul_add(gap, *sum);
                }
            },
        );
        sums
    }

    /// To one vector of a node's boxes. Rounding is monotonic, so no point comes out nearer than its box.
    #[inline(always)]
    pub(super) fn to_boxes(self, node: &Node, vector: usize) -> f32x16<S> {
        let dim = self.coordinates.dim();
        let mut sum = self.splat(0.0);
        self.coordinates.each_axis(
            &node.boxes[vector * dim..][..dim],
            || node.off_centre[vector],
            #[inline(always)]
            |[lower, upper], x| {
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
    pub(super) fn load(self, lanes: &Lanes) -> f32x16<S> {
        f32x16::load_array_ref(self.simd, &lanes.0)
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
