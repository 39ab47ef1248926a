use demoshape_core::{Policy, Rng, Runner};
use demoshape_environments::{Branch, CartPole, Cliffwalk, Gridworld, Mdp};

fn branch(probability: f64, next: usize, reward: f64) -> Branch {
    Branch { probability, next, reward, terminated: false }
}

#[test]
fn a_bad_table_names_its_fault_and_place() {
    let sound = || vec![vec![branch(1.0, 0, 0.0)]];
    let error = |row, starts: &[f64]| Mdp::new(&[sound(), row], starts, 9).unwrap_err().to_string();
    for (row, message) in [
        (vec![], "state 1 has 0 actions, but state 0 has 1"),
        (vec![vec![]], "state 1, action 0: the probabilities sum to 0, not 1"),
        (vec![vec![branch(f64::NAN, 0, 0.0)]], "state 1, action 0: the probabilities sum to NaN"),
        (vec![vec![branch(2.0, 0, 0.0), branch(-1.0, 0, 0.0)]], "a probability is -1"),
        (vec![vec![branch(1.0, 2, 0.0)]], "it leads to 2, but the last is 1"),
        (vec![vec![branch(1.0, 0, f64::INFINITY)]], "a reward is inf"),
    ] {
        assert!(error(row, &[1.0, 0.0]).contains(message), "{message}");
    }
    assert!(error(sound(), &[1.0]).contains("1 entries for 2 states"));
    assert!(error(sound(), &[0.5, 0.0]).contains("sum to 0.5"));
    assert!(Mdp::new(&[], &[], 9).is_err() && Mdp::new(&[vec![]], &[1.0], 9).is_err());
    assert!(Mdp::random(0, 2, 0).is_err() && Mdp::random(usize::MAX, 2, 0).is_err());
}

#[test]
fn a_task_that_is_not_finite_says_so() {
    let error = Mdp::of(&CartPole::new()).unwrap_err().to_string();
    assert!(error.starts_with("cartpole is not a finite task"));
}

#[test]
fn a_tasks_table_keeps_its_states_and_stops_at_its_end() {
    let mdp = Mdp::of(&Gridworld::from_map("S.G.").unwrap()).unwrap();
    let states: Vec<_> = (0..mdp.states()).map(|state| mdp.state(state)).collect();
    assert_eq!(states, [[0.0, 0.0], [0.0, 1.0], [0.0, 2.0]]);
    assert_eq!(mdp.depths(), [Some(0), Some(1), None]);
    assert_eq!(mdp.branches(1, 3), [Branch { terminated: true, ..branch(1.0, 2, 0.0) }]);
}

#[test]
fn a_policys_return_is_the_mean_of_playing_it() {
    let mdp = Mdp::random(8, 2, 5).unwrap();
    let policy = [0, 1, 1, 0, 1, 0, 0, 0];
    let mut agent = Policy(|state: &[f64], _: &mut Rng| policy[state[0] as usize]);
    let mut runner = Runner::new(mdp.clone(), 1).limited_to(6);
    let mean = (0..50_000).map(|_| runner.episode(&mut agent)).sum::<f64>() / 50_000.0;
    assert!((mean - mdp.policy_return(&policy, 6)).abs() < 0.02);
}

#[test]
fn the_best_return_respects_the_horizon() {
    let cliffwalk = Mdp::of(&Cliffwalk::new(5).unwrap()).unwrap();
    assert_eq!([4, 5, 19, 20].map(|horizon| cliffwalk.best_return(horizon)), [0.0, 1.0, 3.0, 4.0]);
    let grid = Mdp::of(&Gridworld::open(4).unwrap()).unwrap();
    assert_eq!([0, 3, 6, 500].map(|horizon| grid.best_return(horizon)), [0.0, -3.0, -5.0, -5.0]);
    let toll = grid.with_rewards(|_, _, b| if b.terminated { -10.0 } else { -1.0 }).unwrap();
    assert_eq!([12, 500].map(|horizon| toll.best_return(horizon)), [-12.0, -15.0]);
}
