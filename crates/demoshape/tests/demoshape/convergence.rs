//! Whatever the demonstration, a table and the planner end at the optimum that the exact solver finds.

use std::sync::Arc;

use demoshape::agents::{
    Factory, Guide, Learner, Method, Prior, Settings, Shaped, StateShaping, Trainee,
};
use demoshape::demonstrations::record;
use demoshape::environments::{Branch, Demonstrator, Gridworld, Mdp};
use demoshape::potentials::{Covariance, Similarity};
use demoshape::{Demonstrations, Environment, Episode, Greedy, Policy, Rng, Runner, Status};
use proptest::prelude::*;

use crate::problem::Problem;
use crate::seeded;

/// A problem, with what it takes to learn it.
#[derive(Clone, Debug)]
pub(crate) struct Lesson {
    pub(crate) problem: Problem,
    pub(crate) settings: Settings,
    steps: usize,
    /// The most value that a greedy action may lose afterwards.
    pub(crate) regret: f64,
}

impl Lesson {
    /// Under chance the step size must fall, and some noise is always left.
    fn stochastic(problem: Problem, lambda: f64) -> Self {
        let settings =
            Settings { alpha: 1.0, alpha_decay: 0.5, epsilon: 0.7, lambda, ..Settings::default() };
        Self { problem, settings, steps: 150_000, regret: 0.05 }
    }

    /// Only each action's first branch, so that the very optimum is reached.
    fn certain(problem: Problem, lambda: f64) -> Self {
        let Problem { mdp, .. } = &problem;
        let first = |s, a| vec![Branch { probability: 1.0, ..mdp.branches(s, a)[0] }];
        let table: Vec<_> =
            (0..mdp.states()).map(|s| (0..mdp.actions()).map(|a| first(s, a)).collect()).collect();
        let mut starts = vec![0.0; mdp.states()];
        mdp.starts().iter().for_each(|&(chance, state)| starts[state] = chance);
        let problem = Problem { mdp: Mdp::new(&table, &starts, 1_000).unwrap(), ..problem };
        let lesson = Self::stochastic(problem, lambda);
        let settings = Settings { alpha_decay: 0.0, ..lesson.settings };
        Self { settings, steps: 30_000, regret: 1e-6, ..lesson }
    }

    pub(crate) fn any() -> impl Strategy<Value = Self> {
        let parts = (3..9_usize, 2..6_usize, 0.3..0.9, 0.0..0.8, any::<(u64, bool)>());
        parts.prop_map(|(states, actions, gamma, lambda, (seed, is_certain))| {
            let make = if is_certain { Self::certain } else { Self::stochastic };
            make(Problem::new(states, actions, gamma, seed), lambda)
        })
    }

    /// Episodes are short, so a learner that took truncation for termination would go wrong.
    fn runner(&self) -> Runner<Mdp> {
        Runner::new(self.problem.mdp.clone(), self.problem.seed).limited_to(8)
    }

    /// Trains `agent`, and returns the most value that its greedy action loses in any state.
    pub(crate) fn regret_of(&self, mut agent: Box<dyn Trainee>) -> f64 {
        let (mut runner, solution) = (self.runner(), self.problem.solution());
        for _ in 0..self.steps {
            runner.step(&mut *agent);
        }
        let regret = |(state, _)| {
            solution.regret(state, agent.act_greedily(&[state as f64], 0, &mut Rng::new(0)))
        };
        self.problem.pairs().into_iter().map(regret).fold(0.0, f64::max)
    }

    fn learner(&self, prior: Prior) -> Box<dyn Learner> {
        Box::new(self.problem.learner(self.settings, prior))
    }

    /// Thirty episodes of the policy that earns least.
    fn worst_play(&self) -> Demonstrations {
        let Problem { mdp, gamma, .. } = &self.problem;
        let worst = mdp.with_rewards(|_, _, it| -it.reward).unwrap().solve(*gamma).unwrap();
        let mut player = Policy(|state: &[f64], _: &mut Rng| worst.policy()[state[0] as usize]);
        record(&mut self.runner(), &mut player, 30).unwrap()
    }

    fn learners(&self, plans: bool) -> Factory {
        let gamma = self.problem.gamma;
        if plans {
            Factory::planner(gamma, 0.5)
        } else {
            Factory::table(Settings { gamma, ..self.settings })
        }
    }

    fn guided(&self, shown: &Demonstrations, plans: bool) -> Box<dyn Trainee> {
        let spec = self.problem.mdp.spec();
        Guide::new(spec, shown).unwrap().agent(spec, &self.learners(plans), 0).unwrap()
    }
}

/// The same episodes, claiming to have ended in a great prize.
fn boastful(shown: &Demonstrations) -> Demonstrations {
    let rewards: Vec<Vec<f64>> =
        shown.episodes().map(|it| [&it.rewards.unwrap()[1..], &[20.0]].concat()).collect();
    let episodes = shown.episodes().zip(&rewards);
    let episodes = episodes.map(|(it, rewards)| Episode {
        rewards: Some(rewards),
        end: Some(Status::Terminated),
        ..it
    });
    Demonstrations::from_episodes(shown.state_dim(), episodes).unwrap()
}

fn any_telling() -> impl Strategy<Value = fn(&Demonstrations) -> Demonstrations> {
    prop::sample::select(&[Demonstrations::clone, boastful, Demonstrations::states_only][..])
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn similarity_to_the_worst_play_is_unlearned(lesson in Lesson::any()) {
        let shown = lesson.worst_play();
        let (states, actions) = shown.pairs();
        let (count, narrow) = (lesson.problem.mdp.actions(), Covariance::scalar(0.01).unwrap());
        let advice = Arc::new(Similarity::new(&states, 1, actions, count, &narrow).unwrap());
        for prior in [Prior::Initial(advice.clone()), Prior::Added(advice)] {
            prop_assert!(lesson.regret_of(lesson.learner(prior).alone()) <= lesson.regret);
        }
        let nearness = Arc::new(Similarity::of_states(&states, 1, &narrow).unwrap());
        let bonus = StateShaping::new(nearness).unwrap();
        let shaped = Shaped { learner: lesson.learner(Prior::None), bonus };
        prop_assert!(lesson.regret_of(Box::new(shaped)) <= lesson.regret);
    }

    #[test]
    fn a_random_potential_is_unlearned(lesson in Lesson::any(), replay in 0..2_usize) {
        let settings = Settings { replay, replay_capacity: 200, ..lesson.settings };
        let prior = Prior::Added(lesson.problem.action_potential());
        let learner = Box::new(lesson.problem.learner(settings, prior));
        prop_assert!(lesson.regret_of(learner.alone()) <= lesson.regret);
    }

    /// At its own ε. Where two actions are within 0.01 of each other, chance may still confuse them.
    #[test]
    fn the_planner_finds_the_optimum(lesson in Lesson::any()) {
        let planners = Factory::planner(lesson.problem.gamma, 0.01);
        let agent = Prior::None.agent(lesson.problem.mdp.spec(), &planners, 0).unwrap();
        prop_assert!(lesson.regret_of(agent) <= lesson.regret.min(0.01));
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn guided_finds_the_optimum_from_random_play(
        lesson in Lesson::any(),
        tell in any_telling(),
        plans: bool,
    ) {
        let mut player = Policy(|_: &[f64], rng: &mut Rng| rng.below(lesson.problem.mdp.actions()));
        let shown = tell(&record(&mut lesson.runner(), &mut player, 5).unwrap());
        prop_assert!(lesson.regret_of(lesson.guided(&shown, plans)) <= lesson.regret);
    }

    /// Advice that never faded would leave it at the worst policy, which it is shown to start from.
    #[test]
    fn guided_first_follows_the_worst_play_and_then_finds_the_optimum(
        lesson in Lesson::any(),
        boasts: bool,
        plans: bool,
    ) {
        let shown = if boasts { boastful(&lesson.worst_play()) } else { lesson.worst_play() };
        let (states, actions) = shown.pairs();
        let spec = lesson.problem.mdp.spec();
        let mut plain = Prior::None.agent(spec, &lesson.learners(plans), 0).unwrap();
        let mut agent = lesson.guided(&shown, plans);
        prop_assert_ne!(agent.values(&states[..1], 0), plain.values(&states[..1], 0));
        let follows = |(&state, &action): (&f64, &usize)| agent.act_greedily(&[state], 0, &mut Rng::new(0)) == action;
        let followed = states.iter().zip(actions).map(follows).filter(|&it| it).count();
        prop_assert!(4 * followed >= 3 * actions.len(), "{followed} of {}", actions.len());
        prop_assert!(lesson.regret_of(agent) <= lesson.regret);
    }

    /// On a grid nearness and moves mean something, so more of `guided` has a say.
    #[test]
    fn guided_finds_the_shortest_route_of_a_maze_from_any_play(
        seed: u64,
        kind in prop::sample::select(&Demonstrator::ALL[..]),
        tell in any_telling(),
        plans: bool,
    ) {
        let maze = Gridworld::maze(7, seed).unwrap();
        let (spec, mut script) = (maze.spec(), maze.demonstrator(kind));
        let mut recording = Runner::new(maze.clone(), seed).limited_to(script.steps);
        let shown = tell(&record(&mut recording, &mut *script.agent, 1).unwrap());

        let settings = Settings { alpha: 1.0, epsilon: 0.5, ..Settings::default() };
        let learners = if plans { Factory::planner(0.99, 0.01) } else { Factory::table(settings) };
        let mut agent = Guide::new(spec, &shown).unwrap().agent(spec, &learners, 0).unwrap();
        let mut runner = Runner::new(maze.clone(), !seed);
        while runner.episodes() < 1_000 {
            runner.step(&mut *agent);
        }
        let optimum = Mdp::of(&maze).unwrap().best_return(spec.horizon());
        prop_assert_eq!(runner.episode(&mut Greedy(&mut *agent)), optimum);
    }
}
