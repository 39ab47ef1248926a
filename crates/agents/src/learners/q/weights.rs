//! Weights, with replacing traces that cost nothing to decay.
//!
//! Q(λ) adds δₜ · e to every traced weight at every step, and then multiplies e by γλ. Since all
//! traces decay alike, we instead keep one running sum, Σ δₜ (γλ)ᵗ, store each trace divided by the
//! decay at the time it was set, and read a weight as `stored + trace · sum`. A step then touches
//! only the active features. Before the decay costs precision, the sum is settled into the weights.

use super::Settings;
use super::lanes::{Lanes, WIDTH, add_scaled, largest};
use super::mode::Mode;
use super::rows::{Rows, UNUSED};
use crate::error::MEMORY_LIMIT;

/// Traces are settled when they have decayed by this factor, and dropped at its square.
const SETTLE_AT: f64 = 1.0 / 65_536.0;

/// The most bytes reserved for a row for every feature. Larger spaces are hashed.
const DENSE_BYTES: u64 = 1 << 29;

/// A state as the learner sees it: its rows of weights, and any potential added to them.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub(super) rows: &'a [u32],
    pub(super) added: &'a [Lanes],
}

pub(super) struct Weights {
    pub(super) rows: Rows,
    /// For each row, its weights, then its traces if there are any, then its visits if α falls.
    cells: Vec<Lanes>,
    actions: usize,
    groups: usize,
    stride: usize,
    /// For each action, the share of its updates that every action takes.
    shares: Box<[Lanes]>,
    alpha: f64,
    alpha_decay: f64,
    trace_decay: f64,
    traced: Vec<u32>,
    decay: f64,
    sum: f64,
}

impl Weights {
    pub(super) fn new(features: u64, active: usize, actions: usize, settings: &Settings) -> Self {
        let groups = actions.div_ceil(WIDTH);
        let trace_decay = settings.gamma * settings.lambda;
        let stride =
            groups * (1 + usize::from(trace_decay > 0.0) + usize::from(settings.alpha_decay > 0.0));
        let dense = (features <= DENSE_BYTES / (stride * size_of::<Lanes>()) as u64)
            .then_some(features as usize);
        // Reserved pages cost nothing until they are written, and spare a step any allocation.
        let reserved = dense.unwrap_or(0);
        let mut cells = Vec::with_capacity((reserved + 1) * stride);
        cells.resize(stride, [0.0; WIDTH]);

        let mut shares = vec![[settings.sharing; WIDTH]; actions * groups];
        for (action, shares) in shares.chunks_mut(groups).enumerate() {
            shares.as_flattened_mut()[action] = 1.0;
        }
        Self {
            rows: Rows::new(dense),
            cells,
            actions,
            groups,
            stride,
            shares: shares.into(),
            alpha: settings.alpha / active as f64,
            alpha_decay: settings.alpha_decay,
            trace_decay,
            traced: Vec::with_capacity(if trace_decay > 0.0 { reserved + active } else { 0 }),
            decay: 1.0,
            sum: 0.0,
        }
    }

    #[inline(always)]
    pub(super) fn has_traces(&self) -> bool {
        self.trace_decay > 0.0
    }

    /// Whether it has reached the limit, at 32 bytes for finding a row.
    pub(super) fn is_full(&self) -> bool {
        let bytes = size_of_val(&self.cells[..]) + 32 * (self.cells.len() / self.stride);
        bytes as u128 >= MEMORY_LIMIT
    }

    /// Gives `feature` a row, and returns it with its weights for the caller to fill. Once it is
    /// full, all new features share a spare row.
    pub(super) fn add_row(&mut self, feature: u64) -> (u32, &mut [f64]) {
        let row = if self.is_full() { UNUSED } else { self.cells.len() as u32 };
        let start = row as usize;
        if row != UNUSED {
            self.rows.insert(feature, row);
            self.cells.resize(start + self.stride, [0.0; WIDTH]);
        }
        let (weights, padding) =
            self.cells[start..][..self.groups].as_flattened_mut().split_at_mut(self.actions);
        padding.fill(f64::NEG_INFINITY);
        (row, weights)
    }

    /// Writes Q(s, ·).
    #[inline(always)]
    pub(super) fn values(&self, mode: Mode, state: View<'_>, values: &mut [Lanes]) {
        let groups = mode.groups;
        for (group, values) in values[..groups].iter_mut().enumerate() {
            let cells = &self.cells[group..];
            // Adding to −0 changes nothing, so the sum over one row compiles to a load.
            let (mut stored, mut traces) = ([-0.0; WIDTH], [-0.0; WIDTH]);
            if mode.has_traces {
                for &row in state.rows {
                    let cells = &cells[row as usize..row as usize + groups + 1];
                    stored = add_scaled(stored, 1.0, cells[0]);
                    traces = add_scaled(traces, 1.0, cells[groups]);
                }
                stored = add_scaled(stored, self.sum, traces);
            } else {
                for &row in state.rows {
                    stored = add_scaled(stored, 1.0, cells[row as usize]);
                }
            }
            *values =
                if mode.has_added { add_scaled(stored, 1.0, state.added[group]) } else { stored };
        }
    }

    /// The step size for this visit to `action` in `row`.
    #[inline(always)]
    fn step_size(&mut self, row: usize, action: usize) -> f64 {
        if self.alpha_decay == 0.0 {
            return self.alpha;
        }
        let visits =
            &mut self.cells[row + self.stride - self.groups + action / WIDTH][action % WIDTH];
        let root = (1.0 + self.alpha_decay * *visits).sqrt();
        *visits += 1.0;
        self.alpha / (root * root.sqrt())
    }

    /// w ← w + αδ for one state and action.
    #[inline(always)]
    pub(super) fn update_once(&mut self, groups: usize, rows: &[u32], action: usize, error: f64) {
        for &row in rows {
            let (row, change) = (row as usize, self.step_size(row as usize, action) * error);
            let shares = &self.shares[action * groups..(action + 1) * groups];
            for (weights, &shares) in self.cells[row..row + groups].iter_mut().zip(shares) {
                *weights = add_scaled(*weights, change, shares);
            }
        }
    }

    /// e(s, a) ← 1, then w ← w + αδe and e ← γλe everywhere.
    #[inline(always)]
    pub(super) fn update(&mut self, mode: Mode, rows: &[u32], action: usize, error: f64) {
        let groups = mode.groups;
        if !mode.has_traces {
            return self.update_once(groups, rows, action, error);
        }
        let (sum, growth, mut listed) = (self.sum, 1.0 / self.decay, self.traced.len());
        // Which rows are new cannot be predicted, so each is written down and only those are kept.
        self.traced.extend(rows);
        for &row in rows {
            let (row, trace) = (row as usize, self.step_size(row as usize, action) * growth);
            let shares = &self.shares[action * groups..(action + 1) * groups];
            let (weights, traces) = self.cells[row..row + 2 * groups].split_at_mut(groups);
            let was_traced =
                traces.as_flattened().iter().fold(0, |bits, it| bits | it.to_bits()) != 0;
            for ((weights, traces), shares) in weights.iter_mut().zip(traces).zip(shares) {
                let replaced = shares.map(|share| share * trace);
                *weights = add_scaled(*weights, sum, add_scaled(*traces, -1.0, replaced));
                *traces = replaced;
            }
            self.traced[listed] = row as u32;
            listed += usize::from(!was_traced);
        }
        self.traced.truncate(listed);
        self.sum += error * self.decay;
        self.decay *= self.trace_decay;
        if self.decay < SETTLE_AT {
            self.settle(groups, self.decay);
        }
    }

    /// e ← 0 everywhere.
    #[inline(always)]
    pub(super) fn cut_traces(&mut self, mode: Mode) {
        if mode.has_traces {
            self.settle(mode.groups, 0.0);
        }
    }

    /// Moves the running sum into the weights, and multiplies the stored traces by `decay`.
    #[inline(always)]
    fn settle(&mut self, groups: usize, decay: f64) {
        let (least, sum, mut kept) = (self.alpha * SETTLE_AT * SETTLE_AT, self.sum, 0);
        let (cells, traced) = (&mut self.cells[..], &mut self.traced[..]);
        for position in 0..traced.len() {
            let row = traced[position] as usize;
            let (weights, traces) = cells[row..row + 2 * groups].split_at_mut(groups);
            let lives = largest(traces) * decay > least;
            let factor = if lives { decay } else { 0.0 };
            for (weights, traces) in weights.iter_mut().zip(traces) {
                *weights = add_scaled(*weights, sum, *traces);
                *traces = traces.map(|trace| trace * factor);
            }
            traced[kept] = row as u32;
            kept += usize::from(lives);
        }
        self.traced.truncate(kept);
        (self.decay, self.sum) = (1.0, 0.0);
    }

    /// Every row's weights and visits, in the order of [`Rows::features`].
    pub(super) fn export(&self) -> (Vec<f64>, Vec<f64>) {
        let (mut weights, mut visits) = (Vec::new(), Vec::new());
        let mut values = vec![[0.0; WIDTH]; self.groups];
        let mode = Mode { groups: self.groups, has_traces: self.has_traces(), ..Mode::ONE_STEP };
        for row in (self.stride..self.cells.len()).step_by(self.stride) {
            self.values(mode, View { rows: &[row as u32], added: &[] }, &mut values);
            weights.extend(&values.as_flattened()[..self.actions]);
            if self.alpha_decay > 0.0 {
                visits.extend(
                    &self.cells[row + self.stride - self.groups..].as_flattened()[..self.actions],
                );
            }
        }
        (weights, visits)
    }

    /// Adds the rows that [`Self::export`] gave. `visits` is empty if α is constant.
    pub(super) fn import(&mut self, features: &[u64], weights: &[f64], visits: &[f64]) {
        let mut visits = visits.chunks(self.actions);
        for (&feature, weights) in features.iter().zip(weights.chunks(self.actions)) {
            let (row, written) = self.add_row(feature);
            written.copy_from_slice(weights);
            if let Some(visits) = visits.next() {
                let counts = &mut self.cells[row as usize + self.stride - self.groups..];
                counts.as_flattened_mut()[..self.actions].copy_from_slice(visits);
            }
        }
    }

    /// The row of the `position`th feature to get one.
    pub(super) fn row_at(&self, position: u32) -> u32 {
        (position + 1) * self.stride as u32
    }

    /// The inverse of [`Self::row_at`].
    pub(super) fn position_of(&self, row: u32) -> u32 {
        row / self.stride as u32 - 1
    }
}
