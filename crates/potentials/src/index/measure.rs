//! Squared distances from a query to 16 points or boxes at once.
//!
//! Here and in the searches, functions are inlined into the one that chose the instruction set.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::tree::{Lanes, Node};

/// A query's coordinates: an array, which stays in registers, or a slice of any length.
pub(super) trait Coordinates: AsRef<[f32]> + Copy {}

impl<T: AsRef<[f32]> + Copy> Coordinates for T {}

/// A query, and the instruction set that measures distances from it.
#[derive(Clone, Copy)]
pub(super) struct Query<S, C> {
    pub(super) simd: S,
    pub(super) coordinates: C,
}

impl<S: Simd, C: Coordinates> Query<S, C> {
    #[inline(always)]
    pub(super) fn dim(self) -> usize {
        self.coordinates.as_ref().len()
    }

    /// To the points of a leaf.
    #[inline(always)]
    pub(super) fn to_points(self, leaves: &[[Lanes; 2]], leaf: usize) -> [f32x16<S>; 2] {
        let axes = &leaves[leaf * self.dim()..][..self.dim()];
        let mut sums = [self.splat(0.0); 2];
        for (axis, &x) in axes.iter().zip(self.coordinates.as_ref()) {
            for (sum, points) in sums.iter_mut().zip(axis) {
                let gap = self.splat(x) - self.load(points);
                *sum = gap.mul_add(gap, *sum);
            }
        }
        sums
    }

    /// To one vector of a node's boxes. Rounding is monotonic, so no point comes out nearer than its box.
    #[inline(always)]
    pub(super) fn to_boxes(self, node: &Node, vector: usize) -> f32x16<S> {
        let axes = &node.boxes[vector * self.dim()..][..self.dim()];
        let mut sum = self.splat(0.0);
        for ([lower, upper], &x) in axes.iter().zip(self.coordinates.as_ref()) {
            let x = self.splat(x);
            let gap = x - x.max(self.load(lower)).min(self.load(upper));
            sum = gap.mul_add(gap, sum);
        }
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
