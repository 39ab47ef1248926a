use super::lanes::{Lanes, WIDTH};
use super::mode::Mode;
use super::weights::{View, Weights};
use crate::{Features, Prior};

/// A buffer for one [`View`].
#[derive(Clone)]
pub(super) struct Encoded {
    rows: Box<[u32]>,
    added: Box<[Lanes]>,
}

impl Encoded {
    /// Becomes what `other` is, which may then hold anything.
    #[inline(always)]
    pub(super) fn take_from(&mut self, other: &mut Self, mode: Mode, is_one_row: bool) {
        if is_one_row && !mode.has_added {
            self.rows[0] = other.rows[0];
        } else {
            std::mem::swap(self, other);
        }
    }

    #[inline(always)]
    pub(super) fn view(&self, active: usize) -> View<'_> {
        View { rows: &self.rows[..active], added: &self.added }
    }
}

/// Turns a state into its rows of weights, and gives new rows their first values.
pub(super) struct Encoder<F> {
    pub(super) features: F,
    pub(super) prior: Prior,
    initial: f64,
    indices: Box<[u64]>,
    centre: Box<[f64]>,
}

impl<F: Features> Encoder<F> {
    pub(super) fn new(features: F, prior: Prior, initial: f64) -> Self {
        let (indices, centre) =
            (vec![0; features.active()].into(), vec![0.0; features.state_dim()].into());
        Self { features, prior, initial, indices, centre }
    }

    /// How many groups of lanes an added potential takes.
    pub(super) fn added_groups(&self) -> usize {
        match &self.prior {
            Prior::Added(potential) => potential.actions().div_ceil(WIDTH),
            _ => 0,
        }
    }

    pub(super) fn buffer(&self) -> Encoded {
        Encoded {
            rows: vec![0; self.features.active()].into(),
            added: vec![[0.0; WIDTH]; self.added_groups()].into(),
        }
    }

    #[inline(always)]
    pub(super) fn encode(
        &mut self,
        mode: Mode,
        state: &[f64],
        weights: &mut Weights,
        encoded: &mut Encoded,
    ) {
        let active = self.features.active();
        self.features.write(state, &mut self.indices[..active]);
        for (slot, row) in encoded.rows[..active].iter_mut().enumerate() {
            *row = weights
                .rows
                .get(self.indices[slot])
                .unwrap_or_else(|| self.add_row(state, slot, weights));
        }
        if mode.has_added
            && let Prior::Added(potential) = &self.prior
        {
            potential.write(state, &mut encoded.added.as_flattened_mut()[..potential.actions()]);
        }
    }

    /// A row's first values do not depend on which visit comes first, so evaluation may add it.
    #[cold]
    fn add_row(&mut self, state: &[f64], slot: usize, weights: &mut Weights) -> u32 {
        let (row, values) = weights.add_row(self.indices[slot]);
        if let Prior::Initial(potential) = &self.prior {
            self.centre.copy_from_slice(state);
            self.features.centre(slot, &mut self.centre);
            potential.write(&self.centre, values);
        }
        for value in values {
            *value = (self.initial + *value) / self.features.active() as f64;
        }
        row
    }
}
