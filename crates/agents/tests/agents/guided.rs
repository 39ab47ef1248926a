use demoshape_agents::{Factory, Greedy, Guide, Method, NetworkSettings, Part, Trainee};
use demoshape_core::{
    Agent, Demonstrations, Dimension, Environment, Episode, Policy, Rng, Runner, Score, Status,
};
use demoshape_environments::{CartPole, Demonstrator, Gridworld};

use crate::{line, settings, spec, step};

pub(crate) fn played(
    task: &(impl Environment + Clone),
    player: &mut dyn Agent,
    seed: u64,
) -> Demonstrations {
    let mut runner = Runner::new(task.clone(), seed);
    let episode = |_| {
        let (mut states, mut actions, mut rewards) =
            (runner.state().to_vec(), Vec::new(), Vec::new());
        let end = loop {
            let step = runner.step(player);
            states.extend(step.next);
            actions.push(step.action);
            rewards.push(step.reward);
            if step.status.ends_episode() {
                break Some(step.status);
            }
        };
        let episode = Episode {
            states: &states,
            actions: Some(&actions),
            rewards: Some(&rewards),
            end,
            ..Episode::default()
        };
        Demonstrations::from_episodes(task.spec().state_dim(), [episode]).unwrap()
    };
    Demonstrations::merge((0..5).map(episode)).unwrap()
}

fn noisy() -> Demonstrations {
    played(&CartPole::new(), &mut *CartPole::new().demonstrator(Demonstrator::Noisy).agent, 0)
}

fn on_the_pole(guide: Guide, steps: usize) -> Box<dyn Trainee> {
    let learners = Factory::network(NetworkSettings::default());
    let mut agent = guide.agent(CartPole::new().spec(), &learners, 0).unwrap();
    let mut runner = Runner::new(CartPole::new(), 1);
    (0..steps).for_each(|_| _ = runner.step(&mut *agent));
    agent
}

fn guide(shown: &Demonstrations) -> Guide {
    Guide::new(CartPole::new().spec(), shown).unwrap()
}

fn balances_for(agent: &mut dyn Trainee) -> f64 {
    Score::Return.mean(&mut Runner::new(CartPole::new(), 2), &mut Greedy(agent), 5)
}

#[test]
fn it_starts_far_above_a_demonstrator_who_slips() {
    let start = balances_for(&mut *on_the_pole(guide(&noisy()), 0));
    assert!(start > 2.0 * noisy().mean_return().unwrap(), "{start}");
    assert!(balances_for(&mut *on_the_pole(guide(&noisy()).without(Part::Advice), 0)) < 50.0);
}

#[test]
fn it_infers_missing_actions_from_its_first_steps() {
    let states = guide(&noisy().states_only());
    let mut agent = on_the_pole(states.clone(), 250);
    assert!(balances_for(&mut *agent) > 2.0 * noisy().mean_return().unwrap());
    assert!(agent.note().unwrap().contains("whose actions it infers, and still leans on"));
    assert!(balances_for(&mut *on_the_pole(states.without(Part::Inference), 250)) < 50.0);
}

#[test]
fn it_takes_no_advice_from_random_play() {
    let shown = played(&CartPole::new(), &mut Policy(|_: &[f64], rng: &mut Rng| rng.below(2)), 0);
    assert!(on_the_pole(guide(&shown), 1).note().unwrap().contains("found no pattern"));
}

#[test]
fn it_outgrows_a_detour_only_because_results_overrule_the_advice() {
    let grid = Gridworld::from_map("S.G\n.#.\n...").unwrap();
    let round = |state: &[f64], _: &mut Rng| match (state[0], state[1]) {
        (_, 2.0) => 0,
        (2.0, _) => 3,
        _ => 1,
    };
    let guide = Guide::new(grid.spec(), &played(&grid, &mut Policy(round), 0)).unwrap();
    let returns = |guide: Guide| {
        let mut agent = guide.agent(grid.spec(), &Factory::planner(0.99, 0.01), 0).unwrap();
        let mut runner = Runner::new(grid.clone(), 0);
        [0, 30].map(|episodes| {
            (0..episodes).for_each(|_| _ = runner.episode(&mut *agent));
            runner.episode(&mut Greedy(&mut *agent))
        })
    };
    assert_eq!(returns(guide.clone()), [-5.0, -1.0]);
    assert_eq!(returns(guide.without(Part::Trust)), [-5.0, -5.0]);
}

#[test]
fn the_learner_remembers_the_recording_with_the_rewards_that_its_own_steps_show() {
    let (spec, rng) = (spec(&line(), 2), &mut Rng::new(0));
    let walk = Episode {
        states: &[7.0, 8.0],
        actions: Some(&[1]),
        end: Some(Status::Terminated),
        ..Episode::default()
    };
    let mut value_after = |episode: Episode<'_>, part| {
        let guide =
            Guide::new(&spec, &Demonstrations::from_episodes(1, [episode]).unwrap()).unwrap();
        let mut agent = guide.without(part).agent(&spec, &Factory::table(settings()), 0).unwrap();
        agent.act(&[0.0], 0, rng);
        for action in (0..800).map(|time| time % 2) {
            agent.observe(&step(0, action, [-1.0, 3.0][action], Status::Terminated), rng);
        }
        agent.values(&[7.0], 0).unwrap()[1]
    };
    let paid = Episode { rewards: Some(&[5.0]), ..walk };
    assert_eq!([value_after(paid, Part::Advice), value_after(paid, Part::Memory)], [5.0, 0.0]);
    assert!((value_after(walk, Part::Advice) - 3.0).abs() < 0.01);
}

#[test]
fn of_many_episodes_it_keeps_the_best() {
    let [good, bad] = [Demonstrator::Good, Demonstrator::Misleading]
        .map(|kind| played(&CartPole::new(), &mut *CartPole::new().demonstrator(kind).agent, 0));
    let shown =
        Demonstrations::merge(std::iter::repeat_n(bad, 400).chain(std::iter::repeat_n(good, 4)));
    let mut agent = on_the_pole(guide(&shown.unwrap()), 0);
    assert!(balances_for(&mut *agent) > 400.0);
    assert!(
        agent.note().unwrap().starts_with("learned from 10000 recorded steps in 20 of the 2020")
    );
}

#[test]
fn an_id_says_nothing_of_other_ids_and_a_number_does() {
    let states: Vec<f64> = (0..=40).map(|time| f64::from(time % 4)).collect();
    let walk = Episode { states: &states, actions: Some(&[1; 40]), ..Episode::default() };
    let shown = Demonstrations::from_episodes(1, [walk]).unwrap();
    let is_advised = |dimensions: &[Dimension], state: f64| {
        let spec = spec(dimensions, 2);
        let guide = Guide::new(&spec, &shown).unwrap();
        let mut agent = guide.agent(&spec, &Factory::table(settings()), 0).unwrap();
        agent.values(&[state], 0).unwrap()[1] > 0.0
    };
    let ids = [Dimension::label("id", 10)];
    assert!(is_advised(&ids, 3.0) && !is_advised(&ids, 4.0) && is_advised(&line(), 4.0));
}

#[test]
fn a_move_between_ids_is_explained_only_by_the_very_same_move() {
    let (spec, rng) = (spec(&[Dimension::label("id", 10)], 2), &mut Rng::new(0));
    let walk = Episode { states: &[0.0, 1.0, 2.0], ..Episode::default() };
    let guide = Guide::new(&spec, &Demonstrations::from_episodes(1, [walk]).unwrap()).unwrap();
    let learners = Factory::table(settings());
    let mut agent = guide.without(Part::Advice).agent(&spec, &learners, 0).unwrap();
    agent.act(&[0.0], 0, rng);
    (0..800).for_each(|_| agent.observe(&step(0, 1, 4.0, Status::Terminated), rng));
    assert_eq!(agent.values(&[1.0], 0).unwrap(), [0.0, 0.0]);
}

#[test]
fn aimless_play_is_remembered_only_once_its_own_steps_far_outnumber_it() {
    let (spec, rng) = (spec(&line(), 2), &mut Rng::new(0));
    let (actions, rewards) = ([0, 0, 0, 0, 1, 1, 1, 1].repeat(10), [1.0; 80]);
    let (actions, rewards) = (Some(&actions[..]), Some(&rewards[..]));
    let dither = Episode { states: &[7.0; 81], actions, rewards, ..Episode::default() };
    let guide = Guide::new(&spec, &Demonstrations::from_episodes(1, [dither]).unwrap()).unwrap();
    let mut agent = guide.agent(&spec, &Factory::table(settings()), 0).unwrap();
    agent.act(&[0.0], 0, rng);
    let values = [399, 1].map(|steps| {
        (0..steps).for_each(|_| agent.observe(&step(0, 0, 0.0, Status::Terminated), rng));
        agent.values(&[7.0], 0).unwrap()[0].round()
    });
    assert_eq!(values, [0.0, 2.0]);
}

#[test]
fn an_advised_episode_still_tries_other_actions() {
    let (mut agent, rng) = (on_the_pole(guide(&noisy()), 0), &mut Rng::new(0));
    let leaning = [0.0, 0.0, 0.1, 0.5];
    let advised = agent.act_greedily(&leaning, 0, rng);
    let others = (0..4000).filter(|&time| agent.act(&leaning, time, rng) != advised).count();
    assert!((70..130).contains(&others), "{others}");
}

#[test]
fn its_networks_are_the_learner_and_the_clone() {
    let terms = |guide| on_the_pole(guide, 1).terms().unwrap().into_iter().map(|it| it.softmax);
    let both = Vec::from_iter(terms(guide(&noisy())));
    assert!(both.len() > 1 && !both[0] && both[1..].iter().all(|&it| it));
    assert!(terms(guide(&noisy()).without(Part::Advice)).eq([false]));
}

#[test]
fn a_last_step_with_no_state_after_it_counts_only_if_it_ends_the_task() {
    let spec = spec(&line(), 2);
    let values = [Status::Terminated, Status::Truncated].map(|end| {
        let (actions, rewards, end) = (Some(&[1][..]), Some(&[5.0][..]), Some(end));
        let last = Episode { states: &[7.0], actions, rewards, end, ..Episode::default() };
        let guide = Guide::new(&spec, &Demonstrations::from_episodes(1, [last]).unwrap()).unwrap();
        let learners = Factory::table(settings());
        let mut agent = guide.without(Part::Advice).agent(&spec, &learners, 0).unwrap();
        agent.values(&[7.0], 0).unwrap()[1]
    });
    assert_eq!(values, [5.0, 0.0]);
}

#[test]
fn a_move_between_ids_takes_the_action_with_which_it_was_made() {
    let (spec, rng) = (spec(&[Dimension::label("id", 10)], 3), &mut Rng::new(0));
    let walks = [Episode { states: &[0.0, 1.0], ..Episode::default() }; 40];
    let guide = Guide::new(&spec, &Demonstrations::from_episodes(1, walks).unwrap()).unwrap();
    let mut agent = guide.agent(&spec, &Factory::table(settings()), 0).unwrap();
    agent.act(&[0.0], 0, rng);
    (0..200).for_each(|_| agent.observe(&step(0, 2, 0.0, Status::Running), rng));
    assert!((0..20).all(|_| agent.act_greedily(&[0.0], 0, rng) == 2));
}
