use super::{Cell, Gridworld, Layout};

/// Why a text is not a map. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum MapError {
    /// A character, at a line and column, that stands for no cell.
    #[error(
        "line {1}, column {2} of the map: {0:?} is not a cell\n\
         help: use # for a wall, . for floor, S for the start and G for the goal"
    )]
    Character(char, usize, usize),
    /// A line, with its number of cells, that differs from the first row's.
    #[error("line {0} of the map has {1} cells, but its first row has {2}")]
    Ragged(usize, usize, usize),
    /// A second `S` or `G`, at a line and column.
    #[error("line {1}, column {2} of the map: a second {0}, but a map has only one")]
    Repeated(char, usize, usize),
    /// No `S`, or no `G`.
    #[error("the map has no {0}\nhelp: mark the start with S and the goal with G")]
    Missing(char),
    /// No route.
    #[error("walls cut the map's goal off from its start")]
    Unreachable,
    /// The line at which the map passes the limit.
    #[error(
        "line {0} of the map: a map has at most {max} rows and {max} columns",
        max = Gridworld::MAX_SIZE
    )]
    TooLarge(usize),
}

/// Reads a map. Blanks around a row, and blank lines around the map, are not part of it.
pub(super) fn parse(map: &str) -> Result<Layout, MapError> {
    let lines = map.trim_start_matches('\u{feff}').trim_end().lines().zip(1..);
    let rows = lines.skip_while(|(text, _)| text.trim().is_empty());
    let (mut cells, mut width, mut start, mut goal) = (Vec::new(), None, None, None);
    for (row, (text, line)) in rows.enumerate() {
        let indent = text.chars().take_while(|symbol| symbol.is_whitespace()).count();
        let before = cells.len();
        for (index, symbol) in text.trim().chars().enumerate() {
            if row.max(index) >= Gridworld::MAX_SIZE {
                return Err(MapError::TooLarge(line));
            }
            let column = indent + index + 1;
            let (cell, is_repeat) = match symbol {
                '.' => (Cell::Floor, false),
                '#' => (Cell::Wall, false),
                'S' | 's' => (Cell::Start, start.replace(cells.len()).is_some()),
                'G' | 'g' => (Cell::Goal, goal.replace(cells.len()).is_some()),
                _ => return Err(MapError::Character(symbol, line, column)),
            };
            if is_repeat {
                return Err(MapError::Repeated(symbol, line, column));
            }
            cells.push(cell);
        }
        let found = cells.len() - before;
        let expected = *width.get_or_insert(found);
        if found != expected {
            return Err(MapError::Ragged(line, found, expected));
        }
    }
    let (width, start) = width.zip(start).ok_or(MapError::Missing('S'))?;
    let layout = Layout::new(width, cells, start, goal.ok_or(MapError::Missing('G'))?);
    layout.route().ok_or(MapError::Unreachable)?;
    Ok(layout)
}
