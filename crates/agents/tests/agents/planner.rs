use std::sync::Arc;

use demoshape_agents::{Learner, Planner, Prior};
use demoshape_core::{Agent, Environment, Rng, Runner, Status::*};
use demoshape_environments::{Gridworld, Mdp};
use demoshape_potentials::state_action_potential;

use crate::{line, spec, step};

fn planner() -> Planner {
    Planner::new(&spec(&line(), 2), 0.5, 0.0, Prior::None).unwrap()
}

#[test]
fn a_prize_reaches_back_along_the_whole_route_at_once() {
    let (mut planner, rng) = (planner(), &mut Rng::new(0));
    (0..3).for_each(|cell| planner.observe(&step(cell, 1, 0.0, Running), rng));
    planner.observe(&step(3, 1, 8.0, Terminated), rng);
    assert_eq!(planner.values(&[0.0]), [0.0, 1.0]);
}

#[test]
fn it_explores_what_it_has_not_tried_but_values_it_least() {
    let (mut planner, rng) = (planner(), &mut Rng::new(0));
    planner.observe(&step(0, 1, -1.0, Terminated), rng);
    assert_eq!(planner.values(&[0.0]), [-2.0, -1.0]);
    assert!((0..20).all(|_| planner.act(&[0.0], 0, rng) == 0));
}

#[test]
fn each_own_try_halves_what_a_recording_claimed() {
    let (mut planner, rng) = (planner(), &mut Rng::new(0));
    (0..4).for_each(|_| planner.remember(&step(0, 0, 9.0, Terminated)));
    assert_eq!(planner.values(&[0.0])[0], 9.0);
    let mut tried = || {
        planner.observe(&step(0, 0, 0.0, Terminated), rng);
        planner.values(&[0.0])[0]
    };
    assert_eq!([tried(), tried()], [6.0, 3.0]);
}

#[test]
fn it_solves_a_maze_in_a_few_tries_of_each_action() {
    let maze = Gridworld::maze(15, 3).unwrap();
    let (mdp, horizon) = (Mdp::of(&maze).unwrap(), maze.spec().horizon());
    let mut planner = Box::new(Planner::new(maze.spec(), 0.99, 0.01, Prior::None).unwrap()).alone();
    let mut runner = Runner::new(maze.clone(), 0);
    (0..3 * 4 * mdp.states()).for_each(|_| _ = runner.step(&mut *planner));
    let greedy = Runner::new(maze, 1).episode(&mut demoshape_agents::Greedy(&mut *planner));
    assert_eq!(greedy, mdp.best_return(horizon));
}

#[test]
fn a_prior_is_added_to_the_unknown_alone() {
    let prior = Prior::Initial(Arc::new(state_action_potential(1, 2, |_, a| 5.0 + a as f64)));
    let mut planner = Planner::new(&spec(&line(), 2), 0.5, 0.0, prior).unwrap();
    planner.observe(&step(0, 1, -3.0, Terminated), &mut Rng::new(0));
    assert_eq!(planner.values(&[0.0]), [-1.0, -3.0]);
    assert_eq!(planner.values(&[7.0]), [-1.0, 0.0]);
}

#[test]
fn a_recording_says_what_a_step_costs_only_until_its_own_steps_do() {
    let (mut planner, rng) = (planner(), &mut Rng::new(0));
    planner.remember(&step(0, 0, -9.0, Terminated));
    assert_eq!(planner.values(&[7.0]), [-18.0; 2]);
    planner.observe(&step(1, 0, -1.0, Terminated), rng);
    planner.observe(&step(2, 0, -4.0, Terminated), rng);
    planner.remember(&step(0, 0, -9.0, Terminated));
    assert_eq!(planner.values(&[7.0]), [-5.0; 2]);
}

#[test]
fn chance_seen_elsewhere_makes_it_doubt_a_single_try() {
    let (mut planner, rng) = (planner(), &mut Rng::new(0));
    planner.observe(&step(5, 0, 8.0, Terminated), rng);
    assert_eq!(planner.values(&[5.0])[0], 8.0);
    planner.observe(&step(0, 0, 0.0, Terminated), rng);
    planner.observe(&step(0, 0, 0.0, Running), rng);
    assert_eq!(planner.values(&[5.0])[0], 4.0);
}
