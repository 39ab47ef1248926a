//! Walkers, and the plants that leap out of pipes.

use super::body::Body;
use super::level::{Level, Tile, edge};
use super::{Platformer, Side};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Species {
    Walker,
    Plant { waited: u8 },
}

#[derive(Clone, Debug)]
pub(super) struct Enemy {
    pub(super) body: Body,
    pub(super) species: Species,
    /// The column and row that it came from, and goes back to once out of sight.
    pub(super) home: (i32, i32),
}

impl Enemy {
    /// The enemy that lives in a cell, as it appears to a hero at `hero_x`.
    pub(super) fn new(level: &Level, column: i32, row: i32, hero_x: f64) -> Self {
        let (species, body) = if level.tile(column, row) == Tile::Pipe {
            (Species::Plant { waited: 0 }, Body::at(edge(column + 1), lair(row), 12.0))
        } else {
            let x = edge(column) + Platformer::TILE / 2.0;
            let towards = if hero_x < x { Side::Left } else { Side::Right };
            (Species::Walker, Body::patrolling(x, edge(row + 1) - 1.0, towards))
        };
        Self { body, species, home: (column, row) }
    }

    #[inline]
    pub(super) fn tick(&mut self, level: &Level, hero_x: f64) {
        let body = &mut self.body;
        let Species::Plant { waited } = &mut self.species else {
            return body.patrol(level);
        };
        let lair = lair(self.home.1);
        if body.y >= lair {
            *waited = waited.saturating_add(1);
            if *waited <= 40 || (hero_x - body.x).abs() <= 24.0 {
                return;
            }
            (*waited, body.vy) = (0, -8.0);
        }
        body.y = (body.y + body.vy).min(lair);
        body.fall(0.9, 0.1);
    }
}

/// Where a plant rests in a pipe whose top is `row`: too deep to touch anyone standing there.
fn lair(row: i32) -> f64 {
    edge(row) + 24.0
}
