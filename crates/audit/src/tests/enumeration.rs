//! The verdict against that of trying every policy of a small process.

use demoshape_core::Rng;
use demoshape_environments::Mdp;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{audit_step, sound};
use crate::{Advice, Move, Shaping, audit};

/// Every list of `length` actions.
fn policies(mdp: &Mdp, length: usize) -> impl Iterator<Item = Vec<usize>> {
    let actions = mdp.actions();
    let digits =
        move |code: usize| (0..length as u32).map(move |i| code / actions.pow(i) % actions);
    (0..actions.pow(length as u32)).map(move |code| digits(code).collect())
}

/// The task's and the shaped return from each time and state, by adding up `steps` rewards.
fn returns(
    mdp: &Mdp,
    gamma: f64,
    steps: usize,
    policy: impl Fn(usize, usize) -> usize,
    bonus: impl Fn(Move, usize) -> f64,
) -> Vec<Vec<[f64; 2]>> {
    let mut values = vec![vec![[0.0; 2]; mdp.states()]; steps + 1];
    for time in (0..steps).rev() {
        for state in 0..mdp.states() {
            let action = policy(state, time);
            for branch in mdp.branches(state, action) {
                let step = Move::new(state, action, branch);
                let later =
                    if branch.terminated { [0.0; 2] } else { values[time + 1][branch.next] };
                for (side, extra) in [0.0, bonus(step, time)].into_iter().enumerate() {
                    values[time][state][side] +=
                        branch.probability * (branch.reward + extra + gamma * later[side]);
                }
            }
        }
    }
    values
}

/// Whether each policy with the best shaped total also has the best total for the task. An optimal
/// policy is best in every state at once, so totals over the states are enough.
fn keeps_optimum(totals: impl Iterator<Item = [f64; 2]>) -> bool {
    let totals: Vec<_> = totals.collect();
    let best = [0, 1].map(|side| totals.iter().map(|total| total[side]).fold(f64::MIN, f64::max));
    totals.iter().all(|total| total[1] < best[1] - 1e-7 || total[0] >= best[0] - 1e-7)
}

fn total<'a>(values: impl Iterator<Item = &'a [f64; 2]>) -> [f64; 2] {
    values.fold([0.0; 2], |sum, value| [sum[0] + value[0], sum[1] + value[1]])
}

/// The states of a random process in which an agent acts.
fn live(mdp: &Mdp) -> usize {
    mdp.starts().len()
}

/// A fixed random number in ±1 for each key.
fn noise(seed: u64, key: &[usize]) -> f64 {
    Rng::new(key.iter().fold(seed, |seed, &part| Rng::derive(seed, part as u64))).uniform(-1.0, 1.0)
}

/// Whole numbers make ties.
fn coarse(is_coarse: bool, value: f64) -> f64 {
    if is_coarse { value.round() } else { value }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(8), ..ProptestConfig::default() })]

    #[test]
    fn the_verdict_is_that_of_trying_every_policy(
        (states, actions) in (2..6_usize, 2..4_usize),
        (seed, whole) in any::<(u64, bool)>(),
        gamma in prop::sample::select(vec![0.5, 0.9]),
        size in prop::sample::select(vec![0.0, 0.1, 0.6, 3.0]),
    ) {
        let mdp = Mdp::random(states, actions, seed).unwrap();
        let mdp = mdp.with_rewards(|_, _, branch| coarse(whole, branch.reward)).unwrap();
        let base = sound(gamma, |state| 5.0 * noise(seed, &[state]));
        let bonus = |m: Move| base(m) + coarse(whole, size * noise(seed, &[m.state, m.action, m.next]));
        let mut table = vec![0.0; states * actions * states];
        let slot = |m: Move| (m.state * actions + m.action) * states + m.next;
        mdp.with_rewards(|s, a, branch| {
            table[slot(Move::new(s, a, branch))] = bonus(Move::new(s, a, branch));
            0.0
        }).unwrap();

        let totals = policies(&mdp, live(&mdp)).map(|policy| {
            let act = |state, _| policy.get(state).copied().unwrap_or(0);
            total(returns(&mdp, gamma, 250, act, |m, _| table[slot(m)])[0][..live(&mdp)].iter())
        });
        let report = audit_step(&mdp, gamma, bonus);
        prop_assert_eq!(report.preserves_optimal_policy, keeps_optimum(totals), "{}", report);
        prop_assert!(size > 0.0 || report.potential_based);
        prop_assert!(report.witness.is_none_or(|witness| witness.return_lost > 0.0));
    }

    #[test]
    fn the_timed_verdict_is_that_of_trying_every_policy(
        (seed, whole) in any::<(u64, bool)>(),
        gamma in prop::sample::select(vec![0.8, 1.0]),
        size in prop::sample::select(vec![0.0, 0.1, 0.6, 3.0]),
    ) {
        let (mdp, horizon) = (Mdp::random(3, 2, seed).unwrap(), 3);
        let mdp = mdp.with_rewards(|_, _, branch| coarse(whole, branch.reward)).unwrap();
        let bonus = |m: Move, time: usize| {
            let is_last = m.terminated || time + 1 == horizon;
            let next = if is_last { 0.0 } else { noise(seed, &[m.next, time + 1]) };
            let extra = coarse(whole, size * noise(seed, &[m.state, m.action, time]));
            gamma * next - noise(seed, &[m.state, time]) + extra
        };
        let mut pairs: Vec<_> = (0..live(&mdp)).map(|state| (state, 0)).collect();
        for time in 1..horizon {
            let earlier = pairs.iter().filter(|pair| pair.1 == time - 1);
            let branches = earlier.flat_map(|pair| [0, 1].map(|a| mdp.branches(pair.0, a))).flatten();
            let next: Vec<_> = branches.filter(|branch| !branch.terminated).map(|b| b.next).collect();
            pairs.extend((0..mdp.states()).filter(|s| next.contains(s)).map(|state| (state, time)));
        }

        let totals = policies(&mdp, pairs.len()).map(|policy| {
            let act = |s, t| pairs.iter().position(|&pair| pair == (s, t)).map_or(0, |i| policy[i]);
            let values = returns(&mdp, gamma, horizon, act, bonus);
            total(pairs.iter().map(|&(state, time)| &values[time][state]))
        });
        let report = audit(&mdp, gamma, Shaping::Timed { horizon, bonus: &bonus }).unwrap();
        prop_assert_eq!(report.states, pairs.len());
        prop_assert_eq!(report.preserves_optimal_policy, keeps_optimum(totals), "{}", report);
        prop_assert!(size > 0.0 || report.potential_based);
    }

    #[test]
    fn the_verdict_on_advice_is_that_of_iterating_on_r_plus_f(
        (states, seed) in (2..7_usize, any::<u64>()),
        (acts_with_potential, zero_at_termination) in any::<(bool, bool)>(),
        used in prop::sample::select(vec![0.8, 0.5, 1.0]),
    ) {
        let (mdp, gamma) = (Mdp::random(states, 2, seed).unwrap(), 0.8);
        let phi: Vec<_> = (0..states).map(|s| [0, 1].map(|a| noise(seed, &[s, a]))).collect();
        let mut q = vec![[0.0; 2]; states];
        for _ in 0..150 {
            let back_up = |s: usize, a: usize| -> f64 {
                mdp.branches(s, a).iter().map(|branch| {
                    let [first, second] = [0, 1].map(|onward| match branch.terminated {
                        false => used * phi[branch.next][onward] + gamma * q[branch.next][onward],
                        true if zero_at_termination => 0.0,
                        true => used * phi[branch.next][onward],
                    });
                    branch.probability * (branch.reward + first.max(second) - phi[s][a])
                }).sum()
            };
            q = (0..states).map(|s| [back_up(s, 0), back_up(s, 1)]).collect();
        }
        let task = mdp.solve(gamma).unwrap();
        let expected = (0..live(&mdp)).all(|s| {
            let [first, second] = [0, 1].map(|a| q[s][a] + f64::from(acts_with_potential) * phi[s][a]);
            task.is_optimal(s, usize::from(second > first))
        });

        let potential = &|state: usize, action: usize| phi[state][action];
        let advice = Advice { potential, gamma: used, acts_with_potential, zero_at_termination };
        let report = audit(&mdp, gamma, Shaping::Advice(advice)).unwrap();
        prop_assert_eq!(report.preserves_optimal_policy, expected, "{}", report);
    }

    #[test]
    fn any_potential_passes_undiscounted(states in 2..30_usize, seed: u64) {
        let mdp = Mdp::random(states, 3, seed).unwrap();
        let report = audit_step(&mdp, 1.0, sound(1.0, |state| 5.0 * noise(seed, &[state])));
        prop_assert!(report.preserves_optimal_policy && report.potential_based, "{}", report);
    }
}
