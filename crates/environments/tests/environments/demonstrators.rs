use demoshape_core::{Environment, Runner, Status};
use demoshape_environments::Demonstrator::{self, Good, Misleading, Noisy, Unfinished};
use demoshape_environments::{Acrobot, CartPole, Cliffwalk, Gridworld, Mdp, MountainCar, Script};

const EPISODES: u64 = 300;

/// Means over many episodes.
#[derive(Debug, Default)]
struct Record {
    total: f64,
    steps: f64,
    terminated: f64,
    last_state: Vec<f64>,
}

fn play(task: &(impl Environment + Clone), mut script: Script) -> Record {
    let mut runner = Runner::new(task.clone(), 1).limited_to(script.steps);
    let mut sums = Record::default();
    while runner.episodes() < EPISODES {
        let transition = runner.step(&mut *script.agent);
        sums.total += transition.reward;
        sums.steps += 1.0;
        sums.terminated += f64::from(transition.status == Status::Terminated);
        sums.last_state = transition.next.into();
    }
    let [total, steps, terminated] =
        [sums.total, sums.steps, sums.terminated].map(|sum| sum / EPISODES as f64);
    Record { total, steps, terminated, ..sums }
}

/// The claims that hold on every task of reaching a goal.
fn reach<E: Environment + Clone>(task: E, script: fn(&E, Demonstrator) -> Script, target: f64) {
    let [good, noisy, unfinished, misleading] =
        [Good, Noisy, Unfinished, Misleading].map(|kind| play(&task, script(&task, kind)));
    assert!(good.total >= target && good.terminated > 0.99, "{good:?}");
    assert!(noisy.total < 1.15 * target && noisy.terminated > 0.7, "{noisy:?}");
    assert!((0.3..0.6).contains(&(unfinished.steps / good.steps)), "{unfinished:?}");
    assert_eq!((unfinished.terminated, misleading.terminated), (0.0, 0.0));
}

#[test]
fn only_the_good_driver_meets_the_target() {
    reach(MountainCar::new(), MountainCar::demonstrator, -130.0);
}

#[test]
fn only_the_good_acrobat_meets_the_target() {
    reach(Acrobot::new(), Acrobot::demonstrator, -100.0);
}

#[test]
fn only_the_good_walker_is_optimal() {
    let maze = Gridworld::maze(21, 3).unwrap();
    for task in [Gridworld::open(10).unwrap(), Gridworld::paper(10).unwrap(), maze] {
        let best = Mdp::of(&task).unwrap().best_return(task.spec().horizon());
        reach(task, Gridworld::demonstrator, best);
    }
}

#[test]
fn the_good_walker_is_optimal_with_slip() {
    for slip in [0.2, Gridworld::MAX_SLIP] {
        let task = Gridworld::maze(11, 2).unwrap().with_slip(slip).unwrap();
        let (mdp, mut script) = (Mdp::of(&task).unwrap(), task.demonstrator(Good));
        let rng = &mut demoshape_core::Rng::new(0);
        let policy: Vec<_> =
            (0..mdp.states()).map(|s| script.agent.act(mdp.state(s), 0, rng)).collect();
        let horizon = task.spec().horizon();
        assert!((mdp.policy_return(&policy, horizon) - mdp.best_return(horizon)).abs() < 1e-3);
    }
}

#[test]
fn the_misleading_walker_ends_in_a_wrong_corner_or_a_dead_end() {
    let end = |task: Gridworld| play(&task, task.demonstrator(Misleading)).last_state;
    assert_eq!(end(Gridworld::open(10).unwrap()), [0.0, 0.0]);
    assert_eq!(end(Gridworld::from_map("....S.G.....").unwrap()), [0.0, 0.0]);
    assert_eq!(end(Gridworld::from_map("SG").unwrap()), [0.0, 0.0]);
}

#[test]
fn the_papers_paths_reach_the_goal_only_by_the_last_column() {
    let task = Gridworld::paper(10).unwrap();
    let [worst, optimal] = [3, 9].map(|column| play(&task, task.paper_demonstrator(column)));
    assert_eq!((worst.last_state, worst.terminated), (vec![0.0, 3.0, 12.0], 0.0));
    assert_eq!((optimal.total, optimal.terminated), (-17.0, 1.0));
}

#[test]
fn only_the_good_cart_keeps_the_pole_up() {
    for task in [CartPole::new(), CartPole::paper()] {
        let [good, noisy, unfinished, misleading] =
            Demonstrator::ALL.map(|kind| play(&task, task.demonstrator(kind)));
        assert_eq!((good.steps, good.terminated), (task.spec().horizon() as f64, 0.0));
        assert!((100.0..300.0).contains(&noisy.steps), "{noisy:?}");
        assert_eq!((unfinished.steps, unfinished.terminated), (20.0, 0.0));
        assert!(misleading.steps < 12.0);
    }
}

#[test]
fn the_noisy_cliffwalker_is_sometimes_paid_however_long_the_chain() {
    for size in [5, 100] {
        let task = Cliffwalk::new(size).unwrap();
        let [good, noisy, unfinished, misleading] =
            Demonstrator::ALL.map(|kind| play(&task, task.demonstrator(kind)).total);
        assert_eq!((good, unfinished, misleading), (4.0, 0.0, 0.0));
        assert!((1.5..3.0).contains(&noisy), "{noisy}");
    }
}

#[test]
fn names_parse_back() {
    assert!(Demonstrator::ALL.into_iter().all(|kind| kind.name().parse() == Ok(kind)));
    assert!("expert".parse::<Demonstrator>().unwrap_err().to_string().contains("noisy"));
}
