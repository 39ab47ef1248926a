pub(super) const UP: usize = 0;
pub(super) const DOWN: usize = 1;
pub(super) const LEFT: usize = 2;
pub(super) const RIGHT: usize = 3;
/// The two directions at right angles to each.
pub(super) const SIDEWAYS: [[usize; 2]; 4] = [[LEFT, RIGHT], [LEFT, RIGHT], [UP, DOWN], [UP, DOWN]];

/// What lies at one place of a [`Gridworld`](crate::Gridworld).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cell {
    /// `.` on a map.
    Floor,
    /// `#` on a map.
    Wall,
    /// `S` on a map.
    Start,
    /// `G` on a map.
    Goal,
}

/// All that a step reads about one cell.
#[derive(Debug)]
pub(super) struct Place {
    pub(super) position: [f64; 2],
    neighbours: [u32; 4],
}

/// A grid's cells, numbered row by row, and the moves between them.
#[derive(Debug)]
pub(super) struct Layout {
    pub(super) columns: usize,
    pub(super) cells: Vec<Cell>,
    pub(super) places: Vec<Place>,
    pub(super) start: usize,
    pub(super) goal: usize,
}

impl Layout {
    pub(super) fn new(columns: usize, cells: Vec<Cell>, start: usize, goal: usize) -> Self {
        let rows = cells.len() / columns;
        let place = |cell| {
            let (row, column) = (cell / columns, cell % columns);
            let beside = [
                (row > 0).then(|| cell - columns),
                (row + 1 < rows).then(|| cell + columns),
                (column > 0).then(|| cell - 1),
                (column + 1 < columns).then(|| cell + 1),
            ];
            let neighbours =
                beside.map(|to| to.filter(|&to| cells[to] != Cell::Wall).unwrap_or(cell) as u32);
            Place { position: [row as f64, column as f64], neighbours }
        };
        Self { columns, places: (0..cells.len()).map(place).collect(), cells, start, goal }
    }

    /// A square that starts at the bottom left and ends at the top right.
    pub(super) fn square(size: usize, mut cells: Vec<Cell>) -> Self {
        let (start, goal) = (size * (size - 1), size - 1);
        (cells[start], cells[goal]) = (Cell::Start, Cell::Goal);
        Self::new(size, cells, start, goal)
    }

    pub(super) fn rows(&self) -> usize {
        self.cells.len() / self.columns
    }

    pub(super) fn cell_at(&self, state: &[f64]) -> usize {
        state[0] as usize * self.columns + state[1] as usize
    }

    #[inline]
    pub(super) fn neighbour(&self, cell: usize, direction: usize) -> usize {
        self.places[cell].neighbours[direction] as usize
    }

    /// The steps of the shortest route from the start to the goal, if there is one.
    pub(super) fn route(&self) -> Option<usize> {
        let steps = self.distances(self.goal)[self.start];
        steps.is_finite().then_some(steps as usize)
    }

    /// The steps from each cell to `target`, on routes that do not enter the goal before it.
    pub(super) fn distances(&self, target: usize) -> Vec<f64> {
        let mut distances = vec![f64::INFINITY; self.cells.len()];
        distances[target] = 0.0;
        let mut queue = std::collections::VecDeque::from([target]);
        while let Some(cell) = queue.pop_front() {
            for next in self.places[cell].neighbours.map(|next| next as usize) {
                if distances[next].is_infinite() && next != self.goal {
                    distances[next] = distances[cell] + 1.0;
                    queue.push_back(next);
                }
            }
        }
        distances
    }
}
