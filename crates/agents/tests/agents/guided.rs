//! What `guided` does for its user. The margins are wide, so that retuning it breaks none of them.

use std::sync::Arc;

use demoshape_agents::{
    Demonstrated, Factory, Features, Guide, Guided, Part, Prior, QLearner, Settings, Table, Tiles,
    Trainee, bounded,
};
use demoshape_core::{Agent, Environment, Policy, Rng, Runner, Status};
use demoshape_environments::Demonstrator::{self, Good, Misleading, Noisy, Unfinished};
use demoshape_environments::{CartPole, Gridworld, Mdp, MountainCar, Script};

const SEEDS: u64 = 5;

/// A task, its scripted players, and a learner that suits it.
struct Bench<E, F> {
    task: E,
    script: fn(&E, Demonstrator) -> Script,
    features: F,
    settings: Settings,
}

fn grid(task: Gridworld) -> Bench<Gridworld, Table> {
    let features = Table::new(task.spec().dimensions()).unwrap();
    let settings = Settings { alpha: 1.0, lambda: 0.5, initial: -8.0, ..Settings::default() };
    Bench { task, script: Gridworld::demonstrator, features, settings }
}

fn maze() -> Bench<Gridworld, Table> {
    grid(Gridworld::maze(13, 1).unwrap())
}

fn tiled<E: Environment>(
    task: E,
    script: fn(&E, Demonstrator) -> Script,
    [alpha, gamma, lambda, initial]: [f64; 4],
) -> Bench<E, Tiles> {
    let features = Tiles::new(&bounded(task.spec().dimensions(), &[]), 8, 8).unwrap();
    let settings = Settings {
        alpha,
        gamma,
        lambda,
        initial,
        epsilon: 0.02,
        sharing: 0.8,
        ..Settings::default()
    };
    Bench { task, script, features, settings }
}

fn mountain_car() -> Bench<MountainCar, Tiles> {
    tiled(MountainCar::new(), MountainCar::demonstrator, [1.0, 1.0, 0.95, -20.0])
}

fn cart_pole() -> Bench<CartPole, Tiles> {
    tiled(CartPole::new(), CartPole::demonstrator, [0.6, 0.99, 0.6, 100.0])
}

fn episode(runner: &mut Runner<impl Environment>, player: &mut dyn Agent) -> Demonstrated {
    let (mut states, mut actions, mut rewards) = (runner.state().to_vec(), Vec::new(), Vec::new());
    loop {
        let step = runner.step(player);
        states.extend(step.next);
        actions.push(step.action);
        rewards.push(step.reward);
        if step.status.ends_episode() {
            let terminated = step.status == Status::Terminated;
            return Demonstrated {
                states,
                actions: Some(actions),
                rewards: Some(rewards),
                terminated,
            };
        }
    }
}

fn states_only(episodes: Vec<Demonstrated>) -> Vec<Demonstrated> {
    episodes.into_iter().map(|all| Demonstrated { actions: None, rewards: None, ..all }).collect()
}

impl<E: Environment + Clone, F: Features + Clone + 'static> Bench<E, F> {
    fn play(&self, kind: Demonstrator) -> Vec<Demonstrated> {
        let mut script = (self.script)(&self.task, kind);
        let mut runner = Runner::new(self.task.clone(), 99).limited_to(script.steps);
        (0..3).map(|_| episode(&mut runner, &mut *script.agent)).collect()
    }

    fn guide(&self, episodes: Vec<Demonstrated>) -> Arc<Guide> {
        Arc::new(Guide::new(episodes, self.task.spec()).unwrap())
    }

    fn plain(&self) -> QLearner<F> {
        let actions = self.task.spec().actions();
        QLearner::new(self.features.clone(), actions, self.settings, Prior::None).unwrap()
    }

    fn guided(&self, guide: &Arc<Guide>) -> Guided {
        let (features, settings) = (self.features.clone(), self.settings);
        let learners = Factory::new("q", move |spec, prior, _| {
            QLearner::new(features.clone(), spec.actions(), settings, prior)
        });
        Guided::new(self.task.spec(), &learners, 0, guide.clone()).unwrap()
    }

    fn surveyed(&self, guide: &Arc<Guide>) -> Guided {
        let (mut agent, mut runner) = (self.guided(guide), Runner::new(self.task.clone(), 0));
        while agent.is_surveying() {
            runner.step(&mut agent);
        }
        agent
    }

    /// The mean return of the first `episodes` training episodes, over the seeds.
    fn mean_return<A: Agent>(&self, episodes: u64, agent: impl Fn() -> A) -> f64 {
        let run = |seed| {
            let (mut runner, mut agent) = (Runner::new(self.task.clone(), seed), agent());
            (0..episodes).map(|_| runner.episode(&mut agent)).sum::<f64>()
        };
        (0..SEEDS).map(run).sum::<f64>() / (SEEDS * episodes) as f64
    }

    /// The mean return of `guided` over that of the same learner alone. Where each step costs or
    /// pays 1, that is the ratio of their steps.
    fn ratio(&self, demonstrated: Vec<Demonstrated>, episodes: u64) -> f64 {
        let guide = self.guide(demonstrated);
        let ratio = self.mean_return(episodes, || self.guided(&guide))
            / self.mean_return(episodes, || self.plain());
        println!("guided / plain = {ratio:.2}");
        ratio
    }

    /// Stops after each of the first episodes, and goes on in an agent that has a past of its own.
    fn assert_resumes(&self, demonstrated: Vec<Demonstrated>) {
        let guide = self.guide(demonstrated);
        let (mut unbroken, mut runner) = (self.guided(&guide), Runner::new(self.task.clone(), 0));
        let mut resumed = self.guided(&guide);
        for episodes in 0..10 {
            Runner::new(self.task.clone(), 1).episode(&mut resumed);
            resumed.restore(&unbroken.snapshot()).unwrap();
            assert_eq!(resumed.note(), unbroken.note());
            runner.episode(&mut unbroken);
            Runner::new(self.task.clone(), 0).after(episodes).episode(&mut resumed);
            assert!(resumed.snapshot() == unbroken.snapshot(), "after {episodes} episodes");
        }
    }
}

#[test]
fn a_maze_takes_far_fewer_steps_with_good_noisy_or_state_only_play() {
    let maze = maze();
    for play in [maze.play(Good), maze.play(Noisy), states_only(maze.play(Noisy))] {
        assert!(maze.ratio(play, 30) < 0.6);
    }
}

#[test]
fn a_slippery_maze_takes_far_fewer_steps() {
    let mut maze = grid(maze().task.with_slip(0.2).unwrap());
    maze.settings.alpha_decay = 0.05;
    assert!(maze.ratio(maze.play(Noisy), 30) < 0.7);
}

#[test]
fn mountain_car_takes_fewer_steps_with_good_noisy_or_state_only_play() {
    let car = mountain_car();
    for play in [car.play(Good), car.play(Noisy), states_only(car.play(Good))] {
        assert!(car.ratio(play, 12) < 0.9);
    }
}

#[test]
fn the_pole_stays_up_far_longer_with_good_noisy_or_state_only_play() {
    let pole = cart_pole();
    for play in [pole.play(Good), pole.play(Noisy), states_only(pole.play(Good))] {
        assert!(pole.ratio(play, 15) > 1.5);
    }
}

#[test]
fn it_helps_where_a_state_is_only_an_id() {
    fn optimal(task: &Mdp, _: Demonstrator) -> Script {
        let solution = task.solve(1.0).unwrap();
        let player = move |state: &[f64], _: &mut Rng| solution.policy()[state[0] as usize];
        Script { agent: Box::new(Policy(player)), steps: usize::MAX }
    }
    let task = Mdp::of(&maze().task).unwrap();
    let features = Table::new(task.spec().dimensions()).unwrap();
    let ids = Bench { task, script: optimal, features, settings: maze().settings };
    assert!(ids.ratio(ids.play(Good), 30) < 0.8);
}

#[test]
fn good_play_is_picked_out_from_bad() {
    let (maze, car) = (maze(), mountain_car());
    assert!(maze.ratio([Misleading, Good, Unfinished].map(|it| maze.play(it)).concat(), 30) < 0.6);
    assert!(car.ratio([Misleading, Good, Unfinished].map(|it| car.play(it)).concat(), 12) < 0.9);
}

#[test]
fn misleading_or_unfinished_play_costs_little() {
    let (maze, car, pole) = (maze(), mountain_car(), cart_pole());
    for kind in [Misleading, Unfinished] {
        assert!(maze.ratio(maze.play(kind), 60) < 1.4);
        assert!(car.ratio(car.play(kind), 40) < 1.4);
        assert!(pole.ratio(pole.play(kind), 40) > 0.5);
    }
}

/// Good play, with its actions written down the wrong way round.
fn mislabelled(mut episodes: Vec<Demonstrated>, actions: usize) -> Vec<Demonstrated> {
    let taken = episodes.iter_mut().flat_map(|episode| episode.actions.iter_mut().flatten());
    taken.for_each(|action| *action = actions - 1 - *action);
    episodes
}

#[test]
fn it_recovers_from_play_that_scores_well_but_advises_badly() {
    let (car, pole) = (mountain_car(), cart_pole());
    assert!(car.ratio(mislabelled(car.play(Good), 3), 40) < 1.4);
    assert!(pole.ratio(mislabelled(pole.play(Good), 2), 40) > 0.5);
}

#[test]
fn a_player_who_beats_chance_but_always_falls_is_outgrown() {
    let pole = cart_pole();
    let mut runner = Runner::new(pole.task.clone(), 99);
    let mut by_angle = Policy(|state: &[f64], _: &mut Rng| usize::from(state[2] > 0.0));
    assert!(pole.ratio((0..3).map(|_| episode(&mut runner, &mut by_angle)).collect(), 150) > 0.7);
}

#[test]
fn long_episodes_that_were_cut_short_are_followed_beside_one_that_fell() {
    let pole = cart_pole();
    let mut runner = Runner::new(pole.task.clone(), 99).limited_to(200);
    let mut player = pole.task.demonstrator(Good).agent;
    let mut episodes: Vec<_> = (0..4).map(|_| episode(&mut runner, &mut *player)).collect();
    episodes[0].terminated = true;
    assert!(
        pole.surveyed(&pole.guide(episodes))
            .note()
            .unwrap()
            .starts_with("followed 4 of 4 episodes")
    );
}

#[test]
fn a_steady_player_whom_no_line_fits_is_followed_by_the_nearest_action() {
    let car = mountain_car();
    let mut runner = Runner::new(car.task.clone(), 99);
    let coasts = |position: f64| (-0.6..-0.55).contains(&position) || position > 0.45;
    let play = |state: &[f64]| if coasts(state[0]) { 1 } else { 2 * usize::from(state[1] >= 0.0) };
    let mut player = Policy(|state: &[f64], _: &mut Rng| play(state));
    let episodes: Vec<_> = (0..20).map(|_| episode(&mut runner, &mut player)).collect();
    let errors = |guide: Guide| {
        let (potential, mut values) =
            (car.surveyed(&Arc::new(guide)).potential().unwrap(), [0.0; 3]);
        let is_missed = |state: &&[f64]| {
            potential.write(state, &mut values);
            values.iter().any(|&value| value > values[play(state)])
        };
        episodes.iter().flat_map(|episode| episode.states.chunks(2)).filter(is_missed).count()
    };
    let guide = || Guide::new(episodes.clone(), car.task.spec()).unwrap();
    let [nearest, linear] = [guide(), guide().without(Part::Nearest)].map(errors);
    assert!(2 * nearest < linear, "{nearest} and {linear} errors");
}

#[test]
fn where_steps_are_free_only_a_whole_episode_shows_progress() {
    let car = tiled(MountainCar::sparse(), MountainCar::demonstrator, [1.0, 0.99, 0.95, 0.7]);
    let has_progress = [Unfinished, Good].map(|kind| {
        !car.surveyed(&car.guide(car.play(kind))).note().unwrap().contains("no progress")
    });
    assert_eq!(has_progress, [false, true]);
}

#[test]
fn a_rare_end_is_followed_only_if_it_is_no_penalty() {
    let maze = maze();
    let followed = [-50.0, 0.0].map(|last| {
        let mut lost = maze.play(Good).remove(0);
        let rewards = lost.rewards.as_mut().unwrap();
        rewards.fill(-1000.0);
        *rewards.last_mut().unwrap() = last;
        maze.surveyed(&maze.guide(vec![lost])).potential().is_some()
    });
    assert_eq!(followed, [false, true]);
}

#[test]
fn a_snapshot_resumes_to_the_very_same_agent_at_every_stage() {
    let (maze, car, pole) = (maze(), mountain_car(), cart_pole());
    maze.assert_resumes(maze.play(Noisy));
    car.assert_resumes(car.play(Misleading));
    pole.assert_resumes(states_only(pole.play(Good)));
    pole.assert_resumes(mislabelled(pole.play(Good), 2));
}

#[test]
fn a_snapshot_that_is_not_its_own_is_refused() {
    let maze = maze();
    let mut agent = maze.guided(&maze.guide(maze.play(Good)));
    let mut runner = Runner::new(maze.task.clone(), 0);
    (0..5).for_each(|_| _ = runner.episode(&mut agent));
    let damages: [fn(&mut Vec<f64>); 4] = [
        Vec::clear,
        |extra| _ = extra.pop(),
        |extra| extra.extend(extra.clone()),
        |extra| *extra.last_mut().unwrap() = f64::NAN,
    ];
    for damage in damages {
        let mut extra = agent.snapshot().get("method").unwrap().to_vec();
        damage(&mut extra);
        assert!(agent.restore(&agent.snapshot().with("method", extra)).is_err());
    }
}

#[test]
fn runs_that_share_a_guide_do_not_affect_each_other() {
    let pole = cart_pole();
    let play = [pole.play(Misleading), pole.play(Noisy)].concat();
    let shared = pole.guide(play.clone());
    for seed in 0..SEEDS {
        let [with_shared, with_own] = [&shared, &pole.guide(play.clone())].map(|guide| {
            let (mut agent, mut runner) =
                (pole.guided(guide), Runner::new(pole.task.clone(), seed));
            (0..500).for_each(|_| _ = runner.step(&mut agent));
            assert!(agent.note().is_some_and(|note| !note.is_empty()) && agent.check().is_ok());
            agent.snapshot()
        });
        assert!(with_shared == with_own, "seed {seed}");
    }
}

#[test]
fn its_values_start_near_the_demonstrated_return_whatever_the_learners_own_start() {
    let mut open = grid(Gridworld::open(8).unwrap());
    for initial in [-30.0, 10.0] {
        open.settings = Settings { initial, gamma: 1.0, ..open.settings };
        let mut agent = open.guided(&open.guide(open.play(Good)));
        let mut runner = Runner::new(open.task.clone(), 0);
        while agent.is_surveying() {
            assert!(agent.potential().is_none());
            runner.step(&mut agent);
        }
        let potentials = agent.potential().unwrap().lookup(&[7.0, 0.0]).unwrap();
        let value = initial + potentials.into_iter().fold(f64::NEG_INFINITY, f64::max);
        assert!((value + 13.0).abs() < 4.0, "{value}, from {initial}");
    }
}
