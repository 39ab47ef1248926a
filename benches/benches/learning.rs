//! One training step of each kind of learner, in its task.

use std::time::{Duration, Instant};

use criterion::Criterion;
use demoshape_core::Tally;
use demoshape_experiments::{Config, Experiment};

fn main() -> anyhow::Result<()> {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(500))
        .measurement_time(Duration::from_secs(1))
        .sample_size(10)
        .configure_from_args();
    for (task, methods) in [
        ("gridworld", "plain,guided"),
        ("cartpole", "plain,guided,similarity,similarity-reward"),
        ("paper-gridworld", "plain,d-shape"),
        ("platformer", "plain,guided"),
    ] {
        let mut config = Config::of_task(task);
        config.set("methods", methods)?;
        let experiment = Experiment::new(config)?;
        let mut group = criterion.benchmark_group(format!("step/{task}"));
        for method in experiment.methods() {
            let mut agent = experiment.agent(method, 0)?;
            let (mut runner, score) = (experiment.runner(0), experiment.task().score());
            group.bench_function(method, |bencher| {
                bencher.iter_custom(|steps| {
                    let start = Instant::now();
                    agent.train(&mut runner, score, &mut Tally::default(), steps, u64::MAX);
                    start.elapsed()
                });
            });
        }
    }
    criterion.final_summary();
    Ok(())
}
