use std::collections::HashSet;

use demoshape_agents::{Features, Table, Tiles, bounded};
use demoshape_core::Dimension;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn indices(features: &impl Features, state: &[f64]) -> Vec<u64> {
    let mut indices = vec![0; features.active()];
    features.write(state, &mut indices);
    indices
}

fn plane() -> Tiles {
    Tiles::new(&[Dimension::real("x", -1.0, 3.0), Dimension::real("y", 10.0, 50.0)], 8, 4).unwrap()
}

#[test]
fn a_table_numbers_every_state_once() {
    let table = Table::new(&[Dimension::integer("a", -2, 2), Dimension::label("b", 3)]).unwrap();
    let all: HashSet<u64> =
        (0..15).map(|i| indices(&table, &[f64::from(i % 5 - 2), f64::from(i / 5)])[0]).collect();
    assert_eq!((all, table.count()), ((0..15).collect(), 15));
    assert_eq!(indices(&table, &[-7.0, 99.0]), indices(&table, &[-2.0, 2.0]));
}

#[test]
fn a_table_too_large_to_number_still_tells_states_apart() {
    let table = Table::new(&vec![Dimension::label("bit", 2); 100]).unwrap();
    let one_bit =
        |bit| indices(&table, &(0..100).map(|i| f64::from(i == bit)).collect::<Vec<_>>())[0];
    assert_eq!((0..=100).map(one_bit).collect::<HashSet<_>>().len(), 101);
}

#[test]
fn labels_share_no_tiles() {
    let tiles =
        Tiles::new(&[Dimension::real("x", 0.0, 1.0), Dimension::label("id", 50)], 8, 4).unwrap();
    let all: HashSet<u64> = (0..50).flat_map(|id| indices(&tiles, &[0.5, f64::from(id)])).collect();
    assert_eq!(all.len(), 8 * 50);
}

#[test]
fn a_state_outside_the_bounds_takes_the_edge_tiles() {
    assert_eq!(indices(&plane(), &[f64::NEG_INFINITY, 1e300]), indices(&plane(), &[-1.0, 49.999]));
    assert!(indices(&plane(), &[f64::NAN; 2]).iter().all(|&index| index < plane().count()));
}

#[test]
fn missing_bounds_come_from_the_states() {
    let dimensions = [
        Dimension::real("free", f64::NEG_INFINITY, 3.4e38),
        Dimension::real("positive", 0.0, f64::INFINITY),
    ];
    let bounds = |states| {
        bounded(&dimensions, states).iter().map(|it| [it.low, it.high]).collect::<Vec<_>>()
    };
    assert_eq!(bounds(&[1.0, 4.0, 3.0, 8.0]), [[0.0, 4.0], [0.0, 10.0]]);
    assert_eq!(bounds(&[]), [[-1.0, 1.0], [0.0, 1.0]]);
}

#[test]
fn unsound_features_are_refused() {
    let real = [Dimension::real("speed", 0.0, 1.0)];
    assert!(Table::new(&real).unwrap_err().to_string().contains("speed is real"));
    assert!(Tiles::new(&real, 0, 4).unwrap_err().to_string().contains("learner.tilings is 0"));
    assert!(
        Tiles::new(&vec![real[0].clone(); 4000], 1000, 4).unwrap_err().to_string().contains("MB")
    );
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn tilings_are_offset_as_documented(x in -1.0..3.0, y in 10.0..50.0f64) {
        for (j, index) in indices(&plane(), &[x, y]).into_iter().enumerate() {
            let offset = |i: usize| (j * (2 * i + 1) % 8) as f64 / 8.0;
            let tile = [x + 1.0 + offset(0), (y - 10.0) / 10.0 + offset(1)].map(f64::floor);
            prop_assert_eq!(index as f64, tile[0] + 5.0 * tile[1] + 25.0 * j as f64);

            let mut centre = [x, y];
            plane().centre(j, &mut centre);
            prop_assert!((centre[0] - (tile[0] + 0.5 - offset(0) - 1.0)).abs() < 1e-9);
            prop_assert!((centre[1] - (tile[1] + 0.5 - offset(1) + 1.0) * 10.0).abs() < 1e-9);
        }
    }
}
