use demoshape_potentials::*;

fn ended<'a>(states: &'a [f64], rewards: &'a [f64]) -> Trajectory<'a> {
    Trajectory { states, rewards, then: None }
}

/// Progress along a line.
fn progress(trajectories: &[Trajectory<'_>], gamma: f64) -> Progress {
    Progress::new(trajectories, &[1.0], Discount::new(gamma).unwrap()).unwrap()
}

#[test]
fn progress_is_the_return_to_come_from_the_nearest_demonstrated_state() {
    let potential = progress(&[ended(&[0.0, 10.0, 20.0], &[1.0, 2.0, 8.0])], 0.5);
    assert_eq!(potential.values(), [4.0, 6.0, 8.0]);
    assert_eq!(potential.lookup_batch(&[-50.0, 4.0, 6.0, 99.0]).unwrap(), [4.0, 4.0, 6.0, 8.0]);
}

#[test]
fn a_trajectory_that_was_cut_short_goes_on_at_the_given_value() {
    let cut = Trajectory { then: Some(-8.0), ..ended(&[0.0, 1.0], &[1.0, 2.0]) };
    assert_eq!(progress(&[cut], 0.5).values(), [0.0, -2.0]);
}

#[test]
fn a_loop_is_cut() {
    let potential = progress(&[ended(&[0.0, 1.0, 5.0, 1.0, 2.0], &[-1.0; 5])], 1.0);
    assert_eq!(potential.values(), [-3.0, -2.0, -3.0, -2.0, -1.0]);
}

#[test]
fn the_best_parts_of_crossing_trajectories_are_joined_in_either_order() {
    let quick_start = ended(&[0.0, 5.0, 6.0, 7.0, 8.0], &[-1.0; 5]);
    let quick_end = ended(&[0.0, 1.0, 2.0, 5.0], &[-1.0; 4]);
    for trajectories in [[quick_start, quick_end], [quick_end, quick_start]] {
        let values = progress(&trajectories, 1.0).lookup_batch(&[0.0, 1.0, 5.0, 6.0]).unwrap();
        assert_eq!(values, [-2.0, -3.0, -1.0, -3.0]);
    }
}

#[test]
fn a_loop_that_pays_is_worth_going_round_for_ever() {
    let cut = Trajectory { then: Some(0.0), ..ended(&[0.0, 1.0, 0.0], &[0.0, 3.0, 0.0]) };
    // V(1) = 3 + γ²V(1).
    assert!((progress(&[cut], 0.5).at(&[1.0]) - 4.0).abs() < 1e-9);
    assert!(progress(&[cut], 1.0).at(&[1.0]).is_finite());
}

#[test]
fn scales_decide_which_state_is_nearest() {
    let at = |scales: [f64; 2]| {
        let trajectory = ended(&[0.0, 0.0, 1.0, 100.0], &[-1.0, -1.0]);
        Progress::new(&[trajectory], &scales, Discount::new(1.0).unwrap()).unwrap().at(&[0.9, 30.0])
    };
    assert_eq!([at([1.0, 1.0]), at([1.0, 100.0]), at([1.0, f64::INFINITY])], [-2.0, -1.0, -1.0]);
}

#[test]
fn a_state_out_of_reach_has_the_given_value() {
    let potential = progress(&[ended(&[0.0], &[7.0])], 1.0).within(3.0, -1.0);
    assert_eq!([3.0, 3.1, f64::NAN].map(|state| potential.at(&[state])), [7.0, -1.0, -1.0]);
}

#[test]
fn agreement_is_the_squared_correlation_with_the_returns_that_came() {
    let straight = ended(&[0.0, 1.0, 2.0], &[1.0, 2.0, 8.0]);
    assert!((progress(&[straight], 0.5).agreement() - 1.0).abs() < 1e-12);

    // Φ = −(1, 2, 1, 1) against the returns −(3, 2, 1, 1): (¼)² / (¾ · 11⁄4).
    let (looping, short) = (ended(&[0.0, 1.0, 0.0], &[-1.0; 3]), ended(&[0.0], &[-1.0]));
    let cut = Trajectory { then: Some(-50.0), ..ended(&[7.0, 8.0], &[-1.0; 2]) };
    for trajectories in [&[looping, short][..], &[looping, cut, short]] {
        assert!((progress(trajectories, 1.0).agreement() - 1.0 / 33.0).abs() < 1e-12);
    }
}

#[test]
fn agreement_is_none_on_the_spot_and_full_where_no_return_can_disagree() {
    assert_eq!(progress(&[ended(&[0.0; 3], &[-1.0; 3])], 1.0).agreement(), 0.0);
    let cut = Trajectory { then: Some(0.0), ..ended(&[0.0; 3], &[-1.0; 3]) };
    assert_eq!(progress(&[cut], 1.0).agreement(), 1.0);
    assert_eq!(progress(&[ended(&[0.0, 1.0], &[0.0, 1.0])], 1.0).agreement(), 1.0);
}
