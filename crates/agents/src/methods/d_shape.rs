use std::sync::Arc;

use demoshape_core::{Agent, Dimension, Kind, Rng, Spec, Status, Transition};
use demoshape_potentials::Discount;

use super::goals::{GoalBonus, Goals, goal_shaping};
use super::material::{Material, Parameters};
use crate::trainee::learner_is_all;
use crate::{Error, Factory, Learner, Method, Prior, Recipe, Shaping, Trainee};

/// How many more times each transition is stored, with goals that the learner achieved.
const RELABELS: usize = 3;

/// How much of D-Shape to use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Variant {
    /// The goal in the state, and nothing else: the RIDM baseline.
    Augmented,
    /// The goal in the state, and the goal-distance potential.
    Shaped,
    /// Both, and hindsight relabelling.
    Relabelled,
}

/// D-Shape (Wang, Warnell and Stone 2023): Q-learning on \[s, g\], where g is the demonstration's
/// state at this time step, shaped by φ(\[s, g\]) = −d(s, g).
///
/// When an episode ends, each of its transitions is stored three more times, with (g, g′) two
/// consecutive states of that episode. The task's reward and termination stay as they were.
pub struct DShape {
    learner: Box<dyn Learner>,
    goals: Arc<Goals>,
    variant: Variant,
    augmenter: Augmenter,
    /// The demonstration followed in training, and in evaluation.
    path: usize,
    greedy_path: usize,
    states: Vec<f64>,
    steps: Vec<(usize, f64, Status)>,
}

/// Builds \[s, g\] and \[s′, g′\]. A goal has no clock, so relabelling keeps the time.
struct Augmenter {
    kept: Vec<usize>,
    buffers: [Vec<f64>; 2],
}

impl Augmenter {
    #[inline]
    fn join(&mut self, side: usize, state: &[f64], goal: &[f64]) -> &[f64] {
        let joined = &mut self.buffers[side];
        joined.clear();
        joined.extend(state.iter().copied().chain(self.kept.iter().map(|&index| goal[index])));
        joined
    }

    #[inline]
    fn transition(
        &mut self,
        transition: &Transition<'_>,
        [goal, next_goal]: [&[f64]; 2],
        bonus: f64,
    ) -> Transition<'_> {
        self.join(0, transition.state, goal);
        self.join(1, transition.next, next_goal);
        let [state, next] = &self.buffers;
        Transition { state, next, reward: transition.reward + bonus, ..*transition }
    }
}

impl Variant {
    /// The dimensions of \[s, g\], which the learner's features must cover.
    pub fn dimensions(task: &[Dimension]) -> Vec<Dimension> {
        task.iter()
            .chain(task.iter().filter(|dimension| dimension.kind != Kind::Clock))
            .cloned()
            .collect()
    }

    pub(super) fn method(
        self,
        material: &Material<'_>,
        parameters: Parameters,
    ) -> Result<Recipe, Error> {
        Ok(Recipe::new(WithGoals(Goals::of(material, parameters.scale)?, self)))
    }
}

struct WithGoals(Arc<Goals>, Variant);

impl Method for WithGoals {
    fn agent(&self, spec: &Spec, learners: &Factory, seed: u64) -> Result<Box<dyn Trainee>, Error> {
        Ok(Box::new(DShape::new(spec, learners, seed, self.0.clone(), self.1)?))
    }

    fn shaping(&self, discount: Discount) -> Shaping {
        match self.1 {
            Variant::Augmented => Shaping::None,
            _ => GoalBonus::potential(self.0.clone()).shaping(discount),
        }
    }
}

impl DShape {
    /// D-Shape for the task of `spec`, by one of `learners` over [`Variant::dimensions`].
    pub fn new(
        spec: &Spec,
        learners: &Factory,
        seed: u64,
        goals: Arc<Goals>,
        variant: Variant,
    ) -> Result<Self, Error> {
        let dimensions = spec.dimensions();
        let augmented = spec.seen_as(Variant::dimensions(dimensions), spec.actions());
        let learner = learners.make(&augmented, Prior::None, seed)?;
        let kept: Vec<usize> =
            (0..dimensions.len()).filter(|&index| dimensions[index].kind != Kind::Clock).collect();
        Error::check_equal("the values in a goal", dimensions.len(), goals.goal(0, 0).len())?;
        let augmenter = Augmenter { kept, buffers: Default::default() };
        Ok(Self {
            learner,
            goals,
            variant,
            augmenter,
            path: 0,
            greedy_path: 0,
            states: Vec::new(),
            steps: Vec::new(),
        })
    }

    /// Joins `state` with its goal in an episode of evaluation.
    fn aim(&mut self, state: &[f64], time: usize) {
        if time == 0 {
            self.greedy_path = self.goals.path_from(state);
        }
        self.augmenter.join(0, state, self.goals.goal(self.greedy_path, time));
    }

    fn relabel(&mut self, rng: &mut Rng) {
        let state_dim = self.states.len() / (self.steps.len() + 1);
        let state = |time: usize| &self.states[time * state_dim..][..state_dim];
        for (time, &(action, reward, status)) in self.steps.iter().enumerate() {
            let transition = Transition {
                state: state(time),
                action,
                reward,
                next: state(time + 1),
                status,
                time,
            };
            for _ in 0..RELABELS {
                let achieved = rng.below(self.steps.len());
                let goals = [state(achieved), state(achieved + 1)];
                let bonus = goal_shaping(&self.goals, &transition, goals, self.learner.discount());
                self.learner.remember(&self.augmenter.transition(&transition, goals, bonus));
            }
        }
    }
}

impl Agent for DShape {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        if time == 0 {
            self.path = self.goals.path_from(state);
            state.clone_into(&mut self.states);
            self.steps.clear();
        }
        self.learner.act(self.augmenter.join(0, state, self.goals.goal(self.path, time)), time, rng)
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        let goals = [0, 1].map(|ahead| self.goals.goal(self.path, transition.time + ahead));
        let bonus = match self.variant {
            Variant::Augmented => 0.0,
            _ => goal_shaping(&self.goals, transition, goals, self.learner.discount()),
        };
        self.learner.observe(&self.augmenter.transition(transition, goals, bonus), rng);
        if self.variant == Variant::Relabelled {
            self.states.extend(transition.next);
            self.steps.push((transition.action, transition.reward, transition.status));
            if transition.status.ends_episode() {
                self.relabel(rng);
            }
        }
    }
}

impl Trainee for DShape {
    fn act_greedily(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.aim(state, time);
        self.learner.best_action(&self.augmenter.buffers[0], rng)
    }

    fn values(&mut self, state: &[f64], time: usize) -> Option<&[f64]> {
        self.aim(state, time);
        Some(self.learner.values(&self.augmenter.buffers[0]))
    }

    learner_is_all!();
}
