use std::collections::BTreeMap;

use demoshape_core::Rng;

use super::super::Prize;
use super::super::generation::generate;
use super::super::level::Level;
use super::*;

const LEVELS: u64 = 1000;

fn levels() -> impl Iterator<Item = Level> {
    (0..LEVELS).map(|seed| {
        let mut level = Level::default();
        generate(&mut level, &mut Rng::new(seed));
        level
    })
}

/// What is counted in a cell, if anything is.
fn counted(level: &Level, column: i32, row: i32) -> Option<&'static str> {
    Some(match level.tile(column, row) {
        Tile::Coin => "coins",
        Tile::Brick(None) => "plain bricks",
        Tile::Brick(Some(Prize::Coins(_))) => "coin bricks",
        Tile::Brick(Some(Prize::PowerUp)) => "power-up bricks",
        Tile::Bonus(Prize::Coins(1)) => "coin blocks",
        Tile::Bonus(Prize::Coins(_)) => "many-coin blocks",
        Tile::Bonus(Prize::PowerUp) => "power-up blocks",
        Tile::Pipe if level.tile(column - 1, row) != Tile::Pipe => {
            (level.tile(column, row - 1) != Tile::Pipe).then_some("pipes")?
        }
        _ => return None,
    })
}

#[test]
fn levels_hold_within_15_percent_of_what_the_original_s_do() {
    let mut means = BTreeMap::new();
    let mut count = |name| *means.entry(name).or_insert(0.0) += 1.0 / LEVELS as f64;
    for mut level in levels() {
        for column in 0..Platformer::COLUMNS {
            (0..Platformer::ROWS)
                .filter_map(|row| counted(&level, column, row))
                .for_each(&mut count);
            for row in level.release_enemies(column) {
                count(if level.tile(column, row) == Tile::Pipe { "plants" } else { "walkers" });
            }
        }
    }
    println!("{means:#.2?}");
    for (name, original) in [
        ("walkers", 42.4),
        ("plants", 0.48),
        ("coins", 139.8),
        ("plain bricks", 51.8),
        ("coin bricks", 25.9),
        ("power-up bricks", 8.6),
        ("coin blocks", 16.0),
        ("many-coin blocks", 16.0),
        ("power-up blocks", 16.0),
        ("pipes", 5.2),
    ] {
        assert!((means[name] / original - 1.0).abs() < 0.15, "{name}: {}", means[name]);
    }
}

#[test]
fn a_level_starts_safe_and_flat_and_has_no_gaps() {
    for level in levels() {
        for column in (0..8).map(|column| level.column(column)) {
            assert_eq!((column.footing, column.enemies), (level.column(0).solid, 0));
        }
        assert!((0..Platformer::COLUMNS).all(|column| level.tile(column, 14) == Tile::Ground));
    }
}
