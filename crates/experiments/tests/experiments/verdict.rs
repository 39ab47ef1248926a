use demoshape_experiments::{Comparison, Outcome, Point, Run, Summary};

use crate::experiment;

const BUDGET: u64 = 10_000;
const UNSOLVED: [Option<u64>; 5] = [None; 5];

/// A run on each seed, which holds the target after these steps and earns `mean_return` + its seed.
fn runs(method: &str, steps: &[Option<u64>], mean_return: f64) -> Vec<Run> {
    let last = Point { steps: BUDGET, episodes: 1, greedy_return: 0.0, training_return: None };
    let run = |(&steps_to_target, seed)| Run {
        method: method.into(),
        seed,
        curve: vec![last],
        steps_to_target,
        mean_return: mean_return + seed as f64,
        final_return: 2.0 * seed as f64,
        note: None,
    };
    steps.iter().zip(0..).map(run).collect()
}

/// Five seeds, with a median of `steps`.
fn about(steps: u64) -> [Option<u64>; 5] {
    [8, 9, 10, 11, 12].map(|tenths| Some(steps * tenths / 10))
}

fn summarise(task: &str, methods: &[Vec<Run>]) -> Summary {
    let names: Vec<_> = methods.iter().map(|runs| &runs[0].method).collect();
    let settings = format!("task = '{task}'\nsteps = {BUDGET}\nmethods = {names:?}");
    Comparison::new(&experiment(&settings).unwrap(), methods.concat()).summary
}

#[track_caller]
fn assert_verdict(summary: Summary, outcome: Outcome, words: &str) {
    let verdict = summary.verdict.unwrap();
    assert!(verdict.outcome == outcome && verdict.text.contains(words), "{verdict:?}");
}

fn against_plain(ours: &[Option<u64>], plain: &[Option<u64>]) -> Summary {
    summarise("cliffwalk", &[runs("guided", ours, 0.0), runs("plain", plain, 0.0)])
}

#[test]
fn a_method_is_better_or_worse_only_beyond_the_interval() {
    let verdict = |steps| against_plain(&about(steps), &about(1_000));
    assert_verdict(verdict(250), Outcome::Helped, "target 4.0× as soon as plain");
    assert_verdict(verdict(900), Outcome::NoGain, "target 1.1× as soon as plain");
    assert_verdict(verdict(1_100), Outcome::NoGain, "took 1.1× the steps of plain");
    assert_verdict(verdict(3_000), Outcome::Worse, "took 3.0× the steps of plain");
}

#[test]
fn equal_methods_show_no_gain_even_with_no_spread() {
    assert_verdict(against_plain(&[Some(100); 5], &[Some(100); 5]), Outcome::NoGain, "1.0 to 1.0");
}

#[test]
fn a_ratio_against_a_method_that_never_got_there_is_a_bound() {
    assert_verdict(against_plain(&about(500), &UNSOLVED), Outcome::Helped, "at least 20.0×");
    assert_verdict(against_plain(&UNSOLVED, &about(500)), Outcome::Worse, "at least 20.0×");
}

#[test]
fn the_mean_return_decides_if_there_is_no_target_or_neither_reaches_it() {
    for (task, opening) in [("cliffwalk", "neither reached the target, and "), ("platformer", ": ")]
    {
        for (lead, outcome) in
            [(20.0, Outcome::Helped), (0.5, Outcome::NoGain), (-20.0, Outcome::Worse)]
        {
            let methods = [runs("goal-distance", &UNSOLVED, lead), runs("plain", &UNSOLVED, 0.0)];
            let words =
                format!("{opening}the mean return of goal-distance less that of plain is {lead}");
            assert_verdict(summarise(task, &methods), outcome, &words);
        }
    }
}

#[test]
fn two_seeds_show_nothing() {
    let verdict = |seeds| against_plain(&about(100)[..seeds], &about(5_000)[..seeds]);
    assert_verdict(verdict(2), Outcome::NoGain, "under 3 seeds");
    assert_verdict(verdict(3), Outcome::Helped, "helped");
}

#[test]
fn the_first_method_that_learns_is_judged_and_not_the_best() {
    let all = [("imitation", 100), ("plain", 1_000), ("similarity", 5_000), ("guided", 100)]
        .map(|(method, steps)| runs(method, &about(steps), 0.0));
    assert_verdict(summarise("cliffwalk", &all), Outcome::Worse, "similarity took");
    assert_verdict(summarise("cliffwalk", &all[..2]), Outcome::Helped, "imitation reached");
    for without_a_pair in [&all[1..2], &all[2..]] {
        assert_eq!(summarise("cliffwalk", without_a_pair).verdict, None);
    }
}

#[test]
fn an_unsolved_seed_counts_as_the_whole_budget() {
    let summary =
        against_plain(&[Some(100), Some(300), None], &[Some(100), Some(2_000), None, None]);
    let figures = |method: usize| {
        let it = &summary.methods[method];
        (it.steps_to_target, it.solved_seeds, it.mean_return, it.final_return)
    };
    assert_eq!(
        [figures(0), figures(1)],
        [(Some(300.0), 2, 1.0, 2.0), (Some(6_000.0), 2, 1.5, 3.0)]
    );
    let table = summary.table();
    assert_eq!(table[1][..3], ["guided", "300 [100, 10,000]", "2/3"]);
    assert_eq!(table[2][..3], ["plain", "over 6,000", "2/4"]);
}

#[test]
fn failing_in_few_steps_under_a_budget_of_episodes_is_not_speed() {
    let mut fallen = runs("guided", &UNSOLVED, 0.0);
    fallen.iter_mut().for_each(|run| run.curve[0].steps = 50);
    let summary = summarise("cliffwalk", &[fallen, runs("plain", &about(500), 0.0)]);
    assert_verdict(summary, Outcome::Worse, "at least 20.0×");
}
