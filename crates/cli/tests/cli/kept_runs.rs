use std::fs;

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
