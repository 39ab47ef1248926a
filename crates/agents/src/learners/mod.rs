//! Our learners. Each is one [`Factory`] here.

mod features;
mod network;
mod planner;
mod q;
mod surveyed;

pub use features::{Features, Table, Tiles, bounded};
pub use network::{Network, NetworkSettings};
pub use planner::Planner;
pub use q::{QLearner, Settings};

use crate::Factory;

impl Factory {
    /// The [`Network`].
    pub fn network(settings: NetworkSettings) -> Self {
        Self::new("network", move |spec, prior, seed| Network::new(spec, settings, prior, seed))
    }

    /// The [`Planner`].
    pub fn planner(gamma: f64, epsilon: f64) -> Self {
        Self::new("planner", move |spec, prior, _| Planner::new(spec, gamma, epsilon, prior))
    }

    /// Q(λ) on a [`Table`].
    pub fn table(settings: Settings) -> Self {
        Self::new("table", move |spec, prior, _| {
            QLearner::new(Table::new(spec.dimensions())?, spec.actions(), settings, prior)
        })
    }

    /// Q(λ) on [`Tiles`].
    pub fn tiles(settings: Settings, tilings: usize, tiles: usize) -> Self {
        Self::new("tiles", move |spec, prior, _| {
            let features = Tiles::new(spec.dimensions(), tilings, tiles)?;
            QLearner::new(features, spec.actions(), settings, prior)
        })
    }
}
