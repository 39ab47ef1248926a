use demoshape_potentials::*;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// Which third of −3 to 3 a state lies in.
fn meant(x: f64) -> usize {
    ((x + 3.0) / 2.0) as usize
}

/// States (x, y) in which only x matters, and the meant actions, of which `noise` are random.
fn demonstration(count: usize, noise: f64) -> (Vec<f64>, Vec<usize>) {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let states: Vec<f64> = (0..2 * count).map(|_| rng.random_range(-3.0..3.0)).collect();
    let act = |state: &[f64]| {
        if rng.random_bool(noise) { rng.random_range(0..3) } else { meant(state[0]) }
    };
    let actions = states.chunks(2).map(act).collect();
    (states, actions)
}

fn advice(count: usize, noise: f64) -> Advice {
    let (states, actions) = demonstration(count, noise);
    Advice::new(&states, &[6.0; 2], &actions, 3).unwrap()
}

fn advised(advice: &Advice, state: &[f64]) -> usize {
    advice.lookup(state).unwrap().iter().position(|&value| value == 0.0).unwrap()
}

#[test]
fn the_meant_action_is_advised_through_the_demonstrators_slips() {
    for (count, noise) in [(300, 0.0), (600, 0.5), (5_000, 0.5)] {
        let (advice, (states, _)) = (advice(count, noise), demonstration(300, 0.0));
        let is_right = |state: &&[f64]| advised(&advice, state) == meant(state[0]);
        let right = states.chunks(2).filter(is_right).count();
        assert!(right >= 270, "{right} of 300, from {count} pairs with noise {noise}");
    }
}

#[test]
fn the_shortfall_grows_in_step_with_the_distance_from_the_boundary_up_to_a_cap() {
    let advice = Advice::new(&[9.0, 11.0].repeat(50), &[2.0], &[0, 1].repeat(50), 2).unwrap();
    let values = |state: f64| advice.lookup(&[state]).unwrap();
    // The demonstrated states fall short by the mean shortfall, which is the unit.
    let unit = values(11.0)[0];
    assert!((-1.0..-0.95).contains(&unit), "{unit}");
    for (state, expected) in [(10.0, [0.0, 0.0]), (10.5, [unit / 2.0, 0.0]), (9.0, [0.0, unit])] {
        assert!(values(state).iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9), "{state}");
    }
    assert_eq!([values(-1e9), values(1e9)], [[0.0, -1.5], [-1.5, 0.0]]);
}

#[test]
fn the_mean_shortfall_is_about_one_however_many_the_actions() {
    for action_count in [2, 3, 7] {
        let advice = Advice::new(&[4.0; 50], &[1.0], &[1; 50], action_count).unwrap();
        for (action, value) in advice.lookup(&[4.0]).unwrap().into_iter().enumerate() {
            assert!((value + f64::from(action != 1)).abs() < 0.05, "{value}");
        }
    }
}

#[test]
fn a_demonstrator_with_no_preference_gives_no_advice() {
    let advice = Advice::new(&[0.0, 0.0, 1.0, 1.0], &[1.0], &[0, 1, 0, 1], 2).unwrap();
    assert!(advice.lookup_batch(&[0.0, 1.0]).unwrap().iter().all(|value| value.abs() < 1e-9));
    assert_eq!(Advice::new(&[0.0], &[1.0], &[0], 1).unwrap().lookup(&[5.0]).unwrap(), [0.0]);
}

#[test]
fn advice_does_not_depend_on_a_states_units() {
    let (states, actions) = demonstration(100, 0.3);
    let converted: Vec<f64> =
        states.chunks(2).flat_map(|state| [1e3 * state[0] + 50.0, 1e-3 * state[1]]).collect();
    let values = |states: &[f64], scales: [f64; 2]| {
        Advice::new(states, &scales, &actions, 3).unwrap().lookup_batch(states).unwrap()
    };
    let (own, other) = (values(&states, [6.0; 2]), values(&converted, [6e3, 6e-3]));
    assert!(own.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-6));
}

#[test]
fn a_dimension_that_hardly_varies_or_is_left_out_does_not_decide() {
    // Both dimensions tell the actions apart, but the second by a ten-thousandth of its range.
    let (states, actions) = ([-1.0, -1e-4, 1.0, 1e-4].repeat(10), [0, 1].repeat(10));
    let advice = |scales: [f64; 2]| Advice::new(&states, &scales, &actions, 2).unwrap();
    assert_eq!(advised(&advice([2.0, 2.0]), &[0.5, -0.1]), 1);
    assert_eq!(advised(&advice([2.0, 2e-4]), &[0.5, -0.1]), 0);
    assert_eq!(advised(&advice([f64::INFINITY, 2e-4]), &[-1e6, 1e-4]), 1);
}
