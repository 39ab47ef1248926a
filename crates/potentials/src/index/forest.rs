//! Groups of states in one frame, which a query searches together.

use std::cell::{Cell, RefCell};

use fearless_simd::{Level, Simd, SimdBase, dispatch};

use super::Neighbour;
use super::distinct::Distinct;
use super::frame::{Frame, Slack};
use super::measure::{Coordinates, Query, Sparse};
use super::points::Points;
use super::search::Room;
use super::tree::Trees;
use crate::Covariance;

#[derive(Clone, Debug)]
pub(crate) struct Forest {
    frame: Frame,
    pub(super) distinct: Distinct,
    /// One for each group.
    pub(super) trees: Trees,
    pub(super) level: Level,
}

// Kept from one search to the next, so that a search need not allocate.
thread_local! {
    static COORDINATES: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
    static ROOM: Cell<Option<Box<Room>>> = const { Cell::new(None) };
}

/// The commonest dimensions get code of their own, with no loop over the axes.
macro_rules! by_dimension {
    ($dim:expr, $fixed:ident => $code:expr, _ => $other:expr) => {
        by_dimension!(@[2, 3, 4, 6, 8] $dim, $fixed => $code, _ => $other)
    };
    (@[$($each:literal),*] $dim:expr, $fixed:ident => $code:expr, _ => $other:expr) => {
        match $dim {
            $($each => {
                const $fixed: usize = $each;
                $code
            })*
            _ => $other,
        }
    };
}

impl Forest {
    /// Indexes each group of rows of the row-major `states`.
    pub(crate) fn new(
        states: &[f64],
        dim: usize,
        groups: &[Vec<u32>],
        covariance: &Covariance,
    ) -> Self {
        let level = Level::new();
        let (distinct, counts) = by_dimension!(dim,
            DIM => Distinct::new(states, DIM, groups),
            _ => Distinct::new(states, dim, groups)
        );
        let frame = Frame::new(states, &distinct.states, dim, covariance);
        let points = by_dimension!(dim,
            DIM => Points::new(&distinct.states, DIM, &frame),
            _ => dispatch!(level, _ => Points::new(&distinct.states, dim, &frame))
        );
        Self { frame, distinct, trees: Trees::new(&points, &counts), level }
    }

    pub(crate) fn dim(&self) -> usize {
        self.frame.dim()
    }

    pub(crate) fn groups(&self) -> usize {
        self.trees.trees.len()
    }

    /// Writes the least squared distance from `state` to each group as single precision sees it,
    /// or `reach` if that is less. Returns how wrong these can be.
    pub(crate) fn estimate(&self, state: &[f64], reach: f64, estimates: &mut [f64]) -> Slack {
        assert_eq!(state.len(), self.dim(), "the state has the wrong dimension");
        by_dimension!(state.len(),
            DIM => dispatch!(self.level, simd => self.estimate_fixed::<_, DIM>(simd, state, reach, estimates)),
            _ => self.estimate_any(state, reach, estimates)
        )
    }

    /// Narrow vectors get no code of their own: for them the loop over the axes is a small part of
    /// the work, and the code is slow to compile.
    #[inline(always)]
    fn estimate_fixed<S: Simd, const DIM: usize>(
        &self,
        simd: S,
        state: &[f64],
        reach: f64,
        estimates: &mut [f64],
    ) -> Slack {
        if const { S::f32s::LEN < 8 } {
            return self.estimate_any(state, reach, estimates);
        }
        let mut coordinates = [0.0; DIM];
        let slack = self.frame.place(state, &mut coordinates);
        self.search(self.query(simd, coordinates), reach, estimates);
        slack
    }

    fn estimate_any(&self, state: &[f64], reach: f64, estimates: &mut [f64]) -> Slack {
        COORDINATES.with_borrow_mut(|coordinates| {
            coordinates.resize(state.len(), 0.0);
            dispatch!(self.level, simd => {
                let slack = self.frame.place(state, coordinates);
                self.search(self.query(simd, Sparse::new(coordinates)), reach, estimates);
                slack
            })
        })
    }

    #[inline(always)]
    fn query<S, C>(&self, simd: S, coordinates: C) -> Query<'_, S, C> {
        Query { simd, trees: &self.trees, coordinates }
    }

    #[inline(always)]
    fn search(
        &self,
        query: Query<'_, impl Simd, impl Coordinates>,
        reach: f64,
        estimates: &mut [f64],
    ) {
        let reach = self.frame.encode(reach);
        if self.trees.height == 0 {
            for (tree, estimate) in self.trees.trees.iter().zip(estimates) {
                *estimate = self.frame.decode(query.scan(tree, reach));
            }
            return;
        }
        let mut room = ROOM.take().unwrap_or_default();
        for (estimate, least) in estimates.iter_mut().zip(query.search(reach, &mut room)) {
            *estimate = self.frame.decode(least);
        }
        ROOM.set(Some(room));
    }

    /// The state of a group that is exactly nearest, given the estimate of its squared distance.
    pub(crate) fn nearest(&self, state: &[f64], group: usize, estimate: f64) -> Neighbour {
        let (Distinct { states, rows }, dim) = (&self.distinct, self.dim());
        let (tree, mut nearest) = (&self.trees.trees[group], Neighbour::NONE);
        let mut measure = |point: usize| {
            let squared_distance =
                self.frame.covariance.squared_distance(state, &states[point * dim..][..dim]);
            let index = rows[point] as usize;
            if (squared_distance, index) < (nearest.squared_distance, nearest.index) {
                nearest = Neighbour { index, squared_distance };
            }
        };
        COORDINATES.with_borrow_mut(|coordinates| {
            coordinates.resize(state.len(), 0.0);
            let bound = self.frame.encode(self.frame.place(state, coordinates).widen(estimate));
            let (coordinates, top) = (Sparse::new(coordinates), tree.top.clone());
            dispatch!(self.level, simd => self.query(simd, coordinates).gather(top, tree.height, bound, &mut measure));
        });
        nearest
    }
}
