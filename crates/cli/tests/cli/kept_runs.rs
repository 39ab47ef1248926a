use std::fs;

use demoshape::experiments::store;
use serde_json::Value;

use crate::user::User;

const COMPARE: &str =
    "compare cliffwalk --methods similarity,plain --seeds 2 --steps 900 --out results";

#[test]
fn starting_again_skips_the_kept_runs_and_needs_no_force() {
    let user = User::new();
    let (first, _) = user.run(COMPARE);
    fs::remove_file(&user.list("results/runs")[0]).unwrap();
    let (second, messages) = user.run(COMPARE);
    assert_eq!(second, first);
    assert!(messages.contains("3 of 4 runs are already done"), "{messages}");
    assert_eq!(user.list("results/runs").len(), 4);
}

#[test]
fn other_results_are_replaced_only_with_force() {
    let user = User::new();
    user.run(COMPARE);
    let before = user.read("results/summary.json");
    for change in ["--set learner.epsilon=0.5", "--set demo.by=misleading"] {
        user.is_refused(&format!("{COMPARE} {change}"), "--force");
    }
    assert_eq!(user.read("results/summary.json"), before);
    user.run(&format!("{COMPARE} --set learner.epsilon=0.5 --force"));
    assert_ne!(user.read("results/summary.json"), before);
}

#[test]
fn a_changed_demonstration_under_the_same_name_is_another_experiment() {
    let user = User::new();
    user.run("record cliffwalk --by good --out walk.csv");
    user.run(&format!("{COMPARE} --demo walk.csv"));
    user.run("record cliffwalk --by misleading --out walk.csv --force");
    let output = user.command(&format!("{COMPARE} --demo walk.csv")).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    let (_, messages) = user.run(&format!("{COMPARE} --demo walk.csv --force"));
    assert!(!messages.contains("already done"), "{messages}");
}

#[test]
fn a_file_of_the_users_is_never_replaced_whether_it_came_before_or_after() {
    for name in ["report.html", "summary.json", "curves.csv", "experiment.toml", "curves.svg"] {
        for is_an_edit in [false, true] {
            let (user, file) = (User::new(), format!("results/{name}"));
            if is_an_edit {
                user.run(COMPARE);
            }
            user.write(&file, "mine");
            let output = user.command(COMPARE).output().unwrap();
            assert_eq!(output.status.code(), Some(1), "{name}");
            assert!(String::from_utf8_lossy(&output.stderr).contains(name), "{name}");
            assert_eq!(user.read(&file), b"mine");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_changed_program_runs_everything_again() {
    let user = User::new();
    user.run(COMPARE);
    let changed = user.path("changed");
    // A child does the copying: a file that this process had open for writing could be busy.
    let script = "cp \"$0\" \"$1\" && echo >> \"$1\"";
    let copied = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_demoshape")])
        .arg(&changed)
        .status();
    assert!(copied.unwrap().success());
    let mut again = std::process::Command::new(changed);
    let output =
        again.current_dir(user.path("")).args(COMPARE.split(' ')).arg("--force").output().unwrap();
    assert!(output.status.success());
    assert_eq!(user.list("results/runs").len(), 8);
}

#[test]
fn the_runs_and_settings_of_the_first_release_still_open() {
    let folder = format!("{}/tests/cli/samples/0.1.0", env!("CARGO_MANIFEST_DIR"));
    let summary: Value =
        serde_json::from_slice(&fs::read(format!("{folder}/summary.json")).unwrap()).unwrap();
    let files = fs::read_dir(format!("{folder}/runs")).unwrap();
    let mut runs: Vec<_> = files.map(|file| store::read(file.unwrap().path()).unwrap()).collect();
    runs.sort_by_key(|run| run.method == "plain");

    let user = User::new();
    user.write("old.toml", fs::read(format!("{folder}/experiment.toml")).unwrap());
    let again = user.json("compare old.toml");
    for at in [0, 1] {
        assert_eq!(runs[at].training_steps, 300);
        assert_eq!(summary["methods"][at]["mean_return"], runs[at].mean_return);
        assert_eq!(again["methods"][at]["mean_return"], runs[at].mean_return);
    }
}
