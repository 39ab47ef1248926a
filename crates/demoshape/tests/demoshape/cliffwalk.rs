//! The worked example of Brys et al.: Blind Cliffwalk, from one demonstrated pass.

use std::sync::Arc;

use demoshape::agents::{Learner, Prior, QLearner, Settings, Table};
use demoshape::demonstrations::record;
use demoshape::environments::{Cliffwalk, Demonstrator};
use demoshape::potentials::{Covariance, Discount, Similarity, action_shaping_reward};
use demoshape::{Environment, Policy, Potential, Rng, Runner};

const SIZE: usize = 12;
const LEFT: usize = 0;
const RIGHT: usize = 1;

fn cliffwalk() -> Cliffwalk {
    Cliffwalk::new(SIZE).unwrap()
}

fn similarity() -> Similarity {
    let mut runner = Runner::new(cliffwalk(), 0).limited_to(SIZE);
    let mut player = cliffwalk().demonstrator(Demonstrator::Good).agent;
    let recording = record(&mut runner, &mut *player, 1).unwrap();
    let (pass, narrow) = (recording.episodes().next().unwrap(), Covariance::scalar(1e-4).unwrap());
    Similarity::new(&pass.states[..SIZE], 1, pass.actions.unwrap(), 2, &narrow).unwrap()
}

fn shown(position: usize) -> usize {
    if position == SIZE { LEFT } else { RIGHT }
}

#[test]
fn q_starts_at_one_on_the_demonstrated_pairs_so_the_first_greedy_pass_is_optimal() {
    let potential = Arc::new(similarity());
    for prior in [Prior::Initial(potential.clone()), Prior::Added(potential)] {
        let table = Table::new(cliffwalk().spec().dimensions()).unwrap();
        let mut learner = QLearner::new(table, 2, Settings::default(), prior).unwrap();
        for position in 1..=SIZE {
            let expected = [LEFT, RIGHT].map(|action| f64::from(action == shown(position)));
            assert_eq!(learner.values(&[position as f64]), expected);
        }
        let mut greedy = Policy(|state: &[f64], rng: &mut Rng| learner.best_action(state, rng));
        assert_eq!(Runner::new(cliffwalk(), 0).episode(&mut greedy), 4.0);
    }
}

#[test]
fn the_bonus_is_one_on_joining_nothing_along_and_minus_one_on_leaving_the_demonstration() {
    let (potential, discount) = (similarity(), Discount::new(1.0).unwrap());
    for position in 1..=SIZE {
        let bonus = |is_on: bool, stays_on: bool| {
            let next = if is_on { position % SIZE + 1 } else { 1 };
            let [from, to] = [position, next].map(|it| potential.lookup(&[it as f64]).unwrap());
            let action = |at, is_on| if is_on { shown(at) } else { 1 - shown(at) };
            let to = Some((&to[..], action(next, stays_on)));
            action_shaping_reward(discount, (&from, action(position, is_on)), to)
        };
        let bonuses =
            [bonus(false, true), bonus(true, true), bonus(true, false), bonus(false, false)];
        assert_eq!(bonuses, [1.0, 0.0, -1.0, 0.0], "at {position}");
    }
}
