//! An agent that is saved and restored goes on as if it had not been.

use demoshape_agents::{Factory, Guide, Method, NetworkSettings, Prior, Trainee};
use demoshape_core::{Environment, Runner};
use demoshape_environments::{CartPole, Demonstrator, Gridworld, Script};

use crate::guided::played;
use crate::settings;

/// Both alone and guided by the states of `script`, it is saved after each of `pauses` episodes.
fn assert_resumes(
    task: &(impl Environment + Clone),
    mut script: Script,
    learners: &Factory,
    pauses: [usize; 2],
) {
    let spec = task.spec();
    let guide = Guide::new(spec, &played(task, &mut *script.agent, 0).states_only()).unwrap();
    let play = |agent: &mut dyn Trainee, episodes, seed| {
        let mut runner = Runner::new(task.clone(), seed);
        Vec::from_fn(episodes, |_| runner.episode(&mut *agent))
    };
    for (is_guided, episodes) in [false, true].into_iter().flat_map(|it| pauses.map(|n| (it, n))) {
        let [mut first, mut second] = [(); 2].map(|()| match is_guided {
            true => guide.agent(spec, learners, 0).unwrap(),
            false => learners.make(spec, Prior::None, 0).unwrap().alone(),
        });
        play(&mut *first, episodes, 1);
        second.restore(&first.snapshot()).unwrap();
        let case = format!("after {episodes} episodes, guided: {is_guided}");
        assert_eq!(play(&mut *first, 4, 2), play(&mut *second, 4, 2), "{case}");
        assert!(first.snapshot() == second.snapshot(), "{case}");
    }
}

#[test]
fn the_network_and_tiles_resume() {
    let small =
        NetworkSettings { hidden: 8, batch: 8, replay_capacity: 300, ..NetworkSettings::default() };
    for learners in [Factory::network(small), Factory::surveying(settings(), None, 2, 4)] {
        let pole = CartPole::new();
        assert_resumes(&pole, pole.demonstrator(Demonstrator::Noisy), &learners, [2, 30]);
    }
}

#[test]
fn the_planner_resumes() {
    let maze = Gridworld::maze(9, 1).unwrap();
    let script = maze.demonstrator(Demonstrator::Noisy);
    assert_resumes(&maze, script, &Factory::planner(0.9, 0.1), [1, 6]);
}
