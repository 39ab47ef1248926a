//! The two searches of a tree. Distances are squared, and between coordinates.
//!
//! A processor measures a leaf in less time than it takes to recover from guessing a branch
//! wrongly. So a search makes few decisions: it probes the nearest child of a node for a bound,
//! then sweeps all the others that are within it.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16, u32x16};

use super::measure::{Coordinates, Query, set_bits};
use super::tree::{Children, LANES, Lanes, Node, Tree};

/// The vectors whose lanes fill a `u64` of bits.
const WORD: usize = 64 / LANES;

/// The bits of a distance that can hold the number of any child of a node.
const CHILD: u32 = 0xffff;

/// A search for the least distance. Each step takes the least so far, and returns it or less.
///
/// `room` holds the distances to a node's boxes, followed by those of the nodes below it.
impl<S: Simd, C: Coordinates> Query<S, C> {
    /// Measures every point of a tree.
    #[inline(always)]
    pub(super) fn scan(self, tree: &Tree, least: f32) -> f32 {
        let mut least = self.splat(least);
        for (leaf, axes) in tree.leaves.chunks_exact(self.coordinates.dim()).enumerate() {
            let [low, high] = self.to_axes(axes, || tree.off_centre[leaf]);
            least = least.min(low.min(high));
        }
        least.reduce_min()
    }

    /// Measures a node's boxes, and searches the nearest child.
    #[inline(always)]
    pub(super) fn probe(self, tree: &Tree, node: &Node, least: f32, room: &mut [Lanes]) -> f32 {
        let (distances, below) = room.split_at_mut(node.width);
        let nearest = self.measure_boxes(node, distances);
        // The sweep skips this child. Storing one lane alone would stall its load of the vector.
        let vector = &mut distances[nearest / LANES];
        let lane = mask32x16::from_bitmask(self.simd, 1 << (nearest % LANES));
        lane.select(self.splat(f32::INFINITY), self.load(vector)).store_array(&mut vector.0);
        match &node.children {
            Children::Leaves { first } => {
                self.least_of_leaf(tree, first + nearest).min(least).reduce_min()
            }
            Children::Nodes(nodes) => self.descend(tree, &nodes[nearest], least, below),
        }
    }

    /// Searches the children whose measured boxes are nearer than `least`.
    #[inline(always)]
    pub(super) fn sweep(self, tree: &Tree, node: &Node, least: f32, room: &mut [Lanes]) -> f32 {
        let (distances, below) = room.split_at_mut(node.width);
        match &node.children {
            Children::Leaves { first } => self.sweep_leaves(tree, *first, least, distances),
            Children::Nodes(nodes) => self.sweep_nodes(tree, nodes, least, distances, below),
        }
    }

    fn descend(self, tree: &Tree, node: &Node, least: f32, room: &mut [Lanes]) -> f32 {
        self.simd.vectorize(
            #[inline(always)]
            || self.sweep(tree, node, self.probe(tree, node, least, room), room),
        )
    }

    fn sweep_nodes(
        self,
        tree: &Tree,
        nodes: &[Node],
        mut least: f32,
        distances: &[Lanes],
        room: &mut [Lanes],
    ) -> f32 {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for (nodes, distances) in nodes.chunks(64).zip(distances.chunks(WORD)) {
                    for child in set_bits(self.nearer(distances, least)) {
                        if distances[child / LANES].0[child % LANES] >= least {
                            continue;
                        }
                        let node = &nodes[child];
                        least = if let Children::Leaves { first } = node.children {
                            // By now the bound is too good for a probe to pay.
                            self.measure_boxes(node, &mut room[..node.width]);
                            self.sweep_leaves(tree, first, least, &room[..node.width])
                        } else {
                            self.descend(tree, node, least, room)
                        };
                    }
                }
                least
            },
        )
    }

    #[inline(always)]
    fn sweep_leaves(self, tree: &Tree, first: usize, bound: f32, distances: &[Lanes]) -> f32 {
        let mut least = self.splat(bound);
        for (word, distances) in distances.chunks(WORD).enumerate() {
            for child in set_bits(self.nearer(distances, bound)) {
                least = least.min(self.least_of_leaf(tree, first + 64 * word + child));
            }
        }
        least.reduce_min()
    }

    /// Writes the distances to a node's boxes, and returns a child that is about the nearest.
    #[inline(always)]
    fn measure_boxes(self, node: &Node, distances: &mut [Lanes]) -> usize {
        let mut children = u32x16::from_fn(self.simd, |lane| lane as u32);
        let mut nearest = u32x16::splat(self.simd, u32::MAX);
        for (vector, slot) in distances.iter_mut().enumerate() {
            let distances = self.to_boxes(node, vector);
            distances.store_array(&mut slot.0);
            // Distances order as their bits do, so the least one can carry its child along.
            nearest = nearest.min((distances.to_bits() & !CHILD) | children);
            children += LANES as u32;
        }
        (nearest.reduce_min() & CHILD) as usize
    }

    /// A bit for each of up to 64 distances that is under `bound`.
    #[inline(always)]
    fn nearer(self, distances: &[Lanes], bound: f32) -> u64 {
        let mut bits = 0;
        for (vector, distances) in distances.iter().enumerate() {
            bits |= self.load(distances).simd_lt(bound).to_bitmask() << (vector * LANES);
        }
        bits
    }

    #[inline(always)]
    fn least_of_leaf(self, tree: &Tree, leaf: usize) -> f32x16<S> {
        let [low, high] = self.to_points(tree, leaf);
        low.min(high)
    }
}

/// A search that passes on the position, among the tree's rows, of each point nearer than `bound`.
impl<S: Simd, C: Coordinates> Query<S, C> {
    #[inline(always)]
    pub(super) fn gather(self, tree: &Tree, bound: f32, emit: &mut impl FnMut(usize)) {
        if let Some(root) = &tree.root {
            return self.gather_node(tree, root, bound, emit);
        }
        for leaf in 0..tree.starts.len() {
            self.gather_leaf(tree, leaf, bound, emit);
        }
    }

    fn gather_node(self, tree: &Tree, node: &Node, bound: f32, emit: &mut impl FnMut(usize)) {
        self.simd.vectorize(
            #[inline(always)]
            || {
                for start in (0..node.width).step_by(WORD) {
                    let mut near = 0;
                    for vector in start..node.width.min(start + WORD) {
                        near |= self.to_boxes(node, vector).simd_lt(bound).to_bitmask()
                            << (vector % WORD * LANES);
                    }
                    for bit in set_bits(near) {
                        let child = start * LANES + bit;
                        match &node.children {
                            Children::Leaves { first } => {
                                self.gather_leaf(tree, first + child, bound, emit)
                            }
                            Children::Nodes(nodes) => {
                                self.gather_node(tree, &nodes[child], bound, emit)
                            }
                        }
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn gather_leaf(self, tree: &Tree, leaf: usize, bound: f32, emit: &mut impl FnMut(usize)) {
        let [low, high] = self.to_points(tree, leaf);
        for slot in
            set_bits(low.simd_lt(bound).to_bitmask() | high.simd_lt(bound).to_bitmask() << LANES)
        {
            emit(tree.starts[leaf] as usize + slot);
        }
    }
}
