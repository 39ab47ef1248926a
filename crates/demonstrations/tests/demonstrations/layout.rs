use demoshape_environments::MountainCar;

use super::*;

#[test]
fn each_way_to_mark_episodes_gives_the_same_ones() {
    let rows = ["0.5,1,1,-1", "1.5,2,0,2", "2.5,3,,", "-4,5,2,0.25", "6,7,,"];
    for (name, marks) in [
        ("Episode ID", ["a", "a", "a", "b", "b"]),
        ("trial", ["1", "", "", "2", ""]),
        ("timeStep", ["0", "1", "2", "0", "1"]),
        ("episode_starts", ["1", "0", "0", "1", "0"]),
        ("timestamp", ["1", "2", "3", "4", "5"]),
        ("Unnamed: 0", ["0", "1", "2", "3", "4"]),
        ("weather", ["sun", "sun", "rain", "sun", "sun"]),
    ] {
        let lines = marks.iter().zip(rows).map(|(mark, row)| format!("{mark},{row}\n"));
        let text = format!("{name},x,v,action,reward\n{}", String::from_iter(lines));
        assert_eq!(read(text), sample_without_ends(), "{name}");
    }
}

#[test]
fn next_states_give_the_final_ones() {
    let text = "x,v,action,reward,next_v,next_x,done\n\
                0.5,1,1,-1,2,1.5,no\n1.5,2,0,2,3,2.5,yes\n-4,5,2,0.25,7,6,no\n";
    assert_eq!(read(text), sample());
    let reset_at_once = read(text.replace("3,2.5", "5,-4"));
    assert_eq!(reset_at_once.episodes().next().unwrap().states, [0.5, 1.0, 1.5, 2.0]);
}

#[test]
fn transitions_that_do_not_join_up_are_unordered() {
    let text = "s,a,s2,done\n1,0,2,0\n7,1,6,0\n4,0,5,0\n9,1,8,0\n";
    assert_eq!(codes(&open(text, "", None).unwrap()), [Code::UnorderedPairs]);
}

#[test]
fn a_reset_row_with_no_action_shows_that_actions_come_late() {
    for none in ["", "-1"] {
        let text = "x,v,action,reward,terminated,truncated\n0.5,1,?,0,0,0\n1.5,2,1,-1,0,0\n\
                    2.5,3,0,2,1,0\n-4,5,,0,0,0\n6,7,2,0.25,0,1\n";
        let inspection = open(text.replace('?', none), "", None).unwrap();
        assert_eq!(codes(&inspection), [Code::ShiftedActions]);
        assert_eq!(inspection.demonstrations, sample());
    }
}

#[test]
fn rows_logged_side_by_side_are_sorted() {
    let lines: Vec<_> = CSV.lines().collect();
    assert_eq!(read([0, 1, 4, 2, 5, 3].map(|line| lines[line]).join("\n") + "\n"), sample());
}

#[test]
fn rows_that_stay_done_follow_the_end() {
    let text = CSV.replace("3.0,,,,\n", "3.0,1,0,true,false\n0,3,9,9,1,0,true,false\n");
    let inspection = open(text, "", None).unwrap();
    assert_eq!(codes(&inspection), [Code::RowsAfterEnd]);
    assert_eq!(inspection.demonstrations, sample());
}

#[test]
fn actions_may_be_one_hot_or_continuous() {
    let hot = read("x,action_0,action_1\n0.5,0,1\n0.7,1,0\n");
    assert_eq!(hot.episodes().next().unwrap().actions, Some(&[1, 0][..]));
    let continuous = open("x,action\n0.5,0.3\n0.7,-0.1\n", "", None).unwrap();
    let all = continuous.demonstrations;
    assert_eq!(all.episodes().next().unwrap().continuous_actions.unwrap().values, [0.3, -0.1]);
    assert!(!all.has_actions() && all.pairs().1.is_empty() && continuous.findings.is_empty());
    assert_refused("x,action\n1,-1\n2,-1\n3,1\n", "the action is -1");
}

#[test]
fn two_readings_stop_with_the_option_that_settles_them() {
    let bare = "-0.5,0.001,2\n-0.612,0.002,0\n";
    assert_refused(bare, "--columns state=1-2,action=3");
    let settled = open(bare, "state=1-2,action=3", None).unwrap().demonstrations;
    assert_eq!(settled, read(format!("x,v,action\n{bare}")));
    let with_task = open(bare, "", Some(&mut MountainCar::new())).unwrap().demonstrations;
    assert_eq!(with_task.episodes().next().unwrap().actions, Some(&[2, 0][..]));

    assert_refused("obs,state\n1,2\n3,4\n", "could be the state: obs, state");
    assert_refused("x,action,expert_action\n1,0,1\n3,1,1\n", "--columns action=");
    let counted = String::from_iter((0..40).map(|row| format!("{row}.5,0.5\n")));
    assert_refused(counted, "--columns state=2");
}

#[test]
fn columns_are_given_by_name_number_range_or_start() {
    let text = "Cart X,cart v,extra,key,reward\n0.5,0.1,9,2,7\n0.6,0.2,9,0,7\n";
    let expected = read("x,v,action\n0.5,0.1,2\n0.6,0.2,0\n");
    for columns in [
        "state=cart x,CART V,action=key,reward=",
        "1-2 action=4 reward=none",
        "obs=cart*; actions=key; ignore=reward",
        "ignore=3,5,action=key",
    ] {
        assert_eq!(open(text, columns, None).unwrap().demonstrations, expected, "{columns}");
    }
    assert_says(open(text, "state=z", None), "the columns are Cart X, cart v");
    assert_says(open(text, "state=1-9", None), "no column \"1-9\"");
    assert_says(open(text, "state=1,action=1", None), "given twice");
    assert_says(open(text, "speed=1", None), "the roles are state, next");
}

#[test]
fn an_inspection_reports_the_same_facts_as_text_and_json() {
    let inspection = open(CSV, "", None).unwrap();
    let json = serde_json::to_value(&inspection).unwrap();
    let expected = serde_json::json!({
        "episodes": 2, "steps": 3, "state_dim": 2, "has_actions": true, "mean_return": 0.625,
        "findings": [], "action_counts": [1, 1, 1], "returns": {"min": 0.25, "max": 1.0},
    });
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(json[key], *value));
    let text = inspection.to_string();
    for line in ["state: s0, s1", "2 (1 terminated, 1 truncated)", "s0  -4 to 6", "mean 0.625"] {
        assert!(text.contains(line), "{text}");
    }
}
