//! The smooth potential, on walks along a line.

use std::assert_matches;

use demoshape_potentials::{Discount, Error, FittedValue, Reading, Walk};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// States and rewards.
type Episode = (Vec<f64>, Vec<f64>);

fn fit(episodes: &[Episode], readings: &[Reading], gamma: f64) -> Result<FittedValue, Error> {
    let walks: Vec<_> = episodes.iter().map(|(states, rewards)| Walk { states, rewards }).collect();
    FittedValue::new(&walks, readings, Discount::new(gamma).unwrap())
}

/// Walks from near 0 to 50 at a cost of 1 a step, each state `seen` from its place and a random number.
fn walks<const N: usize>(count: usize, seen: impl Fn(f64, f64) -> [f64; N]) -> Vec<Episode> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(0);
    Vec::from_fn(count, |_| {
        let start: f64 = rng.random();
        let states = (0..50).flat_map(|step| seen(start + f64::from(step), rng.random()));
        (states.collect(), vec![-1.0; 50])
    })
}

#[test]
fn it_is_the_return_to_come_however_many_the_steps() {
    for count in [1, 5, 500] {
        let value = fit(&walks(count, |place, _| [place]), &[Reading::Amount], 1.0).unwrap();
        for place in [5.5, 20.5, 45.5] {
            assert!((value.at(&[place]) - (place - 50.5)).abs() < 1.5, "{count} at {place}");
        }
    }
}

#[test]
fn a_reading_that_is_noise_does_not_move_it() {
    let episodes = walks(5, |place, noise| [place, 1e3 * noise]);
    let value = fit(&episodes, &[Reading::Amount; 2], 1.0).unwrap();
    assert!((value.at(&[25.0, 0.0]) - value.at(&[25.0, 1e3])).abs() < 0.1);
    assert!(value.at(&[30.0, 0.0]) - value.at(&[20.0, 0.0]) > 9.0);
}

#[test]
fn it_is_zero_where_states_say_nothing_of_the_return() {
    let noise = walks(5, |_, noise| [noise]);
    let never_ends = vec![(Vec::from_fn(51, |step| step as f64), vec![-1.0; 50]); 3];
    let huge = walks(5, |place, _| [1e300 * place]);
    for episodes in [noise, never_ends, huge] {
        let value = fit(&episodes, &[Reading::Amount], 0.99).unwrap();
        assert!(value.is_flat() && value.at(&[0.5]) == 0.0);
    }
}

#[test]
fn a_label_that_was_never_shown_has_the_least_return_whatever_its_neighbours() {
    let episodes = vec![(vec![7.0, 1.0, 4.0], vec![-1.0; 3]); 5];
    let value = fit(&episodes, &[Reading::Label], 0.5).unwrap();
    for (label, expected) in [(7.0, -1.75), (1.0, -1.5), (4.0, -1.0), (5.0, -1.75)] {
        assert!((value.at(&[label]) - expected).abs() < 0.01);
    }
}

#[test]
fn sizes_that_disagree_are_refused() {
    let fit = |states, rewards| fit(&[(states, rewards)], &[Reading::Amount], 0.9);
    assert_matches!(fit(vec![0.0], vec![]), Err(Error::Empty));
    assert_matches!(fit(vec![0.0], vec![1.0; 2]), Err(Error::Rewards { .. }));
    assert_matches!(fit(vec![0.0], vec![f64::NAN]), Err(Error::Rewards { .. }));
    assert_matches!(fit(vec![f64::NAN], vec![1.0]), Err(Error::NotFinite { .. }));
}
