//! The vectorised search of one tree.
//!
//! Everything is inlined into the caller, which has chosen the instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::frame::Slack;
use super::tree::{BLOCKS, LANES, Tree};

/// A leaf that was measured, and the least squared distance in it.
#[derive(Clone, Copy, Default)]
pub(super) struct Visit {
    leaf: u32,
    least: f32,
}

/// One query's search of one tree. Distances are squared, in the frame's coordinates.
pub(super) struct Search<'a, S> {
    simd: S,
    tree: &'a Tree,
    query: &'a [f32],
    slack: Slack,
    /// Room for every leaf, of which the first `visited` are filled.
    visits: &'a mut [Visit],
    visited: usize,
    /// The least distance so far.
    pub(super) least: f32,
    /// Nothing farther than this can be the nearest point.
    bound: f32,
}

impl<'a, S: Simd> Search<'a, S> {
    /// Searches as far as `reach`.
    #[inline(always)]
    pub(super) fn run(
        simd: S,
        tree: &'a Tree,
        query: &'a [f32],
        slack: Slack,
        reach: f32,
        visits: &'a mut [Visit],
    ) -> Self {
        let mut search = Self {
            simd,
            tree,
            query,
            slack,
            visits,
            visited: 0,
            least: reach,
            bound: slack.widen(reach),
        };
        match tree.nodes.len().checked_sub(1) {
            Some(root) => search.descend(root),
            None => {
                for leaf in 0..tree.starts.len() as u32 {
                    search.visit(leaf);
                }
                search.tighten();
            }
        }
        search
    }

    /// Passes on the position in the tree's rows of each point that may be the nearest.
    #[inline(always)]
    pub(super) fn candidates(&self, mut emit: impl FnMut(usize)) {
        for visit in &self.visits[..self.visited] {
            if visit.least <= self.bound {
                let mut near = 0;
                for (block, distances) in self.point_distances(visit.leaf).into_iter().enumerate() {
                    near |= self.within_bound(distances) << (block * LANES);
                }
                for slot in set_bits(near) {
                    emit(self.tree.starts[visit.leaf as usize] as usize + slot);
                }
            }
        }
    }

    fn descend(&mut self, position: usize) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                let node = &self.tree.nodes[position];
                let mut distances = self.box_distances(position);
                let far = f32x16::splat(self.simd, f32::INFINITY);
                while self.within_bound(distances) != 0 {
                    let nearest =
                        distances.simd_eq(distances.reduce_min()).to_bitmask().trailing_zeros()
                            as usize
                            % LANES;
                    let mut done = 1 << nearest;
                    if u64::from(node.leaves) & done == 0 {
                        self.descend(node.children[nearest] as usize);
                    } else {
                        self.visit(node.children[nearest]);
                        self.tighten();
                        // Measuring the other leaves in reach costs less than waiting to learn,
                        // after each one, whether the next is still needed.
                        let others = self.within_bound(distances) & u64::from(node.leaves) & !done;
                        for lane in set_bits(others) {
                            self.visit(node.children[lane % LANES]);
                        }
                        self.tighten();
                        done = node.leaves.into();
                    }
                    distances = mask32x16::from_bitmask(self.simd, done).select(far, distances);
                }
            },
        );
    }

    #[inline(always)]
    fn visit(&mut self, leaf: u32) {
        let blocks = self.point_distances(leaf);
        let mut least = blocks[0];
        for &block in &blocks[1..] {
            least = least.min(block);
        }
        let least = least.reduce_min();
        self.visits[self.visited] = Visit { leaf, least };
        self.visited += 1;
        self.least = if least < self.least { least } else { self.least };
    }

    #[inline(always)]
    fn tighten(&mut self) {
        self.bound = self.slack.widen(self.least);
    }

    #[inline(always)]
    fn within_bound(&self, distances: f32x16<S>) -> u64 {
        distances.simd_le(self.bound).to_bitmask()
    }

    #[inline(always)]
    fn point_distances(&self, leaf: u32) -> [f32x16<S>; BLOCKS] {
        let dim = self.query.len();
        let mut sums = [f32x16::splat(self.simd, 0.0); BLOCKS];
        for (axis, &x) in self.tree.leaves[leaf as usize * dim..][..dim].iter().zip(self.query) {
            for (sum, block) in sums.iter_mut().zip(axis) {
                let gap = f32x16::splat(self.simd, x) - f32x16::load_array_ref(self.simd, &block.0);
                *sum = gap.mul_add(gap, *sum);
            }
        }
        sums
    }

    /// Rounding is monotonic, so no point comes out nearer than its box.
    #[inline(always)]
    fn box_distances(&self, node: usize) -> f32x16<S> {
        let dim = self.query.len();
        let mut sum = f32x16::splat(self.simd, 0.0);
        for ([lower, upper], &x) in self.tree.boxes[node * dim..][..dim].iter().zip(self.query) {
            let x = f32x16::splat(self.simd, x);
            let (lower, upper) = (
                f32x16::load_array_ref(self.simd, &lower.0),
                f32x16::load_array_ref(self.simd, &upper.0),
            );
            let gap = x - x.max(lower).min(upper);
            sum = gap.mul_add(gap, sum);
        }
        sum
    }
}

#[inline(always)]
fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
