//! Scripted players.

use std::str::FromStr;

use demoshape_core::{Agent, Rng};

use super::features::{MAY_JUMP, ON_GROUND};
use super::{Controls, Side};

/// A scripted player of the [`Platformer`](super::Platformer).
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
}

impl Agent for Player {
    fn act(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        let right = |jump, run| Controls { direction: Some(Side::Right), jump, run }.action();
        match self {
            Self::Random => rng.below(Controls::COUNT),
            Self::Rightward => {
                [right(false, false), right(true, false), right(true, true)][rng.below(3)]
            }
            Self::Jumper => {
                let leap = state[MAY_JUMP] == 1.0 || state[ON_GROUND] == 0.0;
                right(leap, leap)
            }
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
