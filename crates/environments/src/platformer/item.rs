//! Power-ups and fireballs.

use super::body::Body;
use super::hero::Hero;
use super::level::{Level, edge};
use super::{Mode, Platformer, Side};

/// A mushroom or a flower.
#[derive(Clone, Debug)]
pub(super) struct PowerUp {
    pub(super) body: Body,
    /// A mushroom grants [`Mode::Large`], and a flower [`Mode::Fire`].
    pub(super) grants: Mode,
    /// The ticks until it is out of its block.
    rising: u8,
}

impl PowerUp {
    /// What a block gives to a hero in `mode`.
    pub(super) fn new(column: i32, row: i32, mode: Mode) -> Self {
        let middle = |cell| edge(cell) + Platformer::TILE / 2.0;
        Self {
            body: Body::patrolling(middle(column), middle(row), Side::Right),
            grants: if mode == Mode::Small { Mode::Large } else { Mode::Fire },
            rising: 9,
        }
    }

    pub(super) fn tick(&mut self, level: &Level) {
        if self.rising > 0 {
            self.rising -= 1;
            self.body.y -= 1.0;
        } else if self.grants == Mode::Large {
            self.body.patrol(level);
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Fireball {
    pub(super) body: Body,
}

impl Fireball {
    pub(super) fn thrown_by(hero: &Hero) -> Self {
        let ahead = hero.facing.sign();
        let body = Body::at(hero.body.x + 6.0 * ahead, hero.body.y - 20.0, 8.0);
        Self { body: Body { vx: 8.0 * ahead, vy: 4.0, ..body } }
    }

    /// Moves for one tick, and says whether it still burns.
    pub(super) fn tick(&mut self, level: &Level) -> bool {
        let body = &mut self.body;
        if body.move_across(level) {
            return false;
        }
        body.move_vertically(level);
        if body.on_ground {
            body.vy = -10.0;
        }
        body.fall(0.95, 1.5);
        true
    }
}
