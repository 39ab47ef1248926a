//! Groups of states in one frame, each with its own tree.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hasher};

use fearless_simd::{Level, Simd, dispatch};
use hashbrown::hash_table::Entry;
use hashbrown::{DefaultHashBuilder, HashTable};

use super::Neighbour;
use super::frame::Frame;
use super::search::{Search, Visit};
use super::tree::Tree;
use crate::Covariance;

#[derive(Clone, Debug)]
pub(crate) struct Forest {
    frame: Frame,
    pub(super) groups: Vec<Group>,
    most_leaves: usize,
    pub(super) level: Level,
}

#[derive(Clone, Debug)]
pub(super) struct Group {
    pub(super) tree: Tree,
    /// The states as they were given, in the order of the tree's rows.
    states: Vec<f64>,
}

thread_local! {
    /// The query's coordinates and the visited leaves, kept so that a search need not allocate.
    static SCRATCH: RefCell<(Vec<f32>, Vec<Visit>)> = const { RefCell::new((Vec::new(), Vec::new())) };
}

impl Forest {
    /// Indexes each group of rows of the row-major `states`.
    pub(crate) fn new(
        states: &[f64],
        dim: usize,
        groups: Vec<Vec<u32>>,
        covariance: &Covariance,
    ) -> Self {
        let frame = Frame::new(states, dim, covariance);
        let groups: Vec<Group> =
            groups.into_iter().map(|rows| Group::new(states, rows, &frame)).collect();
        let most_leaves = groups.iter().map(|group| group.tree.starts.len()).max().unwrap_or(0);
        Self { frame, groups, most_leaves, level: Level::new() }
    }

    pub(crate) fn dim(&self) -> usize {
        self.frame.dim()
    }

    pub(crate) fn groups(&self) -> usize {
        self.groups.len()
    }

    /// Reports the nearest state of each group. One beyond the squared distance `reach` may be missed.
    ///
    /// Where `accept` takes an estimate of the squared distance and the bound on its error,
    /// the state is not measured exactly, and not reported.
    #[inline(always)]
    pub(crate) fn search(&self, state: &[f64], reach: f64, mut receiver: impl Receiver) {
        assert_eq!(state.len(), self.dim(), "the state has the wrong dimension");
        SCRATCH.with_borrow_mut(|(query, visits)| {
            query.resize(self.dim(), 0.0);
            if visits.len() < self.most_leaves {
                visits.resize(self.most_leaves, Visit::default());
            }
            dispatch!(self.level, simd => self.search_with(simd, state, reach, query, visits, &mut receiver));
        });
    }

    #[inline(always)]
    fn search_with<S: Simd>(
        &self,
        simd: S,
        state: &[f64],
        reach: f64,
        query: &mut [f32],
        visits: &mut [Visit],
        receiver: &mut impl Receiver,
    ) {
        let slack = self.frame.place(state, query);
        let area = self.frame.scale * self.frame.scale;
        let unit = area.recip();
        let reach = ((reach * area) as f32).min(f32::MAX);
        for (number, group) in self.groups.iter().enumerate() {
            let search = Search::run(simd, &group.tree, query, slack, reach, visits);
            let least = f64::from(search.least);
            if search.least < reach
                && receiver.estimate(number, least * unit, slack.error(least) * unit)
            {
                continue;
            }
            let mut nearest = Neighbour::NONE;
            search.candidates(|position| {
                let candidate = &group.states[position * state.len()..][..state.len()];
                let squared_distance = self.frame.covariance.squared_distance(state, candidate);
                let index = group.tree.rows[position] as usize;
                if (squared_distance, index) < (nearest.squared_distance, nearest.index) {
                    nearest = Neighbour { index, squared_distance };
                }
            });
            receiver.exact(number, nearest);
        }
    }
}

/// What takes the result of a search, group by group.
pub(crate) trait Receiver {
    /// Offers a squared distance that is within `error` of the least. True if that will do.
    fn estimate(&mut self, group: usize, squared_distance: f64, error: f64) -> bool;

    /// Gives the nearest state, of a group whose estimate was not taken.
    fn exact(&mut self, group: usize, nearest: Neighbour);
}

impl Group {
    fn new(states: &[f64], mut rows: Vec<u32>, frame: &Frame) -> Self {
        let dim = frame.dim();
        let state = |row: u32| &states[row as usize * dim..][..dim];
        remove_repeats(&mut rows, state);
        let mut coordinates = vec![0.0; rows.len() * dim];
        for (&row, coordinates) in rows.iter().zip(coordinates.chunks_mut(dim)) {
            frame.place(state(row), coordinates);
        }
        let mut tree = Tree::new(&coordinates, dim);
        drop(coordinates);
        let mut states = Vec::with_capacity(rows.len() * dim);
        for row in &mut tree.rows {
            *row = rows[*row as usize];
            states.extend_from_slice(state(*row));
        }
        Self { tree, states }
    }
}

/// Keeps the first row of each distinct state.
fn remove_repeats<'a>(rows: &mut Vec<u32>, state: impl Fn(u32) -> &'a [f64]) {
    let hashing = DefaultHashBuilder::default();
    let hash = |row: &u32| {
        let mut hasher = hashing.build_hasher();
        // Adding 0 turns −0 into 0, which it equals.
        state(*row).iter().for_each(|x| hasher.write_u64((x + 0.0).to_bits()));
        hasher.finish()
    };
    let mut seen = HashTable::with_capacity(rows.len());
    rows.retain(|&row| match seen.entry(hash(&row), |&other| state(other) == state(row), hash) {
        Entry::Occupied(_) => false,
        Entry::Vacant(entry) => {
            entry.insert(row);
            true
        }
    });
}
