//! Scripted players.

use std::str::FromStr;

use demoshape_core::{Agent, Rng};

use super::features::{MAY_JUMP, NEAREST_ENEMY, ON_GROUND};
use super::{Controls, Platformer, Side};
use crate::{Demonstrator, Script};

/// A scripted player of the [`Platformer`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    /// Takes any of the 12 actions.
    Random,
    /// The hand-coded demonstrator of Brys et al.: it holds right, and at random adds nothing,
    /// jump, or jump and run.
    Rightward,
    /// Holds right, with jump and run whenever it may jump or is in the air.
    Jumper,
}

impl Player {
    /// Every player, from worst to best.
    pub const ALL: [Self; 3] = [Self::Random, Self::Rightward, Self::Jumper];

    /// What users call it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Random => "random",
            Self::Rightward => "rightward",
            Self::Jumper => "jumper",
        }
    }

    /// It, playing whole episodes.
    pub fn script(self) -> Script {
        Script { agent: Box::new(self), steps: Platformer::TIME_LIMIT }
    }
}

impl Agent for Player {
    fn act(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        match self {
            Self::Random => rng.below(Controls::COUNT),
            Self::Rightward => {
                [right(false, false), right(true, false), right(true, true)][rng.below(3)]
            }
            Self::Jumper => jumper(state),
        }
    }
}

fn right(jump: bool, run: bool) -> usize {
    Controls { direction: Some(Side::Right), jump, run }.action()
}

fn jumper(state: &[f64]) -> usize {
    let leap = state[MAY_JUMP] == 1.0 || state[ON_GROUND] == 0.0;
    right(leap, leap)
}

fn reckless(state: &[f64]) -> usize {
    let enemy_ahead = (10.0..=20.0).contains(&state[NEAREST_ENEMY]);
    let direction = Some(if enemy_ahead { Side::Right } else { Side::Left });
    Controls { direction, jump: false, run: true }.action()
}

impl Platformer {
    /// A scripted player. The good one is [`Player::Jumper`]. The noisy one takes 30% of its
    /// actions at random, and the unfinished one stops after 100 ticks. The misleading one never
    /// jumps: for 400 ticks it runs at the nearest enemy, or else back to the start.
    pub fn demonstrator(&self, kind: Demonstrator) -> Script {
        match kind {
            Demonstrator::Good => Player::Jumper.script(),
            Demonstrator::Noisy => Script::noisy(&self.spec, 0.3, jumper),
            Demonstrator::Unfinished => Script::new(100, jumper),
            Demonstrator::Misleading => Script::new(400, reckless),
        }
    }
}

/// A name that no [`Player`] has.
#[derive(Debug, thiserror::Error)]
#[error(
    "the platformer has no player named {0:?}\nhelp: its players are {names}",
    names = Player::ALL.map(Player::name).join(", ")
)]
pub struct UnknownPlayer(String);

impl FromStr for Player {
    type Err = UnknownPlayer;

    fn from_str(name: &str) -> Result<Self, UnknownPlayer> {
        let player = Self::ALL.into_iter().find(|player| player.name() == name);
        player.ok_or_else(|| UnknownPlayer(name.into()))
    }
}
