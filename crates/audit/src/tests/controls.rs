//! Sound shaping passes, and each known way to get it wrong is caught and named.

use demoshape_environments::{Cliffwalk, Mdp};

use super::{audit_step, chain, distance, grid, sound};
use crate::{Advice, Audit, Mistake, Move, Shaping, audit};

/// The paper's worst demonstration at size 10: along the bottom row to column 3, then up.
fn poor_demonstration(time: usize) -> [f64; 2] {
    [9.0 - time.saturating_sub(3).min(9) as f64, time.min(3) as f64]
}

fn similarity(state: &[f64]) -> f64 {
    let each = (0..13).map(|time| (-distance(state, poor_demonstration(time)).powi(2)).exp());
    each.fold(0.0, f64::max)
}

fn audit_timed(mdp: &Mdp, gamma: f64, bonus: impl Fn(Move, usize) -> f64) -> Audit {
    audit(mdp, gamma, Shaping::Timed { horizon: 100, bonus: &bonus }).unwrap()
}

#[test]
fn a_misleading_potential_is_harmless() {
    let mdp = grid(10);
    for gamma in [0.5, 0.99, 1.0] {
        let report = audit_step(&mdp, gamma, sound(gamma, |s| 50.0 * similarity(mdp.state(s))));
        assert!(report.preserves_optimal_policy && report.potential_based, "{report}");
        assert_eq!((report.states, report.changed_states, report.mistakes.len()), (99, 0, 0));
    }
}

#[test]
fn a_potential_is_harmless_where_values_have_no_bound() {
    let mdp = Mdp::of(&Cliffwalk::new(12).unwrap()).unwrap();
    let report = audit_step(&mdp, 1.0, sound(1.0, |state| (state * state % 7) as f64));
    assert!(report.preserves_optimal_policy && report.potential_based, "{report}");
}

#[test]
fn similarity_as_a_plain_bonus_is_farmed() {
    let mdp = grid(10);
    let report = audit_step(&mdp, 0.99, |step| 2.0 * similarity(mdp.state(step.next)));
    assert!(!report.potential_based && report.mistakes.is_empty());
    let witness = report.witness.unwrap();
    assert_eq!((witness.episode_return, witness.best_episode_return), (-500.0, -17.0));
    let cycle = witness.cycle.unwrap();
    assert_eq!(cycle.bonus, -2.0 * cycle.task_reward);
}

#[test]
fn an_undiscounted_farm_loses_without_bound() {
    let mdp = grid(4);
    let report = audit_step(&mdp, 1.0, |step| if step.action == 3 { 3.0 } else { 0.0 });
    assert_eq!(report.witness.as_ref().unwrap().return_lost, f64::INFINITY);
    assert!(report.to_string().contains("has no bound"), "{report}");
}

#[test]
fn a_wrong_gamma_is_caught_and_named() {
    let mdp = grid(10);
    let potential = |state| -50.0 * distance(mdp.state(state), [0.0, 0.0]);
    let left_out = audit_step(&mdp, 0.9, sound(1.0, potential));
    assert!(!left_out.preserves_optimal_policy && !left_out.potential_based);
    assert_eq!(left_out.mistakes, [Mistake::GammaLeftOut]);

    let mismatched = audit_step(&mdp, 0.99, sound(0.937, potential));
    assert!(!mismatched.preserves_optimal_policy);
    assert_eq!(mismatched.mistakes, [Mistake::WrongGamma { gamma: 0.937 }]);
}

#[test]
fn a_terminal_potential_is_caught_and_named() {
    let mdp = grid(10);
    let potential = |state| -50.0 * distance(mdp.state(state), [9.0, 0.0]);
    let with =
        |used: f64| audit_step(&mdp, 0.99, |m| used * potential(m.next) - potential(m.state));
    assert!(!with(0.99).preserves_optimal_policy);
    assert_eq!(with(0.99).mistakes, [Mistake::TerminalPotential]);
    assert_eq!(
        with(0.9).mistakes,
        [Mistake::WrongGamma { gamma: 0.9 }, Mistake::TerminalPotential]
    );
}

#[test]
fn acting_on_the_shaped_values_alone_punishes_the_advice() {
    let mdp = chain(&[&[(1.0, 1), (0.5, 1)]]);
    let advice = Advice::new(&|_, action| [1.0, 0.0][action], 0.9);
    assert!(audit(&mdp, 0.9, Shaping::Advice(advice)).unwrap().preserves_optimal_policy);

    let alone = Advice { acts_with_potential: false, ..advice };
    let report = audit(&mdp, 0.9, Shaping::Advice(alone)).unwrap();
    assert_eq!(
        report.to_string(),
        "The shaping changes the optimal policy in 1 of 1 states (γ = 0.9).\n\n\
         In state 0, action 1 is now preferred to the optimal action 0.\n\
         From there, that loses 0.5 of the task's return.\n\
         An episode from the start returns 0.5, where the best is 1.\n\n\
         It is potential-based.\n\
         The agent acts on Q̂, which learns Q* − Φ: act on Q̂ + Φ."
    );
}

#[test]
fn advice_is_caught_with_a_wrong_gamma_or_a_terminal_potential() {
    let mdp = grid(10);
    let potential = |state, action| -50.0 * distance(mdp.state(state), [9.0, 0.0]) + action as f64;
    let right = Advice::new(&potential, 0.99);
    for (advice, mistake) in [
        (Advice { gamma: 0.9, ..right }, Mistake::WrongGamma { gamma: 0.9 }),
        (Advice { zero_at_termination: false, ..right }, Mistake::TerminalPotential),
    ] {
        let report = audit(&mdp, 0.99, Shaping::Advice(advice)).unwrap();
        assert!(!report.preserves_optimal_policy && !report.potential_based);
        assert_eq!(report.mistakes, [mistake]);
    }
}

#[test]
fn manhattan_is_caught_only_with_a_large_coefficient() {
    let mdp = grid(10);
    let manhattan = |coefficient: f64| {
        audit_timed(&mdp, 1.0, |step, time| {
            -coefficient * distance(mdp.state(step.next), poor_demonstration(time + 1))
        })
    };
    let large = manhattan(25.0);
    assert!(!large.potential_based && large.mistakes.is_empty());
    let witness = large.witness.unwrap();
    assert_eq!((&witness.state[..], witness.time), (&[0.0, 3.0][..], Some(12)));
    assert_eq!((witness.return_lost, witness.episode_return), (83.0, -100.0));
    assert_eq!(witness.cycle.unwrap().states, [[0.0, 3.0]]);

    let small = manhattan(1e-4);
    assert!(small.preserves_optimal_policy && !small.potential_based, "{small}");
}

#[test]
fn a_potential_that_follows_a_poor_demonstration_in_time_is_harmless() {
    let mdp = grid(10);
    let potential = |state, time| -25.0 * distance(mdp.state(state), poor_demonstration(time));
    let with = |gamma: f64, used: f64, at_end: f64| {
        audit_timed(&mdp, gamma, |step, time| {
            let weight = if step.terminated { at_end } else { 1.0 };
            weight * used * potential(step.next, time + 1) - potential(step.state, time)
        })
    };
    for report in [with(1.0, 1.0, 0.0), with(0.9, 0.9, 0.0)] {
        assert!(report.preserves_optimal_policy && report.potential_based, "{report}");
    }
    assert_eq!(with(0.9, 1.0, 0.0).mistakes, [Mistake::GammaLeftOut]);
    assert_eq!(with(0.9, 0.8, 0.0).mistakes, [Mistake::WrongGamma { gamma: 0.8 }]);
    assert_eq!(with(1.0, 1.0, 1.0).mistakes, [Mistake::TerminalPotential]);
}
