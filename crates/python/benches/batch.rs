//! Rust's side of `benchmark.py`: the seconds of one batch of lookups, for each line of input.
//!
//! The first line is JSON: states, their dimension, actions, a variance and queries.

use std::error::Error;
use std::hint::black_box;
use std::io::stdin;
use std::time::Instant;

use demoshape::Potential;
use demoshape::potentials::{Covariance, Similarity};

fn main() -> Result<(), Box<dyn Error>> {
    let mut lines = stdin().lines();
    let (states, state_dim, actions, variance, queries): (Vec<_>, _, Vec<_>, _, Vec<_>) =
        serde_json::from_str(&lines.next().ok_or("there is no workload")??)?;
    let count = actions.iter().max().map_or(1, |last| last + 1);
    let phi = Similarity::new(&states, state_dim, &actions, count, &Covariance::scalar(variance)?)?;
    for _ in lines {
        let start = Instant::now();
        black_box(phi.lookup_batch(&queries)?);
        println!("{}", start.elapsed().as_secs_f64());
    }
    Ok(())
}
