//! The states of each group, without repeats.

use std::hash::BuildHasher;

use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

/// Group after group.
#[derive(Clone, Debug)]
pub(super) struct Distinct {
    /// As they were given.
    pub(super) states: Vec<f64>,
    /// The first of the caller's rows that holds each.
    pub(super) rows: Vec<u32>,
}

impl Distinct {
    /// Those in each group of rows of the row-major `states`, and how many each group has.
    #[inline(always)]
    pub(super) fn new(states: &[f64], dim: usize, groups: &[Vec<u32>]) -> (Self, Vec<usize>) {
        let state = |row: u32| &states[row as usize * dim..][..dim];
        // One pass in order is much quicker than one for each group.
        let hashing = DefaultHashBuilder::default();
        let mut hashes = vec![0; states.len() / dim];
        for (hash, state) in hashes.iter_mut().zip(states.chunks_exact(dim)) {
            *hash = hashing.hash_one(bytes(state));
        }
        let hash = |row: &u32| hashes[*row as usize];
        let (mut rows, mut counts) = (Vec::with_capacity(hashes.len()), Vec::new());
        for group in groups {
            let mut seen = HashTable::with_capacity(group.len());
            for &row in group {
                let same = |&other: &u32| bytes(state(other)) == bytes(state(row));
                if let Entry::Vacant(entry) = seen.entry(hash(&row), same, hash) {
                    entry.insert(row);
                    rows.push(row);
                }
            }
            counts.push(seen.len());
        }
        rows.shrink_to_fit();
        let mut states = Vec::with_capacity(rows.len() * dim);
        for &row in &rows {
            states.extend_from_slice(state(row));
        }
        (Self { states, rows }, counts)
    }
}

fn bytes(state: &[f64]) -> &[u8] {
    bytemuck::cast_slice(state)
}
