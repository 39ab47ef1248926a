use std::fs;

use demoshape_experiments::store::Store;
use demoshape_experiments::{Config, Experiment, Monitor};

fn experiment(changes: &[(&str, &str)]) -> Experiment {
    let mut config = Config::of_task("cliffwalk");
    for (key, value) in
        [("methods", "similarity"), ("seeds", "2"), ("steps", "300")].iter().chain(changes)
    {
        config.set(key, value).unwrap();
    }
    Experiment::new(config).unwrap()
}

#[test]
fn a_kept_run_is_read_and_not_run_again() {
    let folder = tempfile::tempdir().unwrap();
    let (store, experiment) = (Store::open(&folder).unwrap(), experiment(&[]));
    let first = store.compare(&experiment, &Monitor::default()).unwrap();
    assert_eq!(first, experiment.compare(&Monitor::default()).unwrap());
    // No run can end under a monitor that has been stopped.
    let stopped = Monitor::default();
    stopped.stop();
    assert_eq!(store.compare(&experiment, &stopped).unwrap(), first);
    assert_eq!(stopped.done(), 600);
}

#[test]
fn a_damaged_or_misplaced_run_is_run_again() {
    let folder = tempfile::tempdir().unwrap();
    let (store, experiment) = (Store::open(&folder).unwrap(), experiment(&[]));
    let first = store.compare(&experiment, &Monitor::default()).unwrap();
    let files = fs::read_dir(folder.path().join("runs")).unwrap().map(|it| it.unwrap().path());
    let [one, other] = files.collect::<Vec<_>>().try_into().unwrap();
    fs::copy(&one, other).unwrap();
    fs::write(one, "damaged").unwrap();
    assert_eq!(store.compare(&experiment, &Monitor::default()).unwrap(), first);
}

#[test]
fn runs_are_shared_just_when_nothing_that_fixes_them_differs() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(&folder).unwrap();
    store.compare(&experiment(&[]), &Monitor::default()).unwrap();
    for (change, kept) in [
        (("seeds", "5"), 2),
        (("methods", "plain,similarity"), 2),
        (("methods", "plain"), 0),
        (("steps", "301"), 0),
        (("target", "1"), 0),
        (("task.size", "7"), 0),
        (("demo.by", "misleading"), 0),
        (("learner.gamma", "0.5"), 0),
        (("potential.scale", "3"), 0),
    ] {
        assert_eq!(store.kept(&experiment(&[change])).unwrap(), kept, "{change:?}");
    }
}
