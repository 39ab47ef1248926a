//! What the model of a finite task tells us. It serves measurement only: no learner sees it.

use demoshape_agents::Trainee;
use demoshape_core::{Model, Rng};
use demoshape_environments::Mdp;

use crate::{Result, Task};

/// Solving for a policy that wanders takes states × horizon. Past this, a few episodes in the table come first,
/// and stand for a policy that they show to cost over twice the optimum.
const QUICK_TO_SOLVE: usize = 1_000_000;

pub(crate) struct Exact {
    pub(crate) optimum: f64,
    /// The table, if chance plays a part, so that episodes would only estimate a return.
    stochastic: Option<Mdp>,
    horizon: usize,
}

impl Exact {
    pub(crate) fn of(task: &Task) -> Result<Option<Self>> {
        let environment = task.environment();
        if environment.model().and_then(Model::starts).is_none() {
            return Ok(None);
        }
        let mdp = Mdp::of(&*environment)?;
        let branches =
            |state| (0..mdp.actions()).any(|action| mdp.branches(state, action).len() > 1);
        let is_stochastic = mdp.starts().len() > 1 || (0..mdp.states()).any(branches);
        Ok(Some(Self {
            optimum: mdp.best_return(task.spec().horizon()),
            horizon: task.spec().horizon(),
            stochastic: is_stochastic.then_some(mdp),
        }))
    }

    /// The optimum, or within 1% of it where the task is stochastic.
    pub(crate) fn target(&self) -> f64 {
        self.optimum - if self.stochastic.is_some() { 0.01 * self.optimum.abs() } else { 0.0 }
    }

    pub(crate) fn is_stochastic(&self) -> bool {
        self.stochastic.is_some()
    }

    /// The expected return of a greedy policy that does not read the clock, if the task is stochastic.
    pub(crate) fn return_of(&self, agent: &mut dyn Trainee, rng: &mut Rng) -> Option<f64> {
        let mdp = self.stochastic.as_ref()?;
        let mut policy = |state, rng: &mut Rng| agent.act_greedily(mdp.state(state), 0, rng);
        if mdp.states().saturating_mul(self.horizon) > QUICK_TO_SOLVE && self.optimum < 0.0 {
            let returns = (0..10).map(|_| mdp.sample_return(&mut policy, self.horizon, rng));
            let estimate = returns.sum::<f64>() / 10.0;
            if estimate < 2.0 * self.optimum {
                return Some(estimate);
            }
        }
        let policy = Vec::from_fn(mdp.states(), |state| policy(state, rng));
        Some(mdp.policy_return(&policy, self.horizon))
    }
}
