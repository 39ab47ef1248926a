use demoshape_agents::{
    ExtraAction, Factory, Imitation, Learner, Prior, QLearner, Reuse, Settings, Table, Trainee,
};
use demoshape_core::Status::Terminated;
use demoshape_core::{Agent, Rng};

use crate::{line, settings, spec, step, table};

fn always(action: usize) -> Imitation {
    Imitation::new(&[0.0], 1, &[action]).unwrap()
}

#[test]
fn the_tree_sees_through_noise() {
    let mut rng = Rng::new(0);
    let rule = |x: f64| if x < 0.5 { 3 } else { 1 };
    let states: Vec<f64> = (0..1000).map(|_| rng.uniform(0.0, 1.0)).collect();
    let actions: Vec<usize> =
        states.iter().map(|&x| if rng.chance(0.3) { rng.below(4) } else { rule(x) }).collect();
    let tree = Imitation::new(&states, 1, &actions).unwrap();
    assert!(states.iter().filter(|&&x| tree.action(&[x]) == rule(x)).count() > 970);
}

#[test]
fn a_repeated_state_gets_the_action_that_most_of_its_visits_took() {
    for seed in 0..100 {
        let mut rng = Rng::new(seed);
        let cells = Vec::from_fn(200, |_| rng.below(2));
        let actions: Vec<usize> =
            cells.iter().map(|&cell| cell ^ usize::from(rng.chance(0.2))).collect();
        let states: Vec<f64> = cells.iter().map(|&cell| cell as f64).collect();
        let tree = Imitation::new(&states, 1, &actions).unwrap();
        assert_eq!([tree.action(&[0.0]), tree.action(&[1.0])], [0, 1], "seed {seed}");
    }
}

#[test]
fn the_tree_splits_where_no_one_cut_gains_and_between_neighbouring_floats() {
    let near = 1f64.next_up();
    let states = [near, 0.0, near, 1.0, near.next_up(), 0.0, near.next_up(), 1.0];
    let tree = Imitation::new(&states, 2, &[7, 2, 2, 7]).unwrap();
    assert_eq!(states.chunks(2).map(|state| tree.action(state)).collect::<Vec<_>>(), [7, 2, 2, 7]);
}

#[test]
fn the_tree_reproduces_a_clean_demonstration() {
    let actions = [0, 0, 1, 0, 2, 2, 1];
    let tree = Imitation::new(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 1, &actions).unwrap();
    assert_eq!(std::array::from_fn(|cell| tree.action(&[cell as f64])), actions);
    assert!(Imitation::new(&[], 1, &[]).is_err());
}

#[test]
fn the_extra_action_has_its_own_value_and_does_what_the_tree_says() {
    let learner = || {
        QLearner::new(
            Table::new(&line()).unwrap(),
            3,
            Settings { epsilon: 1.0, ..settings() },
            Prior::None,
        )
        .unwrap()
    };
    let learners = Factory::table(Settings { epsilon: 1.0, ..settings() });
    let mut agent = ExtraAction::new(&spec(&line(), 2), &learners, 0, always(1)).unwrap();
    let mut rng = Rng::new(0);
    let mut ones = 0;
    for _ in 0..300 {
        let action = agent.act(&[0.0], 0, &mut rng);
        agent.observe(&step(0, action, action as f64 + 1.0, Terminated), &mut rng);
        ones += action;
    }
    assert!((170..230).contains(&ones));
    let mut learned = learner();
    learned.restore(&agent.snapshot()).unwrap();
    assert_eq!(learned.values(&[0.0]), [1.0, 2.0, 2.0]);
    assert_eq!(agent.act_greedily(&[0.0], 0, &mut rng), 1);
}

#[test]
fn reuse_follows_the_tree_less_each_episode_and_never_in_evaluation() {
    let (mut agent, mut rng) =
        (Reuse::new(Box::new(table(settings(), Prior::None)), always(1)), Rng::new(0));
    for _ in 0..69 {
        agent.observe(&step(0, 1, -1.0, Terminated), &mut rng);
    }
    let mut restored = Reuse::new(Box::new(table(settings(), Prior::None)), always(1));
    restored.restore(&agent.snapshot()).unwrap();
    // 0.99⁶⁹ is a half.
    assert!(
        (950..1050).contains(&(0..2000).map(|_| restored.act(&[0.0], 0, &mut rng)).sum::<usize>())
    );
    assert!((0..20).all(|_| restored.act_greedily(&[0.0], 0, &mut rng) == 0));
}

#[test]
fn reuse_refuses_a_snapshot_whose_chance_is_no_probability() {
    let mut agent = Reuse::new(Box::new(table(settings(), Prior::None)), always(1));
    for (chance, fits) in [(0.0, true), (1.0, true), (-0.1, false), (1.1, false), (f64::NAN, false)]
    {
        let snapshot = agent.snapshot().with("method", [chance]);
        assert_eq!(agent.restore(&snapshot).is_ok(), fits, "{chance}");
    }
}

#[test]
fn imitation_does_what_the_tree_says_and_takes_no_learners_snapshot() {
    let (mut agent, mut learner) = (always(3), table(settings(), Prior::None));
    assert_eq!(agent.act(&[0.0], 0, &mut Rng::new(0)), 3);
    agent.restore(&agent.snapshot()).unwrap();
    learner.observe(&step(0, 1, 1.0, Terminated), &mut Rng::new(0));
    assert!(agent.restore(&learner.snapshot()).is_err());
}
