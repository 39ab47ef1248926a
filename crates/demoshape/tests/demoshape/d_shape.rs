//! D-Shape's theorem: whatever the goals, the best goal-conditioned policy is best for the task.

use std::sync::Arc;

use demoshape::agents::{Bonus, DShape, Factory, GoalBonus, Goals, Settings, Variant};
use demoshape::environments::{Branch, Mdp};
use demoshape::potentials::{GoalDistance, Metric, Successor, shaping_reward};
use demoshape::{Environment, Potential, Rng, Status, Transition};
use proptest::prelude::*;

use crate::convergence::Lesson;
use crate::problem::{Problem, any_gamma};
use crate::seeded;

/// `count` states in any order, which no path of the task need follow.
fn random_goals(problem: &Problem, count: usize) -> Vec<f64> {
    let mut rng = Rng::new(problem.seed);
    (0..count).map(|_| rng.below(problem.mdp.states()) as f64).collect()
}

fn goals(problem: &Problem, count: usize) -> Arc<Goals> {
    let paths = vec![random_goals(problem, count)];
    Arc::new(Goals::new(paths, problem.mdp.spec().dimensions(), 1.0).unwrap())
}

/// Solves the task over [s, t] that also pays `bonus`, where t is the place among `count` goals
/// and stays at the last. Are its optimal actions the task's, at every t?
fn keeps_the_optimal_actions(
    problem: &Problem,
    count: usize,
    mut bonus: impl FnMut(&Transition<'_>) -> f64,
) -> bool {
    let (mdp, states) = (&problem.mdp, problem.mdp.states());
    let mut row = |number: usize| {
        let (time, state) = (number / states, number % states);
        let mut shape = |action, branch: &Branch| {
            let Branch { next, reward, terminated, .. } = *branch;
            let status = Status::from_flags(terminated, false);
            let (from, to) = (mdp.state(state), mdp.state(next));
            let bonus = bonus(&Transition { state: from, action, reward, next: to, status, time });
            let next = (time + 1).min(count - 1) * states + next;
            Branch { next, reward: reward + bonus, ..*branch }
        };
        let shaped = |a| mdp.branches(state, a).iter().map(|branch| shape(a, branch)).collect();
        (0..mdp.actions()).map(shaped).collect()
    };
    let table: Vec<_> = (0..count * states).map(&mut row).collect();
    let starts = vec![1.0 / table.len() as f64; table.len()];
    let shaped = Mdp::new(&table, &starts, 1).unwrap().solve(problem.gamma).unwrap();
    let task = problem.solution();
    problem.pairs().iter().all(|&(s, a)| {
        (0..count).all(|time| shaped.is_optimal(time * states + s, a) == task.is_optimal(s, a))
    })
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn the_agents_bonus_keeps_the_optimal_actions_under_any_goals(
        problem in Problem::any(any_gamma()),
        count in 1..8_usize,
    ) {
        let mut bonus = GoalBonus::potential(goals(&problem, count));
        let bonus = |step: &Transition<'_>| bonus.of(step, problem.discount());
        prop_assert!(keeps_the_optimal_actions(&problem, count, bonus));
    }

    #[test]
    fn goal_distance_keeps_the_optimal_actions_under_any_goals(
        problem in Problem::any(any_gamma()),
        count in 1..8_usize,
    ) {
        let goals = random_goals(&problem, count);
        let distance = GoalDistance::new(Metric::euclidean(), 1).unwrap();
        let potential = |state: &[f64], time: usize| {
            distance.lookup(&[state[0], goals[time.min(count - 1)]]).unwrap()[0]
        };
        let bonus = |step: &Transition<'_>| {
            let to = match step.status {
                Status::Terminated => Successor::Terminal,
                _ => Successor::Potential(potential(step.next, step.time + 1)),
            };
            shaping_reward(problem.discount(), potential(step.state, step.time), to)
        };
        prop_assert!(keeps_the_optimal_actions(&problem, count, bonus));
    }
}

#[test]
fn the_distance_as_a_penalty_is_caught() {
    let is_caught = |&seed: &u64| {
        let problem = Problem::new(8, 3, 0.7, seed);
        let mut bonus = GoalBonus::penalty(goals(&problem, 4));
        !keeps_the_optimal_actions(&problem, 4, |step| bonus.of(step, problem.discount()))
    };
    assert!((0..50).filter(is_caught).count() >= 10);
}

/// Without relabelling, which need not converge: hindsight picks its goals by what happened.
fn agent(lesson: &Lesson) -> Box<DShape> {
    let Problem { mdp, gamma, .. } = &lesson.problem;
    let learners = Factory::table(Settings { gamma: *gamma, ..lesson.settings });
    let goals = goals(&lesson.problem, 3);
    Box::new(DShape::new(mdp.spec(), &learners, 0, goals, Variant::Shaped).unwrap())
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn the_agent_learns_the_optimum_under_any_goals(lesson in Lesson::any()) {
        prop_assert!(lesson.regret_of(agent(&lesson)) <= lesson.regret);
    }
}
