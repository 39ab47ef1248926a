//! What is unclear is said, and what is clear is read.

use demoshape_core::{Dimension, Rng, Spec, Step};

use super::*;

/// A task with no model, which begins near one state.
struct Unknown(Spec, Vec<f64>);

impl Environment for Unknown {
    fn spec(&self) -> &Spec {
        &self.0
    }

    fn reset(&mut self, _: &mut Rng, state: &mut [f64]) {
        state.copy_from_slice(&self.1);
    }

    fn step(&mut self, _: &[f64], _: usize, _: &mut Rng, _: &mut [f64]) -> Step {
        unreachable!("there is no seed to replay from")
    }
}

fn unknown(dimensions: Vec<Dimension>, start: &[f64]) -> Unknown {
    Unknown(Spec::new("unknown", dimensions, 2, 1000).unwrap(), start.into())
}

#[track_caller]
fn assert_finds(inspection: Result<Inspection>, code: Code, words: &str) {
    let inspection = inspection.unwrap();
    assert_eq!(codes(&inspection), [code]);
    assert!(inspection.findings[0].message.contains(words), "{}", inspection.findings[0]);
}

#[test]
fn a_column_that_may_hold_the_actions_or_the_ends_is_named() {
    let unused = Code::UnusedColumns;
    assert_finds(open("obs,mode\n0.5,1\n0.6,0\n", "", None), unused, "--columns action=mode");
    assert_finds(open("obs,way\n0.5,up\n0.6,down\n", "", None), unused, "--columns action=way");
    assert_refused("x,y,mode\n0,0,1\n0,1,0\n", "more than one way");
    let text = "obs,a,dead\n0.5,1,0\n0.6,0,1\n0.1,1,0\n0.2,1,0\n";
    assert_finds(open(text, "", None), unused, "--columns done=dead");
    let text = r#"[{"obs": {"x": 1, "mission": "go"}}, {"obs": {"x": 2, "mission": "go"}}]"#;
    assert_finds(open(text, "", None), unused, "obs.mission");
}

#[test]
fn names_are_understood_beside_each_other() {
    for (text, state_dim, has_actions) in [
        ("x,y,a_1\n0,0,1\n1,0,0\n", 2, true),
        ("x,a1,a2\n0.5,0.1,0.2\n0.6,0.2,0.3\n", 3, false),
        ("y,pipe,next_pipe,action\n0.5,1.5,7.5,1\n0.6,1.4,7.4,0\n", 3, true),
        ("obs_y,obs_next_pipe,action\n0.5,7.5,1\n0.6,7.4,0\n", 2, true),
        (
            r#"[{"obs": {"piece": 1, "next_piece": 2}}, {"obs": {"piece": 2, "next_piece": 0}}]"#,
            2,
            false,
        ),
        (r#"[{"obs": {"0": [1, 2], "1": [3, 4]}}, {"obs": {"0": [5, 6], "1": [7, 8]}}]"#, 4, false),
    ] {
        let all = read(text);
        assert_eq!((all.state_dim(), all.has_actions()), (state_dim, has_actions), "{text}");
    }
}

#[test]
fn spreadsheets_change_neither_seeds_nor_names() {
    let with =
        |name: &str, seed: &str| format!("run;x;seed\nrun 1;0.5;{seed}\n{name};0.6;{seed}\n");
    let expected = read(with("run 1", "1234567"));
    for seed in ["1,234,567", "1.234.567", "1\u{a0}234\u{a0}567", "1'234'567"] {
        assert_eq!(read(with("Run\u{a0}1", seed)), expected, "{seed}");
    }
    assert_eq!(read("x,seed\n0.5,\"1,234\"\n"), read("x,seed\n0.5,1234\n"));
    assert_refused(with("run 1", "1,234"), "part thousands");
    assert_refused(with("run 1", "1.234"), "no whole number");
}

#[test]
fn words_are_numbered_as_told_and_never_by_guess() {
    let text = "x,action\n0.5,Right\n0.6,none\n0.7,left\n";
    assert_refused(text, "--columns words=left,none,right");
    let all = open(text, "words=left,none,right", None).unwrap().demonstrations;
    assert_eq!(all.pairs().1, [2, 1, 0]);
    assert_says(open(text, "words=left,none", None), "the number of right");
}

#[test]
fn one_hot_states_become_the_tasks_own() {
    let mut task = unknown(vec![Dimension::label("cell", 3)], &[0.0]);
    for names in ["s0,s1,s2", "p,q,w"] {
        let text = format!("{names},action\n1,0,0,1\n0,0,1,0\n");
        let inspection = open(text, "", Some(&mut task)).unwrap();
        assert_eq!(inspection.demonstrations.states(), [0.0, 2.0]);
    }
    assert_says(open("s0,s1,s2\n1,1,0\n", "", Some(&mut task)), "3 values, but unknown has 1");
}

#[test]
fn states_unlike_the_tasks_are_reported() {
    let bounds = vec![Dimension::real("x", -9.0, 9.0), Dimension::real("y", -3.0, 3.0)];
    let mut task = unknown(bounds, &[0.0, 2.0]);
    let mut inspect = |change: fn(f64, f64) -> (f64, f64)| {
        let states =
            (0..50).map(|step| change(f64::from(step) / 50.0, 2.0 - f64::from(step) / 25.0));
        let rows = String::from_iter(states.map(|(x, y)| format!("{x},{y}\n")));
        open(format!("s0,s1\n{rows}"), "", Some(&mut task))
    };
    assert_eq!(inspect(|x, y| (x, y)).unwrap().findings, []);
    assert_finds(inspect(|x, y| (y, x)), Code::ForeignStates, "x and y may be swapped");
    assert_finds(inspect(|x, y| (x, 30.0 * y)), Code::ForeignStates, "y runs from");
    let standard = |x, y| ((x - 0.49) / 0.29, (y - 1.02) / 0.58);
    assert_finds(inspect(standard), Code::ForeignStates, "normalised");
    assert_finds(inspect(|x, y| (x / 0.98, y / 2.0)), Code::ForeignStates, "normalised");
}

#[test]
fn hands_with_no_marks_are_reported() {
    let rows = (0..24).map(|hand| format!("{},{},{}\n", 12 + hand * 7 % 9, hand % 10, hand % 2));
    let text = format!("s0,s1,action\n{}", String::from_iter(rows));
    assert_finds(open(text, "", None), Code::UnmarkedEpisodes, "`episode` or `done`");
}

#[test]
fn a_log_that_starts_again_is_parted_or_reported() {
    let header = "episode,time,x,v,action\n";
    let run = |episode: usize, clock: usize| {
        let row = |step| format!("{episode},{},{step}.5,-{step}.5,1\n", 3 * (clock + step));
        String::from_iter((0..30).map(row))
    };
    let lengths = |text| Vec::from_iter(read(text).episodes().map(|episode| episode.steps(2)));
    assert_eq!(lengths([header, &run(0, 0), &run(1, 30), &run(0, 60)].concat()), [30; 3]);
    assert_eq!(lengths([header, &run(0, 0), header, &run(0, 30), &run(1, 60)].concat()), [30; 3]);
    let silent = [header, &run(0, 0), &run(1, 30), &run(1, 60)].concat();
    assert_finds(open(silent, "", None), Code::UnmarkedEpisodes, "episode 1 leaps back");
}
