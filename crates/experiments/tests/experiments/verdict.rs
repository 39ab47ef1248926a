use demoshape_core::Rng;
use demoshape_experiments::text::figure;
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
        curve: vec![Point { steps: 100, greedy_return: -50.0, ..last }, last],
        steps_to_target,
        mean_return: mean_return + seed as f64,
        final_return: 2.0 * seed as f64,
        ..Run::default()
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
    assert_verdict(against_plain(&[Some(200); 5], &[Some(200); 5]), Outcome::NoGain, "1.0 to 1.0");
}

#[test]
fn a_ratio_against_a_method_that_never_got_there_is_a_bound() {
    assert_verdict(against_plain(&about(500), &UNSOLVED), Outcome::Helped, "at least 20.2×");
    assert_verdict(against_plain(&UNSOLVED, &about(500)), Outcome::Worse, "at least 20.2×");
}

#[test]
fn the_mean_return_decides_if_there_is_no_target() {
    for (lead, outcome) in
        [(20.0, Outcome::Helped), (0.5, Outcome::NoGain), (-20.0, Outcome::Worse)]
    {
        let methods = [runs("goal-distance", &UNSOLVED, lead), runs("plain", &UNSOLVED, 0.0)];
        let words = format!("the mean return of goal-distance less that of plain is {lead}");
        assert_verdict(summarise("platformer", &methods), outcome, &words);
    }
}

#[test]
fn a_lead_in_training_is_no_help_if_neither_learns() {
    let mut methods = [runs("guided", &UNSOLVED, 20.0), runs("plain", &UNSOLVED, 0.0)];
    assert_verdict(summarise("cliffwalk", &methods), Outcome::NeitherLearned, "missed the target");
    methods.iter_mut().flatten().for_each(|run| run.final_return = -50.0);
    assert_verdict(
        summarise("platformer", &methods),
        Outcome::NeitherLearned,
        "-50.0 that plain began",
    );
}

#[test]
fn a_method_that_holds_the_target_from_the_start_gets_no_ratio() {
    const AT_ONCE: [Option<u64>; 5] = [Some(100); 5];
    let summary = against_plain(&AT_ONCE, &about(3_000));
    assert_eq!(summary.table()[1][1], "no training");
    let words = "guided needed no training to reach the target, and plain 3,000 steps.";
    assert_verdict(summary, Outcome::Helped, words);
    assert_verdict(against_plain(&UNSOLVED, &AT_ONCE), Outcome::Worse, "guided over 10,000 steps");
    assert_verdict(against_plain(&AT_ONCE, &AT_ONCE), Outcome::TargetTooLow, "too low");
}

#[test]
fn the_recording_is_not_blamed_if_imitation_does_well() {
    let with = |task, imitation| {
        let others = ["guided", "plain"].map(|method| runs(method, &about(3_000), 0.0));
        summarise(task, &[&others[..], &[imitation]].concat())
    };
    let words = "the demonstrations are good, but guided failed to use them";
    assert_verdict(
        with("cliffwalk", runs("imitation", &[Some(100); 5], 0.0)),
        Outcome::NoGain,
        words,
    );
    let mut unsolved = runs("imitation", &UNSOLVED, 0.0);
    assert_verdict(with("cliffwalk", unsolved.clone()), Outcome::NoGain, "no gain from");
    unsolved.iter_mut().for_each(|run| run.final_return += 100.0);
    assert_verdict(with("platformer", unsolved), Outcome::NoGain, words);
}

/// Of 400 comparisons on `seeds` seeds, how many claim a difference, where plain takes `ratio` times
/// the steps. Those are about 1,500, spread by `spread` in their logarithm, and rounded up by a tenth.
fn claims(seeds: usize, ratio: f64, spread: f64) -> usize {
    let experiment = experiment("task = 'cliffwalk'\nmethods = 'guided,plain'").unwrap();
    let mut rng = Rng::new(seeds as u64);
    let mut draw = |method, factor: f64| {
        let steps = Vec::from_fn(seeds, |_| {
            let normal: f64 = (0..12).map(|_| rng.uniform(-0.5, 0.5)).sum();
            let steps = (1_500.0 * factor).ln() + spread * normal;
            Some(((steps * 10.0).ceil() / 10.0).exp() as u64).filter(|&it| it < BUDGET)
        });
        runs(method, &steps, 0.0)
    };
    let is_claim = |_: &usize| {
        let both = [draw("guided", 1.0), draw("plain", ratio)].concat();
        let outcome = Comparison::new(&experiment, both).summary.verdict.unwrap().outcome;
        matches!(outcome, Outcome::Helped | Outcome::Worse)
    };
    (0..400).filter(is_claim).count()
}

#[test]
fn equal_methods_are_told_apart_at_most_one_time_in_twenty() {
    for (seeds, spread) in [(3, 0.05), (3, 0.4), (5, 0.4), (10, 1.2)] {
        let claims = claims(seeds, 1.0, spread);
        assert!(claims <= 20, "{claims} at {seeds} seeds");
    }
}

#[test]
fn half_the_steps_are_found_four_times_in_five_at_the_default_seeds() {
    assert!(claims(10, 2.0, 0.4) >= 320);
}

#[test]
fn the_demonstrators_return_counts_episodes_that_were_cut() {
    let settings =
        "task = 'gridworld'\nmethods = []\ndemo = { by = 'good', episodes = 2, steps = 48 }";
    let summary = Comparison::new(&experiment(settings).unwrap(), Vec::new()).summary;
    // A whole walk of 38 steps, whose last is free, and 10 steps of the next.
    assert_eq!((summary.demonstrator_return, summary.demonstrations_cut), (Some(-23.5), 1));
}

#[test]
fn a_small_return_keeps_its_figures() {
    let shown = [-0.0, -0.00042, 0.0123, -3e-7, 0.5, -130.04].map(figure);
    assert_eq!(shown, ["0.000", "-0.000420", "0.0123", "-3.00e-7", "0.500", "-130.0"]);
}

#[test]
fn two_seeds_show_nothing() {
    let verdict = |seeds| against_plain(&about(100)[..seeds], &about(5_000)[..seeds]);
    assert_verdict(verdict(2), Outcome::NoGain, "under 3 seeds");
    assert_verdict(verdict(3), Outcome::Helped, "helped");
}

#[test]
fn the_first_method_that_learns_is_judged_and_not_the_best() {
    let all = [("imitation", 200), ("plain", 1_000), ("similarity", 5_000), ("guided", 200)]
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
    fallen.iter_mut().for_each(|run| run.curve[1].steps = 50);
    let summary = summarise("cliffwalk", &[fallen, runs("plain", &about(500), 0.0)]);
    assert_verdict(summary, Outcome::Worse, "at least 20.2×");
}
