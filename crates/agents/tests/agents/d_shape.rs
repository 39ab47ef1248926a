use std::sync::{Arc, Mutex};

use demoshape_agents::{
    DShape, Factory, Features, Goals, Learner, Prior, QLearner, Settings, Table, Trainee, Variant,
};
use demoshape_core::Status::{Running, Terminated};
use demoshape_core::{Agent, Dimension, Rng, Transition};

use crate::{line, settings, spec, step};

/// A table that lists the states it is asked about.
#[derive(Clone)]
struct Spy(Table, Arc<Mutex<Vec<[f64; 2]>>>);

impl Features for Spy {
    fn state_dim(&self) -> usize {
        2
    }

    fn active(&self) -> usize {
        1
    }

    fn count(&self) -> u64 {
        self.0.count()
    }

    fn write(&self, state: &[f64], indices: &mut [u64]) {
        self.1.lock().unwrap().push([state[0], state[1]]);
        self.0.write(state, indices);
    }

    fn centre(&self, _: usize, _: &mut [f64]) {}
}

/// Walks 0, 1, 2, 3 and terminates, while the demonstration goes 9, 8, 7.
/// Returns the pairs [s, g] that were seen, and a learner with the weights that it left.
fn walk(variant: Variant, settings: Settings) -> (Vec<[f64; 2]>, QLearner<Table>) {
    let (table, seen) = (Table::new(&Variant::dimensions(&line())).unwrap(), Arc::default());
    let spy = Spy(table.clone(), Arc::clone(&seen));
    let learners =
        Factory::new("spy", move |_, prior, _| QLearner::new(spy.clone(), 1, settings, prior));
    let goals = Arc::new(Goals::new(vec![vec![9.0, 8.0, 7.0]], &line(), 1.0).unwrap());
    let (mut agent, mut rng) =
        (DShape::new(&spec(&line(), 1), &learners, 0, goals, variant).unwrap(), Rng::new(1));
    for transition in
        [step(0, 0, -1.0, Running), step(1, 0, -1.0, Running), step(2, 0, 5.0, Terminated)]
    {
        agent.act(transition.state, transition.time, &mut rng);
        agent.observe(&transition, &mut rng);
    }
    let mut learned = QLearner::new(table, 1, settings, Prior::None).unwrap();
    learned.restore(&agent.snapshot()).unwrap();
    (seen.lock().unwrap().clone(), learned)
}

#[test]
fn the_goal_is_the_demonstrations_state_at_the_same_time() {
    for (variant, first_value) in
        [(Variant::Augmented, -1.0), (Variant::Shaped, -1.0 + 0.5 * -7.0 + 9.0)]
    {
        let (seen, mut learned) = walk(variant, settings());
        assert_eq!(seen, [[0.0, 9.0], [1.0, 8.0], [2.0, 7.0]]);
        assert_eq!(learned.values(&[0.0, 9.0]), [first_value]);
    }
}

#[test]
fn relabelled_goals_are_consecutive_achieved_states() {
    let (seen, _) = walk(Variant::Relabelled, settings());
    // Three copies of each transition, and those of the last have no next state to look at.
    let (running, terminal) = seen[3..].split_at(2 * 3 * 2);
    for (copy, pair) in running.chunks(2).enumerate() {
        let ([state, goal], next) = (pair[0], pair[1]);
        assert_eq!((state, next), ((copy / 3) as f64, [state + 1.0, goal + 1.0]));
        assert!(goal <= 2.0);
    }
    assert_eq!(
        terminal.iter().map(|&[state, goal]| (state, goal <= 2.0)).collect::<Vec<_>>(),
        [(2.0, true); 3]
    );
}

#[test]
fn a_relabelled_copy_is_shaped_once_and_keeps_its_reward_and_termination() {
    let (seen, mut learned) = walk(Variant::Relabelled, Settings { initial: 100.0, ..settings() });
    // Terminated: r − φ([s, g]), with nothing bootstrapped.
    for &[state, goal] in &seen[seen.len() - 3..] {
        assert_eq!(learned.values(&[state, goal]), [5.0 + (state - goal).abs()]);
    }
    // Running: r + γφ([s′, g′]) − φ([s, g]) + γ · 100, where s′ − g′ = s − g.
    let [state, goal] = seen[3];
    assert_eq!(learned.values(&[state, goal]), [-1.0 + 0.5 * (state - goal).abs() + 50.0]);
}

/// D-Shape with two actions, over the demonstrations `paths`.
fn agent(
    dimensions: &[Dimension],
    paths: Vec<Vec<f64>>,
    settings: Settings,
    variant: Variant,
) -> DShape {
    let goals = Arc::new(Goals::new(paths, dimensions, 1.0).unwrap());
    DShape::new(&spec(dimensions, 2), &Factory::table(settings), 0, goals, variant).unwrap()
}

fn learner(dimensions: &[Dimension], settings: Settings) -> QLearner<Table> {
    QLearner::new(Table::new(&Variant::dimensions(dimensions)).unwrap(), 2, settings, Prior::None)
        .unwrap()
}

#[test]
fn evaluation_follows_the_demonstration_nearest_to_its_own_start() {
    let paths = vec![vec![0.0, 1.0], vec![9.0, 8.0]];
    let (mut agent, rng) =
        (agent(&line(), paths, settings(), Variant::Augmented), &mut Rng::new(0));
    // Cell 1 pays for action 0 on the way from cell 0, and for action 1 on the way from cell 9.
    let ways = [(0.0, 0), (9.0, 1)];
    for (start, action) in ways {
        agent.act(&[start], 0, rng);
        agent.act(&[1.0], 1, rng);
        agent.observe(&step(1, action, 5.0, Terminated), rng);
    }
    for (start, action) in ways {
        agent.act_greedily(&[start], 0, rng);
        assert_eq!(agent.act_greedily(&[1.0], 1, rng), action);
    }
}

#[test]
fn relabelling_keeps_the_time_and_goes_through_replay_if_there_is_any() {
    let dimensions = [line()[0].clone(), Dimension::clock(9)];
    let states = [[4.0, 0.0], [4.0, 1.0], [5.0, 2.0]];
    // Both goals that can be drawn are cell 4, so a copy's value is its reward.
    for (replay, copy_value) in [(0, 8.0), (1, 0.0)] {
        let (settings, rng) = (Settings { replay, ..settings() }, &mut Rng::new(0));
        let mut agent = agent(&dimensions, vec![vec![9.0, 0.0]], settings, Variant::Relabelled);
        for (time, reward, status) in [(0, 0.0, Running), (1, 8.0, Terminated)] {
            let (state, next) = (&states[time], &states[time + 1]);
            agent.act(state, time, rng);
            agent.observe(&Transition { state, action: 1, reward, next, status, time }, rng);
        }
        let mut learned = learner(&dimensions, settings);
        learned.restore(&agent.snapshot()).unwrap();
        assert_eq!(learned.values(&[4.0, 1.0, 4.0]), [0.0, copy_value]);
        assert!(agent.check().is_ok());
    }
}
