//! Shallow, wide trees of bounding boxes, laid out so that one instruction handles 16 of them.

use std::array::from_fn;
use std::ops::Range;

use super::points::{Points, Quad};
use super::split::{Part, divide, join};

/// The values in a vector, and the most children of a node.
pub(super) const LANES: usize = 16;

/// The most points in a leaf: two vectors of them.
const LEAF: usize = 2 * LANES;

// A decision costs as much as measuring dozens of vectors. These sizes were found by benchmark.

/// The most coordinates that are measured without a tree.
const FLAT: usize = 3072;

/// The most boxes at the top of a tree.
pub(super) const TOP: usize = 128;

/// One coordinate of a leaf's points, or the lower and the upper sides of a node's boxes.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Axis(pub(super) [[f32; LANES]; 2]);

/// A leaf or a node.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    /// A bit for each of the first 64 axes on which some point or box leaves out 0.
    pub(super) off_centre: u64,
    /// The number of its first point or child. The others follow.
    pub(super) first: u32,
    pub(super) tree: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Tree {
    /// The blocks that have no parent.
    pub(super) top: Range<usize>,
    /// The levels of nodes above every leaf.
    pub(super) height: usize,
    /// How many top nodes the trees before it have.
    pub(super) slot: usize,
}

/// The trees share their numbering of blocks, so that one loop can search them all.
#[derive(Clone, Debug, Default)]
pub(super) struct Trees {
    pub(super) trees: Vec<Tree>,
    /// The greatest of their heights.
    pub(super) height: usize,
    /// How many top nodes they have.
    pub(super) tops: usize,
    pub(super) blocks: Vec<Block>,
    /// The axes of each block in turn.
    pub(super) axes: Vec<Axis>,
    /// The row of each point, leaf after leaf.
    pub(super) rows: Vec<u32>,
}

/// What a block holds.
enum Contents {
    /// These of the trees' rows.
    Points(Range<usize>),
    /// The boxes of these blocks, which come before it.
    Boxes(Range<usize>),
}

/// The lower and the upper sides of a box, on four axes.
type Sides = [Quad; 2];

const EMPTY: Sides = [[f32::INFINITY; 4], [f32::NEG_INFINITY; 4]];

impl Trees {
    /// A tree for each run of the `points`, of these lengths.
    pub(super) fn new(points: &Points, counts: &[usize]) -> Self {
        let rows = (0..counts.iter().sum::<usize>() as u32).collect();
        let (mut trees, mut plan, mut start) = (Self { rows, ..Self::default() }, Vec::new(), 0);
        for count in counts {
            trees.plan(points, start..start + count, &mut plan);
            start += count;
        }
        trees.blocks.reserve_exact(plan.len());
        trees.axes.reserve_exact(plan.len() * points.dim);
        let mut boxes = Vec::with_capacity(plan.len() * points.quads());
        for (tree, contents) in plan {
            trees.add_block(points, tree, contents, &mut boxes);
        }
        trees
    }

    /// Adds a tree of these `rows`, and lists the blocks that it needs with its number.
    fn plan(&mut self, points: &Points, rows: Range<usize>, plan: &mut Vec<(u32, Contents)>) {
        let tree = self.trees.len() as u32;
        let within = |all: &Range<usize>, part: &Part| {
            all.start + part.items.start..all.start + part.items.end
        };
        let chunks = |all: Range<usize>, size| {
            all.clone().step_by(size).map(move |first| first..all.end.min(first + size))
        };
        let mut add_level = |blocks: &mut dyn Iterator<Item = Contents>| {
            let start = plan.len();
            plan.extend(blocks.map(|contents| (tree, contents)));
            start..plan.len()
        };
        if rows.len() <= (FLAT / points.dim).max(2 * LEAF) {
            let top = add_level(&mut chunks(rows, LEAF).map(Contents::Points));
            return self.trees.push(Tree { top, height: 0, slot: self.tops });
        }
        let mut parts = divide(&mut self.rows[rows.clone()], LEAF, points);
        let mut level =
            add_level(&mut parts.iter().map(|part| Contents::Points(within(&rows, part))));
        let mut height = 1;
        while level.len() > TOP {
            parts = join(&parts, LANES);
            level = add_level(&mut parts.iter().map(|part| Contents::Boxes(within(&level, part))));
            height += 1;
        }
        let top = add_level(&mut chunks(level, LANES).map(Contents::Boxes));
        let slot = self.tops;
        self.tops += top.len();
        self.height = self.height.max(height);
        self.trees.push(Tree { top, height, slot });
    }

    /// Lays out a block, and adds its box to those of the earlier ones.
    fn add_block(
        &mut self,
        points: &Points,
        tree: u32,
        contents: Contents,
        boxes: &mut Vec<Sides>,
    ) {
        let mut off_centre = 0;
        for quad in 0..points.quads() {
            // Unused lanes are infinitely far from every query.
            let (mut slots, mut sides) = ([[f32::INFINITY; 4]; LEAF], EMPTY);
            let mut is_off_centre = [false; 4];
            match &contents {
                Contents::Points(rows) => {
                    for (slot, &row) in slots.iter_mut().zip(&self.rows[rows.clone()]) {
                        *slot = points.quad(row, quad);
                        sides = enclose(sides, [*slot; 2]);
                    }
                    is_off_centre = from_fn(|k| sides[0][k] != 0.0 || sides[1][k] != 0.0);
                }
                Contents::Boxes(children) => {
                    for (lane, child) in children.clone().enumerate() {
                        let [lower, upper] = boxes[child * points.quads() + quad];
                        (slots[lane], slots[LANES + lane]) = (lower, upper);
                        sides = enclose(sides, [lower, upper]);
                        is_off_centre =
                            from_fn(|k| is_off_centre[k] | (lower[k] > 0.0) | (upper[k] < 0.0));
                    }
                }
            }
            boxes.push(sides);
            off_centre |= axis_bits(is_off_centre.into_iter()).unbounded_shl(4 * quad as u32);
            let axis =
                |k: usize| Axis(from_fn(|half| from_fn(|lane| slots[half * LANES + lane][k])));
            self.axes.extend((0..(points.dim - 4 * quad).min(4)).map(axis));
        }
        let (Contents::Points(items) | Contents::Boxes(items)) = contents;
        self.blocks.push(Block { off_centre, first: items.start as u32, tree });
    }
}

fn enclose(a: Sides, b: Sides) -> Sides {
    // No side is NaN, and `f32::min` would pay to check.
    [
        from_fn(|k| if a[0][k] < b[0][k] { a[0][k] } else { b[0][k] }),
        from_fn(|k| if a[1][k] > b[1][k] { a[1][k] } else { b[1][k] }),
    ]
}

/// A bit for each of the first 64 axes.
#[inline(always)]
pub(super) fn axis_bits(axes: impl Iterator<Item = bool>) -> u64 {
    axes.zip(0..64u64).fold(0, |bits, (set, axis)| bits | u64::from(set) << axis)
}
