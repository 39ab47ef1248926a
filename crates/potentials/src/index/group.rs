//! The distinct states of one action, and their tree.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::frame::Frame;
use super::tree::Tree;

#[derive(Clone, Debug)]
pub(super) struct Group {
    /// Its rows are the caller's.
    pub(super) tree: Tree,
    /// The states as they were given, in the order of the tree's rows.
    pub(super) states: Vec<f64>,
}

impl Group {
    /// Indexes each group of rows of the row-major `states`.
    pub(super) fn all(states: &[f64], groups: &[Vec<u32>], frame: &Frame) -> Vec<Self> {
        let state = |row: u32| &states[row as usize * frame.dim()..][..frame.dim()];
        // One pass in order is much quicker than one for each group.
        let hashing = DefaultHashBuilder::default();
        let hashes: Vec<u64> =
            states.chunks(frame.dim()).map(|state| hashing.hash_one(bytes(state))).collect();
        groups
            .iter()
            .map(|rows| Self::new(state, &without_repeats(rows, state, &hashes), frame))
            .collect()
    }

    fn new<'a>(state: impl Fn(u32) -> &'a [f64], rows: &[u32], frame: &Frame) -> Self {
        let dim = frame.dim();
        let mut coordinates = vec![0.0; rows.len() * dim];
        for (&row, coordinates) in rows.iter().zip(coordinates.chunks_mut(dim)) {
            frame.place(state(row), coordinates);
        }
        let mut tree = Tree::new(&coordinates, dim);
        drop(coordinates);
        tree.rows.iter_mut().for_each(|row| *row = rows[*row as usize]);
        let mut states = Vec::with_capacity(rows.len() * dim);
        tree.rows.iter().for_each(|&row| states.extend_from_slice(state(row)));
        Self { tree, states }
    }
}

/// The first row of each distinct state.
fn without_repeats<'a>(rows: &[u32], state: impl Fn(u32) -> &'a [f64], hashes: &[u64]) -> Vec<u32> {
    let hash = |row: &u32| hashes[*row as usize];
    let mut seen = HashTable::with_capacity(rows.len());
    let mut distinct = Vec::new();
    for &row in rows {
        let same = |&other: &u32| bytes(state(other)) == bytes(state(row));
        if let Entry::Vacant(entry) = seen.entry(hash(&row), same, hash) {
            entry.insert(row);
            distinct.push(row);
        }
    }
    distinct
}

fn bytes(state: &[f64]) -> &[u8] {
    bytemuck::cast_slice(state)
}
