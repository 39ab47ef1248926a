//! The 27 features that a learner sees.

use demoshape_core::Dimension;

use super::Mode;
use super::level::{cell, rows};
use super::world::World;

pub(super) const MAY_JUMP: usize = 0;
pub(super) const ON_GROUND: usize = 1;
const RUN_RELEASED: usize = 2;
const MOVEMENT: usize = 3;
const CLOSE_ENEMIES: usize = 5;
const FARTHER_ENEMIES: usize = 13;
const OBSTACLES: usize = 21;
pub(super) const NEAREST_ENEMY: usize = 25;
const COUNT: usize = 27;

/// The value of both offsets of the nearest enemy when none is in range.
const NO_ENEMY: i32 = 21;

pub(super) fn dimensions() -> Vec<Dimension> {
    let flag = |name: String| Dimension::integer(name, 0, 1);
    let directions =
        ["up_left", "up", "up_right", "left", "right", "down_left", "down", "down_right"];
    let mut all = Vec::from(["may_jump", "on_ground", "run_released"].map(String::from).map(flag));
    all.extend(["moved_x", "moved_y"].map(|name| Dimension::integer(name, 0, 2)));
    all.extend(directions.map(|direction| flag(format!("close_enemy_{direction}"))));
    all.extend(directions.map(|direction| flag(format!("farther_enemy_{direction}"))));
    all.extend((0..4).map(|height| flag(format!("obstacle_{height}"))));
    all.extend(["enemy_dx", "enemy_dy"].map(|name| Dimension::integer(name, 0, NO_ENEMY.into())));
    all
}

#[inline]
pub(super) fn write(world: &World, state: &mut [f64]) {
    let state = &mut state[..COUNT];
    let (hero, body) = (&world.hero, &world.hero.body);
    let (column, feet) = (cell(body.x), cell(body.y));
    let head = feet - i32::from(hero.mode != Mode::Small);
    let sign = |change: f64| f64::from(u8::from(change >= 0.0) + u8::from(change > 0.0));

    state[MAY_JUMP] = hero.may_jump.into();
    state[ON_GROUND] = body.on_ground.into();
    state[RUN_RELEASED] = hero.run_released.into();
    state[MOVEMENT] = sign(body.x - hero.before.x);
    state[MOVEMENT + 1] = sign(body.y - hero.before.y);

    let ahead = world.level.column(column + 1).obstacles;
    for (row, flag) in (feet - 3..feet + 1).rev().zip(&mut state[OBSTACLES..NEAREST_ENEMY]) {
        *flag = (ahead & rows(row, row) != 0).into();
    }

    state[CLOSE_ENEMIES..OBSTACLES].fill(0.0);
    let mut nearest = (f64::INFINITY, [f64::INFINITY; 2]);
    for enemy in &world.enemies {
        let (dx, dy) = (enemy.body.x - body.x, enemy.body.y - body.y);
        if dx * dx + dy * dy < nearest.0 {
            nearest = (dx * dx + dy * dy, [dx, dy]);
        }
        let row = cell(enemy.body.y);
        if let Some(flag) = enemy_flag(cell(enemy.body.x) - column, row - row.clamp(head, feet)) {
            state[flag] = 1.0;
        }
    }

    let offsets = nearest.1.map(|pixels| (pixels / 13.0) as i32);
    let in_range = offsets.iter().all(|offset| (-10..=10).contains(offset));
    for (value, offset) in state[NEAREST_ENEMY..].iter_mut().zip(offsets) {
        *value = if in_range { offset + 10 } else { NO_ENEMY }.into();
    }
}

/// The feature that an enemy sets when it is so many tiles right of the hero, and below it.
#[inline]
fn enemy_flag(right: i32, down: i32) -> Option<usize> {
    let ring = match right.abs().max(down.abs()) {
        1 => CLOSE_ENEMIES,
        2 | 3 => FARTHER_ENEMIES,
        _ => return None,
    };
    // A 3 × 3 square in reading order, less its middle.
    let place = (3 * down.signum() + right.signum() + 4) as usize;
    Some(ring + place - usize::from(place > 4))
}
