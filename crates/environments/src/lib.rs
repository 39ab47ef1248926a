#![doc = include_str!("../README.md")]

mod classic;
mod cliffwalk;
pub mod conformance;
mod demonstrator;
mod error;
mod gridworld;
mod mdp;
pub mod platformer;

pub use classic::{Acrobot, CartPole, MountainCar};
pub use cliffwalk::Cliffwalk;
pub use demonstrator::{Demonstrator, Script};
pub use error::TaskError;
pub use gridworld::{Cell, Gridworld, MapError};
pub use mdp::{Branch, Mdp, MdpError, Solution};
