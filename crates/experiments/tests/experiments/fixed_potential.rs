//! What the potential for an outside learner assumes of a recording.

use demoshape_core::{Demonstrations, Dimension, Episode, Status};
use demoshape_experiments::Unrecorded;

const WALK: Episode<'_> = Episode {
    states: &[0.0, 1.0, 2.0, 3.0],
    actions: None,
    continuous_actions: None,
    rewards: None,
    end: None,
    seed: None,
};

/// Φ at cells 0 to 2 from five such episodes, with γ = ½, to the nearest quarter.
fn values(assumed: Unrecorded, episode: Episode<'_>) -> [f64; 3] {
    let demonstrations = Demonstrations::from_episodes(1, [episode; 5]).unwrap();
    let cells = [Dimension::integer("cell", 0, 9)];
    let potential = assumed.potential(&demonstrations, &cells, 0.5).unwrap();
    [0.0, 1.0, 2.0].map(|cell| (4.0 * potential.at(&[cell])).round() / 4.0)
}

#[test]
fn recorded_rewards_come_before_assumed_ones() {
    let paying = Unrecorded { step_reward: 1.0, last_reward: 3.0, horizon: None };
    assert_eq!(values(Unrecorded::default(), WALK), [-1.75, -1.5, -1.0]);
    assert_eq!(values(paying, WALK), [2.25, 2.5, 3.0]);
    assert_eq!(values(paying, Episode { rewards: Some(&[-4.0; 3]), ..WALK }), [-7.0, -6.0, -4.0]);
}

#[test]
fn an_episode_that_the_time_limit_cut_reached_no_goal() {
    let limited = |horizon| Unrecorded { horizon: Some(horizon), ..Unrecorded::default() };
    assert_eq!(values(limited(3), WALK), [0.0; 3]);
    assert_eq!(values(limited(9), WALK), [-1.75, -1.5, -1.0]);
    assert_eq!(values(limited(9), Episode { end: Some(Status::Truncated), ..WALK }), [0.0; 3]);
}
