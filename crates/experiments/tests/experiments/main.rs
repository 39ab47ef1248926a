//! How learning is measured and judged, on runs whose right answer is known.

mod config;
mod evaluation;
mod fixed_potential;
mod learners;
mod own;
mod statistics;
mod store;
mod target;
mod verdict;

use demoshape_experiments::{Config, Experiment, Result};

fn experiment(settings: &str) -> Result<Experiment> {
    Experiment::new(Config::from_toml(settings)?)
}
