use demoshape_core::{Dimension, Environment, Step};
use demoshape_demonstrations::record;

use super::*;

/// Five cells in a row. Action 1 goes right, and the last cell ends the episode with a prize.
#[derive(Clone)]
struct Corridor(Spec, f64);

impl Environment for Corridor {
    fn spec(&self) -> &Spec {
        &self.0
    }

    fn reset(&mut self, _: &mut Rng, state: &mut [f64]) {
        state[0] = 0.0;
    }

    fn step(&mut self, state: &[f64], action: usize, _: &mut Rng, next: &mut [f64]) -> Step {
        next[0] = (state[0] + 2.0 * action as f64 - 1.0).max(0.0);
        if next[0] == 4.0 { Step::new(self.1, true) } else { Step::new(-1.0, false) }
    }
}

fn corridor(prize: f64) -> Task {
    let spec = Spec::new("corridor", vec![Dimension::integer("cell", 0, 4)], 2, 30).unwrap();
    Task::new(move || Corridor(spec.clone(), prize))
}

fn experiment(method: MethodName) -> Experiment {
    let task = corridor(0.0);
    let mut right = demoshape_core::Policy(|_: &[f64], _: &mut Rng| 1);
    let shown = record(&mut Runner::new(task.environment(), 0), &mut right, 1).unwrap();
    let config = Config { methods: Some(vec![method.to_string()]), ..Config::default() };
    Experiment::with(task, shown, config).unwrap()
}

fn trained(method: MethodName, total: Budget) -> TrainedAgent {
    let mut agent = TrainedAgent::new(&experiment(method)).unwrap();
    agent.train(&corridor(0.0), total, &Monitor::default()).unwrap();
    agent
}

#[test]
fn an_agent_of_your_own_task_acts_from_its_bytes_alone() {
    let bytes = trained(MethodName::Plain, Budget::Steps(500)).to_bytes().unwrap();
    let mut agent = TrainedAgent::from_bytes(&bytes).unwrap();
    assert_eq!([0, 1, 2, 3].map(|cell| agent.act(&[cell as f64], cell, &mut Rng::new(0))), [1; 4]);
    assert!(agent.task().err().unwrap().to_string().contains("corridor, which has no name"));
}

#[test]
fn training_is_that_of_the_same_seed_in_a_comparison_and_stops_at_the_first_episode_end() {
    let experiment = experiment(MethodName::Guided);
    let mut learner = experiment.agent("guided", 0).unwrap();
    let (mut runner, mut steps) = (experiment.runner(0), 0);
    loop {
        steps += 1;
        if runner.step(&mut *learner).status.ends_episode() && steps >= 101 {
            break;
        }
    }
    let agent = trained(MethodName::Guided, Budget::Steps(101));
    assert_eq!((agent.steps(), agent.episodes()), (steps, runner.episodes()));
    assert_eq!(agent.learner.snapshot(), learner.snapshot());
}

#[test]
fn acting_between_two_stretches_of_training_does_not_change_its_course() {
    for &method in MethodName::ALL {
        let mut agent = trained(method, Budget::Episodes(2));
        agent.act(&[3.0], 0, &mut Rng::new(0));
        agent.train(&corridor(0.0), Budget::Episodes(9), &Monitor::default()).unwrap();
        let unbroken = trained(method, Budget::Episodes(9));
        assert_eq!(agent.steps(), unbroken.steps(), "{method}");
    }
}

#[test]
fn an_agent_that_diverges_is_never_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.agent");
    for (prize, cause) in [(1e300, "diverged by step"), (f64::NAN, "not a finite number")] {
        let mut agent = trained(MethodName::Plain, Budget::Steps(1));
        let (task, monitor) = (corridor(prize), Monitor::default());
        let ended = agent.train_and_save(&task, Budget::Steps(500), &monitor, &path, false);
        assert!(ended.unwrap_err().to_string().contains(cause));
        assert!(agent.save(&path, false).unwrap_err().to_string().contains(cause));
        assert!(agent.to_bytes().is_err() && !path.exists());
    }
}
