#![doc = include_str!("../README.md")]

mod advice;
mod covariance;
mod error;
mod fitted;
mod goal;
mod index;
mod metric;
mod potential;
mod progress;
mod shaping;
mod similarity;
mod states;

pub use advice::Advice;
pub use covariance::Covariance;
pub use error::Error;
pub use fitted::{FittedValue, Reading, Walk};
pub use goal::GoalDistance;
pub use index::{Index, Neighbour};
pub use metric::Metric;
pub use potential::{Potential, state_action_potential, state_potential};
pub use progress::{Progress, Trajectory};
pub use shaping::{Discount, Successor, action_shaping_reward, greedy_action, shaping_reward};
pub use similarity::Similarity;
