//! When a target counts as reached, for an agent that is good at just the times that we choose.

use demoshape_agents::{Error, Factory, Fault, Method, Snapshot, Trainee};
use demoshape_core::{Agent, Rng, Spec, Transition};
use demoshape_experiments::{Monitor, Recipe, Run};

use crate::experiment;

/// Its greedy policy on a cliffwalk of 2 is optimal after the training steps that it `is_good` at.
/// In training it always falls.
#[derive(Clone)]
struct Scheduled {
    is_good: fn(u64) -> bool,
    steps: u64,
}

impl Agent for Scheduled {
    fn act(&mut self, _: &[f64], _: usize, _: &mut Rng) -> usize {
        0
    }

    fn observe(&mut self, _: &Transition<'_>, _: &mut Rng) {
        self.steps += 1;
    }
}

impl Trainee for Scheduled {
    fn act_greedily(&mut self, state: &[f64], _: usize, _: &mut Rng) -> usize {
        usize::from(state[0] == 1.0 && (self.is_good)(self.steps))
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot::default()
    }

    fn restore(&mut self, _: &Snapshot) -> Result<(), Error> {
        Err(Error::Snapshot)
    }

    fn check(&self) -> Result<(), Fault> {
        Ok(())
    }
}

impl Method for Scheduled {
    fn agent(&self, _: &Spec, _: &Factory, _: u64) -> Result<Box<dyn Trainee>, Error> {
        Ok(Box::new(self.clone()))
    }
}

fn run(settings: &str, is_good: fn(u64) -> bool) -> Run {
    let task = "methods = []\nevaluation_episodes = 1\ntask.name = 'cliffwalk'\ntask.size = 2";
    let mut experiment = experiment(&format!("{settings}\n{task}")).unwrap();
    let recipe = Recipe::new(Scheduled { is_good, steps: 0 });
    experiment.add("scheduled", recipe).unwrap();
    experiment.run("scheduled", 0, &Monitor::default()).unwrap()
}

fn evaluations(run: &Run) -> Vec<u64> {
    run.curve.iter().map(|point| point.steps).collect()
}

fn first_evaluation_from(steps: u64, run: &Run) -> Option<u64> {
    evaluations(run).into_iter().find(|&at| at >= steps)
}

#[test]
fn evaluations_begin_at_step_100_spread_by_a_tenth_and_end_with_the_budget() {
    assert_eq!(evaluations(&run("steps = 150", |_| true)), [100, 110, 121, 133, 146, 150]);
    assert_eq!(evaluations(&run("steps = 7", |_| true)), [7]);
}

#[test]
fn the_target_counts_from_the_first_evaluation_that_meets_it() {
    assert_eq!(run("steps = 20000", |steps| steps > 110).steps_to_target, Some(121));
    assert_eq!(run("steps = 20000", |_| false).steps_to_target, None);
}

#[test]
fn a_start_that_collapses_within_5000_steps_does_not_count() {
    let run = run("steps = 20000", |steps| !(4_500..8_000).contains(&steps));
    assert_eq!(run.steps_to_target, first_evaluation_from(8_000, &run));
}

#[test]
fn a_collapse_after_the_target_was_held_shows_only_in_the_final_return() {
    let run = run("steps = 20000", |steps| steps <= 5_100);
    assert_eq!((run.steps_to_target, run.final_return), (Some(100), 0.0));
}

#[test]
fn two_evaluations_are_too_few_however_far_apart_and_even_at_the_end() {
    let late = run("steps = 200000", |steps| (100_000..121_000).contains(&steps));
    assert_eq!(late.curve.iter().filter(|point| point.greedy_return == 4.0).count(), 2);
    assert_eq!(late.steps_to_target, None);
    assert_eq!(run("steps = 150", |steps| steps >= 146).steps_to_target, None);
    assert_eq!(run("steps = 150", |steps| steps >= 133).steps_to_target, Some(133));
}

#[test]
fn a_budget_of_episodes_holds_the_target_for_as_many_steps() {
    // An episode has 8 steps, so there is an evaluation every 400.
    assert_eq!(run("episodes = 2000", |steps| steps <= 5_600).steps_to_target, Some(400));
    assert_eq!(run("episodes = 2000", |steps| steps <= 4_800).steps_to_target, None);
}

#[test]
fn until_solved_ends_a_run_early_with_the_same_answer() {
    let run = run("steps = 1e6\nuntil_solved = true", |steps| steps > 110);
    assert_eq!(run.steps_to_target, Some(121));
    assert!((4_500..=5_121).contains(evaluations(&run).last().unwrap()));
}

#[test]
fn the_mean_return_is_of_training_and_the_final_return_of_evaluation() {
    let run = run("steps = 1000", |_| true);
    assert_eq!((run.mean_return, run.final_return), (0.0, 4.0));
}

#[test]
fn a_finite_tasks_target_is_its_optimum_and_within_a_hundredth_of_it_under_chance() {
    let levels = |slip: f64| {
        let settings = format!("task.name = 'gridworld'\ntask.size = 5\ntask.slip = {slip}");
        let experiment = experiment(&settings).unwrap();
        [experiment.optimum().unwrap(), experiment.config().target.unwrap()]
    };
    assert_eq!(levels(0.0), [-7.0; 2]);
    let [optimum, target] = levels(0.2);
    assert!(optimum < -7.0 && (target - 1.01 * optimum).abs() < 1e-12);
}
