use super::*;

fn state(world: &World) -> [u8; 27] {
    let mut state = [f64::NAN; 27];
    super::super::features::write(world, &mut state);
    state.map(|value| value as u8)
}

#[test]
fn the_first_five_features_follow_the_hero() {
    let mut world = flat(Mode::Small);
    assert_eq!(state(&world)[..5], [1, 1, 1, 1, 1]);
    world.tick(Controls { jump: true, run: true, ..RIGHT });
    assert_eq!(state(&world)[..5], [0, 0, 0, 2, 0]);
    world.hold(LEFT, 6);
    assert_eq!(state(&world)[..5], [0, 0, 1, 0, 2]);
}

#[test]
fn an_enemy_sets_the_flag_of_its_direction_and_distance() {
    let names = Platformer::new().spec;
    for (mode, right, up, expected) in [
        (Mode::Small, 1, 0, Some("close_enemy_right")),
        (Mode::Small, -1, 1, Some("close_enemy_up_left")),
        (Mode::Small, 0, -1, Some("close_enemy_down")),
        (Mode::Small, 1, 2, Some("farther_enemy_up_right")),
        (Mode::Small, 3, -1, Some("farther_enemy_down_right")),
        (Mode::Small, 4, 0, None),
        (Mode::Small, 0, 4, None),
        (Mode::Large, 0, 4, Some("farther_enemy_up")),
        (Mode::Large, -1, 1, Some("close_enemy_left")),
    ] {
        let mut world = flat(mode);
        world.add_enemy(HERE + right, FLOOR - 1 - up);
        let set = (5..21).filter(|&index| state(&world)[index] == 1);
        let set: Vec<_> = set.map(|index| names.dimensions()[index].name.as_str()).collect();
        assert_eq!(set, expected.as_slice());
    }
}

#[test]
fn blocks_and_pipes_are_obstacles_but_terrain_is_not() {
    let mut world = flat(Mode::Small);
    for (height, tile) in (1..).zip([Tile::Ground, Tile::Pipe, Tile::Coin, Tile::Brick(None)]) {
        world.level.set(HERE + 1, FLOOR - height, tile);
    }
    assert_eq!(state(&world)[21..25], [0, 1, 0, 1]);
}

#[test]
fn the_last_two_features_place_the_nearest_enemy() {
    let mut world = flat(Mode::Small);
    assert_eq!(state(&world)[25..], [21, 21]);
    for (right, up, offsets) in
        [(9, 0, [21, 21]), (8, 0, [19, 10]), (-1, 2, [9, 8]), (5, 0, [9, 8])]
    {
        world.add_enemy(HERE + right, FLOOR - 1 - up);
        assert_eq!(state(&world)[25..], offsets);
    }
}
