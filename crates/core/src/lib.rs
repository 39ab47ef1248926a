#![doc = include_str!("../README.md")]

mod agent;
pub mod demonstrations;
mod environment;
mod rng;
mod runner;
mod spec;
mod tally;

pub use agent::{Agent, Policy, Transition};
pub use demonstrations::{Demonstrations, Episode};
pub use environment::{Environment, Model, Outcome, Status, Step};
pub use rng::Rng;
pub use runner::Runner;
pub use spec::{Dimension, Kind, Spec, SpecError};
pub use tally::{Score, Tally};
