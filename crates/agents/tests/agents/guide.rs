//! What `guided` accepts, and the fixed form of its potential.

use std::sync::Arc;

use demoshape_agents::{Demonstrated, Factory, Guide, Guided};
use demoshape_core::{Dimension, Spec};
use demoshape_potentials::Discount;

use crate::{line, settings};

fn walk(states: &[f64], reward: Option<f64>, terminated: bool) -> Demonstrated {
    let rewards = reward.map(|reward| vec![reward; states.len() - 1]);
    Demonstrated { states: states.to_vec(), actions: None, rewards, terminated }
}

/// The fixed potential at cells 0 to 2, with γ = ½.
fn fixed(episodes: &[Demonstrated], dimensions: &[Dimension]) -> [f64; 3] {
    let discount = Discount::new(0.5).unwrap();
    let potential = Demonstrated::fixed_potential(episodes, dimensions, discount).unwrap();
    [0.0, 1.0, 2.0].map(|cell| potential.at(&[cell]))
}

#[test]
fn the_fixed_potential_takes_a_step_without_a_reward_to_cost_one() {
    let values = |reward| fixed(&[walk(&[0.0, 1.0, 2.0, 3.0], reward, true)], &line());
    assert_eq!([values(None), values(Some(-4.0))], [[-1.75, -1.5, -1.0], [-7.0, -6.0, -4.0]]);
}

#[test]
fn an_episode_that_was_cut_short_goes_on_as_it_went_if_its_steps_pay() {
    let (cut, fallen) =
        (walk(&[0.0, 1.0, 5.0, 6.0], Some(3.0), false), walk(&[2.0, 3.0], Some(3.0), true));
    assert_eq!(fixed(&[cut, fallen], &line()), [6.0, 6.0, 3.0]);
}

#[test]
fn an_episode_that_was_cut_short_at_a_cost_counts_only_if_none_terminated() {
    let (cut, whole) = (walk(&[2.0, 1.0, 0.0], None, false), walk(&[0.0, 2.0, 3.0], None, true));
    assert_eq!(fixed(&[cut.clone(), whole], &line()), [-1.5, -1.5, -1.0]);
    assert_eq!(fixed(&[cut], &line()), [-1.0, -1.0, -1.5]);
}

#[test]
fn an_id_that_was_never_shown_has_the_least_value_whatever_its_neighbours() {
    let ids = [Dimension::label("id", 10)];
    assert_eq!(fixed(&[walk(&[9.0, 5.0, 1.0, 0.0], None, true)], &ids), [-1.75, -1.0, -1.75]);
}

#[test]
fn a_demonstration_that_does_not_fit_the_task_is_refused() {
    let spec = Spec::new("line", line(), 2, 50).unwrap();
    let sound =
        Demonstrated { actions: Some(vec![1, 1]), ..walk(&[0.0, 1.0, 2.0], Some(1.0), true) };
    let with = |change: fn(&mut Demonstrated)| {
        let mut episode = sound.clone();
        change(&mut episode);
        episode
    };
    for (episode, cause) in [
        (walk(&[0.0], None, false), "no steps"),
        (with(|it| it.states.truncate(1)), "values in a demonstration"),
        (with(|it| it.states.push(3.0)), "values in a demonstration"),
        (with(|it| it.rewards = Some(vec![1.0])), "rewards in a demonstration"),
        (with(|it| it.states[1] = f64::NAN), "not finite"),
        (with(|it| it.rewards = Some(vec![1.0, f64::INFINITY])), "not finite"),
        (with(|it| it.actions = Some(vec![0, 2])), "actions that the task does not have"),
    ] {
        let error = Guide::new(vec![episode], &spec).err().expect(cause).to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(Guide::new(vec![with(|it| it.states.truncate(2))], &spec).is_ok());
}

#[test]
fn a_learner_of_another_task_is_refused() {
    for (dimensions, actions) in [(line(), 3), ([line(), line()].concat(), 2)] {
        let spec = Spec::new("other", dimensions, actions, 50).unwrap();
        let guide = Guide::new(vec![walk(&[0.0; 4], None, true)], &spec).unwrap();
        assert!(
            Guided::new(&crate::spec(&line(), 2), &Factory::table(settings()), 0, Arc::new(guide))
                .is_err()
        );
    }
}
