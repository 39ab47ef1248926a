//! The judgement of one state, and the story that a harmed state tells.

use std::collections::HashMap;

use demoshape_environments::Mdp;

use super::form::Form;
use super::{Audit, AuditError, Cycle, Move, Witness};

/// The greatest differences of value that are ties, in each problem.
#[derive(Clone, Copy)]
pub(super) struct Tolerances {
    pub(super) task: f64,
    pub(super) shaped: f64,
}

/// An action that the shaping favours, though the task does not.
#[derive(Clone, Copy)]
pub(super) struct Lapse {
    pub(super) action: usize,
    pub(super) tie: bool,
}

impl Tolerances {
    /// The worst of a state's shaped-optimal actions, if it is not optimal for the task. Each
    /// function gives what an action loses against the best, in its problem.
    #[inline]
    pub(super) fn judge(
        self,
        actions: usize,
        task_regret: impl Fn(usize) -> f64,
        shaped_regret: impl Fn(usize) -> f64,
    ) -> Option<Lapse> {
        let (mut action, mut worst, mut tie) = (0, 0.0, false);
        for favoured in (0..actions).filter(|&action| shaped_regret(action) <= self.shaped) {
            let regret = task_regret(favoured);
            tie |= regret <= self.task;
            if regret > worst {
                (action, worst) = (favoured, regret);
            }
        }
        // A loss that the shaped values are too coarse to show would tie under any shaping.
        (!tie || worst > self.task + 2.0 * self.shaped).then_some(Lapse { action, tie })
    }
}

/// A lapse, where it happens and what it costs.
#[derive(Clone, Copy)]
pub(super) struct Harm {
    pub(super) state: usize,
    pub(super) time: Option<usize>,
    pub(super) lapse: Lapse,
    pub(super) optimal_action: usize,
    pub(super) return_lost: f64,
}

/// How an agent plays once it has learned the shaped problem.
pub(super) struct Play<'a> {
    pub(super) mdp: &'a Mdp,
    pub(super) horizon: usize,
    pub(super) episode_return: f64,
    /// Its action in a state at a time, unless the episode is over by then.
    pub(super) action: &'a dyn Fn(usize, usize) -> Option<usize>,
    pub(super) bonus: &'a dyn Fn(Move, usize) -> f64,
}

impl Play<'_> {
    pub(super) fn witness(&self, harm: Harm, on_path: bool) -> Witness {
        let Harm { state, time, lapse: Lapse { action, tie }, optimal_action, return_lost } = harm;
        Witness {
            state: self.mdp.state(state).into(),
            time,
            action,
            optimal_action,
            tie,
            return_lost,
            on_path,
            cycle: self.cycle(state, time.unwrap_or(0)),
            episode_return: self.episode_return,
            best_episode_return: self.mdp.best_return(self.horizon),
        }
    }

    /// Follows the likeliest branches until a state comes round again.
    fn cycle(&self, mut state: usize, time: usize) -> Option<Cycle> {
        let (mut path, mut seen) = (Vec::new(), HashMap::new());
        while !seen.contains_key(&state) {
            let time = time + path.len();
            let action = (self.action)(state, time)?;
            let branches = self.mdp.branches(state, action).iter();
            let likeliest = branches.max_by(|a, b| a.probability.total_cmp(&b.probability));
            let branch = likeliest.filter(|branch| !branch.terminated)?;
            seen.insert(state, path.len());
            path.push((Move::new(state, action, branch), time, branch.reward));
            state = branch.next;
        }
        let lap = &path[seen[&state]..];
        Some(Cycle {
            states: lap.iter().map(|(step, ..)| self.mdp.state(step.state).into()).collect(),
            actions: lap.iter().map(|(step, ..)| step.action).collect(),
            task_reward: lap.iter().map(|&(.., reward)| reward).sum(),
            bonus: lap.iter().map(|&(step, time, _)| (self.bonus)(step, time)).sum(),
        })
    }
}

impl Audit {
    pub(super) fn new(
        gamma: f64,
        Form { potential_based, mistakes }: Form,
        (states, changed_states): (usize, usize),
        witness: Option<Witness>,
        tolerances: Tolerances,
    ) -> Result<Self, AuditError> {
        let preserves_optimal_policy = witness.is_none();
        // Ties this coarse could hide real losses.
        if preserves_optimal_policy
            && tolerances.task > 0.0
            && tolerances.shaped > 1e6 * tolerances.task
        {
            return Err(AuditError::Drowned);
        }
        Ok(Self {
            preserves_optimal_policy,
            potential_based,
            mistakes,
            gamma,
            timed: false,
            states,
            changed_states,
            witness,
        })
    }
}
