use std::sync::Arc;

use demoshape_agents::{Bonus, GoalBonus, Goals, Prior, Shaped, StateShaping, Trainee};
use demoshape_core::Status::{Running, Terminated, Truncated};
use demoshape_core::{Agent, Dimension, Rng, Transition};
use demoshape_potentials::{Discount, state_potential};

use crate::{line, settings, step, table};

#[test]
fn a_state_potential_is_zero_at_termination_and_kept_at_truncation() {
    for (status, value) in
        [(Running, 1.0 + 15.0 - 20.0), (Truncated, 1.0 + 15.0 - 20.0), (Terminated, 1.0 - 20.0)]
    {
        let bonus =
            StateShaping::new(Arc::new(state_potential(1, |state| 10.0 * state[0]))).unwrap();
        let mut agent = Shaped { learner: Box::new(table(settings(), Prior::None)), bonus };
        agent.observe(&step(2, 0, 1.0, status), &mut Rng::new(0));
        assert_eq!(agent.learner.values(&[2.0])[0], value);
    }
}

#[test]
fn nearing_the_goal_pays() {
    let bonus = |goal: f64, make: fn(Arc<Goals>) -> GoalBonus| {
        let goals = Arc::new(Goals::new(vec![vec![goal]], &line(), 2.0).unwrap());
        make(goals).of(&step(4, 0, 0.0, Running), Discount::new(1.0).unwrap())
    };
    assert_eq!([bonus(9.0, GoalBonus::potential), bonus(0.0, GoalBonus::potential)], [2.0, -2.0]);
    assert_eq!(bonus(9.0, GoalBonus::penalty), -8.0);
}

#[test]
fn an_episode_follows_the_demonstration_that_starts_nearest_and_then_waits_at_its_end() {
    let goals =
        Goals::new(vec![vec![0.0, 1.0], vec![7.0, 8.0, 9.0], vec![7.0]], &line(), 1.0).unwrap();
    assert_eq!([goals.path_from(&[2.0]), goals.path_from(&[5.0])], [0, 1]);
    assert_eq!([0, 1, 2, 50].map(|time| goals.goal(1, time)[0]), [7.0, 8.0, 9.0, 9.0]);
}

#[test]
fn a_real_value_counts_in_parts_of_its_range_and_the_clock_not_at_all() {
    let goals =
        Goals::new(vec![vec![0.0; 2]], &[Dimension::real("x", 1.0, 5.0), Dimension::clock(9)], 3.0)
            .unwrap();
    assert_eq!(goals.distance(&[2.0, 0.0], &[4.0, 7.0]), 1.5);
}

#[test]
fn the_goal_bonus_keeps_to_one_demonstration_and_looks_one_step_ahead() {
    let paths = vec![vec![9.0], vec![1.0, 4.0, 8.0], vec![2.0]];
    let mut bonus = GoalBonus::penalty(Arc::new(Goals::new(paths, &line(), 1.0).unwrap()));
    let steps = [0, 1].map(|time| Transition { time, ..step(time + 1, 0, 0.0, Running) });
    assert_eq!(steps.map(|step| bonus.of(&step, Discount::new(1.0).unwrap())), [-2.0, -5.0]);
}

#[test]
fn a_shaped_agent_acts_on_what_its_bonus_taught_it() {
    for action in [0, 1] {
        let potential = Arc::new(state_potential(1, |state| 10.0 * state[0]));
        let bonus = StateShaping::new(potential).unwrap();
        let mut agent = Shaped { learner: Box::new(table(settings(), Prior::None)), bonus };
        let rng = &mut Rng::new(0);
        agent.observe(&step(0, action, -3.0, Truncated), rng);
        assert_eq!([agent.act(&[0.0], 0, rng), agent.act_greedily(&[0.0], 0, rng)], [action; 2]);
    }
}

#[test]
fn a_goal_is_a_whole_state() {
    let goals =
        Goals::new(vec![vec![0.0, 1.0, 2.0, 3.0, 4.0, 5.0]], &[line(), line()].concat(), 1.0)
            .unwrap();
    assert_eq!([1, 7].map(|time| goals.goal(0, time)), [[2.0, 3.0], [4.0, 5.0]]);
}
