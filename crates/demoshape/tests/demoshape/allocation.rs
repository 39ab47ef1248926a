//! What a training step costs in allocations.

use demoshape::experiments::MethodName;
use demoshape::{Config, Experiment};

const STEPS: usize = 5_000;

/// The methods that allocate in the second stretch of their training.
fn allocating(settings: &str) -> Vec<String> {
    let methods = Some(MethodName::ALL.iter().map(MethodName::to_string).collect());
    let experiment = Config { methods, ..Config::from_toml(settings).unwrap() };
    let experiment = Experiment::new(experiment).unwrap();
    let allocates = |method: &&str| {
        let mut agent = experiment.agent(method, 0).unwrap();
        let mut runner = experiment.runner(0);
        let mut train = || (0..STEPS).for_each(|_| _ = runner.step(&mut *agent));
        train();
        allocation_counter::measure(train).count_total > 0
    };
    experiment.methods().filter(allocates).map(String::from).collect()
}

#[test]
fn a_warm_training_step_allocates_nothing_on_a_table_or_on_tiles() {
    for (task, kind) in [("gridworld", "table"), ("mountaincar", "tiles")] {
        // A memory that is full before the count begins, and one that fills during it.
        for replay in [
            "replay = 0",
            "replay = 2\nreplay_capacity = 100",
            "replay = 2\nreplay_capacity = 8000",
        ] {
            let settings =
                format!("task = '{task}'\ndemo.episodes = 1\n[learner]\nkind = '{kind}'\n{replay}");
            assert_eq!(allocating(&settings), [""; 0], "{settings}");
        }
    }
}
