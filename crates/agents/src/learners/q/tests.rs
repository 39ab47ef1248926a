use demoshape_core::{Environment, Runner};
use demoshape_environments::Acrobot;
use fearless_simd::{Level, Simd};

use crate::{Learner, Prior, QLearner, Settings, Tiles};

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
