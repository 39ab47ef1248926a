//! A shallow, wide tree of bounding boxes, laid out so that one instruction handles 16 of them.

use super::split::{Point, divide};

/// The values in a vector.
pub(super) const LANES: usize = 16;

/// The most points in a leaf: two vectors of them.
pub(super) const LEAF: usize = 2 * LANES;

/// One coordinate of 16 points or boxes, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f32; LANES]);

/// Unused lanes are infinitely far from every query.
pub(super) const PADDING: Lanes = Lanes([f32::INFINITY; LANES]);

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    /// A tree so small that measuring every leaf is quicker than choosing has none.
    pub(super) root: Option<Node>,
    /// For each leaf and axis, the coordinates of its points.
    pub(super) leaves: Vec<[Lanes; 2]>,
    /// For each leaf, the axes on which some point is not at 0.
    pub(super) off_centre: Vec<u64>,
    /// Where each leaf's points start in `rows`.
    pub(super) starts: Vec<u32>,
    /// The row of each point, leaf after leaf.
    pub(super) rows: Vec<u32>,
}

#[derive(Clone, Debug)]
pub(super) struct Node {
    /// For each 16 children and each axis, the lower and upper sides of their boxes.
    pub(super) boxes: Vec<[Lanes; 2]>,
    /// For each 16 children, the axes on which some box leaves out 0.
    pub(super) off_centre: Vec<u64>,
    /// The vectors that hold one value for each child.
    pub(super) width: usize,
    pub(super) children: Children,
}

#[derive(Clone, Debug)]
pub(super) enum Children {
    Leaves { first: usize },
    Nodes(Vec<Node>),
}

/// The lower and upper side of a box, on each axis.
type Sides = Vec<[f32; 2]>;

// A decision costs as much as measuring dozens of vectors, so nodes are wide. These sizes were
// found by benchmark; the first two are in coordinates, since the cost of measuring grows with both
// the points and their dimension.

/// The most coordinates that are measured without a tree.
const FLAT: usize = 4096;

/// The most coordinates in the leaves of one node.
const BUNCH: usize = 32_768;

/// The most points in the leaves of the root, and of any other node.
const ROOT_POINTS: usize = 8192;
const NODE_POINTS: usize = 2048;

/// Roughly the most children that a node of nodes has, before another level is added.
const FAN: usize = 256;

impl Tree {
    /// The tree of row-major `coordinates`.
    pub(super) fn new(coordinates: &[f32], dim: usize) -> Self {
        let mut points: Vec<Point> =
            (0..(coordinates.len() / dim) as u32).map(Point::new).collect();
        let mut tree = Self { rows: Vec::with_capacity(points.len()), ..Self::default() };
        tree.leaves.reserve(points.len().div_ceil(LEAF) * dim);
        if points.len() <= (FLAT / dim).max(2 * LEAF) {
            for leaf in points.chunks(LEAF) {
                tree.add_leaf(leaf, coordinates, dim);
            }
        } else {
            tree.root = Some(tree.grow(&mut points, coordinates, dim, ROOT_POINTS).0);
        }
        tree.leaves.shrink_to_fit();
        tree
    }

    /// Stores the points under a new node. With up to `most` of them, its children can be leaves.
    fn grow(
        &mut self,
        points: &mut [Point],
        coordinates: &[f32],
        dim: usize,
        most: usize,
    ) -> (Node, Sides) {
        let bunch = (BUNCH / dim).max(LANES * LEAF);
        let (children, boxes): (_, Vec<Sides>) = if points.len() <= bunch.min(most) {
            let first = self.starts.len();
            let leaves = divide(points, LEAF, coordinates, dim);
            (
                Children::Leaves { first },
                leaves.iter().map(|leaf| self.add_leaf(leaf, coordinates, dim)).collect(),
            )
        } else {
            let bottom = bunch.min(NODE_POINTS);
            let size = if points.len() <= FAN * bottom { bottom } else { points.len() / 12 };
            let parts = divide(points, size, coordinates, dim);
            let (nodes, boxes) = parts
                .into_iter()
                .map(|part| self.grow(part, coordinates, dim, NODE_POINTS))
                .unzip();
            (Children::Nodes(nodes), boxes)
        };
        let width = boxes.len().div_ceil(LANES);
        let mut node = Node {
            boxes: vec![[PADDING; 2]; width * dim],
            off_centre: vec![0; width],
            width,
            children,
        };
        let mut sides = vec![EMPTY; dim];
        for (child, inner) in boxes.iter().enumerate() {
            node.off_centre[child / LANES] |=
                axis_bits(inner.iter().map(|&[lower, upper]| lower > 0.0 || upper < 0.0));
            let axes = &mut node.boxes[child / LANES * dim..];
            for (([lower, upper], sides), &inner) in axes.iter_mut().zip(&mut sides).zip(inner) {
                [lower.0[child % LANES], upper.0[child % LANES]] = inner;
                *sides = enclose(*sides, inner);
            }
        }
        (node, sides)
    }

    fn add_leaf(&mut self, points: &[Point], coordinates: &[f32], dim: usize) -> Sides {
        let position = self.starts.len();
        self.starts.push(self.rows.len() as u32);
        self.rows.extend(points.iter().map(|point| point.row));
        self.leaves.resize((position + 1) * dim, [PADDING; 2]);
        let fill = |(axis, vectors): (usize, &mut [Lanes; 2])| {
            let mut sides = EMPTY;
            for (vector, points) in vectors.iter_mut().zip(points.chunks(LANES)) {
                for (x, point) in vector.0.iter_mut().zip(points) {
                    *x = coordinates[point.row as usize * dim + axis];
                    sides = enclose(sides, [*x; 2]);
                }
            }
            sides
        };
        let sides: Sides = self.leaves[position * dim..].iter_mut().enumerate().map(fill).collect();
        self.off_centre.push(axis_bits(sides.iter().map(|&sides| sides != [0.0; 2])));
        sides
    }
}

impl Node {
    /// The most vectors of children on a path from here to a leaf.
    pub(super) fn room(&self) -> usize {
        match &self.children {
            Children::Leaves { .. } => self.width,
            Children::Nodes(nodes) => self.width + nodes.iter().map(Self::room).max().unwrap_or(0),
        }
    }
}

const EMPTY: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

fn enclose(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    // No side is NaN, and `f32::min` would pay to check.
    [if b[0] < a[0] { b[0] } else { a[0] }, if b[1] > a[1] { b[1] } else { a[1] }]
}

/// A bit for each of the first 64 axes.
pub(super) fn axis_bits(axes: impl Iterator<Item = bool>) -> u64 {
    axes.zip(0..64).fold(0, |bits, (set, axis)| bits | u64::from(set) << axis)
}
