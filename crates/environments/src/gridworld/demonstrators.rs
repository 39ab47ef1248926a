use super::Gridworld;
use super::layout::{DOWN, LEFT, RIGHT, UP};
use crate::{Demonstrator, Script};

impl Gridworld {
    /// A scripted player. The good one is optimal, with slip too. The misleading one walks to the
    /// place furthest out of the way, and stays there for as long again.
    pub fn demonstrator(&self, kind: Demonstrator) -> Script {
        let good = || self.descend(self.expected_steps());
        match kind {
            Demonstrator::Good => Script::new(self.spec.horizon(), good()),
            Demonstrator::Noisy => Script::noisy(&self.spec, 0.3, good()),
            Demonstrator::Unfinished => Script::new(self.route.div_ceil(2), good()),
            Demonstrator::Misleading => {
                let distances = self.layout.distances(self.wrong_corner());
                let steps = 2 * (distances[self.layout.start] as usize).max(1);
                Script::new(steps.min(self.spec.horizon()), self.descend(distances))
            }
        }
    }

    /// The path of Wang, Warnell and Stone (2023) on an open grid: along the bottom row to `column`,
    /// then up to the top. Only the last column leads to the goal; any beyond it mean the last.
    pub fn paper_demonstrator(&self, column: usize) -> Script {
        let column = column.min(self.columns() - 1);
        let policy = move |state: &[f64]| if state[1] < column as f64 { RIGHT } else { UP };
        Script::new(column + self.rows() - 1, policy)
    }

    /// The policy that takes the action with the least expected cost.
    fn descend(&self, costs: Vec<f64>) -> impl Fn(&[f64]) -> usize + Send + use<> {
        let grid = self.clone();
        move |state| grid.cheapest(grid.layout.cell_at(state), &costs).1
    }

    fn cheapest(&self, cell: usize, costs: &[f64]) -> (f64, usize) {
        let cost = |action| -> f64 {
            let moves = self.directions(action);
            moves.map(|(chance, way)| chance * costs[self.layout.neighbour(cell, way)]).sum()
        };
        let choices = [RIGHT, UP, LEFT, DOWN].map(|action| (cost(action), action));
        choices.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are actions")
    }

    /// The fewest steps, on average, from each cell to the goal.
    fn expected_steps(&self) -> Vec<f64> {
        let mut steps = self.layout.distances(self.layout.goal);
        // Sweeping outwards from the goal carries each correction across the grid at once.
        let mut order: Vec<_> = (0..steps.len()).filter(|&cell| steps[cell].is_normal()).collect();
        order.sort_by_key(|&cell| steps[cell] as usize);
        // A first guess, which is exact without slip.
        order.iter().for_each(|&cell| steps[cell] /= 1.0 - self.slip);
        loop {
            let mut change = 0.0_f64;
            for &cell in &order {
                let better = 1.0 + self.cheapest(cell, &steps).0;
                change = change.max((better - steps[cell]).abs() / better);
                steps[cell] = better;
            }
            if change < 1e-10 {
                return steps;
            }
        }
    }

    /// The cell that takes the longest detour to visit. Among equals, it is the furthest to one side
    /// of the line from start to goal.
    fn wrong_corner(&self) -> usize {
        let layout = &self.layout;
        let (from_start, to_goal) = (layout.distances(layout.start), layout.distances(layout.goal));
        let position = |cell: usize| layout.places[cell].position.map(|value| value as i64);
        let ([row0, column0], [row1, column1]) = (position(layout.start), position(layout.goal));
        let wrongness = |&cell: &usize| {
            let [row, column] = position(cell);
            let aside = (row - row0) * (column1 - column0) - (column - column0) * (row1 - row0);
            ((from_start[cell] + to_goal[cell]) as usize, aside.abs(), to_goal[cell] as usize)
        };
        let within_reach = (0..from_start.len()).rev().filter(|&cell| from_start[cell].is_finite());
        within_reach.max_by_key(wrongness).unwrap_or(layout.start)
    }
}
