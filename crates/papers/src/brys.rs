//! What the two tasks of Brys et al. (2015) share: a demonstration for each seed, and the test of
//! their claim.

use demoshape_agents::Greedy;
use demoshape_core::Rng;
use demoshape_demonstrations::{Demonstrations, record};
use rayon::prelude::*;

use super::suite::{Suite, config};
use demoshape_experiments::RECORDING;
use demoshape_experiments::Samples;
use demoshape_experiments::statistics::{contrast_interval, mean};
use demoshape_experiments::{Config, Error, Experiment, MethodName, Result, Run, Task};

/// The seeds of the agents that demonstrate start here, clear of those of the agents that learn.
const FIRST_TEACHER: u64 = 1 << 32;

/// For each of `seeds`, one greedy episode of its own `plain` agent, trained for the whole budget.
pub(crate) fn by_trained_agents(
    suite: &Suite<'_>,
    task: &str,
    seeds: usize,
) -> Result<Vec<Demonstrations>> {
    let experiment = Experiment::new(config(task, &[MethodName::Plain], seeds))?;
    let (episodes, monitor) = (experiment.config().episodes.unwrap_or(1), suite.monitor);
    suite.begin("training the demonstrators", episodes * seeds as u64);
    let demonstrate = |seed| {
        let mut agent = experiment.agent(MethodName::Plain.name(), FIRST_TEACHER + seed)?;
        let mut runner = experiment.runner(FIRST_TEACHER + seed);
        for _ in 0..episodes {
            runner.episode(&mut *agent);
            monitor.advance(1);
            if monitor.is_stopped() {
                return Err(Error::Stopped);
            }
        }
        let mut runner = experiment.runner(Rng::derive(seed, RECORDING));
        Ok(record(&mut runner, &mut Greedy(&mut *agent), 1)?)
    };
    experiment.seeds().into_par_iter().map(demonstrate).collect()
}

/// An experiment for each demonstration, on one seed each, so that intervals also cover the luck of
/// the demonstration. Each is cut to `steps`, if that is given.
pub(crate) fn one_for_each(
    task: &str,
    methods: &[MethodName],
    demonstrations: &[Demonstrations],
    steps: Option<usize>,
) -> Result<Vec<Experiment>> {
    let (task, mut config) = Task::from_config(config(task, methods, 1))?;
    config.demo = demoshape_experiments::config::DemoConfig { steps, ..Default::default() };
    let experiment = |(seed, demonstration): (usize, &Demonstrations)| {
        let config = Config { seed: Some(seed as u64), ..config.clone() };
        Experiment::with(task.clone(), demonstration.clone(), config)
    };
    demonstrations.par_iter().enumerate().map(experiment).collect()
}

/// The 95% interval of the mean and of the final score of `similarity`, less those of `rival`.
pub(crate) fn lead_over(rival: &str, runs: &[Run]) -> [[f64; 2]; 2] {
    let [ours, theirs] =
        [MethodName::Similarity.name(), rival].map(|method| Samples::of(method, runs));
    [[&ours.mean_returns, &theirs.mean_returns], [&ours.final_returns, &theirs.final_returns]].map(
        |[ours, theirs]| contrast_interval([ours, theirs], mean, |[ours, theirs]| ours - theirs),
    )
}
