use demoshape_potentials::*;

fn unit() -> Covariance {
    Covariance::scalar(1.0).unwrap()
}

fn assert_close(found: &[f64], expected: &[f64]) {
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= 1e-6),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn similarity_is_to_the_nearest_state_of_each_action_and_zero_for_one_never_shown() {
    let potential =
        Similarity::new(&[0.0, 3.0, 5.0], 1, &[0, 0, 2], 3, &Covariance::scalar(4.0).unwrap())
            .unwrap();
    assert_close(&potential.lookup(&[1.0]).unwrap(), &[(-0.125f64).exp(), 0.0, (-2f64).exp()]);
}

#[test]
fn a_correlated_covariance_reaches_farther_along_the_correlation() {
    // Σ⁻¹ = [2, −1; −1, 2] / 3.
    let covariance = Covariance::full(&[2.0, 1.0, 1.0, 2.0], 2).unwrap();
    assert_eq!(
        Covariance::from_matrix(&nalgebra::Matrix2::new(2.0, 1.0, 1.0, 2.0)).unwrap(),
        covariance
    );
    let potential = Similarity::of_states(&[0.0, 0.0], 2, &covariance).unwrap();
    assert_close(
        &potential.lookup_batch(&[1.0, 1.0, 1.0, -1.0]).unwrap(),
        &[(-1f64 / 3.0).exp(), (-1f64).exp()],
    );
}

#[test]
fn a_distant_state_still_ranks_the_actions() {
    let potential = Similarity::new(&[0.0, 1.0], 1, &[0, 1], 2, &unit()).unwrap();
    let values = potential.lookup(&[35.0]).unwrap();
    assert!(0.0 < values[0] && values[0] < values[1]);
}

#[test]
fn a_wild_state_is_similar_to_nothing() {
    let states: Vec<f64> = (0..2000).map(f64::from).collect();
    let correlated = Covariance::full(&[2.0, 1.0, 1.0, 2.0], 2).unwrap();
    for covariance in [unit(), correlated] {
        let potential = Similarity::of_states(&states, 2, &covariance).unwrap();
        for wild in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, 1e30, -1e12] {
            for state in [[wild, 0.0], [0.0, wild], [wild, wild]] {
                let mut value = [f64::NAN];
                potential.write(&state, &mut value);
                assert_eq!(value, [0.0], "{state:?}");
            }
        }
    }
}

#[test]
fn a_query_that_is_not_finite_is_infinitely_far_from_the_first_point() {
    let index = Index::new(&[3.0, 1.0, 2.0], 1).unwrap();
    for query in [f64::NAN, f64::INFINITY] {
        assert_eq!(
            index.nearest(&[query]),
            Neighbour { index: 0, squared_distance: f64::INFINITY }
        );
    }
}

#[test]
fn a_large_batch_equals_its_lookups() {
    let potential =
        state_action_potential(2, 3, |state, action| state[0] - state[1] * action as f64);
    let states: Vec<f64> = (0..2002).map(f64::from).collect();
    let rows: Vec<f64> =
        states.chunks(2).flat_map(|s| [s[0], s[0] - s[1], s[0] - 2.0 * s[1]]).collect();
    assert_eq!(potential.lookup_batch(&states).unwrap(), rows);
    assert_eq!(potential.lookup_batch(&[]).unwrap(), []);
}

#[test]
fn a_closure_is_a_state_potential() {
    let potential: Box<dyn Potential> = Box::new(state_potential(2, |state| state[0] * state[1]));
    assert_eq!(potential.lookup(&[2.0, 3.0]).unwrap(), [6.0]);
}

#[test]
fn metrics_give_hand_worked_distances() {
    let (a, b) = ([1.0, 6.0], [4.0, 2.0]);
    assert_eq!(Metric::euclidean().distance(&a, &b), 5.0);
    assert_eq!(Metric::manhattan(&[2.0, 0.5]).unwrap().distance(&a, &b), 8.0);
    assert_eq!(
        Metric::mahalanobis(&Covariance::diagonal(&[0.25, 0.25]).unwrap()).distance(&a, &b),
        10.0
    );
}

#[test]
fn a_weight_of_zero_leaves_a_dimension_out() {
    assert_eq!(
        Metric::manhattan(&[1.0, 0.0]).unwrap().distance(&[1.0, f64::INFINITY], &[3.0, 0.0]),
        2.0
    );
}

#[test]
fn goal_distance_rises_towards_the_goal() {
    let potential = GoalDistance::new(Metric::euclidean(), 3).unwrap();
    let states = [[0.0, 0.0, 1.0, 3.0, 4.0, 1.0], [3.0, 3.0, 1.0, 3.0, 4.0, 1.0]];
    assert_eq!(potential.lookup_batch(states.as_flattened()).unwrap(), [-5.0, -1.0]);
}

#[test]
fn lookups_allocate_nothing_after_the_first() {
    let states: Vec<f64> = (0..30_000).map(|k| 500.0 * f64::from(k * k).sin()).collect();
    let (similarity, index) =
        (Similarity::of_states(&states, 3, &unit()).unwrap(), Index::new(&states, 2).unwrap());
    let look_up = |x: f64| {
        similarity.write(&[x, 2.0 * x, 500.0], &mut [0.0]);
        index.nearest(&[x, -x]);
    };
    look_up(0.0);
    let allocations =
        allocation_counter::measure(|| (0..500).map(f64::from).chain([1e30]).for_each(look_up));
    assert_eq!(allocations.count_total, 0);
}
