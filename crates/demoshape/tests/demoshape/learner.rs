//! The learner, with its lazy traces and its potentials folded into Q, step for step.

use demoshape::agents::{
    Features, Learner, Prior, QLearner, Settings, Shaped, StateShaping, Tiles,
};
use demoshape::environments::Mdp;
use demoshape::{Agent, Dimension, Runner};
use proptest::prelude::*;

use crate::literal::Literal;
use crate::problem::{Problem, any_gamma};
use crate::seeded;

const STEPS: usize = 300;

/// A problem, settings with its γ, and a step limit that may truncate its episodes.
#[derive(Clone, Debug)]
struct Case {
    problem: Problem,
    settings: Settings,
    horizon: usize,
}

/// Zero switches a part of the learner off, and takes other code.
fn zero_or_under(most: f64) -> impl Strategy<Value = f64> {
    prop_oneof![1 => Just(0.0), 2 => 0.0..most]
}

prop_compose! {
    fn any_case()(
        problem in Problem::any(any_gamma()),
        alpha in 0.05..0.9,
        alpha_decay in zero_or_under(1.0),
        lambda in prop_oneof![3 => zero_or_under(1.0), 1 => Just(1.0)],
        epsilon in zero_or_under(0.5),
        initial in -3.0..3.0,
        sharing in zero_or_under(0.9),
        horizon in 1..80_usize,
    ) -> Case {
        let gamma = problem.gamma;
        let settings = Settings {
            alpha, alpha_decay, gamma, lambda, epsilon, initial, sharing, ..Settings::default()
        };
        Case { problem, settings, horizon }
    }
}

impl Case {
    fn runner(&self) -> Runner<Mdp> {
        Runner::new(self.problem.mdp.clone(), self.problem.seed).limited_to(self.horizon)
    }

    /// Tiles over the states' numbers, so that neighbours share weights.
    fn tiles(&self, tilings: usize) -> Tiles {
        let last = self.problem.mdp.states() as f64 - 1.0;
        Tiles::new(&[Dimension::real("state", 0.0, last)], tilings, 3).unwrap()
    }

    fn learner<F: Features>(&self, features: F, prior: Prior) -> QLearner<F> {
        QLearner::new(features, self.problem.mdp.actions(), self.settings, prior).unwrap()
    }

    /// Lets `agent` play while a literal learner watches. After every step, each of our values
    /// must be the `expected` one.
    fn assert_matches<F: Features, A: Agent>(
        &self,
        features: F,
        mut agent: A,
        learner: fn(&mut A) -> &mut dyn Learner,
        expected: fn(&Literal<F>, &[f64], usize) -> f64,
    ) {
        let mut literal = Literal::new(features, self.settings, self.problem.potentials.clone());
        let mut runner = self.runner();
        for count in 0..STEPS {
            let step = runner.step(&mut agent);
            assert!(self.settings.epsilon > 0.0 || literal.is_greedy(step.state, step.action));
            literal.learn(&step);
            for state in (0..self.problem.mdp.states()).map(|state| [state as f64]) {
                for (action, &ours) in learner(&mut agent).values(&state).iter().enumerate() {
                    let theirs = expected(&literal, &state, action);
                    assert!(
                        is_close(ours, theirs),
                        "step {count}: Q({state:?}, {action}) is {ours}, not {theirs}"
                    );
                }
            }
        }
    }

    fn assert_advice_matches<F: Features + Clone + 'static>(&self, features: F, prior: Prior) {
        let learner = self.learner(features.clone(), prior);
        self.assert_matches(features, learner, |it| it, Literal::value);
    }

    fn shaped<F: Features + 'static>(&self, features: F) -> Shaped<StateShaping> {
        let bonus = StateShaping::new(self.problem.state_potential()).unwrap();
        Shaped { learner: Box::new(self.learner(features, Prior::None)), bonus }
    }

    fn assert_shaping_matches<F: Features + Clone + 'static>(&self, features: F) {
        let agent = self.shaped(features.clone());
        self.assert_matches(features, agent, |it| &mut *it.learner, Literal::learned);
    }

    fn actions_of(&self, mut agent: impl Agent) -> Vec<usize> {
        let mut runner = self.runner();
        (0..STEPS).map(|_| runner.step(&mut agent).action).collect()
    }
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-7 * (1.0 + b.abs())
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn an_added_potential_is_learning_from_r_plus_f(case in any_case(), tilings in 1..9_usize) {
        let prior = Prior::Added(case.problem.action_potential());
        case.assert_advice_matches(case.problem.table(), prior.clone());
        case.assert_advice_matches(case.tiles(tilings), prior);
    }

    #[test]
    fn state_shaping_is_learning_from_r_plus_f(case in any_case(), tilings in 1..9_usize) {
        let case = Case { problem: case.problem.with_state_potential(), ..case };
        case.assert_shaping_matches(case.problem.table());
        case.assert_shaping_matches(case.tiles(tilings));
    }

    #[test]
    fn on_a_table_initialising_is_learning_from_r_plus_f(case in any_case()) {
        let prior = Prior::Initial(case.problem.action_potential());
        case.assert_advice_matches(case.problem.table(), prior);
    }

    #[test]
    fn on_a_table_initialising_and_shaping_take_the_same_actions_with_replay_too(
        mut case in any_case(),
        replay in 0..4_usize,
    ) {
        case.settings = Settings { replay, replay_capacity: 40, ..case.settings };
        let actions_with = |case: &Case, prior: fn(_) -> Prior| {
            let prior = prior(case.problem.action_potential());
            case.actions_of(case.learner(case.problem.table(), prior))
        };
        prop_assert_eq!(actions_with(&case, Prior::Initial), actions_with(&case, Prior::Added));

        case.problem = case.problem.with_state_potential();
        let shaped = case.actions_of(case.shaped(case.problem.table()));
        prop_assert_eq!(actions_with(&case, Prior::Initial), shaped);
    }
}
