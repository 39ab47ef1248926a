use std::cell::Cell;
use std::fs;

use demoshape_agents::Prior;
use demoshape_demonstrations::Save;

use super::*;
use demoshape_experiments::{Comparison, Config, Experiment, Recipe, Run};

fn experiment(task: &str, settings: &str) -> Experiment {
    Experiment::new(Config::from_toml(settings).unwrap().or(Config::of_task(task))).unwrap()
}

pub(crate) fn compared(experiment: &Experiment) -> Comparison {
    experiment.compare(&Monitor::default()).unwrap()
}

/// Five made-up seeds of each method, whose mean and final scores lie around those given.
pub(crate) fn scoring(methods: &[(&str, [f64; 2])]) -> Comparison {
    let (mut experiment, mut runs) = (experiment("cliffwalk", "methods = 'ridm'"), Vec::new());
    for &(method, [mean, last]) in methods {
        experiment.add(method, Recipe::new(Prior::None)).unwrap();
        runs.extend((0..5).map(|seed| Run {
            method: method.into(),
            seed,
            mean_return: mean + seed as f64,
            final_return: last + seed as f64,
            ..Run::default()
        }));
    }
    Comparison::new(&experiment, runs)
}

fn refusal(name: &str, options: &Options) -> String {
    let on_stage = |title: &str, _| panic!("{title} began");
    run(name, options, &Monitor::default(), &on_stage).unwrap_err().to_string()
}

#[test]
fn a_misspelt_name_is_corrected() {
    assert!(
        refusal("paper-cartpol", &Options::default()).ends_with("did you mean paper-cartpole?")
    );
}

#[test]
fn a_recording_of_another_task_is_refused_before_anything_runs() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pole.csv");
    experiment("cartpole", "").demonstrations().save(&path, false).unwrap();
    let options = Options { demo: vec![path], ..Options::default() };
    assert!(refusal("paper-platformer", &options).contains("pole.csv"));
}

#[test]
fn every_reproduction_can_be_stopped() {
    let (monitor, options) = (Monitor::default(), Options { quick: true, ..Options::default() });
    monitor.stop();
    for name in NAMES {
        assert!(matches!(run(name, &options, &monitor, &|_, _| ()), Err(Error::Stopped)), "{name}");
    }
}

#[test]
fn a_stage_pools_its_seeds_and_starting_again_skips_them() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options { out: Some(folder.path().into()), ..Options::default() };
    let attempt = |is_stopped: bool| {
        let (monitor, total) = (Monitor::default(), Cell::new(0));
        if is_stopped {
            monitor.stop();
        }
        let on_stage = |_: &str, amount| total.set(amount);
        let mut suite = Suite::new("trial", &options, &monitor, &on_stage).unwrap();
        let copy =
            |seed| experiment("gridworld", &format!("seed = {seed}\nseeds = 1\nsteps = 300"));
        let comparison = suite.compare("stage", &[0, 1, 2].map(copy)).unwrap();
        assert_eq!(monitor.done(), total.get());
        let page =
            Page { title: "trial".into(), introduction: String::new(), sections: Vec::new() };
        suite.finish(page).unwrap();
        comparison
    };
    let first = attempt(false);
    assert!(first.summary.methods.iter().all(|method| method.seeds == 3));
    // A run that began would now be stopped, so all must come from the folder.
    assert_eq!(attempt(true), first);
    let numbers = fs::read_to_string(folder.path().join("trial/numbers.json")).unwrap();
    let numbers: serde_json::Value = serde_json::from_str(&numbers).unwrap();
    assert_eq!(numbers[0]["methods"][0]["mean_return"], first.summary.methods[0].mean_return);
}
