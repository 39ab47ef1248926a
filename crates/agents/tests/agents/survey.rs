use demoshape_agents::{Factory, Learner, Prior, Settings};
use demoshape_core::{Rng, Status::*};

use crate::{line, settings, spec, step};

/// A table that was given one step, and has then taken `steps` that each pay `reward`.
fn surveyed(gamma: f64, reward: f64, steps: usize) -> Box<dyn Learner> {
    let learners = Factory::surveying(Settings { gamma, ..settings() }, None, 0, 0);
    let mut learner = learners.make(&spec(&line(), 2), Prior::None, 0).unwrap();
    learner.remember(&step(5, 1, 70.0, Terminated));
    (0..steps).for_each(|_| learner.observe(&step(0, 0, reward, Terminated), &mut Rng::new(0)));
    learner
}

#[test]
fn q_starts_from_what_the_mean_reward_adds_up_to() {
    for (gamma, reward, start) in
        [(0.75, 3.0, 12.0), (1.0, 3.0, 150.0), (0.5, -3.0, 0.0), (0.5, 0.0, 1.0)]
    {
        assert_eq!(surveyed(gamma, reward, 200).values(&[8.0]), [start; 2]);
    }
}

#[test]
fn it_acts_at_random_and_learns_nothing_until_the_survey_ends() {
    let rng = &mut Rng::new(0);
    let seen = [199, 200].map(|steps| {
        let mut learner = surveyed(0.5, -1.0, steps);
        let ones: usize = (0..1000).map(|_| learner.act(&[5.0], 0, rng)).sum();
        (learner.values(&[5.0])[1], learner.values(&[0.0])[0], (ones + 50) / 100)
    });
    assert_eq!(seen, [(0.0, 0.0, 5), (70.0, -1.0, 10)]);
}

#[test]
fn after_the_survey_it_learns_at_once_from_what_it_is_given() {
    let mut learner = surveyed(0.5, -1.0, 200);
    learner.remember(&step(4, 0, 1.0, Running));
    assert_eq!(learner.values(&[4.0]), [36.0, 0.0]);
}
