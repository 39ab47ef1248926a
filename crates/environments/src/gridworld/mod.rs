mod demonstrators;
mod layout;
mod map;
mod maze;

use std::sync::Arc;

use demoshape_core::{Dimension, Environment, Model, Outcome, Rng, Spec, Step};

pub use self::layout::Cell;
use self::layout::{Layout, SIDEWAYS};
pub use self::map::MapError;
use crate::TaskError;
use crate::conformance::admits;
use crate::error::check_size;

const MIN_HORIZON: usize = 500;

/// A grid with walls, on which to walk from a start to a goal.
///
/// | | |
/// |---|---|
/// | state | row, column; on the [`paper`](Self::paper)'s grid, also the time step |
/// | actions | 0 up, 1 down, 2 left, 3 right. A move into a wall or off the grid goes nowhere |
/// | reward | −1 a step, and 0 for the step into the goal |
/// | start | the bottom left corner, or a map's `S` |
/// | end | terminates in the top right corner, or a map's `G`; truncated after 8 × the shortest route / (1 − slip) steps, and 500 at least |
#[derive(Clone, Debug)]
pub struct Gridworld {
    spec: Spec,
    layout: Arc<Layout>,
    /// The steps of the shortest route.
    route: usize,
    slip: f64,
    timed: bool,
    /// The cell of the state last written. Working it out from the state would lengthen every step.
    here: usize,
}

impl Gridworld {
    /// The most rows, and the most columns.
    pub const MAX_SIZE: usize = 1_000;
    /// The greatest chance of slipping.
    pub const MAX_SLIP: f64 = 0.9;

    /// A `size` × `size` grid with no walls.
    pub fn open(size: usize) -> Result<Self, TaskError> {
        check_size("a gridworld", size, 2..=Self::MAX_SIZE)?;
        Ok(Self::new(Layout::square(size, vec![Cell::Floor; size * size]), false))
    }

    /// The grid of Wang, Warnell and Stone (2023): open, with the time step in the state, so that
    /// the 500th step terminates an episode. `size` is from 2 to 60.
    pub fn paper(size: usize) -> Result<Self, TaskError> {
        check_size("the paper's gridworld", size, 2..=60)?;
        Ok(Self::new(Layout::square(size, vec![Cell::Floor; size * size]), true))
    }

    /// A `size` × `size` maze of rooms and long walls, with more than one route. `size` is 7 or more.
    pub fn maze(size: usize, seed: u64) -> Result<Self, TaskError> {
        check_size("a maze", size, 7..=Self::MAX_SIZE)?;
        Ok(Self::new(maze::generate(size, &mut Rng::new(seed)), false))
    }

    /// The grid that `map` draws, a line to a row: `#` wall, `.` floor, `S` start, `G` goal.
    pub fn from_map(map: &str) -> Result<Self, MapError> {
        Ok(Self::new(map::parse(map)?, false))
    }

    /// The same grid, on which a move goes to one side or the other with probability `slip`.
    pub fn with_slip(self, slip: f64) -> Result<Self, TaskError> {
        if !(0.0..=Self::MAX_SLIP).contains(&slip) {
            return Err(TaskError::Slip(slip));
        }
        Ok(Self { spec: spec(&self.layout, self.route, slip, self.timed), slip, ..self })
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.layout.rows()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.layout.columns
    }

    /// What lies at a place. Everything off the grid is wall.
    pub fn cell(&self, row: usize, column: usize) -> Cell {
        let inside = row < self.rows() && column < self.columns();
        if inside { self.layout.cells[row * self.columns() + column] } else { Cell::Wall }
    }

    fn new(layout: Layout, timed: bool) -> Self {
        let route = layout.route().expect("every layout is checked or built to have a route");
        let spec = spec(&layout, route, 0.0, timed);
        Self { spec, here: layout.start, layout: Arc::new(layout), route, slip: 0.0, timed }
    }

    /// The directions in which `action` can move, with their probabilities.
    fn directions(&self, action: usize) -> impl Iterator<Item = (f64, usize)> + use<> {
        let sideways = SIDEWAYS[action].map(|side| (self.slip / 2.0, side));
        [(1.0 - self.slip, action)].into_iter().chain(sideways).filter(|&(chance, _)| chance > 0.0)
    }

    /// Writes the state that follows `state` on arriving in `cell`.
    #[inline]
    fn arrive(&self, state: &[f64], cell: usize, next: &mut [f64]) -> Step {
        next[..2].copy_from_slice(&self.layout.places[cell].position);
        let mut out_of_time = false;
        if self.timed {
            next[2] = state[2] + 1.0;
            out_of_time = next[2] >= MIN_HORIZON as f64;
        }
        if cell == self.layout.goal { Step::new(0.0, true) } else { Step::new(-1.0, out_of_time) }
    }

    fn first_state(&self) -> impl Iterator<Item = f64> {
        let position = self.layout.places[self.layout.start].position;
        position.into_iter().chain(self.timed.then_some(0.0))
    }
}

fn spec(layout: &Layout, route: usize, slip: f64, timed: bool) -> Spec {
    let mut dimensions = vec![
        Dimension::integer("row", 0, layout.rows() as i64 - 1),
        Dimension::integer("column", 0, layout.columns as i64 - 1),
    ];
    let (name, horizon) = if timed {
        dimensions.push(Dimension::clock(MIN_HORIZON));
        ("paper-gridworld", MIN_HORIZON)
    } else {
        ("gridworld", MIN_HORIZON.max((8.0 * route as f64 / (1.0 - slip)) as usize))
    };
    Spec::new(name, dimensions, 4, horizon).expect("a layout has cells")
}

impl Environment for Gridworld {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, _: &mut Rng, state: &mut [f64]) {
        self.here = self.layout.start;
        state.iter_mut().zip(self.first_state()).for_each(|(slot, value)| *slot = value);
    }

    #[inline]
    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        debug_assert_eq!(self.layout.cell_at(state), self.here, "not the state last written");
        let slips = self.slip > 0.0 && rng.chance(self.slip);
        let direction = if slips { SIDEWAYS[action][rng.below(2)] } else { action };
        self.here = self.layout.neighbour(self.here, direction);
        self.arrive(state, self.here, next)
    }

    fn model(&self) -> Option<&dyn Model> {
        Some(self)
    }
}

impl Model for Gridworld {
    fn outcomes(&self, state: &[f64], action: usize, visit: &mut dyn FnMut(Outcome<'_>)) {
        if !admits(&self.spec, state, action) {
            return;
        }
        let cell = self.layout.cell_at(state);
        if self.layout.cells[cell] == Cell::Wall {
            return;
        }
        let next = &mut [0.0; 3][..state.len()];
        for (probability, direction) in self.directions(action) {
            let Step { reward, status } =
                self.arrive(state, self.layout.neighbour(cell, direction), next);
            visit(Outcome { probability, next, reward, terminated: status.ends_episode() });
        }
    }

    fn can_start(&self, state: &[f64]) -> bool {
        self.first_state().eq(state.iter().copied())
    }

    fn starts(&self) -> Option<Vec<(f64, Vec<f64>)>> {
        Some(vec![(1.0, self.first_state().collect())])
    }
}
