//! What there is to draw. The engine itself draws nothing.

use super::body::Body;
use super::enemy::Species;
use super::{Mode, Platformer, Side, Tile};

/// What a [`Sprite`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    /// The player's character.
    Hero {
        /// How strong it is.
        mode: Mode,
        /// Where it looks.
        facing: Side,
        /// Whether it has just been hurt, and so cannot be for now.
        immune: bool,
    },
    /// An enemy that can be stomped.
    Walker,
    /// An enemy that leaps out of a pipe.
    Plant,
    /// Makes a small player large.
    Mushroom,
    /// Lets the player throw fireballs.
    Flower,
    /// Kills an enemy.
    Fireball,
}

/// Something that moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    /// What it is.
    pub figure: Figure,
    /// Its middle, in pixels from the start of the level.
    pub x: f64,
    /// Its feet, in pixels from the top.
    pub y: f64,
    /// Its height in pixels.
    pub height: f64,
}

impl Platformer {
    /// The tile in a column and a row, counted from the top left.
    pub fn tile(&self, column: i32, row: i32) -> Tile {
        self.world.level.tile(column, row)
    }

    /// The left edge of the view, in pixels. It follows the player.
    pub fn camera(&self) -> f64 {
        self.world.camera()
    }

    /// The ticks until time runs out.
    pub fn ticks_left(&self) -> usize {
        Self::TIME_LIMIT.saturating_sub(self.world.ticks)
    }

    /// Everything that moves, with the player last.
    pub fn sprites(&self) -> impl Iterator<Item = Sprite> {
        let (world, hero) = (&self.world, &self.world.hero);
        let power_ups = world.power_ups.iter().map(|item| {
            (if item.grants == Mode::Large { Figure::Mushroom } else { Figure::Flower }, item.body)
        });
        let enemies = world.enemies.iter().map(|enemy| match enemy.species {
            Species::Walker => (Figure::Walker, enemy.body),
            Species::Plant { .. } => (Figure::Plant, enemy.body),
        });
        let fireballs = world.fireballs.iter().map(|fireball| (Figure::Fireball, fireball.body));
        let figure =
            Figure::Hero { mode: hero.mode, facing: hero.facing, immune: hero.immunity > 1 };
        (power_ups.chain(enemies).chain(fireballs).chain([(figure, hero.body)]))
            .map(|(figure, Body { x, y, height, .. })| Sprite { figure, x, y, height })
    }
}
