use demoshape_core::{Environment, Model, Rng, Runner, Status};
use demoshape_environments::{Acrobot, CartPole, Demonstrator, MountainCar};

use crate::outcomes;

/// Replays Gymnasium's actions from its first states, never correcting the drift.
fn follows(mut task: impl Environment + Model, trajectories: &str, tolerance: f64) {
    let dim = task.spec().state_dim();
    let (mut state, mut next, mut endings) = (Vec::new(), vec![0.0; dim], 0);
    for line in trajectories.lines() {
        let row: Vec<f64> = line.split(' ').map(|cell| cell.parse().unwrap()).collect();
        if row.len() == dim {
            assert!(task.can_start(&row));
            state = row;
            continue;
        }
        let step = task.step(&state, row[0] as usize, &mut Rng::new(0), &mut next);
        assert_eq!((step.reward, step.status == Status::Terminated), (row[1], row[2] == 1.0));
        let is_near = next.iter().zip(&row[3..]).all(|(a, b)| (a - b).abs() < tolerance);
        assert!(is_near, "{next:?} against {line}");
        assert!(!task.can_start(&next));
        state.copy_from_slice(&next);
        endings += usize::from(step.status.ends_episode());
    }
    assert!(endings > 0);
}

#[test]
fn cart_pole_follows_gymnasium() {
    follows(CartPole::new(), include_str!("trajectories/CartPole-v1.txt"), 1e-12);
}

#[test]
fn mountain_car_follows_gymnasium() {
    follows(MountainCar::new(), include_str!("trajectories/MountainCar-v0.txt"), 1e-12);
}

#[test]
fn acrobot_follows_gymnasium() {
    // The pendulum is chaotic, so rounding grows along the episode.
    follows(Acrobot::new(), include_str!("trajectories/Acrobot-v1.txt"), 1e-10);
}

#[test]
fn the_cart_fails_at_the_end_of_the_track() {
    let fails = |position| outcomes(&CartPole::new(), &[position, -1.0, 0.0, 0.0], 0)[0].3;
    assert!(fails(-2.39) && !fails(-2.37));
}

#[test]
fn the_papers_cart_starts_at_rest_has_a_top_speed_and_pays_only_for_failure() {
    let task = CartPole::paper();
    assert_eq!(Runner::new(task.clone(), 1).state(), [0.0; 4]);
    let (_, next, reward, failed) = &outcomes(&task, &[0.0, 6.0, 0.0, -6.0], 1)[0];
    assert_eq!((next[1], next[3], *reward, *failed), (6.0, -6.0, 0.0, false));
    let (_, _, reward, failed) = outcomes(&task, &[0.0, 0.0, 0.2, 1.0], 1)[0];
    assert_eq!((reward, failed), (-1.0, true));
}

#[test]
fn the_car_stops_dead_at_the_left_wall() {
    assert_eq!(outcomes(&MountainCar::new(), &[-1.19, -0.05], 0)[0].1, [-1.2, 0.0]);
}

#[test]
fn the_sparse_car_is_paid_only_at_the_goal() {
    let task = MountainCar::sparse();
    let total =
        |kind| Runner::new(&mut task.clone(), 1).episode(&mut *task.demonstrator(kind).agent);
    assert_eq!((total(Demonstrator::Good), total(Demonstrator::Misleading)), (1.0, 0.0));
}

#[test]
fn nothing_follows_a_state_or_action_that_cannot_be() {
    let task = MountainCar::new();
    for (state, action) in [(&[0.0][..], 0), (&[f64::NAN, 0.0], 0), (&[0.0, 0.0], 3)] {
        assert!(outcomes(&task, state, action).is_empty());
    }
}
