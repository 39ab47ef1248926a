//! The tiles of a level, and where its enemies wait.

use super::Platformer;

const TILE: f64 = Platformer::TILE;
const COLUMNS: usize = Platformer::COLUMNS as usize;
const ROWS: usize = Platformer::ROWS as usize;

/// What a block gives when it is hit from below.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prize {
    /// This many coins, one a hit.
    Coins(u8),
    /// A mushroom for a small player, and otherwise a flower.
    PowerUp,
}

/// One square of a level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Nothing.
    Sky,
    /// Solid terrain.
    Ground,
    /// The side of a hill, which is only scenery.
    Hill,
    /// The top of a hill: it can be stood on, and passed from below.
    Platform,
    /// Part of a pipe.
    Pipe,
    /// A loose coin.
    Coin,
    /// A brick. One with no prize breaks when a large player hits it.
    Brick(Option<Prize>),
    /// A block that shows that it holds a prize.
    Bonus(Prize),
    /// A block that has given its prize.
    Spent,
}

/// The column or row that holds a coordinate.
#[inline]
pub(super) fn cell(pixels: f64) -> i32 {
    // From 2¹⁶ to 2¹⁷, the bits of a float above the lowest 40 count sixteens. That makes this
    // `floor(pixels / 16)` in three instructions, where `floor` itself can be a library call.
    let sixteens = |number: f64| (number.to_bits() >> 40) as i32;
    const ORIGIN: f64 = 1.5 * 65536.0;
    sixteens(ORIGIN + pixels) - sixteens(ORIGIN)
}

/// The left edge of a column, or the top of a row.
#[inline]
pub(super) fn edge(cell: i32) -> f64 {
    f64::from(cell) * TILE
}

/// A set of rows, a bit each, so that one `&` tests a body's whole side.
pub(super) type Rows = u16;

/// The rows from `top` to `bottom`, less any above the level.
#[inline]
pub(super) fn rows(top: i32, bottom: i32) -> Rows {
    // Nothing gets 32 rows above the level, nor below it at all.
    (((2_u64 << (bottom + 32)) - (1 << (top + 32))) >> 32) as Rows
}

/// Which rows of one column hold what.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Column {
    pub(super) solid: Rows,
    /// What can be stood on: solid tiles and platforms.
    pub(super) footing: Rows,
    /// Blocks and pipes.
    pub(super) obstacles: Rows,
    pub(super) coins: Rows,
    /// The homes of enemies that are neither abroad nor dead. One in a pipe is a plant's.
    pub(super) enemies: Rows,
}

#[derive(Clone, Debug)]
pub(super) struct Level {
    tiles: [[Tile; ROWS]; COLUMNS],
    columns: [Column; COLUMNS],
}

impl Default for Level {
    fn default() -> Self {
        Self { tiles: [[Tile::Sky; ROWS]; COLUMNS], columns: [Column::default(); COLUMNS] }
    }
}

/// The first and last columns go on for ever.
#[inline]
fn index(column: i32) -> usize {
    column.clamp(0, Platformer::COLUMNS - 1) as usize
}

impl Level {
    #[inline]
    pub(super) fn column(&self, column: i32) -> &Column {
        &self.columns[index(column)]
    }

    pub(super) fn tile(&self, column: i32, row: i32) -> Tile {
        *self.tiles[index(column)].get(row as usize).unwrap_or(&Tile::Sky)
    }

    /// Replaces a whole column with sky, and ground from `floor` down.
    pub(super) fn lay_ground(&mut self, column: i32, floor: i32) {
        let tiles = &mut self.tiles[index(column)];
        *tiles = [Tile::Sky; ROWS];
        tiles[floor as usize..].fill(Tile::Ground);
        let ground = rows(floor, Platformer::ROWS - 1);
        self.columns[index(column)] =
            Column { solid: ground, footing: ground, ..Column::default() };
    }

    pub(super) fn set(&mut self, column: i32, row: i32, tile: Tile) {
        self.tiles[index(column)][row as usize] = tile;
        let obstacle = matches!(tile, Tile::Pipe | Tile::Brick(_) | Tile::Bonus(_) | Tile::Spent);
        let solid = obstacle || tile == Tile::Ground;
        let mark = |set: &mut Rows, member| *set = *set & !(1 << row) | Rows::from(member) << row;
        let column = &mut self.columns[index(column)];
        mark(&mut column.solid, solid);
        mark(&mut column.footing, solid || tile == Tile::Platform);
        mark(&mut column.obstacles, obstacle);
        mark(&mut column.coins, tile == Tile::Coin);
    }

    /// Removes the coins in some rows of a column, and counts them.
    #[inline]
    pub(super) fn take_coins(&mut self, column: i32, among: Rows) -> u32 {
        let mut count = 0;
        for row in members(self.column(column).coins & among) {
            self.set(column, row, Tile::Sky);
            count += 1;
        }
        count
    }

    pub(super) fn house_enemy(&mut self, column: i32, row: i32) {
        self.columns[index(column)].enemies |= 1 << row;
    }

    /// Empties the homes in a column, and gives their rows.
    pub(super) fn release_enemies(&mut self, column: i32) -> impl Iterator<Item = i32> + use<> {
        members(std::mem::take(&mut self.columns[index(column)].enemies))
    }
}

fn members(mut set: Rows) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let row = (set != 0).then(|| set.trailing_zeros() as i32)?;
        set &= set - 1;
        Some(row)
    })
}
