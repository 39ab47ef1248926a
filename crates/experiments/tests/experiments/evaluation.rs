//! What evaluation costs, for a subject that counts its own steps.

use demoshape_core::Rng;
use demoshape_experiments::{
    Comparison, Experiment, Monitor, Outcome, Result, Run, Subject, Tally,
};

use crate::experiment;

/// It balances a pole for about 20 steps, and for 500 once it has trained for `learns_at` steps.
struct Balancer {
    learns_at: u64,
    batch: u64,
    trained: u64,
    played: u64,
    rng: Rng,
}

impl Balancer {
    fn new(learns_at: u64, batch: u64) -> Self {
        Self { learns_at, batch, trained: 0, played: 0, rng: Rng::new(learns_at) }
    }
}

impl Subject for Balancer {
    fn train(&mut self, tally: &mut Tally, steps: u64, _: u64) -> Result<()> {
        self.trained = steps.next_multiple_of(self.batch);
        tally.steps = self.trained;
        Ok(())
    }

    fn play(&mut self, most_steps: u64) -> Result<Option<(u64, f64)>> {
        let steps =
            if self.trained < self.learns_at { 10 + self.rng.below(20) as u64 } else { 500 };
        self.played += steps.min(most_steps);
        Ok((steps <= most_steps).then_some((steps, steps as f64)))
    }
}

fn cartpole(settings: &str) -> Experiment {
    experiment(&format!("task = 'cartpole'\nmethods = []\ndemo.episodes = 1\n{settings}")).unwrap()
}

fn run(experiment: &Experiment, mut subject: Balancer) -> Run {
    let run = experiment.run_subject("own", 0, &mut subject, &Monitor::default()).unwrap();
    assert_eq!((run.training_steps, run.evaluation_steps), (subject.trained, subject.played));
    run
}

#[test]
fn evaluation_takes_at_most_three_times_the_training_and_still_finds_the_answer() {
    for settings in ["", "steps = 1000", "steps = 4000", "steps = 30000"] {
        let experiment = cartpole(settings);
        let budget = experiment.budget().amount();
        for learns_at in [1, 150, 400, 1_000, 2_500, 10_000, 200_000] {
            let run = run(&experiment, Balancer::new(learns_at, 1));
            assert!(run.evaluation_steps <= 3 * run.training_steps, "{settings}: {run:?}");
            match run.steps_to_target {
                Some(steps) => assert!((learns_at..=100.max(learns_at * 14 / 10)).contains(&steps)),
                None => assert!(3 * learns_at > budget, "{settings}, {learns_at}: {run:?}"),
            }
        }
    }
}

#[test]
fn a_budget_shorter_than_an_episode_still_has_a_final_return() {
    assert_eq!(run(&cartpole("steps = 50"), Balancer::new(1, 1)).final_return, 500.0);
}

#[test]
fn a_run_ends_once_it_has_held_the_target_unless_it_was_given_a_budget() {
    let steps = |settings| run(&cartpole(settings), Balancer::new(1_000, 1)).training_steps;
    assert!((5_500..9_000).contains(&steps("")), "{}", steps(""));
    assert_eq!([steps("steps = 50000"), steps("until_solved = false")], [50_000, 100_000]);
}

#[test]
fn subjects_that_train_in_batches_get_a_verdict() {
    let (mut experiment, mut runs) = (cartpole("seeds = 3"), Vec::new());
    for (method, learns_at) in [("shaped", 1), ("plain", 20_000)] {
        experiment.add_subject(method).unwrap();
        for seed in experiment.seeds() {
            runs.push(Run {
                method: method.into(),
                seed,
                ..run(&experiment, Balancer::new(learns_at, 2_048))
            });
        }
    }
    let summary = Comparison::new(&experiment, runs).summary;
    let shaped = &summary.methods[0];
    assert_eq!((shaped.steps_to_target, shaped.needed_no_training), (Some(2_048.0), false));
    assert_eq!(summary.verdict.unwrap().outcome, Outcome::Helped);
}

#[test]
fn imitation_is_only_evaluated_and_the_whole_comparison_keeps_to_three_times() {
    let settings = "task = 'cartpole'\ndemo.by = 'good'\nseeds = 1\nsteps = 2000";
    let Comparison { summary, runs } =
        experiment(settings).unwrap().compare(&Monitor::default()).unwrap();
    assert_eq!(runs.iter().find(|run| run.method == "imitation").unwrap().training_steps, 0);
    assert!((1..=3 * summary.training_steps).contains(&summary.evaluation_steps), "{summary}");
}
