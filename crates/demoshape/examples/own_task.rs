//! A task of your own: do three sloppy demonstrations help on it?

use std::error::Error;

use demoshape::environments::conformance;
use demoshape::{Config, Experiment, Monitor, Task, record};
use demoshape::{Dimension, Environment, Policy, Rng, Runner, Spec, Step};

const DOOR: f64 = 39.0;

/// Start in the middle of a corridor, fetch the key from its left end, and leave at its right.
#[derive(Clone)]
struct Errand(Spec);

impl Environment for Errand {
    fn spec(&self) -> &Spec {
        &self.0
    }

    fn reset(&mut self, _rng: &mut Rng, state: &mut [f64]) {
        state.copy_from_slice(&[20.0, 0.0]);
    }

    fn step(&mut self, state: &[f64], action: usize, _rng: &mut Rng, next: &mut [f64]) -> Step {
        let cell = (state[0] + [-1.0, 1.0][action]).clamp(0.0, DOOR);
        let has_key = state[1] == 1.0 || cell == 0.0;
        next.copy_from_slice(&[cell, f64::from(has_key)]);
        Step::new(-1.0, has_key && cell == DOOR)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let state = vec![Dimension::integer("cell", 0, DOOR as i64), Dimension::label("key", 2)];
    let mut errand = Errand(Spec::new("errand", state, 2, 500)?);
    conformance::check(&mut errand)?;

    // With a file, this is `demoshape::load("errands.csv")?`.
    let mut sloppy = Policy(|state: &[f64], rng: &mut Rng| match rng.chance(0.3) {
        true => rng.below(2),
        false => state[1] as usize,
    });
    let demonstrations = record(&mut Runner::new(&mut errand, 0), &mut sloppy, 3)?;

    let config = Config { steps: Some(30_000), target: Some(-59.0), ..Config::default() };
    let experiment = Experiment::with(Task::new(move || errand.clone()), demonstrations, config)?;
    let summary = experiment.compare(&Monitor::default())?.summary;
    println!("{summary}");
    assert!(summary.methods[0].is_solved());
    Ok(())
}
