use demoshape_core::Step;

use super::super::Prize;
use super::*;

/// A level with `tile` over the hero's head.
fn under(tile: Tile, mode: Mode) -> World {
    let mut world = flat(mode);
    world.level.set(HERE, FLOOR - 3, tile);
    world
}

fn hop(world: &mut World) -> f64 {
    world.hold(JUMP, 3) + world.hold(WAIT, 10)
}

#[test]
fn reaching_the_last_column_wins() {
    let mut world = flat(Mode::Small);
    world.hero.body.x = 255.0 * 16.0 - 1.0;
    assert_eq!(world.tick(RIGHT), Step::new(0.0, false));
    assert_eq!(world.tick(RIGHT), Step::new(1024.0, true));
}

#[test]
fn the_time_out_is_a_loss_that_terminates() {
    let mut world = flat(Mode::Small);
    assert_eq!(world.hold(WAIT, 2999 - world.ticks), 0.0);
    assert_eq!(world.tick(WAIT), Step::new(-512.0, true));
}

#[test]
fn three_hits_32_ticks_apart_kill_a_hero_with_fire() {
    let mut world = flat(Mode::Fire);
    world.add_enemy(HERE, FLOOR - 1);
    world.enemies[0].body.vx = 0.0;
    for mode in [Mode::Large, Mode::Small] {
        assert_eq!((world.hold(WAIT, 1), world.hero.mode), (-42.0, mode));
        assert_eq!(world.hold(WAIT, 31), 0.0);
    }
    assert_eq!(world.tick(WAIT), Step::new(-554.0, true));
}

#[test]
fn a_stomp_kills_a_walker_and_bounces() {
    let mut world = flat(Mode::Small);
    world.hold(JUMP, 1);
    world.hold(WAIT, 6);
    world.add_enemy(HERE, FLOOR - 1);
    assert_eq!(world.hold(WAIT, 1), 10.0);
    assert!(world.enemies.is_empty());
    assert_eq!(world.hero.body.vy, -15.2);
}

#[test]
fn a_walker_walks_off_a_ledge_and_turns_at_a_wall() {
    let mut world = flat(Mode::Small);
    world.add_wall(5);
    world.level.set(8, FLOOR - 3, Tile::Spent);
    world.add_enemy(8, FLOOR - 4);
    world.hold(WAIT, 4);
    assert_eq!((world.enemies[0].body.x, world.enemies[0].body.y), (136.0 - 7.0, 175.0));
    world.hold(WAIT, 20);
    assert_eq!((world.enemies[0].body.vx, world.enemies[0].body.y), (1.75, 223.0));
}

#[test]
fn a_walker_appears_near_the_view_and_comes_back_unless_killed() {
    let mut world = flat(Mode::Small);
    world.level.house_enemy(40, FLOOR - 1);
    let walkers_seen_from = |world: &mut World, x| {
        world.hero.body.x = x;
        world.tick(WAIT);
        world.enemies.len()
    };
    // The view ends 160 px ahead of the hero, and column 39 begins at 624.
    for (x, walkers) in [(463.0, 0), (464.0, 1), (430.0, 1), (400.0, 0), (464.0, 1)] {
        assert_eq!(walkers_seen_from(&mut world, x), walkers, "at {x}");
    }
    world.enemies.clear();
    assert_eq!([400.0, 464.0].map(|x| walkers_seen_from(&mut world, x)), [0, 0]);
}

fn with_plant(mode: Mode, column: i32) -> World {
    let mut world = flat(mode);
    world.level.set(column, FLOOR - 1, Tile::Pipe);
    world.level.set(column + 1, FLOOR - 1, Tile::Pipe);
    world.add_enemy(column, FLOOR - 1);
    world
}

#[test]
fn a_plant_leaps_after_40_ticks_unless_the_hero_is_close() {
    for (column, leap) in [(HERE + 1, 0.0), (HERE + 2, 8.0)] {
        let mut world = with_plant(Mode::Small, column);
        world.hold(WAIT, 40);
        assert_eq!(world.enemies[0].body.y, 232.0);
        world.hold(WAIT, 1);
        assert_eq!(world.enemies[0].body.y, 232.0 - leap);
    }
}

#[test]
fn landing_on_a_plant_hurts() {
    let mut world = with_plant(Mode::Large, 8);
    world.hold(WAIT, 55);
    let plant = world.enemies[0].body;
    let body = &mut world.hero.body;
    (body.x, body.y, body.vy, body.on_ground) = (plant.x, plant.y - 14.0, 5.0, false);
    assert_eq!((world.hold(WAIT, 1), world.enemies.len()), (-42.0, 1));
}

#[test]
fn fresh_run_presses_throw_two_fireballs_at_most() {
    for (mode, thrown) in [(Mode::Large, [0, 0, 0]), (Mode::Fire, [1, 2, 2])] {
        let mut world = flat(mode);
        for count in thrown {
            world.hold(RUN, 2);
            world.hold(WAIT, 1);
            assert_eq!(world.fireballs.len(), count);
        }
    }
}

#[test]
fn a_fireball_kills_one_enemy_for_no_reward() {
    let mut world = flat(Mode::Fire);
    world.add_enemy(HERE + 3, FLOOR - 1);
    world.add_enemy(HERE + 3, FLOOR - 1);
    assert_eq!(world.hold(RUN, 6), 0.0);
    assert_eq!((world.enemies.len(), world.fireballs.len()), (1, 0));
}

#[test]
fn a_loose_coin_is_collected_once() {
    let mut world = flat(Mode::Small);
    world.level.set(HERE + 1, FLOOR - 1, Tile::Coin);
    assert_eq!(world.hold(RIGHT, 15), 16.0);
}

#[test]
fn a_block_gives_its_coins_and_is_then_spent() {
    let mut world = under(Tile::Bonus(Prize::Coins(2)), Mode::Large);
    assert_eq!([(); 3].map(|()| hop(&mut world)), [16.0, 16.0, 0.0]);
    assert_eq!(world.level.tile(HERE, FLOOR - 3), Tile::Spent);
}

#[test]
fn only_a_large_hero_breaks_a_brick() {
    for (mode, remains) in [(Mode::Small, Tile::Brick(None)), (Mode::Large, Tile::Sky)] {
        let mut world = under(Tile::Brick(None), mode);
        hop(&mut world);
        assert_eq!(world.level.tile(HERE, FLOOR - 3), remains);
    }
}

#[test]
fn a_bump_takes_the_coin_and_kills_the_walker_on_top() {
    let mut world = under(Tile::Brick(None), Mode::Small);
    world.level.set(HERE, FLOOR - 4, Tile::Coin);
    world.add_enemy(HERE, FLOOR - 4);
    assert_eq!((hop(&mut world), world.enemies.len()), (16.0, 0));
}

#[test]
fn a_power_up_raises_the_mode_or_else_adds_a_coin() {
    for (mode, reward, after) in [
        (Mode::Small, 58.0, Mode::Large),
        (Mode::Large, 64.0, Mode::Fire),
        (Mode::Fire, 64.0 + 16.0, Mode::Fire),
    ] {
        let mut world = under(Tile::Bonus(Prize::PowerUp), mode);
        assert_eq!(hop(&mut world), 0.0);
        let item = world.power_ups[0].body;
        assert_eq!((item.y, item.x > 40.0), (175.0, mode == Mode::Small));
        (world.hero.body.x, world.hero.body.y) = (item.x, item.y);
        assert_eq!((world.hold(WAIT, 2), world.hero.mode), (reward, after));
    }
}
