use demoshape_potentials::*;

#[track_caller]
fn assert_says<T>(result: Result<T, Error>, cause: &str) {
    let message = result.err().expect("an error").to_string();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_discount_is_from_zero_to_one() {
    for gamma in [-0.1, 1.1, f64::NAN] {
        assert_says(Discount::new(gamma), "must be from 0 to 1");
    }
    assert_eq!(Discount::new(0.0).unwrap().get(), 0.0);
}

#[test]
fn a_bad_covariance_names_its_fault() {
    for variance in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_says(Covariance::scalar(variance), "must be positive and finite");
        assert_says(Covariance::diagonal(&[1.0, variance]), "must be positive and finite");
    }
    assert_says(Covariance::diagonal(&[]), "at least one dimension");
    assert_says(Covariance::full(&[], 0), "at least one dimension");
    assert_says(Covariance::full(&[1.0; 3], 2), "3 entries, but must have 2 × 2");
    assert_says(Covariance::from_matrix(&nalgebra::Matrix2x3::zeros()), "2 rows and 3 columns");
    assert_says(Covariance::full(&[1.0, f64::NAN, 0.0, 1.0], 2), "NaN in row 0, column 1");
}

#[test]
fn a_covariance_must_be_symmetric_positive_definite_at_any_scale() {
    for scale in [1e-30, 1.0, 1e30] {
        let full = |entries: [f64; 4]| Covariance::full(&entries.map(|entry| scale * entry), 2);
        assert_says(full([1.0, 0.5, 0.499, 1.0]), "not symmetric: row 0, column 1");
        for entries in [
            [1.0, 2.0, 2.0, 1.0],
            [1.0, 0.0, 0.0, -1.0],
            [0.1, 0.3, 0.3, 0.9],
            [1.0, 1.0, 1.0, 1.0 + 1e-15],
        ] {
            assert_says(full(entries), "not positive definite");
        }
        assert!(full([1.0, 0.5, 0.5 + 1e-8, 1.0]).is_ok());
        assert!(full([1.0, 1.0, 1.0, 1.0 + 1e-12]).is_ok());
    }
}

#[test]
fn a_bad_demonstration_names_its_fault() {
    let covariance = Covariance::diagonal(&[1.0, 1.0]).unwrap();
    let new = |states: &[f64], dim, actions: &[usize]| {
        Similarity::new(states, dim, actions, 2, &covariance)
    };
    assert_says(new(&[], 2, &[]), "the demonstration is empty");
    assert_says(new(&[1.0], 0, &[0]), "at least one dimension");
    assert_says(new(&[1.0; 3], 2, &[0]), "3 values are not a whole number of states of 2");
    assert_says(
        new(&[1.0, 1.0, 1.0, 1.0, 1.0, f64::NAN], 2, &[0; 3]),
        "state 2 has NaN in dimension 1",
    );
    assert_says(new(&[1.0; 3], 3, &[0]), "the covariance has 2 dimensions, but the states have 3");
    assert_says(new(&[1.0; 4], 2, &[0]), "2 states but 1 actions");
    assert_says(new(&[1.0; 4], 2, &[1, 2]), "state 1 has action 2, but there are 2 actions");
    assert_says(
        Similarity::new(&[1.0; 2], 2, &[0], usize::MAX, &covariance),
        "actions, but the limit is",
    );
    assert_says(Index::new(&[f64::INFINITY], 1), "state 0 has inf");
}

#[test]
fn a_checked_lookup_refuses_a_bad_state() {
    let potential = state_potential(2, |_| 0.0);
    assert_says(potential.lookup(&[1.0; 4]), "the state has 4 values, but the potential takes 2");
    assert_says(potential.lookup(&[1.0, f64::NAN]), "NaN in dimension 1");
    assert_says(potential.lookup_batch(&[1.0; 3]), "not a whole number of states");
}

#[test]
fn a_bad_metric_names_its_fault() {
    assert_says(Metric::manhattan(&[1.0, -1.0]), "the weight of dimension 1 is -1");
    assert_says(Metric::manhattan(&[f64::NAN]), "the weight of dimension 0 is NaN");
    assert_says(GoalDistance::new(Metric::euclidean(), 0), "at least one dimension");
    let correlated = Covariance::full(&[2.0, 1.0, 1.0, 2.0], 2).unwrap();
    for metric in [Metric::manhattan(&[1.0; 2]).unwrap(), Metric::mahalanobis(&correlated)] {
        assert_says(
            GoalDistance::new(metric, 3),
            "the metric has 2 dimensions, but the states have 3",
        );
    }
}

#[test]
fn progress_and_advice_name_the_faults_of_their_demonstrations() {
    let progress = |states: &[f64], rewards: &[f64], then, scales: &[f64]| {
        Progress::new(&[Trajectory { states, rewards, then }], scales, Discount::new(1.0).unwrap())
    };
    assert_says(progress(&[], &[], None, &[1.0]), "the demonstration is empty");
    assert_says(progress(&[0.0, 1.0], &[1.0], None, &[1.0]), "2 states and 1 rewards");
    assert_says(progress(&[0.0], &[f64::NAN], None, &[1.0]), "finite reward");
    assert_says(progress(&[0.0], &[1.0], Some(f64::INFINITY), &[1.0]), "finite reward");
    assert_says(progress(&[f64::NAN], &[1.0], None, &[1.0]), "state 0 has NaN");
    assert_says(progress(&[0.0], &[1.0], None, &[]), "at least one dimension");
    for scale in [0.0, -1.0, f64::NAN] {
        assert_says(progress(&[0.0], &[1.0], None, &[scale]), "must be positive");
    }
    assert_says(Advice::new(&[], &[1.0], &[], 2), "the demonstration is empty");
    assert_says(Advice::new(&[0.0, 1.0], &[1.0], &[0], 2), "2 states but 1 actions");
    assert_says(Advice::new(&[0.0], &[1.0], &[2], 2), "state 0 has action 2");
}
