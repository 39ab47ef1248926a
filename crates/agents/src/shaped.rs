//! Methods that only add to the reward.

use std::sync::Arc;

use demoshape_core::{Agent, Rng, Status, Transition};
use demoshape_potentials::{Discount, Potential, Successor, shaping_reward};

use crate::learner::learner_is_all;
use crate::{Features, Goals, Learner, QLearner};

/// Something added to the task's reward. It sees an episode's transitions in order.
pub trait Bonus: Send {
    /// The bonus for `transition`, under the learner's `discount`.
    fn of(&mut self, transition: &Transition<'_>, discount: Discount) -> f64;
}

/// A learner that learns from the task's reward plus a [`Bonus`].
pub struct Shaped<F, B> {
    /// The learner.
    pub learner: QLearner<F>,
    /// What is added to its reward.
    pub bonus: B,
}

impl<F: Features, B: Bonus> Agent for Shaped<F, B> {
    #[inline]
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.learner.act(state, time, rng)
    }

    #[inline]
    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        let reward = transition.reward + self.bonus.of(transition, self.learner.discount());
        self.learner.observe(&Transition { reward, ..*transition }, rng);
    }

    fn act_greedily(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.learner.act_greedily(state, time, rng)
    }
}

impl<F: Features, B: Bonus> Learner for Shaped<F, B> {
    learner_is_all!();
}

impl<B: Bonus + ?Sized> Bonus for Box<B> {
    fn of(&mut self, transition: &Transition<'_>, discount: Discount) -> f64 {
        (**self).of(transition, discount)
    }
}

fn successor(status: Status, potential: impl FnOnce() -> f64) -> Successor {
    match status {
        Status::Terminated => Successor::Terminal,
        Status::Running | Status::Truncated => Successor::Potential(potential()),
    }
}

/// F = γΦ(s′) − Φ(s), for a state potential.
pub struct StateShaping {
    potential: Arc<dyn Potential>,
    /// The latest state looked up, which the next transition usually starts from.
    state: Vec<f64>,
    value: f64,
}

impl StateShaping {
    /// Shaping by `potential`, which must have one value for each state.
    pub fn new(potential: Arc<dyn Potential>) -> Result<Self, crate::Error> {
        crate::Error::check_equal("a state potential's values", 1, potential.actions())?;
        Ok(Self { potential, state: Vec::new(), value: 0.0 })
    }

    fn at(&mut self, state: &[f64]) -> f64 {
        if self.state != state {
            state.clone_into(&mut self.state);
            self.potential.write(state, std::slice::from_mut(&mut self.value));
        }
        self.value
    }
}

impl Bonus for StateShaping {
    fn of(&mut self, transition: &Transition<'_>, discount: Discount) -> f64 {
        let from = self.at(transition.state);
        shaping_reward(discount, from, successor(transition.status, || self.at(transition.next)))
    }
}

/// F = γφ(\[s′, g′\]) − φ(\[s, g\]) with φ = −d: D-Shape's shaping.
pub(crate) fn goal_shaping(
    goals: &Goals,
    transition: &Transition<'_>,
    [goal, next_goal]: [&[f64]; 2],
    discount: Discount,
) -> f64 {
    let to = successor(transition.status, || -goals.distance(transition.next, next_goal));
    shaping_reward(discount, -goals.distance(transition.state, goal), to)
}

/// A bonus from the distance to a demonstration's state at the same time step.
pub struct GoalBonus {
    goals: Arc<Goals>,
    is_potential: bool,
    path: usize,
}

impl GoalBonus {
    /// D-Shape's potential alone, with no goal in the state: `goal-distance`.
    pub fn potential(goals: Arc<Goals>) -> Self {
        Self { goals, is_potential: true, path: 0 }
    }

    /// −d(s′, g′): `manhattan`. It is not a potential, and can change the optimal policy.
    pub fn penalty(goals: Arc<Goals>) -> Self {
        Self { goals, is_potential: false, path: 0 }
    }
}

impl Bonus for GoalBonus {
    fn of(&mut self, transition: &Transition<'_>, discount: Discount) -> f64 {
        if transition.time == 0 {
            self.path = self.goals.path_from(transition.state);
        }
        let goals = [0, 1].map(|ahead| self.goals.goal(self.path, transition.time + ahead));
        if self.is_potential {
            goal_shaping(&self.goals, transition, goals, discount)
        } else {
            -self.goals.distance(transition.next, goals[1])
        }
    }
}
