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
    /// Indexes some `rows` of the row-major `states`.
    pub(super) fn new(states: &[f64], mut rows: Vec<u32>, frame: &Frame) -> Self {
        let dim = frame.dim();
        let state = |row: u32| &states[row as usize * dim..][..dim];
        remove_repeats(&mut rows, state);
        let mut coordinates = vec![0.0; rows.len() * dim];
        for (&row, coordinates) in rows.iter().zip(coordinates.chunks_mut(dim)) {
            frame.place(state(row), coordinates);
        }
        let mut tree = Tree::new(&coordinates, dim);
        drop(coordinates);
        tree.rows.iter_mut().for_each(|row| *row = rows[*row as usize]);
        let mut states = Vec::with_capacity(rows.len() * dim);
        tree.rows.iter().for_each(|&row| states.extend(state(row).iter().map(|x| x + 0.0)));
        Self { tree, states }
    }
}

/// Keeps the first row of each distinct state.
fn remove_repeats<'a>(rows: &mut Vec<u32>, state: impl Fn(u32) -> &'a [f64]) {
    let hashing = DefaultHashBuilder::default();
    let bytes = |row: u32| bytemuck::cast_slice::<f64, u8>(state(row));
    let hash = |row: &u32| hashing.hash_one(bytes(*row));
    // Hashing apart from inserting lets the table's cache misses overlap.
    let mut hashes = rows.iter().map(hash).collect::<Vec<_>>().into_iter();
    let mut seen = HashTable::with_capacity(rows.len());
    rows.retain(|&row| {
        match seen.entry(hashes.next().unwrap_or(0), |&other| bytes(other) == bytes(row), hash) {
            Entry::Occupied(_) => false,
            Entry::Vacant(entry) => {
                entry.insert(row);
                true
            }
        }
    });
}
