//! How good the greedy policy is. Evaluation has its own environment and random stream.

use demoshape_agents::{Greedy, Trainee};
use demoshape_core::{Environment, Model, Rng, Runner};
use demoshape_environments::Mdp;

use crate::task::EVALUATION;
use crate::{Experiment, Result, Task};

/// The episodes that tell a policy within 1% of the optimum from one that is not, where it cannot
/// be solved for because it reads the clock.
const EPISODES_NEAR_OPTIMUM: usize = 300;

/// Solving for a policy that wanders takes states × horizon. Past this, a few episodes come first,
/// and stand for a policy that they show to cost over twice the optimum.
const QUICK_TO_SOLVE: usize = 1_000_000;

/// What the model of a finite task tells us. It serves measurement only: no learner sees it.
pub(crate) struct Exact {
    pub(crate) optimum: f64,
    /// The table, if chance plays a part, so that episodes would only estimate a return.
    stochastic: Option<Mdp>,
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
            stochastic: is_stochastic.then_some(mdp),
        }))
    }

    /// The optimum, or within 1% of it where the task is stochastic.
    pub(crate) fn target(&self) -> f64 {
        self.optimum - if self.stochastic.is_some() { 0.01 * self.optimum.abs() } else { 0.0 }
    }
}

pub(crate) struct Evaluator<'a> {
    experiment: &'a Experiment,
    runner: Runner<Box<dyn Environment>>,
    rng: Rng,
    mdp: Option<&'a Mdp>,
    episodes: usize,
}

impl<'a> Evaluator<'a> {
    pub(crate) fn new(experiment: &'a Experiment, seed: u64, reads_the_clock: bool) -> Self {
        let seed = Rng::derive(seed, EVALUATION);
        let mdp = experiment.exact.as_ref().and_then(|exact| exact.stochastic.as_ref());
        let least = if mdp.is_some() { EPISODES_NEAR_OPTIMUM } else { 1 };
        Self {
            experiment,
            runner: Runner::new(experiment.task().environment(), seed),
            rng: Rng::new(seed),
            mdp: mdp.filter(|_| !reads_the_clock),
            episodes: experiment.config().evaluation_episodes.unwrap_or(1).max(least),
        }
    }

    /// The mean return of the greedy policy. Without a target, the last evaluation is a headline
    /// figure, and takes ten times the episodes.
    pub(crate) fn evaluate(&mut self, agent: &mut dyn Trainee, is_last: bool) -> f64 {
        let task = self.experiment.task();
        if let Some((mdp, optimum)) = self.mdp.zip(self.experiment.optimum()) {
            if mdp.states().saturating_mul(task.spec().horizon()) > QUICK_TO_SOLVE && optimum < 0.0
            {
                let estimate = task.score().mean(&mut self.runner, &mut Greedy(agent), 10);
                if estimate < 2.0 * optimum {
                    return estimate;
                }
            }
            let policy: Vec<usize> = (0..mdp.states())
                .map(|state| agent.act_greedily(mdp.state(state), 0, &mut self.rng))
                .collect();
            return mdp.policy_return(&policy, task.spec().horizon());
        }
        let episodes = self.episodes
            * if is_last && self.experiment.config().target.is_none() { 10 } else { 1 };
        task.score().mean(&mut self.runner, &mut Greedy(agent), episodes)
    }
}
