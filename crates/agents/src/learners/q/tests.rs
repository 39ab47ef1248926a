use demoshape_core::{Dimension, Environment, Runner};
use demoshape_environments::Acrobot;
use fearless_simd::{Level, Simd};

use crate::{Fault, Learner, Prior, QLearner, Settings, Table, Tiles};

#[test]
fn every_simd_level_learns_the_same_numbers() {
    let train = |level, lambda| {
        let task = Acrobot::new();
        let tiles = Tiles::new(task.spec().dimensions(), 7, 4).unwrap();
        let settings =
            Settings { lambda, alpha_decay: 0.1, sharing: 0.5, replay: 1, ..Settings::default() };
        let mut learner =
            QLearner { level, ..QLearner::new(tiles, 3, settings, Prior::None).unwrap() };
        let mut runner = Runner::new(task, 0);
        (0..3).for_each(|_| _ = runner.episode(&mut learner));
        learner.snapshot()
    };
    let best = Level::new();
    let mut levels = vec![best];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        best.as_sse4_2().map(Simd::level).into_iter().chain(best.as_avx2().map(Simd::level)),
    );
    for (level, lambda) in levels.into_iter().flat_map(|level| [(level, 0.0), (level, 0.9)]) {
        assert!(train(level, lambda) == train(Level::fallback(), lambda), "{level:?}");
    }
}

#[test]
fn a_table_stops_growing_at_the_limit_and_says_so() {
    let table = Table::new(&[Dimension::integer("id", 0, 1 << 30)]).unwrap();
    let settings = Settings { lambda: 0.0, ..Settings::default() };
    let mut learner = QLearner::new(table, 1024, settings, Prior::None).unwrap();
    let states = (1..140_000).take_while(|&id| {
        learner.values(&[f64::from(id)]);
        learner.check().is_ok()
    });
    assert_eq!(states.count() + 2, (1_usize << 30).div_ceil(8 * 1024 + 32));
    let before = learner.weights.rows.features();
    learner.values(&[1e9]);
    assert_eq!(learner.weights.rows.features(), before);
    assert_eq!(learner.check(), Err(Fault::Full { what: "its weights" }));
}
