mod features;
mod levels;
mod movement;
mod play;
mod rules;

use super::enemy::Enemy;
use super::world::World;
use super::{Controls, Mode, Platformer, Side, Tile};

/// The top row of the ground in [`flat`].
const FLOOR: i32 = 14;
/// The column of the hero in [`flat`].
const HERE: i32 = 2;

const WAIT: Controls = Controls { direction: None, jump: false, run: false };
const JUMP: Controls = Controls { jump: true, ..WAIT };
const RUN: Controls = Controls { run: true, ..WAIT };
const LEFT: Controls = Controls { direction: Some(Side::Left), ..WAIT };
const RIGHT: Controls = Controls { direction: Some(Side::Right), ..WAIT };

/// An empty level, with the hero at rest in the middle of a tile, at (40, 223).
fn flat(mode: Mode) -> World {
    let mut world = World::default();
    (0..Platformer::COLUMNS).for_each(|column| world.level.lay_ground(column, FLOOR));
    world.start(mode);
    world.hero.body.x = 40.0;
    world.hold(WAIT, 30);
    world
}

impl World {
    /// Plays some ticks, and sums their rewards.
    fn hold(&mut self, controls: Controls, ticks: usize) -> f64 {
        (0..ticks).map(|_| self.tick(controls).reward).sum()
    }

    fn add_enemy(&mut self, column: i32, row: i32) {
        self.enemies.push(Enemy::new(&self.level, column, row, self.hero.body.x));
    }

    fn add_wall(&mut self, column: i32) {
        (0..FLOOR).for_each(|row| self.level.set(column, row, Tile::Ground));
    }
}
