use demoshape_environments::{Branch, Cliffwalk, Gridworld, Mdp};

/// A policy's values, by Gauss–Jordan elimination on V = r + γPV.
fn exact_values(mdp: &Mdp, policy: &[usize], gamma: f64) -> Vec<f64> {
    let n = mdp.states();
    let mut rows = vec![vec![0.0; n + 1]; n];
    for (state, row) in rows.iter_mut().enumerate() {
        row[state] = 1.0;
        for branch in mdp.branches(state, policy[state]) {
            row[n] += branch.probability * branch.reward;
            row[branch.next] -= gamma * branch.probability * f64::from(!branch.terminated);
        }
    }
    for state in 0..n {
        let pivot: Vec<_> = rows[state].iter().map(|cell| cell / rows[state][state]).collect();
        for row in &mut rows {
            let factor = row[state];
            row.iter_mut().zip(&pivot).for_each(|(cell, pivot)| *cell -= factor * pivot);
        }
        rows[state] = pivot;
    }
    rows.iter().map(|row| row[n]).collect()
}

/// The best value of each state over all policies of two actions.
fn best_values(mdp: &Mdp, gamma: f64) -> Vec<f64> {
    let policy = |bits: usize| (0..mdp.states()).map(|state| bits >> state & 1).collect::<Vec<_>>();
    let each = (0..1 << mdp.states()).map(|bits| exact_values(mdp, &policy(bits), gamma));
    each.reduce(|best, other| best.iter().zip(other).map(|(a, b)| a.max(b)).collect()).unwrap()
}

#[test]
fn discounted_values_are_the_best_over_all_policies() {
    for (seed, gamma) in (0..400).zip([0.0, 0.6, 0.99, 0.9999].into_iter().cycle()) {
        let mdp = Mdp::random(6, 2, seed).unwrap();
        let solution = mdp.solve(gamma).unwrap();
        let achieved = exact_values(&mdp, solution.policy(), gamma);
        for (state, best) in best_values(&mdp, gamma).into_iter().enumerate() {
            let is_best = |value: f64| (value - best).abs() <= 10.0 * solution.tolerance();
            assert!(is_best(solution.value(state)) && is_best(achieved[state]), "seed {seed}");
        }
    }
}

#[test]
fn undiscounted_values_are_the_limit_of_discounted_ones() {
    let mut infinite = 0;
    for seed in 0..2_000 {
        // Whole rewards make loops that break even.
        let mdp =
            Mdp::random(5, 2, seed).unwrap().with_rewards(|_, _, b| b.reward.round()).unwrap();
        let (solution, nearly_one) = (mdp.solve(1.0).unwrap(), 1.0 - 1e-9);
        let achieved = exact_values(&mdp, solution.policy(), nearly_one);
        for (state, best) in best_values(&mdp, nearly_one).into_iter().enumerate() {
            let scale = if best.abs() < 1e5 { 1.0 } else { 1e-9 };
            let found = if scale == 1.0 { solution.value(state) } else { solution.gain(state) };
            let is_best = |value: f64| (value - scale * best).abs() < 1e-3;
            assert!(
                is_best(found) && is_best(scale * achieved[state]),
                "seed {seed}: {found}, {best}"
            );
            infinite += usize::from(solution.value(state).is_infinite());
        }
    }
    assert!((1_000..7_000).contains(&infinite));
}

#[test]
fn a_grid_has_its_hand_worked_values() {
    let solution = Mdp::of(&Gridworld::open(100).unwrap()).unwrap().solve(0.99).unwrap();
    let value = -(1.0 - 0.99_f64.powi(197)) / 0.01;
    assert!((solution.value(0) - value).abs() < 1e-9);
    assert!((solution.action_value(0, 1) - (-1.0 + 0.99 * value)).abs() < 1e-9);
    assert_eq!(
        [0, 1, 2, 3].map(|action| solution.is_optimal(0, action)),
        [true, false, false, true]
    );
}

#[test]
fn values_without_bound_still_rank_the_actions() {
    let solution = Mdp::of(&Cliffwalk::new(4).unwrap()).unwrap().solve(1.0).unwrap();
    assert_eq!((solution.value(0), solution.policy()), (f64::INFINITY, &[1, 1, 1, 0][..]));
    assert!((solution.gain(0) - 0.25).abs() < 1e-9 && (solution.regret(3, 1) - 1.0).abs() < 1e-9);
}

#[test]
fn a_long_episode_is_not_taken_for_an_endless_one() {
    let stay = Branch { probability: 0.9999, next: 0, reward: -1.0, terminated: false };
    let leave = Branch { probability: 0.0001, terminated: true, ..stay };
    let mdp = Mdp::new(&[vec![vec![stay, leave]]], &[1.0], 9).unwrap();
    assert!((mdp.solve(1.0).unwrap().value(0) + 10_000.0).abs() < 0.01);
}

#[test]
fn a_policy_is_evaluated_as_it_stands() {
    let mdp = Mdp::random(7, 2, 3).unwrap();
    let policy = [1, 0, 0, 1, 1, 0, 0];
    let solution = mdp.solve_among(0.9, |state, action| policy[state] == action).unwrap();
    for (state, value) in exact_values(&mdp, &policy, 0.9).into_iter().enumerate() {
        assert!((solution.value(state) - value).abs() < 1e-9);
    }
    assert!(mdp.solve(1.5).is_err() && mdp.solve(f64::NAN).is_err());
}

#[test]
fn the_best_return_under_even_costs_is_that_of_backing_up_every_state() {
    let even = |seed| {
        let last = [0.0, -0.5, -2.0][seed as usize % 3];
        let mdp = Mdp::random(30, 2, seed).unwrap();
        mdp.with_rewards(|_, _, branch| if branch.terminated { last } else { -2.0 }).unwrap()
    };
    let maze = Mdp::of(&Gridworld::maze(13, 0).unwrap().with_slip(0.3).unwrap()).unwrap();
    for mdp in (0..12).map(even).chain([maze]) {
        let mut values = vec![0.0; mdp.states()];
        for horizon in 1..200 {
            let worth = |it: &Branch| {
                it.probability * (it.reward + if it.terminated { 0.0 } else { values[it.next] })
            };
            let of_action = |state, action| mdp.branches(state, action).iter().map(worth).sum();
            let best =
                |state| (0..mdp.actions()).map(|it| of_action(state, it)).fold(f64::MIN, f64::max);
            values = Vec::from_fn(mdp.states(), best);
            let expected: f64 = mdp.starts().iter().map(|&(chance, at)| chance * values[at]).sum();
            assert!((mdp.best_return(horizon) - expected).abs() < 1e-8, "horizon {horizon}");
        }
    }
}
