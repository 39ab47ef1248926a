//! Our learners. Each is one [`Factory`] here.

mod features;
mod q;

pub use features::{Features, Table, Tiles, bounded};
pub use q::{QLearner, Settings};

use crate::Factory;

impl Factory {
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
