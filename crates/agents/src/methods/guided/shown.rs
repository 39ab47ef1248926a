use demoshape_core::Dimension;
use demoshape_potentials::{Index, Potential};
use rustc_hash::FxHashMap;

use super::demonstrated::{LABEL_SCALE, REACH, scales};

/// Advice of 0 for the action taken most often in the nearest demonstrated state, and −1
/// for the others. A state whose labels were never seen gets none.
pub(super) struct Shown {
    index: Index,
    /// By the row of a state's first visit.
    leaders: Vec<usize>,
    state_dim: usize,
    actions: usize,
}

impl Shown {
    /// Of actions taken equally often, the latest leads: the others only led back to that state.
    pub(super) fn new<'a>(
        pairs: impl Iterator<Item = (&'a [f64], usize)>,
        dimensions: &[Dimension],
        actions: usize,
    ) -> Option<Self> {
        let (states, taken): (Vec<&[f64]>, Vec<usize>) = pairs.unzip();
        let index = Index::scaled(&states.concat(), &scales(dimensions, LABEL_SCALE)).ok()?;
        let (mut leaders, mut votes) =
            (taken.clone(), FxHashMap::<(usize, usize), usize>::default());
        for (state, action) in states.into_iter().zip(taken) {
            let row = index.nearest(state).index;
            *votes.entry((row, action)).or_default() += 1;
            if votes.get(&(row, action)) >= votes.get(&(row, leaders[row])) {
                leaders[row] = action;
            }
        }
        Some(Self { index, leaders, state_dim: dimensions.len(), actions })
    }
}

impl Potential for Shown {
    fn state_dim(&self) -> usize {
        self.state_dim
    }

    fn actions(&self) -> usize {
        self.actions
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        let nearest = self.index.nearest(state);
        values.fill(if nearest.squared_distance <= REACH * REACH { -1.0 } else { 0.0 });
        values[self.leaders[nearest.index]] = 0.0;
    }
}
