//! A box that moves among the tiles.

use super::Side;
use super::level::{Level, Rows, cell, edge, rows};

/// Half the width of everything that moves.
pub(super) const HALF_WIDTH: f64 = 4.0;
/// The longest move between two tests for collision. At half a tile, nothing is passed through.
const STRIDE: f64 = 8.0;

#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub(super) x: f64,
    pub(super) y: f64,
    pub(super) vx: f64,
    pub(super) vy: f64,
    pub(super) height: f64,
    pub(super) on_ground: bool,
}

impl Body {
    pub(super) fn at(x: f64, y: f64, height: f64) -> Self {
        Self { x, y, vx: 0.0, vy: 0.0, height, on_ground: false }
    }

    /// The rows that it overlaps.
    #[inline]
    pub(super) fn rows(&self) -> Rows {
        rows(cell(self.y - self.height), cell(self.y))
    }

    /// The columns of its left and right sides, which may be the same.
    #[inline]
    pub(super) fn columns(&self) -> [i32; 2] {
        [cell(self.x - HALF_WIDTH), cell(self.x + HALF_WIDTH)]
    }

    pub(super) fn fits(&self, level: &Level) -> bool {
        self.columns().iter().all(|&column| level.column(column).solid & self.rows() == 0)
    }

    /// Whether a wall is next to it, from head to foot.
    pub(super) fn is_against_wall(&self, level: &Level, side: Side) -> bool {
        let wall = level.column(cell(self.x + side.sign() * (HALF_WIDTH + 1.0))).solid;
        self.rows() != 0 && self.rows() & !wall == 0
    }

    /// Whether `other` is within `reach` sideways, and overlaps it in height.
    #[inline]
    pub(super) fn touches(&self, other: &Self, reach: f64) -> bool {
        let dy = self.y - other.y;
        (self.x - other.x).abs() < reach && -other.height < dy && dy < self.height
    }

    /// Moves by `vx`, and says whether a wall stopped it.
    #[inline]
    pub(super) fn move_across(&mut self, level: &Level) -> bool {
        let rows = self.rows();
        for stride in strides(self.vx) {
            let column = cell(self.x + stride + HALF_WIDTH.copysign(stride));
            if level.column(column).solid & rows != 0 {
                self.x = if stride > 0.0 {
                    edge(column) - HALF_WIDTH - 1.0
                } else {
                    edge(column + 1) + HALF_WIDTH
                };
                self.vx = 0.0;
                return true;
            }
            self.x += stride;
        }
        false
    }

    /// Moves by `vy`, and gives the row of the ceiling if one stopped it.
    ///
    /// Landing leaves `vy` to the drag, so a body that has just landed still counts as falling.
    #[inline]
    pub(super) fn move_vertically(&mut self, level: &Level) -> Option<i32> {
        let [left, right] = self.columns().map(|column| level.column(column));
        self.on_ground = false;
        for stride in strides(self.vy) {
            if stride < 0.0 {
                let row = cell(self.y + stride - self.height);
                if (left.solid | right.solid) & rows(row, row) != 0 {
                    (self.y, self.vy) = (edge(row + 1) + self.height, 0.0);
                    return Some(row);
                }
            } else {
                // Only rows below the feet count, which is what makes a platform one-way.
                let row = cell(self.y + stride + 1.0);
                if (left.footing | right.footing) & rows(cell(self.y) + 1, row) != 0 {
                    (self.y, self.on_ground) = (edge(row) - 1.0, true);
                    return None;
                }
            }
            self.y += stride;
        }
        None
    }

    #[inline]
    pub(super) fn fall(&mut self, drag: f64, gravity: f64) {
        self.vy = self.vy * drag + if self.on_ground { 0.0 } else { gravity };
    }

    /// One tick of a walker or a mushroom, which turns at walls and walks off ledges.
    #[inline]
    pub(super) fn patrol(&mut self, level: &Level) {
        let vx = self.vx;
        if self.move_across(level) {
            self.vx = -vx;
        }
        self.move_vertically(level);
        self.fall(0.85, 2.0);
    }

    /// A walker or a mushroom, setting out.
    pub(super) fn patrolling(x: f64, y: f64, towards: Side) -> Self {
        Self { vx: 1.75 * towards.sign(), ..Self::at(x, y, 12.0) }
    }
}

/// Splits a move into at least one part, none of them longer than [`STRIDE`].
#[inline]
fn strides(distance: f64) -> impl Iterator<Item = f64> {
    let mut left = Some(distance);
    std::iter::from_fn(move || {
        let distance = left.take()?;
        if distance.abs() <= STRIDE {
            return Some(distance);
        }
        let stride = STRIDE.copysign(distance);
        left = Some(distance - stride);
        Some(stride)
    })
}
