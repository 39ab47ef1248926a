//! What the crates promise together. Each claim is checked against an independent side: an exact
//! solver, or a learner written straight from the equations.

mod allocation;
mod cliffwalk;
mod convergence;
mod d_shape;
mod invariance;
mod learner;
mod literal;
mod problem;

use proptest::test_runner::{Config, RngSeed};

/// The same `cases` on every run.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
