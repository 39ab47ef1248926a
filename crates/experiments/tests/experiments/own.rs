//! A learner of your own gets all that ours get.

use std::collections::HashMap;

use demoshape_agents::{Error, Factory, Fault, Learner, MethodName, Prior, Snapshot};
use demoshape_core::{Agent, Rng, Status, Transition};
use demoshape_environments::Gridworld;
use demoshape_experiments::{Config, Experiment, Monitor, Task};
use demoshape_potentials::Discount;

use crate::experiment;

/// Q-learning in a hash map, which gives up when that has `room` states.
struct Lookup {
    values: HashMap<Vec<u64>, Vec<f64>>,
    actions: usize,
    prior: Prior,
    room: usize,
}

impl Lookup {
    fn factory(room: usize) -> Factory {
        Factory::new("lookup", move |spec, prior, _| {
            Ok(Self { values: HashMap::new(), actions: spec.actions(), prior, room })
        })
    }

    fn row(&mut self, state: &[f64]) -> &mut Vec<f64> {
        let key = state.iter().map(|value| value.to_bits()).collect();
        self.values.entry(key).or_insert_with(|| match &self.prior {
            Prior::None => vec![0.0; self.actions],
            Prior::Initial(start) | Prior::Added(start) => start.lookup(state).unwrap(),
        })
    }
}

impl Agent for Lookup {
    fn act(&mut self, state: &[f64], _: usize, rng: &mut Rng) -> usize {
        if rng.chance(0.3) { rng.below(self.actions) } else { self.best_action(state, rng) }
    }

    fn observe(&mut self, transition: &Transition<'_>, _: &mut Rng) {
        self.remember(transition);
    }
}

impl Learner for Lookup {
    fn values(&mut self, state: &[f64]) -> &[f64] {
        self.row(state)
    }

    fn discount(&self) -> Discount {
        Discount::new(0.9).unwrap()
    }

    fn remember(&mut self, step: &Transition<'_>) {
        let best = self.row(step.next).iter().copied().fold(f64::MIN, f64::max);
        let to_come = if step.status == Status::Terminated { 0.0 } else { 0.9 * best };
        self.row(step.state)[step.action] = step.reward + to_come;
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::default()
    }

    fn restore(&mut self, _: &Snapshot) -> Result<(), Error> {
        Err(Error::Snapshot)
    }

    fn check(&self) -> Result<(), Fault> {
        (self.values.len() < self.room).ok_or(Fault::Other("the map is full".into()))
    }
}

fn grid(methods: &str) -> Experiment {
    let task = "task = { name = 'gridworld', size = 4 }\ndemo.by = 'good'";
    experiment(&format!("methods = '{methods}'\nseeds = 1\nsteps = 3000\n{task}")).unwrap()
}

#[test]
fn every_method_runs_on_it_and_is_audited_under_its_discount() {
    let all: Vec<_> = MethodName::ALL.iter().map(|it| it.name()).collect();
    let experiment = grid(&all.join(",")).with_learner(Lookup::factory(usize::MAX)).unwrap();
    for method in experiment.compare(&Monitor::default()).unwrap().summary.methods {
        assert_eq!(method.final_return, -5.0, "{}", method.name);
    }
    assert_eq!(experiment.audit("similarity").unwrap().audit.gamma, 0.9);
}

#[test]
fn its_fault_ends_the_run() {
    let experiment = grid("plain").with_learner(Lookup::factory(3)).unwrap();
    let error = experiment.compare(&Monitor::default()).unwrap_err().to_string();
    assert!(
        error.starts_with("plain stopped at step") && error.ends_with("the map is full"),
        "{error}"
    );
}

#[test]
fn it_can_refuse_a_method_by_name() {
    let refused = grid("plain,ridm").with_learner(Lookup::factory(9).refusing(&["ridm"]));
    assert!(
        refused
            .err()
            .unwrap()
            .to_string()
            .starts_with("the learner lookup cannot be used with ridm")
    );
}

#[test]
fn only_plain_needs_no_demonstrations() {
    let with = |settings: &str| {
        let task = Task::new(|| Gridworld::open(4).unwrap());
        Experiment::with(task, None, Config::from_toml(settings).unwrap())
    };
    let summary =
        with("seeds = 1\nsteps = 3000").unwrap().compare(&Monitor::default()).unwrap().summary;
    assert_eq!((&*summary.methods[0].name, summary.methods[0].final_return), ("plain", -5.0));
    assert!(
        with("methods = 'guided'")
            .err()
            .unwrap()
            .to_string()
            .starts_with("guided needs demonstrations")
    );
}
