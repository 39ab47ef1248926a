//! A tree of bounding boxes, laid out so that one instruction handles 16 boxes or points.

use super::split::{Point, split};

/// The children of a node, and the values in a vector.
pub(super) const LANES: usize = 16;

/// The vectors in a leaf, for each axis.
pub(super) const BLOCKS: usize = 2;

/// The most points in a leaf.
pub(super) const LEAF: usize = BLOCKS * LANES;

/// One coordinate of 16 points or boxes, in one cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Lanes(pub(super) [f32; LANES]);

/// Unused lanes are infinitely far from every query.
const PADDING: Lanes = Lanes([f32::INFINITY; LANES]);

#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// Each child's position among the leaves or among the nodes.
    pub(super) children: [u32; LANES],
    /// A bit for each child that is a leaf.
    pub(super) leaves: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    /// The root is last.
    pub(super) nodes: Vec<Node>,
    /// For each node and axis, the lower and upper sides of the children's boxes.
    pub(super) boxes: Vec<[Lanes; 2]>,
    /// For each leaf and axis, the coordinates of its points.
    pub(super) leaves: Vec<[Lanes; BLOCKS]>,
    /// Where each leaf's points start in `rows`.
    pub(super) starts: Vec<u32>,
    /// The row of each point, leaf after leaf.
    pub(super) rows: Vec<u32>,
}

/// A finished leaf or node that has no parent yet.
struct Subtree {
    position: u32,
    is_leaf: bool,
    /// The lower and upper side of its box, on each axis.
    sides: Vec<[f32; 2]>,
}

impl Tree {
    /// The tree of row-major `coordinates`.
    pub(super) fn new(coordinates: &[f32], dim: usize) -> Self {
        let mut points: Vec<Point> =
            (0..(coordinates.len() / dim) as u32).map(Point::new).collect();
        let mut tree = Self { rows: Vec::with_capacity(points.len()), ..Self::default() };
        if !points.is_empty() {
            tree.leaves.reserve(points.len().div_ceil(LEAF) * dim);
            let top = tree.grow(&mut points, coordinates, dim);
            // Measuring a few leaves is quicker than choosing among them.
            if tree.starts.len() > 4 {
                tree.add_node(&top, dim);
            }
        }
        tree.nodes.shrink_to_fit();
        tree.boxes.shrink_to_fit();
        tree.leaves.shrink_to_fit();
        tree
    }

    /// Stores the points in at most 16 subtrees. Making nodes on the way up, and only of
    /// subtrees that would be too many, keeps the nodes full.
    fn grow(&mut self, points: &mut [Point], coordinates: &[f32], dim: usize) -> Vec<Subtree> {
        if points.len() <= LEAF {
            return vec![self.add_leaf(points, coordinates, dim)];
        }
        let (lower, upper) = split(points, coordinates, dim);
        let mut halves = [lower, upper].map(|half| self.grow(half, coordinates, dim));
        if halves[0].len() + halves[1].len() > LANES {
            for half in halves.iter_mut().filter(|half| half.len() > 4) {
                *half = vec![self.add_node(half, dim)];
            }
        }
        halves.into_iter().flatten().collect()
    }

    fn add_leaf(&mut self, points: &[Point], coordinates: &[f32], dim: usize) -> Subtree {
        let position = self.starts.len();
        self.starts.push(self.rows.len() as u32);
        self.rows.extend(points.iter().map(|point| point.row));
        self.leaves.resize((position + 1) * dim, [PADDING; BLOCKS]);
        let axes = &mut self.leaves[position * dim..];
        let mut sides = vec![EMPTY; dim];
        for (slot, point) in points.iter().enumerate() {
            for ((axis, sides), &x) in
                axes.iter_mut().zip(&mut sides).zip(point.of(coordinates, dim))
            {
                axis[slot / LANES].0[slot % LANES] = x;
                *sides = enclose(*sides, [x, x]);
            }
        }
        Subtree { position: position as u32, is_leaf: true, sides }
    }

    fn add_node(&mut self, children: &[Subtree], dim: usize) -> Subtree {
        let position = self.nodes.len();
        self.boxes.resize((position + 1) * dim, [PADDING; 2]);
        let axes = &mut self.boxes[position * dim..];
        let mut node = Node::default();
        let mut sides = vec![EMPTY; dim];
        for (lane, child) in children.iter().enumerate() {
            node.children[lane] = child.position;
            node.leaves |= u32::from(child.is_leaf) << lane;
            for (([lower, upper], sides), &inner) in
                axes.iter_mut().zip(&mut sides).zip(&child.sides)
            {
                [lower.0[lane], upper.0[lane]] = inner;
                *sides = enclose(*sides, inner);
            }
        }
        self.nodes.push(node);
        Subtree { position: position as u32, is_leaf: false, sides }
    }
}

const EMPTY: [f32; 2] = [f32::INFINITY, f32::NEG_INFINITY];

fn enclose(a: [f32; 2], b: [f32; 2]) -> [f32; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}
