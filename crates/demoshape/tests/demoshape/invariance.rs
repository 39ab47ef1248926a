//! The theorems of shaping, on problems that are shaped explicitly and then solved exactly.

use demoshape::agents::{Bonus, StateShaping};
use demoshape::environments::{Branch, Mdp};
use demoshape::potentials::{
    Discount, Successor, action_shaping_reward, greedy_action, shaping_reward,
};
use demoshape::{Policy, Rng, Runner, Status};
use proptest::prelude::*;

use crate::problem::{Problem, any_gamma};
use crate::seeded;

/// A bonus from γ, Φ before the step, Φ after it, and whether it terminated.
type Rule = fn(Discount, f64, f64, bool) -> f64;

/// How to choose from Q̂(s, ·) and Φ(s, ·).
type Choice = fn(&[f64], &[f64]) -> usize;

const SOUND: Rule = |discount, from, to, terminated| {
    let to = if terminated { Successor::Terminal } else { Successor::Potential(to) };
    shaping_reward(discount, from, to)
};

/// The task that pays r + F(s, s′).
fn shaped(problem: &Problem, rule: Rule) -> Mdp {
    let potential = |state: usize| problem.potentials[state][0];
    let reward = |state, _, &Branch { next, reward, terminated, .. }: &Branch| {
        reward + rule(problem.discount(), potential(state), potential(next), terminated)
    };
    problem.mdp.with_rewards(reward).unwrap()
}

fn keeps_the_optimal_actions(problem: &Problem, rule: Rule) -> bool {
    let (task, shaped) = (problem.solution(), shaped(problem, rule).solve(problem.gamma).unwrap());
    problem.pairs().iter().all(|&(s, a)| shaped.is_optimal(s, a) == task.is_optimal(s, a))
}

/// Q̂ for the task that pays r + F(s, a, s′, a′), where a′ is whatever earns most of that.
///
/// F needs the next action, so each branch of the task becomes a state here, in which a′ is chosen
/// and the branch's reward is paid.
fn advised_values(problem: &Problem, rule: Rule) -> Vec<Vec<f64>> {
    let Problem { mdp, potentials, .. } = problem;
    let arrivals: Vec<(usize, usize, Branch)> = (0..mdp.states())
        .flat_map(|state| (0..mdp.actions()).map(move |action| (state, action)))
        .flat_map(|(s, a)| mdp.branches(s, a).iter().map(move |&branch| (s, a, branch)))
        .collect();
    let after = |pair: (usize, usize)| {
        let own = arrivals.iter().enumerate().filter(move |(_, it)| (it.0, it.1) == pair);
        own.map(|(number, it)| (number, it.2.probability))
    };
    let row = |&(state, action, branch): &(usize, usize, Branch)| {
        let (from, Branch { next: to, reward, terminated, .. }) =
            (potentials[state][action], branch);
        let choose = |chosen: usize| {
            let reward =
                reward + rule(problem.discount(), from, potentials[to][chosen], terminated);
            let branch = |(next, probability)| Branch { probability, next, reward, terminated };
            after((to, chosen)).map(branch).collect()
        };
        (0..mdp.actions()).map(choose).collect()
    };
    let table: Vec<_> = arrivals.iter().map(row).collect();
    let starts = vec![1.0 / table.len() as f64; table.len()];
    let solution = Mdp::new(&table, &starts, 1).unwrap().solve(problem.gamma).unwrap();
    let value = |pair| after(pair).map(|(arrival, chance)| chance * solution.value(arrival)).sum();
    (0..mdp.states()).map(|s| (0..mdp.actions()).map(|a| value((s, a))).collect()).collect()
}

fn advice_is_harmless(problem: &Problem, rule: Rule, choice: Choice) -> bool {
    let (task, learned) = (problem.solution(), advised_values(problem, rule));
    let action = |state: usize| choice(&learned[state], &problem.potentials[state]);
    problem.pairs().iter().all(|&(state, _)| task.is_optimal(state, action(state)))
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_shaped_task_has_the_same_optimal_actions(problem in Problem::any(any_gamma())) {
        prop_assert!(keeps_the_optimal_actions(&problem, SOUND));
    }

    #[test]
    fn shaping_lowers_each_value_by_the_potential(problem in Problem::any(0.0..0.99)) {
        let task = problem.solution();
        let shaped = shaped(&problem, SOUND).solve(problem.gamma).unwrap();
        for (s, a) in problem.pairs() {
            let fall = task.action_value(s, a) - shaped.action_value(s, a);
            prop_assert!((fall - problem.potentials[s][0]).abs() < 1e-6);
        }
    }

    #[test]
    fn advice_keeps_the_optimal_actions(problem in Problem::any(0.0..0.95)) {
        prop_assert!(advice_is_harmless(&problem, SOUND, greedy_action));
    }

    #[test]
    fn advice_lowers_each_value_by_the_potential(problem in Problem::any(0.0..0.95)) {
        let (task, learned) = (problem.solution(), advised_values(&problem, SOUND));
        for (s, a) in problem.pairs() {
            let fall = task.action_value(s, a) - learned[s][a];
            prop_assert!((fall - problem.potentials[s][a]).abs() < 1e-6);
        }
    }

    #[test]
    fn state_bonuses_telescope_on_any_path(
        problem in Problem::any(any_gamma()),
        horizon in 1..30_usize,
    ) {
        let mut runner = Runner::new(problem.mdp.clone(), problem.seed).limited_to(horizon);
        let mut player = Policy(|_: &[f64], rng: &mut Rng| rng.below(problem.mdp.actions()));
        let mut shaping = StateShaping::new(problem.state_potential()).unwrap();
        let potential = |state: &[f64]| problem.potentials[state[0] as usize][0];
        let (mut first, mut total) = (0.0, 0.0);
        for _ in 0..200 {
            let step = runner.step(&mut player);
            if step.time == 0 {
                (first, total) = (potential(step.state), 0.0);
            }
            let weight = problem.gamma.powi(step.time as i32);
            total += weight * shaping.of(&step, problem.discount());
            let last = if step.status == Status::Terminated { 0.0 } else { potential(step.next) };
            prop_assert!((total - (weight * problem.gamma * last - first)).abs() < 1e-9);
        }
    }

    #[test]
    fn advice_bonuses_telescope_on_any_path(
        problem in Problem::any(any_gamma()),
        steps in 1..30_i32,
        terminates: bool,
    ) {
        let (Problem { mdp, potentials, gamma, .. }, mut rng) = (&problem, Rng::new(problem.seed));
        let mut pair = || (&potentials[rng.below(mdp.states())][..], rng.below(mdp.actions()));
        let mut path: Vec<_> = (0..steps).map(|_| Some(pair())).collect();
        path.push((!terminates).then(pair));

        let bonus = |(pairs, time): (&[Option<_>], i32)| {
            let (from, to) = (pairs[0].unwrap(), pairs[1]);
            gamma.powi(time) * action_shaping_reward(problem.discount(), from, to)
        };
        let total: f64 = path.windows(2).zip(0..).map(bonus).sum();
        let [first, last] = [0, steps as usize].map(|at| path[at].map_or(0.0, |(row, a)| row[a]));
        prop_assert!((total - (gamma.powi(steps) * last - first)).abs() < 1e-9);
    }
}

/// A check that passed a known mistake would prove nothing, so each must fail on a fifth of these.
#[track_caller]
fn assert_caught(passes: impl Fn(&Problem) -> bool) {
    let caught = (0..50).filter(|&seed| !passes(&Problem::new(8, 3, 0.7, seed))).count();
    assert!(caught >= 10, "caught on only {caught} of 50");
}

#[track_caller]
fn assert_rule_is_caught(mistake: Rule) {
    assert_caught(|problem| keeps_the_optimal_actions(problem, mistake));
    assert_caught(|problem| advice_is_harmless(problem, mistake, greedy_action));
}

#[test]
fn a_terminal_potential_left_in_is_caught() {
    assert_rule_is_caught(|discount, from, to, _| SOUND(discount, from, to, false));
}

#[test]
fn the_wrong_gamma_is_caught() {
    assert_rule_is_caught(|_, from, to, end| SOUND(Discount::new(1.0).unwrap(), from, to, end));
}

#[test]
fn a_similarity_added_as_a_plain_bonus_is_caught() {
    // Like a similarity, this is from 0 to 1.
    assert_rule_is_caught(|_, _, to, _| (to + 5.0) / 10.0);
}

#[test]
fn acting_on_the_shaped_values_alone_is_caught() {
    let alone: Choice = |learned, _| greedy_action(learned, &vec![0.0; learned.len()]);
    assert_caught(|problem| advice_is_harmless(problem, SOUND, alone));
}
