//! Groups of states in one frame, which a query searches together.

use std::cell::{Cell, RefCell};

use fearless_simd::{Level, Simd, SimdBase, dispatch};

use super::Neighbour;
use super::frame::{Frame, Slack};
use super::group::Group;
use super::measure::{Coordinates, Query, Sparse};
use super::tree::{Lanes, Node, PADDING};
use crate::Covariance;

#[derive(Clone, Debug)]
pub(crate) struct Forest {
    frame: Frame,
    pub(super) groups: Vec<Group>,
    /// The vectors of box distances that a search keeps.
    room: usize,
    pub(super) level: Level,
}

// Kept from one search to the next, so that a search need not allocate.
thread_local! {
    static COORDINATES: RefCell<Vec<f32>> = const { RefCell::new(Vec::new()) };
    static ROOM: Cell<Vec<Lanes>> = const { Cell::new(Vec::new()) };
}

impl Forest {
    /// Indexes each group of rows of the row-major `states`.
    pub(crate) fn new(
        states: &[f64],
        dim: usize,
        groups: &[Vec<u32>],
        covariance: &Covariance,
    ) -> Self {
        let frame = Frame::new(states, dim, covariance);
        let groups = Group::all(states, groups, &frame);
        let room = groups.iter().flat_map(|group| &group.tree.root).map(Node::room).sum();
        Self { frame, groups, room, level: Level::new() }
    }

    pub(crate) fn dim(&self) -> usize {
        self.frame.dim()
    }

    pub(crate) fn groups(&self) -> usize {
        self.groups.len()
    }

    /// Writes the least squared distance from `state` to each group as single precision sees it,
    /// or `reach` if that is less. Returns how wrong these can be.
    pub(crate) fn estimate(&self, state: &[f64], reach: f64, estimates: &mut [f64]) -> Slack {
        assert_eq!(state.len(), self.dim(), "the state has the wrong dimension");
        match state.len() {
            2 => {
                dispatch!(self.level, simd => self.estimate_fixed::<_, 2>(simd, state, reach, estimates))
            }
            3 => {
                dispatch!(self.level, simd => self.estimate_fixed::<_, 3>(simd, state, reach, estimates))
            }
            4 => {
                dispatch!(self.level, simd => self.estimate_fixed::<_, 4>(simd, state, reach, estimates))
            }
            6 => {
                dispatch!(self.level, simd => self.estimate_fixed::<_, 6>(simd, state, reach, estimates))
            }
            8 => {
                dispatch!(self.level, simd => self.estimate_fixed::<_, 8>(simd, state, reach, estimates))
            }
            _ => self.estimate_any(state, reach, estimates),
        }
    }

    /// The commonest dimensions get code of their own, with no loop over the axes. Narrow vectors
    /// do not: for them the loop is a small part of the work, and the code is slow to compile.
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
        self.search(Query { simd, coordinates }, reach, estimates);
        slack
    }

    fn estimate_any(&self, state: &[f64], reach: f64, estimates: &mut [f64]) -> Slack {
        self.with_coordinates(state, |coordinates, slack| {
            dispatch!(self.level, simd => self.search(Query { simd, coordinates }, reach, estimates));
            slack
        })
    }

    fn with_coordinates<T>(&self, state: &[f64], search: impl FnOnce(Sparse<'_>, Slack) -> T) -> T {
        COORDINATES.with_borrow_mut(|coordinates| {
            coordinates.resize(state.len(), 0.0);
            let slack = self.frame.place(state, coordinates);
            search(Sparse::new(coordinates), slack)
        })
    }

    #[inline(always)]
    fn search(&self, query: Query<impl Simd, impl Coordinates>, reach: f64, estimates: &mut [f64]) {
        let reach = self.frame.encode(reach);
        if self.room == 0 {
            for (Group { tree, .. }, estimate) in self.groups.iter().zip(estimates) {
                *estimate = self.frame.decode(query.scan(tree, reach));
            }
            return;
        }
        let mut room = ROOM.take();
        if room.len() < self.room {
            room.resize(self.room, PADDING);
        }
        // Probes have no branch that is hard to guess, so those of all the trees overlap in time.
        let mut start = 0;
        for (Group { tree, .. }, least) in self.groups.iter().zip(&mut *estimates) {
            *least = f64::from(match &tree.root {
                Some(root) => query.probe(tree, root, reach, &mut room[start..]),
                None => query.scan(tree, reach),
            });
            start += tree.root.as_ref().map_or(0, |root| root.width);
        }
        // In reverse, so that a sweep overwrites only what earlier ones have finished with.
        for (Group { tree, .. }, estimate) in self.groups.iter().zip(estimates).rev() {
            let mut least = *estimate as f32;
            if let Some(root) = &tree.root {
                start -= root.width;
                least = query.sweep(tree, root, least, &mut room[start..]);
            }
            *estimate = self.frame.decode(least);
        }
        ROOM.set(room);
    }

    /// The state of a group that is exactly nearest, given the estimate of its squared distance.
    pub(crate) fn nearest(&self, state: &[f64], group: usize, estimate: f64) -> Neighbour {
        let (Group { tree, states }, dim) = (&self.groups[group], self.dim());
        let mut nearest = Neighbour::NONE;
        let mut measure = |position: usize| {
            let squared_distance =
                self.frame.covariance.squared_distance(state, &states[position * dim..][..dim]);
            let index = tree.rows[position] as usize;
            if (squared_distance, index) < (nearest.squared_distance, nearest.index) {
                nearest = Neighbour { index, squared_distance };
            }
        };
        self.with_coordinates(state, |coordinates, slack| {
            let bound = self.frame.encode(slack.widen(estimate));
            dispatch!(self.level, simd => Query { simd, coordinates }.gather(tree, bound, &mut measure));
        });
        nearest
    }
}
