//! A side-scrolling platform game, with the rules, rewards and 27 features of the large task of
//! Brys et al. (2015).
//!
//! Lengths are in pixels and times in ticks. `y` points down, and marks a thing's feet.

mod body;
mod controls;
mod enemy;
mod features;
mod generation;
mod hero;
mod item;
mod level;
mod player;
mod scene;
#[cfg(test)]
mod tests;
mod world;

use demoshape_core::{Environment, Rng, Spec, Step};

pub use controls::{Controls, Side};
pub use hero::Mode;
pub use level::{Prize, Tile};
pub use player::{Player, UnknownPlayer};
pub use scene::{Figure, Sprite};
use world::World;

/// Run to the right end of a level, past walkers and plants, collecting coins on the way.
///
/// - **State:** 27 whole numbers about the player and what is near; the [`Spec`] names them. They
///   do not fix what follows, so there is no model, and an episode replays from its seed.
/// - **Actions:** the 12 combinations of [`Controls`], one a tick.
/// - **Reward:** +1024 for a win, −512 for death or the time-out, −42 for being hurt, +10 for a
///   stomp, +16 for a coin, +58 for a mushroom and +64 for a flower.
/// - **Start:** a new random level, in a random [`Mode`].
/// - **End:** a win, death or the time-out after 3,000 ticks. All three terminate.
///
/// ```
/// use demoshape_core::{Policy, Rng, Runner};
/// use demoshape_environments::platformer::{Controls, Platformer, Side};
///
/// let wait = Controls::default().action();
/// let mut runner = Runner::new(Platformer::new(), 0);
/// assert!(runner.episode(&mut Policy(|_: &[f64], _: &mut Rng| wait)) <= -512.0);
///
/// assert_eq!(Controls { direction: Some(Side::Right), jump: true, run: true }.action(), 11);
/// ```
#[derive(Clone, Debug)]
pub struct Platformer {
    spec: Spec,
    world: Box<World>,
}

impl Platformer {
    /// The side of a tile, in pixels.
    pub const TILE: f64 = 16.0;
    /// The width of a level, in tiles.
    pub const COLUMNS: i32 = 256;
    /// The height of a level, in tiles.
    pub const ROWS: i32 = 15;
    /// The width of the view, in pixels. It is as high as the level.
    pub const VIEW: f64 = 320.0;
    /// The ticks after which time runs out.
    pub const TIME_LIMIT: usize = 3000;

    /// The game.
    pub fn new() -> Self {
        let dimensions = features::dimensions();
        let spec = Spec::new("platformer", dimensions, Controls::COUNT, Self::TIME_LIMIT)
            .expect("the platformer's spec is constant");
        Self { spec, world: Box::default() }
    }
}

impl Default for Platformer {
    fn default() -> Self {
        Self::new()
    }
}

impl Environment for Platformer {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        generation::generate(&mut self.world.level, rng);
        self.world.start([Mode::Small, Mode::Large, Mode::Fire][rng.below(3)]);
        features::write(&self.world, state);
    }

    fn step(&mut self, _state: &[f64], action: usize, _rng: &mut Rng, next: &mut [f64]) -> Step {
        let step = self.world.tick(Controls::from_action(action));
        features::write(&self.world, next);
        step
    }
}
