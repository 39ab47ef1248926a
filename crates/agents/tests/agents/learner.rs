use std::sync::Arc;

use demoshape_agents::{Learner, Prior, QLearner, Settings, Snapshot, Table, Tiles};
use demoshape_core::Status::{Running, Terminated, Truncated};
use demoshape_core::{Agent, Dimension, Rng};
use demoshape_potentials::state_action_potential;

use crate::{line, settings, step, table};

#[test]
fn truncation_bootstraps_and_termination_does_not() {
    for (status, value) in [(Running, 5.0), (Truncated, 5.0), (Terminated, 1.0)] {
        let mut learner = table(Settings { initial: 8.0, ..settings() }, Prior::None);
        learner.observe(&step(0, 1, 1.0, status), &mut Rng::new(0));
        assert_eq!(learner.values(&[0.0]), [8.0, value]);
    }
}

#[test]
fn a_trace_carries_an_error_back_unless_an_exploratory_action_cuts_it() {
    let favour_zero =
        || Prior::Initial(Arc::new(state_action_potential(1, 2, |_, action| -(action as f64))));
    // δ = 8 at the second step reaches the first as γλδ = 2.
    for (second, first_value) in [(0, 2.0), (1, 0.0)] {
        let mut learner = table(Settings { lambda: 0.5, ..settings() }, favour_zero());
        learner.observe(&step(0, 0, 0.0, Running), &mut Rng::new(0));
        learner.observe(&step(1, second, 8.0, Running), &mut Rng::new(0));
        assert_eq!(learner.values(&[0.0]), [first_value, -1.0]);
    }
}

#[test]
fn traces_end_with_their_episode() {
    for end in [Terminated, Truncated] {
        let mut learner = table(Settings { lambda: 1.0, ..settings() }, Prior::None);
        learner.observe(&step(0, 0, 0.0, end), &mut Rng::new(0));
        learner.observe(&step(1, 0, 8.0, Running), &mut Rng::new(0));
        assert_eq!(learner.values(&[0.0]), [0.0, 0.0]);
    }
}

#[test]
fn the_step_size_falls_with_each_actions_own_visits() {
    let mut learner = table(Settings { alpha: 0.5, alpha_decay: 1.0, ..settings() }, Prior::None);
    for action in [0, 0, 1] {
        learner.observe(&step(0, action, 8.0, Terminated), &mut Rng::new(0));
    }
    let values = learner.values(&[0.0]);
    assert!((values[0] - (4.0 + 4.0 * 0.5 / 2f64.powf(0.75))).abs() < 1e-12);
    assert_eq!(values[1], 4.0);
}

#[test]
fn the_other_actions_take_their_share_on_tiles() {
    for lambda in [0.0, 0.5] {
        let tiles = Tiles::new(&[Dimension::real("x", 0.0, 9.0)], 4, 3).unwrap();
        let settings = Settings { sharing: 0.25, lambda, initial: 4.0, ..settings() };
        let mut learner = QLearner::new(tiles, 6, settings, Prior::None).unwrap();
        learner.observe(&step(0, 4, 12.0, Terminated), &mut Rng::new(0));
        assert_eq!(learner.values(&[0.0]), [6.0, 6.0, 6.0, 6.0, 12.0, 6.0]);
        assert_eq!(learner.values(&[9.0]), [4.0; 6]);
    }
}

#[test]
fn ties_are_broken_evenly_and_epsilon_explores() {
    let tied = Prior::Added(Arc::new(state_action_potential(1, 7, |_, action| {
        f64::from(action % 3 == 0)
    })));
    let settings = Settings { epsilon: 0.35, ..settings() };
    let mut learner = QLearner::new(Table::new(&line()).unwrap(), 7, settings, tied).unwrap();
    let (mut rng, mut explored, mut greedy) = (Rng::new(0), [0.0; 7], [0.0; 7]);
    for _ in 0..20_000 {
        explored[learner.act(&[0.0], 0, &mut rng)] += 1.0 / 20_000.0;
        greedy[learner.best_action(&[0.0], &mut rng)] += 1.0 / 20_000.0;
    }
    for action in 0..7 {
        let share: f64 = if action % 3 == 0 { 1.0 / 3.0 } else { 0.0 };
        assert!((greedy[action] - share).abs() < 0.015);
        assert!((explored[action] - (0.65 * share + 0.05)).abs() < 0.015);
    }
}

#[test]
fn replay_carries_a_reward_back_and_forgets_the_oldest() {
    for (replay_capacity, first_value) in [(3, 2.0), (2, 0.0)] {
        let mut learner =
            table(Settings { replay: 100, replay_capacity, ..settings() }, Prior::None);
        for transition in
            [step(0, 0, 0.0, Running), step(1, 0, 0.0, Running), step(2, 0, 8.0, Terminated)]
        {
            learner.observe(&transition, &mut Rng::new(0));
        }
        assert_eq!([learner.values(&[0.0])[0], learner.values(&[1.0])[0]], [first_value, 4.0]);
    }
}

#[test]
fn replay_only_learns_nothing_until_its_memory_is_full() {
    let mut learner = table(
        Settings { replay: 50, replay_capacity: 2, replay_only: true, ..settings() },
        Prior::None,
    );
    learner.observe(&step(0, 0, 8.0, Terminated), &mut Rng::new(0));
    assert_eq!(learner.values(&[0.0])[0], 0.0);
    learner.observe(&step(5, 0, 0.0, Terminated), &mut Rng::new(0));
    assert_eq!(learner.values(&[0.0])[0], 8.0);
}

#[test]
fn a_snapshot_restores_only_into_a_learner_built_alike() {
    let settings = Settings { replay: 2, alpha_decay: 0.5, lambda: 0.5, ..settings() };
    let (mut first, mut second) = (table(settings, Prior::None), table(settings, Prior::None));
    first.observe(&step(3, 1, 8.0, Truncated), &mut Rng::new(0));
    second.restore(&first.snapshot()).unwrap();
    for learner in [&mut first, &mut second] {
        learner.observe(&step(3, 1, 1.0, Truncated), &mut Rng::new(0));
    }
    assert_eq!(first.snapshot(), second.snapshot());

    let narrow = Table::new(&[Dimension::integer("cell", 0, 1)]).unwrap();
    for mut other in [
        table(Settings { replay: 0, ..settings }, Prior::None),
        table(Settings { alpha_decay: 0.0, ..settings }, Prior::None),
        QLearner::new(Table::new(&line()).unwrap(), 3, settings, Prior::None).unwrap(),
        QLearner::new(narrow, 2, settings, Prior::None).unwrap(),
    ] {
        assert!(other.restore(&first.snapshot()).is_err());
    }
}

#[test]
fn values_without_bound_are_noticed() {
    for (reward, diverged) in [(1e6, false), (f64::NAN, true), (-1e300, true)] {
        for replay in [0, 1] {
            let settings =
                Settings { replay, replay_only: replay > 0, replay_capacity: 1, ..settings() };
            let mut learner = table(settings, Prior::None);
            learner.observe(&step(0, 0, reward, Running), &mut Rng::new(0));
            assert_eq!(learner.check().is_err(), diverged);
            assert!(learner.act(&[0.0], 0, &mut Rng::new(0)) < 2);
            assert!(learner.best_action(&[0.0], &mut Rng::new(0)) < 2);
            learner.restore(&table(settings, Prior::None).snapshot()).unwrap();
            assert!(learner.check().is_ok());
        }
    }
}

#[test]
fn an_unsound_setting_is_named() {
    let sound = settings();
    for (settings, name) in [
        (Settings { alpha: 0.0, ..sound }, "learner.alpha is 0"),
        (Settings { gamma: 1.5, ..sound }, "learner.gamma is 1.5"),
        (Settings { epsilon: f64::NAN, ..sound }, "learner.epsilon is NaN"),
        (Settings { sharing: 1.0, ..sound }, "learner.sharing"),
        (Settings { initial: f64::INFINITY, ..sound }, "learner.initial"),
        (Settings { replay_only: true, ..sound }, "learner.replay is 0"),
        (Settings { replay: 1, replay_capacity: 0, ..sound }, "learner.replay_capacity is 0"),
        (
            Settings { replay: 1, replay_capacity: usize::MAX, ..sound },
            "lower learner.replay_capacity",
        ),
    ] {
        let error =
            QLearner::new(Table::new(&line()).unwrap(), 2, settings, Prior::None).err().unwrap();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn replay_on_tiles_carries_a_reward_back_and_survives_a_snapshot() {
    let learner = || {
        // No two cells share a tile.
        let tiles = Tiles::new(&[Dimension::real("x", 0.0, 9.0)], 4, 18).unwrap();
        let prior = Prior::Added(Arc::new(state_action_potential(1, 6, |s, a| -s[0] - a as f64)));
        QLearner::new(tiles, 6, Settings { replay: 100, ..settings() }, prior).unwrap()
    };
    let (mut first, mut second) = (learner(), learner());
    first.observe(&step(0, 4, 0.0, Running), &mut Rng::new(0));
    first.observe(&step(1, 5, 0.0, Running), &mut Rng::new(0));
    second.restore(&first.snapshot()).unwrap();
    second.observe(&step(2, 1, 8.0, Terminated), &mut Rng::new(0));
    assert_eq!([second.values(&[0.0])[4], second.values(&[1.0])[5]], [2.0, 4.0]);
}

#[test]
fn restoring_forgets_what_came_before_on_a_dense_table_and_on_a_hashed_one() {
    for last in [9, 1 << 40] {
        let table = Table::new(&[Dimension::integer("cell", 0, last)]).unwrap();
        let mut learner = QLearner::new(table, 2, settings(), Prior::None).unwrap();
        learner.observe(&step(3, 1, 8.0, Terminated), &mut Rng::new(0));
        let snapshot = learner.snapshot();
        learner.observe(&step(5, 1, 8.0, Terminated), &mut Rng::new(0));
        learner.restore(&snapshot).unwrap();
        assert_eq!(learner.snapshot(), snapshot);
        assert_eq!([3.0, 5.0].map(|cell| learner.values(&[cell])[1]), [8.0, 0.0]);
    }
}

#[test]
fn a_snapshot_that_points_just_past_the_end_of_anything_is_refused() {
    let mut learner = table(Settings { replay: 1, ..settings() }, Prior::None);
    learner.observe(&step(0, 1, 8.0, Running), &mut Rng::new(0));
    let sound = learner.snapshot();
    type Damage = fn(Snapshot, u64) -> Snapshot;
    let damages: [(Damage, u64); 3] = [
        (|it, index| it.with("features", [index, 1]), 10),
        (|it, index| it.with("replay.features", [index as u32, 1]), 2),
        (|it, index| it.with("replay.actions", [index]), 2),
    ];
    for (damage, count) in damages {
        assert!(learner.restore(&damage(sound.clone(), count - 1)).is_ok());
        assert!(learner.restore(&damage(sound.clone(), count)).is_err());
    }
    assert!(learner.restore(&sound.clone().with("features", [1_u64, 1])).is_err());
    assert!(learner.restore(&sound.with("replay.rewards", [0.0; 2])).is_err());
}
