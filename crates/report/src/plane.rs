//! Two dimensions of a task's states as the cells of a picture.

use std::ops::Range;

use demoshape_core::{Demonstrations, Dimension, Kind};
use demoshape_environments::Cell;
use demoshape_potentials::Potential;

use super::axis::{Axis, Scale, extent};
use demoshape_experiments::{Builtin, Experiment, Result, Run};

/// The most cells along a dimension of whole numbers, and the cells along a real one.
const MOST_CELLS: usize = 1_000;
const REAL_CELLS: usize = 50;
/// How much play is drawn.
const MOST_PATHS: usize = 10;
const MOST_POINTS: usize = 2_048;
const MOST_DOTS: usize = 300;

/// One side of the picture.
pub(crate) struct Side {
    /// Its place in a state.
    index: usize,
    pub(crate) cells: usize,
    pub(crate) axis: Axis,
}

/// Cells are numbered row by row from the top left.
pub struct Plane<'a> {
    pub(crate) experiment: &'a Experiment,
    pub(crate) x: Side,
    pub(crate) y: Side,
}

impl Side {
    fn new(index: usize, Dimension { name, kind, .. }: &Dimension, [low, high]: [f64; 2]) -> Self {
        if *kind == Kind::Real {
            let axis = Axis::covering(name, Scale::Linear, 0.0, [low, high]);
            return Self { index, cells: REAL_CELLS, axis };
        }
        let axis = Axis::covering(name, Scale::Whole, 0.0, [low - 0.5, high + 0.5]);
        Self { index, cells: ((high - low + 1.0) as usize).min(MOST_CELLS), axis }
    }

    fn cell(&self, state: &[f64]) -> usize {
        ((self.axis.share(state[self.index]) * self.cells as f64) as usize).min(self.cells - 1)
    }

    /// Whether a step between them is a move, and not a jump such as that of an angle which wraps.
    fn are_near(&self, a: &[f64], b: &[f64]) -> bool {
        self.cell(a).abs_diff(self.cell(b)) <= self.cells.div_ceil(4)
    }

    fn write_centre(&self, cell: usize, state: &mut [f64]) {
        let Range { start, end } = self.axis.range;
        let centre = start + (end - start) * (cell as f64 + 0.5) / self.cells as f64;
        state[self.index] = if self.axis.scale == Scale::Whole { centre.round() } else { centre };
    }
}

impl<'a> Plane<'a> {
    /// The plane of a task that has two dimensions besides any clock.
    pub fn of(experiment: &'a Experiment) -> Option<Self> {
        let dimensions = experiment.dimensions().iter().enumerate();
        let recorded = experiment.demonstrations().states().chunks(dimensions.len());
        let side = |(index, &Dimension { low, high, .. })| {
            let bounds = [low, high].into_iter().chain(recorded.clone().map(|state| state[index]));
            Some((index, extent(bounds)?))
        };
        let sides: Vec<_> = dimensions.filter(|(_, it)| it.kind != Kind::Clock).collect();
        let [x, y] = <[_; 2]>::try_from(sides).ok()?.map(side);
        let mut plane = Self::across(experiment, [x?, y?]);
        if let Some(Builtin::Gridworld(_)) = experiment.task().builtin() {
            // As on its map, rows run down the page.
            std::mem::swap(&mut plane.x, &mut plane.y);
            plane.y.axis.range = plane.y.axis.range.end..plane.y.axis.range.start;
        }
        Some(plane)
    }

    /// The plane of any two dimensions, each from its least to its greatest value.
    pub(crate) fn across(experiment: &'a Experiment, sides: [(usize, [f64; 2]); 2]) -> Self {
        let [x, y] =
            sides.map(|(index, ends)| Side::new(index, &experiment.dimensions()[index], ends));
        Self { experiment, x, y }
    }

    /// What lies in each cell. Only a gridworld has more than floor.
    pub(crate) fn terrain(&self) -> Vec<Cell> {
        let at = |cell| match self.experiment.task().builtin() {
            Some(Builtin::Gridworld(grid)) => grid.cell(cell / self.x.cells, cell % self.x.cells),
            _ => Cell::Floor,
        };
        (0..self.x.cells * self.y.cells).map(at).collect()
    }

    /// A state in the middle of a cell, at time 0.
    pub(crate) fn centre(&self, cell: usize) -> Vec<f64> {
        let mut state = vec![0.0; self.experiment.dimensions().len()];
        self.x.write_centre(cell % self.x.cells, &mut state);
        self.y.write_centre(self.y.cells - 1 - cell / self.x.cells, &mut state);
        state
    }

    pub(crate) fn point(&self, state: &[f64]) -> (f64, f64) {
        (state[self.x.index], state[self.y.index])
    }

    /// maxₐ Φ(s, a) in each cell.
    pub(crate) fn potential(&self, potential: &dyn Potential) -> Result<Vec<f64>> {
        let cells = 0..self.x.cells * self.y.cells;
        let values =
            potential.lookup_batch(&cells.flat_map(|it| self.centre(it)).collect::<Vec<_>>())?;
        let best = |values: &[f64]| values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        Ok(values.chunks(potential.actions()).map(best).collect())
    }

    /// How often the first `steps` steps of `run` arrived in each cell, from training it again.
    pub(crate) fn visits(&self, run: &Run, steps: u64) -> Result<Vec<f64>> {
        let mut agent = self.experiment.agent(&run.method, run.seed)?;
        let mut runner = self.experiment.runner(run.seed);
        let mut visits = vec![0.0; self.x.cells * self.y.cells];
        for _ in 0..steps {
            let state = runner.step(&mut *agent).next;
            let row = self.y.cells - 1 - self.y.cell(state);
            visits[row * self.x.cells + self.x.cell(state)] += 1.0;
        }
        Ok(visits)
    }

    /// A bounded sample of some play: paths, or lone points where joining them would mislead.
    pub(crate) fn paths(&self, demonstrations: &'a Demonstrations) -> Vec<Vec<(f64, f64)>> {
        let (mut paths, mut left) = (Vec::new(), MOST_POINTS);
        let states = |states: &'a [f64]| states.chunks(demonstrations.state_dim());
        for episode in demonstrations.episodes().take(MOST_PATHS) {
            let episode: Vec<_> = states(episode.states).collect();
            let Some(rest) = left.checked_sub(episode.len()) else { break };
            let stretches = episode.chunk_by(|a, b| self.x.are_near(a, b) && self.y.are_near(a, b));
            paths
                .extend(stretches.map(|path| path.iter().map(|state| self.point(state)).collect()));
            left = rest;
        }
        if demonstrations.is_ordered() && !paths.is_empty() {
            return paths;
        }
        let all = demonstrations.episodes().flat_map(|episode| states(episode.states));
        let gap = all.clone().count().div_ceil(MOST_DOTS).max(1);
        all.step_by(gap).map(|state| vec![self.point(state)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::{compared, experiment};

    fn corridor() -> Experiment {
        let settings = "methods = 'similarity,imitation'\nseeds = 1\nsteps = 100";
        experiment("gridworld", &format!("{settings}\ndemo.by = 'good'\ntask.map = \"S#G\\n...\""))
    }

    #[test]
    fn a_grid_is_pictured_as_on_its_map() {
        let experiment = corridor();
        let plane = Plane::of(&experiment).unwrap();
        assert_eq!(plane.terrain()[..3], [Cell::Start, Cell::Wall, Cell::Goal]);
        assert_eq!([plane.centre(2), plane.centre(3)], [[0.0, 2.0], [1.0, 0.0]]);

        let similarity = experiment.potential("similarity").unwrap().unwrap();
        let is_shown = plane.potential(&*similarity).unwrap().into_iter().map(|it| it > 0.99);
        assert_eq!(is_shown.collect::<Vec<_>>(), [true, false, false, true, true, true]);
    }

    #[test]
    fn visits_count_the_cells_that_steps_arrive_in() {
        let experiment = corridor();
        let imitation = &compared(&experiment).runs[1];
        let visits = Plane::of(&experiment).unwrap().visits(imitation, 9).unwrap();
        assert_eq!(visits, [0.0, 0.0, 2.0, 3.0, 2.0, 2.0]);
    }

    #[test]
    fn real_values_grow_rightwards_and_upwards() {
        let experiment = experiment("mountaincar", "methods = 'plain'");
        let top_left = Plane::of(&experiment).unwrap().centre(0);
        assert!(top_left[0] < -1.15 && top_left[1] > 0.065, "{top_left:?}");
    }
}
