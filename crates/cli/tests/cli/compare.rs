use demoshape::experiments::Builtin;

use crate::user::User;

const MAP: &str = "S..#.\n.#...\n...#G\n";

#[test]
fn json_has_the_promised_fields_for_each_method() {
    let summary = User::new().json(
        "compare gridworld --set task.size=5 --methods similarity,plain --seeds 3 --steps 2e4",
    );
    let methods = summary["methods"].as_array().unwrap();
    assert_eq!(methods.len(), 2);
    for (method, name) in methods.iter().zip(["similarity", "plain"]) {
        assert_eq!(method["name"], name);
        assert_eq!(method["solved_seeds"], 3);
        assert_eq!(method["final_return"], -7.0);
        assert!(method["mean_return"].as_f64().unwrap() < -7.0);
        assert!(method["steps_to_target"].as_f64().unwrap() < 2e4);
    }
}

#[test]
fn the_table_ends_in_a_verdict_and_no_progress_shows_without_a_terminal() {
    let (table, messages) = User::new().run("compare cliffwalk --seeds 3 --steps 2000");
    assert!(table.lines().last().unwrap().starts_with("Verdict: "), "{table}");
    assert_eq!(messages, "");
}

#[test]
fn the_seed_changes_the_result_and_the_threads_do_not() {
    let user = User::new();
    let json =
        |more| user.run(&format!("compare mountaincar --seeds 3 --steps 1500 --json {more}")).0;
    assert_eq!(json("--threads 1"), json("--threads 2"));
    assert_ne!(json("--threads 1"), json("--seed 7"));
}

#[test]
fn the_written_settings_of_every_task_rerun_to_the_same_result() {
    let user = User::new();
    for task in Builtin::NAMES {
        let first = user.json(&format!("compare {task} --seeds 1 --steps 300 --out {task}"));
        assert_eq!(user.json(&format!("compare {task}/experiment.toml")), first, "{task}");
    }
}

#[test]
fn the_written_settings_rerun_from_another_folder_without_the_map() {
    let (user, other) = (User::new(), User::new());
    user.write("map.txt", MAP);
    user.run("record gridworld --set task.map=map.txt --by noisy --out walk.csv");
    let first = user.json("compare gridworld --set task.map=map.txt --demo walk.csv --seeds 2 --steps 900 --out results");
    other.write("copy.toml", user.read("results/experiment.toml"));
    std::fs::remove_file(user.path("map.txt")).unwrap();
    assert_eq!(other.json("compare copy.toml"), first);
}

#[test]
fn the_command_line_wins_over_an_experiment_file() {
    let user = User::new();
    user.run("record cliffwalk --by good --out walk.csv");
    user.write("a.toml", "steps = 900\nseeds = 4\ntask = 'cliffwalk'\n[demo]\nby = 'misleading'");
    let changes = "--demo walk.csv --seeds 2 --set episodes=3";
    assert_eq!(
        user.json(&format!("compare a.toml {changes}")),
        user.json(&format!("compare cliffwalk {changes}"))
    );
}

#[test]
fn maps_and_experiment_files_may_have_crlf_a_byte_order_mark_and_trailing_blanks() {
    let user = User::new();
    let result = |as_saved: fn(&str) -> String| {
        let experiment = "steps = 900\nseeds = 2\n[task]\nname = 'gridworld'\nmap = 'map.txt'\n";
        user.write("inner/map.txt", as_saved(MAP));
        user.write("inner/grid.toml", as_saved(experiment));
        user.json("compare inner/grid.toml")
    };
    let clean = result(str::to_owned);
    assert_eq!(clean["optimum"], -5.0);
    assert_eq!(result(|text| text.replace('\n', "\r\n")), clean);
    assert_eq!(result(|text| format!("\u{feff}{text}")), clean);
    assert_eq!(result(|text| text.replace('\n', " \t\n") + "\n \n"), clean);
}
