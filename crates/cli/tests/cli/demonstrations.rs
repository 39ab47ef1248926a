use demoshape::experiments::Builtin;
use serde_json::json;

use crate::user::User;

#[test]
fn record_and_inspect_print_the_promised_fields() {
    let user = User::new();
    let recorded =
        user.json("record gridworld --set task.size=4 --by good --episodes 2 --out a.csv");
    for report in [recorded, user.json("inspect a.csv --task gridworld --set task.size=4")] {
        let fields = ["episodes", "steps", "state_dim", "has_actions", "mean_return", "findings"];
        assert_eq!(json!(fields.map(|field| &report[field])), json!([2, 12, 2, true, -5.0, []]));
    }
}

#[test]
fn recording_a_good_player_warns_of_nothing_on_any_task() {
    let user = User::new();
    for task in Builtin::NAMES {
        let (_, messages) =
            user.run(&format!("record {task} --by good --episodes 2 --out {task}.demo"));
        assert_eq!(messages, "", "{task}");
    }
}

#[test]
fn converting_there_and_back_loses_nothing() {
    let user = User::new();
    user.run("record acrobot --by noisy --seed 4 --out a.csv");
    user.run("convert a.csv b.demo");
    user.run("convert b.demo c.csv --task acrobot");
    assert!(user.read("c.csv") == user.read("a.csv"));
}

#[test]
fn a_repair_is_one_line_of_standard_error_wherever_the_file_is_used() {
    let user = User::new();
    user.run("record mountaincar --by noisy --out clean.csv");
    let clean = demoshape::load(user.path("clean.csv")).unwrap();
    let episode = clean.episodes().next().unwrap();
    let rows = episode.states.chunks(2).skip(1).zip(episode.actions.unwrap());
    let rows: String =
        rows.map(|(next, action)| format!("{},{},{action}\n", next[0], next[1])).collect();
    user.write("late.csv", format!("position,velocity,action\n{rows}"));

    for line in [
        "convert late.csv repaired.csv --task mountaincar",
        "compare mountaincar --demo late.csv --seeds 1 --steps 100",
        "train mountaincar --demo late.csv --steps 100 --save a.agent",
    ] {
        let (_, messages) = user.run(line);
        let repairs = messages.lines().filter(|it| it.starts_with("shifted-actions (repaired): "));
        assert_eq!(repairs.count(), 1, "{line}: {messages}");
    }
    let findings =
        |file| user.json(&format!("inspect {file} --task mountaincar"))["findings"].take();
    assert_eq!(findings("late.csv")[0]["code"], "shifted-actions");
    assert_eq!(findings("repaired.csv"), json!([]));
}

#[test]
fn columns_and_a_file_of_actions_reach_every_command_that_reads_demonstrations() {
    let user = User::new();
    user.write("states.csv", "mood,down,across\n7,2,0\n8,1,0\n7,0,0\n9,0,1\n7,0,2\n");
    user.write("keys.csv", "action\n0\n0\n3\n3\n");
    let options = "--set task.size=3 --columns state=down,across --actions keys.csv";
    let report = user.json(&format!("inspect states.csv --task gridworld {options}"));
    assert_eq!(json!([report["steps"], report["has_actions"]]), json!([4, true]));
    for command in [
        "compare gridworld --methods similarity --steps 100",
        "train gridworld --method similarity --steps 100 --save a.agent",
        "audit gridworld --method similarity",
    ] {
        user.run(&format!("{command} --demo states.csv {options}"));
    }
}

#[test]
fn nothing_is_converted_into_the_folder_that_it_came_from() {
    let user = User::new();
    user.run("record gridworld --by good --out a.csv");
    user.is_refused("convert . all.csv", "write it outside that folder");
}
