use demoshape_core::{Dimension, Environment, Rng, Spec, Step};
use demoshape_experiments::training::TrainedAgent;
use demoshape_experiments::{Budget, Config, Experiment, MethodName, Monitor, Result, Task};

/// A walk whose first value grows by the action. One step gives a value of our choice.
#[derive(Clone)]
struct Walk {
    spec: Spec,
    left: u64,
    spoil: fn(&mut [f64], &mut f64),
}

impl Environment for Walk {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, _: &mut Rng, state: &mut [f64]) {
        state.fill(0.0);
    }

    fn step(&mut self, state: &[f64], action: usize, _: &mut Rng, next: &mut [f64]) -> Step {
        next.copy_from_slice(state);
        next[0] += action as f64;
        let mut reward = next[0];
        self.left = self.left.wrapping_sub(1);
        if self.left == 0 {
            (self.spoil)(next, &mut reward);
        }
        Step::new(reward, false)
    }
}

fn walk(dimensions: &[Dimension]) -> Walk {
    Walk { spec: Spec::new("walk", dimensions.into(), 2, 9).unwrap(), left: 0, spoil: |_, _| () }
}

fn plain(walk: Walk, shown: Option<&[f64]>, settings: &str) -> Result<Experiment> {
    let shown = shown.map(|states| {
        let rewards = &states[1..];
        demoshape_core::Demonstrations::from_arrays(1, states, None, Some(rewards), None).unwrap()
    });
    let config = Config::from_toml(&format!("methods = 'plain'\n[learner]\n{settings}"))?;
    Experiment::with(Task::new(move || walk.clone()), shown, config)
}

fn trained(experiment: &Experiment, steps: u64) -> Result<TrainedAgent> {
    let mut agent = TrainedAgent::new(experiment)?;
    agent.train(experiment.task(), Budget::Steps(steps), &Monitor::default()).map(|()| agent)
}

fn whole(values: i64) -> Dimension {
    Dimension::integer("x", 0, values - 1)
}

fn unbounded() -> Dimension {
    Dimension::real("x", f64::NEG_INFINITY, f64::INFINITY)
}

#[test]
fn the_spec_chooses_the_learner_unless_a_key_asks_for_another() {
    for (dimensions, settings, expected) in [
        (vec![Dimension::label("id", 1 << 30)], "", "planner"),
        (vec![whole(100); 2], "gamma = 0.9\nepsilon = 0.2", "planner"),
        (vec![whole(10); 3], "", "planner"),
        (vec![whole(10); 4], "", "network"),
        (vec![whole(10), unbounded()], "replay = 2", "network"),
        (vec![unbounded()], "replay = 0", "tiles"),
        (vec![unbounded()], "alpha = 0.1", "tiles"),
        (vec![whole(10)], "initial = 1", "table"),
        (vec![whole(10)], "replay = 2", "table"),
        (vec![whole(10)], "tilings = 2", "tiles"),
        (vec![whole(10)], "hidden = 8", "network"),
        (vec![whole(10); 4], "kind = 'Planner'", "planner"),
    ] {
        let experiment = plain(walk(&dimensions), None, settings).unwrap();
        assert_eq!(experiment.learners().name(), expected, "{settings}");
    }
}

#[test]
fn settings_that_no_learner_has_together_are_refused_by_name() {
    for (settings, cause) in [
        ("kind = 'network'\nlambda = 0.5", "the network has no learner.lambda"),
        ("hidden = 8\nalpha = 0.5", "the tiles has no learner.hidden"),
        ("kind = 'network'\nreplay = 0", "learner.replay is 0"),
        ("kind = 'planner'", "a planner needs whole-numbered states, but x is real"),
        ("kind = 'forest'", "expected one of `table`"),
    ] {
        let error = plain(walk(&[unbounded()]), None, settings).err().unwrap().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

const KINDS: [&str; 4] = ["table", "tiles", "planner", "network"];

fn line_for(kind: &str) -> Walk {
    walk(&[if matches!(kind, "tiles" | "network") { unbounded() } else { whole(10) }])
}

#[test]
fn plain_is_the_same_agent_with_any_recording_and_with_none() {
    for kind in KINDS {
        let [none, short, long] =
            [None, Some(&[0.0, 1.0][..]), Some(&[0.0, 5.0, 9.0])].map(|shown| {
                let experiment = plain(line_for(kind), shown, &format!("kind = '{kind}'")).unwrap();
                let mut agent = trained(&experiment, 400).unwrap();
                [0.0, 3.0].map(|cell| agent.values(&[cell], 0).unwrap().to_vec())
            });
        assert!(none == short && none == long && none[0] != none[1], "{kind}");
    }
}

#[test]
fn a_number_that_is_not_finite_is_an_error_that_names_its_step() {
    let spoilers: [fn(&mut [f64], &mut f64); 2] =
        [|state, _| state[0] = f64::NAN, |_, reward| *reward = f64::INFINITY];
    for (kind, spoil) in KINDS.into_iter().flat_map(|kind| spoilers.map(|spoil| (kind, spoil))) {
        let experiment =
            plain(Walk { left: 18, spoil, ..line_for(kind) }, None, &format!("kind = '{kind}'"))
                .unwrap();
        for error in
            [trained(&experiment, 400).err(), experiment.run("plain", 0, &Monitor::default()).err()]
        {
            let error = error.unwrap().to_string();
            assert!(
                error.contains("at step 18: the task gave a state or a reward that is not"),
                "{error}"
            );
        }
    }
}

#[test]
fn every_method_on_every_learner_resumes_to_the_bytes_of_an_unbroken_run() {
    let all = MethodName::ALL.iter().map(|method| (method.name(), false)).chain([("guided", true)]);
    for (kind, (method, states_only)) in all.flat_map(|method| KINDS.map(|kind| (kind, method))) {
        let small =
            if kind == "network" { ", hidden = 8, batch = 4, replay_capacity = 250" } else { "" };
        let config = format!(
            "methods = '{method}'\ntask = {{ name = 'gridworld', size = 4, slip = 0.1 }}\n\
             demo.states_only = {states_only}\nlearner = {{ kind = '{kind}'{small} }}"
        );
        let experiment = Experiment::new(Config::from_toml(&config).unwrap()).unwrap();
        let mut agent = TrainedAgent::new(&experiment).unwrap();
        for steps in [50, 350, 900] {
            agent = TrainedAgent::from_bytes(&agent.to_bytes().unwrap()).unwrap();
            agent.train(experiment.task(), Budget::Steps(steps), &Monitor::default()).unwrap();
        }
        let unbroken = trained(&experiment, 900).unwrap();
        assert!(agent.to_bytes().unwrap() == unbroken.to_bytes().unwrap(), "{method} on {kind}");
    }
}
