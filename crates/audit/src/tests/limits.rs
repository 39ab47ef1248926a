//! Ties, states out of reach, and input that has no verdict.

use demoshape_environments::{Gridworld, Mdp};

use super::{audit_step, chain, distance, grid, sound};
use crate::{AuditError, Move, Shaping, audit};

#[test]
fn a_bad_action_that_ties_is_a_failure() {
    let mdp = chain(&[&[(1.0, 1), (0.5, 1)]]);
    let with = |extra: f64| audit_step(&mdp, 0.9, |step| extra * step.action as f64).witness;
    assert!(with(0.4999).is_none());
    assert!(with(0.5).unwrap().tie);
    assert!(!with(0.5001).unwrap().tie);
}

#[test]
fn breaking_a_tie_between_optimal_actions_is_no_failure() {
    let mdp = chain(&[&[(1.0, 1), (1.0, 1)]]);
    let report = audit_step(&mdp, 0.9, |step| step.action as f64);
    assert!(report.preserves_optimal_policy && !report.potential_based);
}

#[test]
fn idling_is_caught_though_each_action_is_optimal() {
    let mdp = chain(&[&[(0.0, 0), (1.0, 1)]]);
    assert!(audit_step(&mdp, 1.0, |_| 0.0).preserves_optimal_policy);
    // The task's own values as a potential leave idling tied, as it was.
    assert!(audit_step(&mdp, 1.0, sound(1.0, |_| 1.0)).preserves_optimal_policy);
    let witness = audit_step(&mdp, 1.0, |_| 0.1).witness.unwrap();
    assert_eq!((witness.action, witness.optimal_action), (0, 1));
    assert!((witness.return_lost - 1.0).abs() < 1e-9);

    let report = audit_step(&mdp, 1.0, sound(1.0, |_| 5.0));
    assert!(report.potential_based && !report.preserves_optimal_policy);
    assert!(report.to_string().contains("where a loop costs nothing"));
}

#[test]
fn harm_off_the_path_counts_but_harm_out_of_reach_does_not() {
    let ends: &[_] = &[(1.0, 3), (0.0, 3)];
    let mdp = chain(&[&[(5.0, 3), (0.0, 1)], ends, ends]);
    let only_in = |state, bonus| {
        move |step: Move| if (step.state, step.action) == (state, 1) { bonus } else { 0.0 }
    };
    assert!(!audit_step(&mdp, 0.9, only_in(1, 2.0)).witness.unwrap().on_path);
    assert!(audit_step(&mdp, 0.9, only_in(2, 2.0)).preserves_optimal_policy);
    assert!(audit_step(&mdp, 0.9, only_in(2, f64::NAN)).preserves_optimal_policy);
}

#[test]
fn a_bonus_that_is_not_finite_names_its_place() {
    let error = audit(&grid(3), 0.9, Shaping::Step(&|_| f64::NAN)).unwrap_err();
    let expected = "the shaping gives NaN for action 0 in state [2.0, 0.0], but must be finite";
    assert_eq!(error.to_string(), expected);
    let timed = Shaping::Timed { horizon: 5, bonus: &|_, _| f64::INFINITY };
    assert!(matches!(audit(&grid(3), 0.9, timed), Err(AuditError::NotFinite { .. })));
}

#[test]
fn bonuses_that_drown_the_task_get_no_pass() {
    let bonus = sound(0.9, |state| 1e14 * state as f64);
    assert!(matches!(audit(&grid(3), 0.9, Shaping::Step(&bonus)), Err(AuditError::Drowned)));
}

#[test]
fn a_gamma_or_horizon_out_of_range_is_refused() {
    for gamma in [0.0, 1.01, f64::NAN] {
        let result = audit(&grid(3), gamma, Shaping::Step(&|_| 0.0));
        assert!(matches!(result, Err(AuditError::Discount(_))));
    }
    for horizon in [0, usize::MAX] {
        let result = audit(&grid(3), 0.9, Shaping::Timed { horizon, bonus: &|_, _| 0.0 });
        assert!(matches!(result, Err(AuditError::Horizon(_))));
    }
}

#[test]
fn a_report_is_json_with_a_witness_or_null() {
    let json = |bonus: f64| serde_json::to_value(audit_step(&grid(2), 0.9, |_| bonus)).unwrap();
    assert_eq!(json(0.0)["preserves_optimal_policy"], true);
    assert_eq!(json(0.0).get("witness"), Some(&serde_json::Value::Null));
    assert_eq!(json(5.0)["mistakes"][0]["code"], "terminal-potential");
    assert!(json(5.0)["witness"]["loop"]["bonus"].as_f64().unwrap() >= 5.0);
}

#[test]
fn ten_thousand_slippery_states_get_the_right_verdicts() {
    let mdp = Mdp::of(&Gridworld::open(100).unwrap().with_slip(0.2).unwrap()).unwrap();
    let potential = |state| -5.0 * distance(mdp.state(state), [50.0, 50.0]);
    assert!(audit_step(&mdp, 0.99, sound(0.99, potential)).preserves_optimal_policy);
    assert!(!audit_step(&mdp, 0.99, sound(1.0, potential)).preserves_optimal_policy);
}
