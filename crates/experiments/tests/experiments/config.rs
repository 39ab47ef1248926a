use demoshape_experiments::{Config, MethodName};

use crate::experiment;

fn error(settings: &str) -> String {
    experiment(settings).err().unwrap_or_else(|| panic!("{settings} was accepted")).to_string()
}

#[test]
fn a_setting_that_is_wrong_or_would_be_ignored_is_named() {
    for (settings, cause) in [
        ("seeds = 0", "seeds is 0, but must be from 1"),
        ("seeds = -1", "expected a whole number, 0 or more"),
        ("steps = 0", "steps is 0"),
        ("episodes = 0", "episodes is 0"),
        ("evaluation_episodes = 0", "evaluation_episodes is 0"),
        ("target = nan", "target is NaN"),
        ("until_solved = 'yes'", "until_solved: "),
        ("methods = 'plain, Plain'", "plain is listed twice"),
        ("alpha = 0.1", "did you mean learner.alpha?"),
        ("zzz = 1", "choose from methods, seeds"),
        ("potential.scale = -1", "potential.scale is -1"),
        ("demo.steps = 0", "demo.steps is 0"),
        ("demo.episodes = 0", "demo.episodes is 0"),
        ("demo.by = 'nosy'", "did you mean noisy?"),
        ("demo.columns = 'action=a'", "demo.paths is empty"),
        ("demo.by = 'good'\ndemo.paths = 'a.csv'", "demo.paths names files"),
        ("task.map = 'S.G'\ntask.size = 3", "task.map fixes the whole grid"),
        ("seeds = ", "line 2"),
    ] {
        let error = error(&format!("task.name = 'gridworld'\n{settings}"));
        assert!(error.contains(cause), "{settings}: {error}");
    }
    assert!(error("seeds = 3").contains("set task.name"));
    assert!(error("task = 'cartpole'\nlearner.tilings = 0").contains("use tiles"));
}

#[test]
fn a_method_that_needs_actions_says_so_and_names_just_the_methods_that_run_without() {
    let settings =
        |method| format!("task = 'cliffwalk'\nmethods = '{method}'\ndemo.states_only = true");
    let (fitting, unsuited): (Vec<_>, Vec<_>) = MethodName::ALL
        .iter()
        .map(|it| it.name())
        .partition(|&it| experiment(&settings(it)).is_ok());
    assert_eq!(
        unsuited,
        [
            "similarity",
            "similarity-reward",
            "hat-bonus",
            "hat-extra-action",
            "hat-reuse",
            "imitation"
        ]
    );
    for method in unsuited {
        let error = error(&settings(method));
        assert!(error.starts_with(&format!("{method} needs actions")), "{error}");
        assert!(error.ends_with(&format!("fit: {}", fitting.join(", "))), "{error}");
    }
}

#[test]
fn a_key_may_be_set_as_people_type_it_and_the_last_value_wins() {
    let mut config = Config::default();
    for (key, value) in [
        ("task", "cartpole"),
        ("steps", "5"),
        ("steps", " 1e6 "),
        ("Learner.Alpha-Decay", "1"),
        ("methods", "guided, plain"),
    ] {
        config.set(key, value).unwrap();
    }
    let file = "steps = 1000000\nmethods = ['guided', 'plain']\n\
                [task]\nname = 'cartpole'\n[learner]\nalpha_decay = 1.0";
    assert_eq!(config, Config::from_toml(file).unwrap());
}
