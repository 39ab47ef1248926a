//! The least squared distance from a query to each tree.
//!
//! A processor measures a leaf in less time than it takes to recover from guessing a branch
//! wrongly, or to wait for memory. So a search makes few decisions, and reads much at once: it
//! probes one leaf of each tree for a bound, then sweeps all the trees together, a level at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::measure::{Coordinates, Query};
use super::tree::{Block, LANES, TOP, Tree, Trees};

/// The bits of a distance that can hold the number of any box at the top of a tree.
const CHILD: u32 = TOP.next_power_of_two() as u32 - 1;

/// If the probes leave more blocks than this in doubt for each tree, their bounds are likely to be
/// poor. Then the leaves within a share `NEAR` of the bounds are swept first, for better ones.
const MANY: usize = 8;
const NEAR: f32 = 0.45;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Distances([f32; LANES]);

/// What a search knows of one tree.
#[derive(Clone, Copy, Default)]
struct Lead {
    /// The least distance so far, in each lane.
    least: Distances,
    doubt: Doubt,
}

/// The leaves that the next sweep of a tree is to measure.
#[derive(Clone, Copy, Default)]
struct Doubt {
    /// Their boxes are from this distance up to `bound`.
    floor: f32,
    bound: f32,
    /// The block that the probe has reached, which a sweep leaves out.
    probed: u32,
}

/// The memory that a search works in.
#[derive(Default)]
pub(super) struct Room {
    leads: Vec<Lead>,
    /// To the boxes of each tree's top nodes.
    tops: Vec<Distances>,
    /// The blocks to measure at one level, and at the next.
    lists: [Vec<u32>; 2],
}

impl Room {
    #[inline(always)]
    fn fit(&mut self, trees: &Trees) {
        grow(&mut self.leads, trees.trees.len());
        grow(&mut self.tops, trees.tops);
        self.lists.iter_mut().for_each(|list| grow(list, trees.blocks.len() + LANES));
    }
}

#[inline(always)]
fn grow(values: &mut Vec<impl Clone + Default>, length: usize) {
    if values.len() < length {
        std::hint::cold_path();
        values.resize(length, Default::default());
    }
}

impl<S: Simd, C: Coordinates> Query<'_, S, C> {
    /// The least distance to a tree of no height, or `reach` if that is less.
    #[inline(always)]
    pub(super) fn scan(self, tree: &Tree, reach: f32) -> f32 {
        let mut least = self.splat(reach);
        for leaf in tree.top.clone() {
            least = least.min(self.least_of_leaf(leaf));
        }
        least.reduce_min()
    }

    /// The least distance to each tree, or `reach` if that is less.
    #[inline(always)]
    pub(super) fn search(self, reach: f32, room: &mut Room) -> impl Iterator<Item = f32> {
        room.fit(self.trees);
        let Room { leads, tops, lists } = room;
        let leads = &mut leads[..self.trees.trees.len()];
        self.probe(reach, leads, tops);
        let (mut most, mut is_last) = (MANY * leads.len(), true);
        loop {
            let Some(leaves) = self.leaves_in_doubt(leads, tops, lists, most) else {
                leads.iter_mut().for_each(|lead| lead.doubt.bound *= NEAR);
                (most, is_last) = (usize::MAX, false);
                continue;
            };
            for &leaf in leaves {
                let least = &mut leads[self.trees.blocks[leaf as usize].tree as usize].least.0;
                self.least_of_leaf(leaf as usize).min(self.load(least)).store_array(least);
            }
            for Lead { least, doubt } in &mut *leads {
                (doubt.floor, doubt.bound) = (doubt.bound, self.load(&least.0).reduce_min());
            }
            if std::mem::replace(&mut is_last, true) {
                return leads.iter().map(|lead| lead.doubt.bound);
            }
        }
    }

    /// Follows the nearest box of each tree down to a leaf. The trees take turns, level by level,
    /// so that their waits for memory overlap.
    #[inline(always)]
    fn probe(self, reach: f32, leads: &mut [Lead], tops: &mut [Distances]) {
        let Trees { trees, blocks, height, .. } = self.trees;
        for (tree, lead) in trees.iter().zip(&mut *leads).filter(|(tree, _)| tree.height > 0) {
            let (mut nearest, mut children) = (u32x16::splat(self.simd, u32::MAX), self.lanes());
            for (node, top) in tree.top.clone().zip(&mut tops[tree.slot..]) {
                let distances = self.to_boxes(node);
                distances.store_array(&mut top.0);
                nearest = nearest.min(tagged(distances, children));
                children += LANES as u32;
            }
            lead.doubt.probed = blocks[tree.top.start].first + (nearest.reduce_min() & CHILD);
        }
        for level in (1..*height).rev() {
            for (_, lead) in trees.iter().zip(&mut *leads).filter(|(tree, _)| tree.height > level) {
                let node = lead.doubt.probed as usize;
                let nearest = tagged(self.to_boxes(node), self.lanes()).reduce_min();
                lead.doubt.probed = blocks[node].first + (nearest & CHILD);
            }
        }
        for (tree, lead) in trees.iter().zip(leads) {
            let least = match tree.height {
                0 => self.scan(tree, reach),
                _ => self.least_of_leaf(lead.doubt.probed as usize).min(reach).reduce_min(),
            };
            (lead.least.0, lead.doubt.floor, lead.doubt.bound) = ([least; LANES], 0.0, least);
        }
    }

    /// The leaves in doubt in all the trees, unless some level has over `most` blocks within the bounds.
    #[inline(always)]
    fn leaves_in_doubt<'a>(
        self,
        leads: &[Lead],
        tops: &[Distances],
        [list, next]: &'a mut [Vec<u32>; 2],
        most: usize,
    ) -> Option<&'a [u32]> {
        let Trees { trees, blocks, height, .. } = self.trees;
        let (mut list, mut next, mut count) = (&mut list[..], &mut next[..], 0);
        for level in (1..height + 1).rev() {
            let mut found = 0;
            for (tree, &Lead { doubt, .. }) in
                trees.iter().zip(leads).filter(|(tree, _)| tree.height == level)
            {
                let mut first = blocks[tree.top.start].first;
                for top in &tops[tree.slot..][..tree.top.len()] {
                    found += self.list_children(
                        self.load(&top.0),
                        first,
                        level,
                        doubt,
                        &mut next[found..],
                    );
                    first += LANES as u32;
                }
            }
            for &node in &list[..count] {
                let Block { first, tree, .. } = blocks[node as usize];
                let (distances, doubt) = (self.to_boxes(node as usize), leads[tree as usize].doubt);
                found += self.list_children(distances, first, level, doubt, &mut next[found..]);
            }
            if found > most {
                return None;
            }
            (list, next, count) = (next, list, found);
        }
        Some(&list[..count])
    }

    /// Lists the children of a node at `level` that are in `doubt`, and counts them.
    #[inline(always)]
    fn list_children(
        self,
        distances: f32x16<S>,
        first: u32,
        level: usize,
        doubt: Doubt,
        list: &mut [u32],
    ) -> usize {
        let (children, floor) = (self.lanes() + first, if level == 1 { doubt.floor } else { 0.0 });
        let kept = distances.simd_ge(floor)
            & distances.simd_lt(doubt.bound)
            & children.simd_ne(doubt.probed);
        children.compress(kept).store_slice(&mut list[..LANES]);
        kept.to_bitmask().count_ones() as usize
    }

    #[inline(always)]
    fn lanes(self) -> u32x16<S> {
        u32x16::from_fn(self.simd, |lane| lane as u32)
    }

    #[inline(always)]
    fn least_of_leaf(self, leaf: usize) -> f32x16<S> {
        let [low, high] = self.to_points(leaf);
        low.min(high)
    }
}

/// Distances order as their bits do, so the least one can carry the number of its child along.
#[inline(always)]
fn tagged<S: Simd>(distances: f32x16<S>, children: u32x16<S>) -> u32x16<S> {
    (distances.to_bits() & !CHILD) | children
}
