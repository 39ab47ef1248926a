use super::*;

#[test]
fn jumps_match_the_measured_heights_and_air_times() {
    let measured = [
        (1, 26.11, 9),
        (2, 39.41, 11),
        (4, 53.89, 13),
        (7, 64.83, 16),
        (8, 66.5, 16),
        (20, 66.5, 16),
    ];
    for (held, rise, air_time) in measured {
        let mut world = flat(Mode::Small);
        let ground = world.hero.body.y;
        let (mut top, mut ticks) = (ground, 0);
        loop {
            world.tick(Controls { jump: ticks < held, ..WAIT });
            if world.hero.body.on_ground {
                break;
            }
            (top, ticks) = (top.min(world.hero.body.y), ticks + 1);
        }
        assert!((ground - top - rise).abs() < 0.01, "held {held}: rose {}", ground - top);
        assert_eq!(ticks + 1, air_time, "held {held}");
    }
}

#[test]
fn walks_match_the_measured_distances_and_runs_double_them() {
    for (ticks, distance) in [(5, 7.784), (10, 24.174), (15, 45.370)] {
        for (run, factor) in [(false, 1.0), (true, 2.0)] {
            let mut world = flat(Mode::Small);
            world.hold(Controls { run, ..RIGHT }, ticks);
            assert!((world.hero.body.x - 40.0 - factor * distance).abs() < 0.01);
        }
    }
}

#[test]
fn holding_jump_does_not_jump_again() {
    let mut world = flat(Mode::Small);
    world.hold(JUMP, 20);
    assert!(world.hero.body.on_ground && !world.hero.may_jump);
}

#[test]
fn the_start_of_the_level_cannot_be_left() {
    let mut world = flat(Mode::Small);
    world.hold(LEFT, 50);
    assert_eq!(world.hero.body.x, 4.0);
}

#[test]
fn a_wall_halves_a_fall_and_can_be_jumped_from() {
    for (push, wall, x, away) in
        [(Controls { run: true, ..RIGHT }, HERE + 1, 43.0, -6.0), (LEFT, HERE + 1, 68.0, 6.0)]
    {
        let mut world = flat(Mode::Small);
        world.add_wall(wall);
        let body = &mut world.hero.body;
        (body.x, body.y, body.vy, body.on_ground) = (x, 150.0, 10.0, false);
        world.tick(push);
        assert_eq!((world.hero.body.x, world.hero.body.y), (x, 155.0));

        world.tick(JUMP);
        world.hold(WAIT, 5);
        assert_eq!(world.hero.body.x, x + 6.0 * away);
        assert_eq!(world.hero.body.y, 155.0 - (12.0 + 10.0 + 8.0 + 6.0 + 4.0 + 2.0));
    }
}

#[test]
fn a_ceiling_ends_a_jump() {
    let mut world = flat(Mode::Small);
    world.level.set(HERE, FLOOR - 3, Tile::Spent);
    world.hold(JUMP, 2);
    assert_eq!(world.hero.body.y, 12.0 * 16.0 + 12.0);
    world.hold(JUMP, 1);
    assert_eq!(world.hero.body.y, 12.0 * 16.0 + 12.0 + 3.0);
}

#[test]
fn a_platform_is_passed_from_below_and_stood_on() {
    let mut world = flat(Mode::Large);
    world.level.set(HERE, FLOOR - 3, Tile::Platform);
    world.hold(JUMP, 30);
    assert_eq!(world.hero.body.y, 11.0 * 16.0 - 1.0);
}

#[test]
fn growing_waits_for_headroom() {
    let mut world = flat(Mode::Small);
    world.level.set(HERE, FLOOR - 2, Tile::Spent);
    world.hero.mode = Mode::Large;
    world.hold(WAIT, 5);
    assert_eq!(world.hero.body.height, 12.0);
    world.hold(RIGHT, 10);
    assert_eq!(world.hero.body.height, 24.0);
}
