//! Listing the points that lie within a known squared distance.

use std::ops::Range;

use fearless_simd::prelude::*;

use super::measure::{Coordinates, Query, set_bits};
use super::tree::LANES;

impl<S: Simd, C: Coordinates> Query<'_, S, C> {
    /// Passes on the row of each point that is nearer than `bound`, in or under `blocks` of this `height`.
    pub(super) fn gather(
        self,
        blocks: Range<usize>,
        height: usize,
        bound: f32,
        emit: &mut impl FnMut(usize),
    ) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for block in blocks {
                    let first = self.trees.blocks[block].first as usize;
                    if height == 0 {
                        let [low, high] = self.to_points(block);
                        let near = low.simd_lt(bound).to_bitmask()
                            | high.simd_lt(bound).to_bitmask() << LANES;
                        set_bits(near)
                            .for_each(|slot| emit(self.trees.rows[first + slot] as usize));
                    } else {
                        for lane in set_bits(self.to_boxes(block).simd_lt(bound).to_bitmask()) {
                            self.gather(first + lane..first + lane + 1, height - 1, bound, emit);
                        }
                    }
                }
            },
        );
    }
}
