//! The interaction loop.

use demoshape_core::{Dimension, Environment, Policy, Rng, Runner, Spec, Status, Step};

/// Pays a random reward, and ends on action 1.
struct Lottery(Spec);

impl Environment for Lottery {
    fn spec(&self) -> &Spec {
        &self.0
    }

    fn reset(&mut self, _: &mut Rng, state: &mut [f64]) {
        state[0] = 0.0;
    }

    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        next[0] = state[0] + 1.0;
        Step::new(rng.uniform(0.0, 1.0), action == 1)
    }
}

fn runner(seed: u64) -> Runner<Lottery> {
    Runner::new(Lottery(Spec::new("lottery", vec![Dimension::clock(3)], 2, 3).unwrap()), seed)
}

#[test]
fn the_horizon_truncates_unless_the_task_terminates_at_once() {
    for (last, end) in [(0, Status::Truncated), (1, Status::Terminated)] {
        let mut agent = Policy(|state: &[f64], _: &mut Rng| if state[0] == 2.0 { last } else { 0 });
        let mut runner = runner(0);
        let statuses: Vec<_> = (0..4).map(|_| runner.step(&mut agent).status).collect();
        assert_eq!(statuses, [Status::Running, Status::Running, end, Status::Running]);
    }
}

#[test]
fn an_agents_draws_do_not_change_the_environments() {
    let quiet = runner(7).episode(&mut Policy(|_: &[f64], _: &mut Rng| 0));
    let drawing = runner(7).episode(&mut Policy(|_: &[f64], rng: &mut Rng| rng.below(1)));
    assert_eq!(quiet, drawing);
}

#[test]
fn a_run_resumes_from_its_count_of_episodes() {
    let mut agent = Policy(|_: &[f64], rng: &mut Rng| rng.below(2));
    let mut unbroken = runner(3);
    let returns: Vec<_> = (0..3).map(|_| unbroken.episode(&mut agent)).collect();
    assert_eq!(runner(3).after(2).episode(&mut agent), returns[2]);
    assert_ne!(returns[1], returns[2]);
}

#[test]
fn an_unsound_spec_names_the_cause() {
    let error =
        |dimensions, actions| Spec::new("task", dimensions, actions, 1).unwrap_err().to_string();
    assert!(error(vec![], 1).contains("has 0"));
    assert!(error(vec![Dimension::label("id", 2)], 0).contains("actions"));
    assert!(error(vec![Dimension::real("speed", f64::NAN, 1.0)], 1).contains("speed"));
}
