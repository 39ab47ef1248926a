//! Random levels: a safe start, then pieces side by side, then a flat finish.

use std::ops::{Range, RangeInclusive};

use demoshape_core::Rng;

use super::Platformer;
use super::level::{Level, Prize, Tile};

/// Overwrites `level` with a new one.
pub(super) fn generate(level: &mut Level, rng: &mut Rng) {
    let mut builder = Builder { level, rng, end: 0 };
    builder.ground(10..=14);
    while Platformer::COLUMNS - builder.end >= 11 {
        let piece = match builder.draw(0..=22) {
            0 => builder.hill(),
            1 | 2 => builder.pipes(),
            _ => builder.straight(),
        };
        builder.walker_near_start(&piece);
    }
    builder.ground(Platformer::COLUMNS..=Platformer::COLUMNS);
}

/// A stretch of even ground.
struct Piece {
    columns: Range<i32>,
    /// The top row of the ground.
    floor: i32,
}

struct Builder<'a> {
    level: &'a mut Level,
    rng: &'a mut Rng,
    /// The first column with no ground yet.
    end: i32,
}

impl Builder<'_> {
    fn draw(&mut self, range: RangeInclusive<i32>) -> i32 {
        range.start() + self.rng.below((range.end() - range.start() + 1) as usize) as i32
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.rng.below(count) == 0
    }

    fn ground(&mut self, length: RangeInclusive<i32>) -> Piece {
        let columns = self.end..(self.end + self.draw(length)).min(Platformer::COLUMNS);
        let floor = Platformer::ROWS - self.draw(1..=4);
        for column in columns.clone() {
            self.level.lay_ground(column, floor);
        }
        self.end = columns.end;
        Piece { columns, floor }
    }

    fn walker_near_start(&mut self, piece: &Piece) {
        // The whole part of a standard normal.
        let offset = match self.draw(0..=43) {
            0 => -2,
            1..=6 => -1,
            7..=36 => 0,
            37..=42 => 1,
            _ => 2,
        };
        let column = (piece.columns.start + offset).min(piece.columns.end - 1);
        let solid = self.level.column(column).solid;
        let lowest_free = (0..Platformer::ROWS).rfind(|row| solid >> row & 1 == 0);
        self.level.house_enemy(column, lowest_free.unwrap_or(0));
    }

    fn straight(&mut self) -> Piece {
        let piece = self.ground(2..=9);
        if piece.columns.len() > 5 {
            self.decorate(&piece);
        }
        piece
    }

    fn decorate(&mut self, Piece { columns, floor }: &Piece) {
        let mut span = self.trim(columns);
        self.coins_over(&span, *floor);
        let mut row = floor - 1;
        while row > 0 {
            if span.len() > 2 {
                for column in span.clone() {
                    let may_be_bonus = column != columns.start + 1 && column != columns.end - 2;
                    let block = self.block(may_be_bonus);
                    self.level.set(column, row, block);
                }
                self.coins_over(&span, row);
            }
            row -= self.draw(3..=8);
            span = self.trim(columns);
        }
    }

    fn trim(&mut self, columns: &Range<i32>) -> Range<i32> {
        columns.start + self.draw(0..=3)..columns.end - self.draw(0..=3)
    }

    /// Puts coins two tiles above a wide row, leaving out its ends.
    fn coins_over(&mut self, span: &Range<i32>, row: i32) {
        if span.len() > 3 && row >= 2 {
            for column in span.start + 1..span.end - 1 {
                self.level.set(column, row - 2, Tile::Coin);
            }
        }
    }

    fn block(&mut self, may_be_bonus: bool) -> Tile {
        if may_be_bonus && self.one_in(3) {
            Tile::Bonus(match self.draw(0..=2) {
                0 => Prize::PowerUp,
                1 => Prize::Coins(1),
                _ => Prize::Coins(self.draw(2..=10) as u8),
            })
        } else if self.one_in(4) {
            Tile::Brick(Some(if self.one_in(4) { Prize::PowerUp } else { Prize::Coins(1) }))
        } else if self.one_in(2) {
            Tile::Brick(None)
        } else {
            Tile::Sky
        }
    }

    fn hill(&mut self) -> Piece {
        let piece = self.ground(10..=19);
        let mut top = piece.floor - self.draw(2..=3);
        while top > 0 {
            let width = self.draw(3..=7);
            let left = self.draw(piece.columns.start + 1..=piece.columns.end - 1 - width);
            for column in left..left + width {
                self.level.set(column, top, Tile::Platform);
                for row in top + 1..piece.floor {
                    if self.level.tile(column, row) == Tile::Sky {
                        self.level.set(column, row, Tile::Hill);
                    }
                }
            }
            self.level.house_enemy(left, top - 1);
            if self.one_in(4) {
                break;
            }
            top -= self.draw(2..=3);
        }
        piece
    }

    fn pipes(&mut self) -> Piece {
        let piece = self.ground(5..=14);
        let mut left = piece.columns.start + self.draw(1..=4);
        while left + 2 < piece.columns.end {
            let top = piece.floor - self.draw(1..=3);
            for row in top..piece.floor {
                self.level.set(left, row, Tile::Pipe);
                self.level.set(left + 1, row, Tile::Pipe);
            }
            if self.one_in(11) {
                self.level.house_enemy(left, top);
            }
            left += self.draw(3..=6);
        }
        piece
    }
}
