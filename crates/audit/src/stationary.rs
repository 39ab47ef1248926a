//! Shaping that does not depend on the time, solved with no step limit, as a learner that
//! bootstraps at truncation sees it.

use std::collections::VecDeque;

use demoshape_core::Environment;
use demoshape_environments::{Mdp, Solution};

use super::form::{self, Edge, Form};
use super::verdict::{Harm, Lapse, Play, Tolerances};
use super::{Audit, AuditError, Move, finite};

pub(super) fn audit(
    mdp: &Mdp,
    gamma: f64,
    bonus: &dyn Fn(Move) -> f64,
) -> Result<Audit, AuditError> {
    let problem = Problem::new(mdp, gamma)?;
    let mut edges = Vec::new();
    let shaped = problem.shaped(|step| {
        let bonus = finite(bonus(step), mdp, step.state, step.action)?;
        edges.push(Edge { from: step.state, to: step.next, terminated: step.terminated, bonus });
        Ok(bonus)
    })?;
    let form = form::diagnose(&edges, gamma);
    problem.compare(&shaped, |_, _| 0.0, |step, _| bonus(step), form)
}

/// The task, in the states where an agent can have to act.
pub(super) struct Problem {
    mdp: Mdp,
    gamma: f64,
    reachable: Vec<bool>,
}

impl Problem {
    pub(super) fn new(mdp: &Mdp, gamma: f64) -> Result<Self, AuditError> {
        let reachable: Vec<_> = mdp.depths().iter().map(Option::is_some).collect();
        // Rewards out of reach would only coarsen the tolerance.
        let mdp = mdp.with_rewards(|state, _, b| if reachable[state] { b.reward } else { 0.0 })?;
        Ok(Self { mdp, gamma, reachable })
    }

    /// Solves the task with `bonus` added to its rewards.
    pub(super) fn shaped(
        &self,
        mut bonus: impl FnMut(Move) -> Result<f64, AuditError>,
    ) -> Result<Solution, AuditError> {
        let mut fault = None;
        let shaped = self.mdp.with_rewards(|state, action, branch| {
            if !self.reachable[state] || fault.is_some() {
                return 0.0;
            }
            let bonus = bonus(Move::new(state, action, branch));
            branch.reward + bonus.map_err(|error| fault = Some(error)).unwrap_or(0.0)
        });
        fault.map_or_else(|| Ok(shaped?.solve(self.gamma)?), Err)
    }

    /// Judges an agent that acts on the `shaped` action values less a `handicap`. `bonus` is what a
    /// move pays, given the next action.
    pub(super) fn compare(
        &self,
        shaped: &Solution,
        handicap: impl Fn(usize, usize) -> f64,
        bonus: impl Fn(Move, usize) -> f64,
        form: Form,
    ) -> Result<Audit, AuditError> {
        let Self { mdp, gamma, .. } = self;
        let task = mdp.solve(*gamma)?;
        let tolerances = Tolerances { task: task.tolerance(), shaped: shaped.tolerance() };

        let regrets = self.regrets(|s, a| shaped.regret(s, a) + handicap(s, a));
        let regret = |state, action| regrets[state * mdp.actions() + action];
        let judge = |s| tolerances.judge(mdp.actions(), |a| task.regret(s, a), |a| regret(s, a));
        let lapses: Vec<_> =
            (0..mdp.states()).map(|state| self.reachable[state].then(|| judge(state))?).collect();
        let has_lapses = lapses.iter().any(Option::is_some);

        // The agent takes each lapse, and elsewhere the best for the task of what it favours.
        let followed = mdp.solve_among(*gamma, |state, action| match lapses[state] {
            Some(lapse) => action == lapse.action,
            None => regret(state, action) <= tolerances.shaped,
        })?;
        let policy = followed.policy();
        let harm = |state: usize| {
            let (action, optimal_action) = (policy[state], task.policy()[state]);
            let lost = return_lost(&task, &followed, state);
            // Undiscounted, every action can be optimal while the agent idles and never collects.
            let idles = *gamma == 1.0
                && !has_lapses
                && self.reachable[state]
                && regret(state, optimal_action) > tolerances.shaped
                && lost > IDLING * (tolerances.task + tolerances.shaped);
            let lapse = lapses[state].or(idles.then_some(Lapse { action, tie: false }))?;
            let return_lost = lost.max(task.regret(state, action));
            Some(Harm { state, time: None, lapse, optimal_action, return_lost })
        };
        let harms: Vec<_> = (0..mdp.states()).map(harm).collect();

        let first = first_on_path(mdp, policy, &harms);
        let worst = harms.iter().flatten().max_by(|a, b| a.return_lost.total_cmp(&b.return_lost));
        let witness = first.or(worst.copied()).map(|harm| {
            let horizon = mdp.spec().horizon();
            let play = Play {
                mdp,
                horizon,
                episode_return: mdp.policy_return(policy, horizon),
                action: &|state, _| Some(policy[state]),
                bonus: &|step, _| bonus(step, policy[step.next]),
            };
            play.witness(harm, first.is_some())
        });
        let states = self.reachable.iter().filter(|&&is_reachable| is_reachable).count();
        let counts = (states, harms.iter().flatten().count());
        Audit::new(*gamma, form, counts, witness, tolerances)
    }

    /// By state and then action, how far `cost` is above the least in that state.
    fn regrets(&self, cost: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let mut regrets = vec![0.0; self.mdp.states() * self.mdp.actions()];
        let rows = regrets.chunks_mut(self.mdp.actions()).enumerate();
        for (state, row) in rows.filter(|&(state, _)| self.reachable[state]) {
            row.iter_mut().enumerate().for_each(|(action, slot)| *slot = cost(state, action));
            let least = row.iter().copied().fold(f64::INFINITY, f64::min);
            row.iter_mut().for_each(|cost| *cost -= least);
        }
        regrets
    }
}

/// Ties that are each within the tolerance can add up along a path, so idling must lose this many.
const IDLING: f64 = 1e3;

/// V*(s) less the value of the policy `followed`. Where both grow at one rate, nothing is lost.
fn return_lost(task: &Solution, followed: &Solution, state: usize) -> f64 {
    if task.value(state).is_finite() && followed.value(state).is_finite() {
        return task.value(state) - followed.value(state);
    }
    let tolerance = task.tolerance() + followed.tolerance();
    if task.gain(state) - followed.gain(state) > tolerance { f64::INFINITY } else { 0.0 }
}

/// The harm that `policy` meets soonest from the start.
fn first_on_path(mdp: &Mdp, policy: &[usize], harms: &[Option<Harm>]) -> Option<Harm> {
    let mut queue: VecDeque<_> = mdp.starts().iter().map(|&(_, state)| state).collect();
    let mut seen = vec![false; mdp.states()];
    while let Some(state) = queue.pop_front() {
        if harms[state].is_some() {
            return harms[state];
        }
        if !std::mem::replace(&mut seen[state], true) {
            let onward = mdp.branches(state, policy[state]).iter().filter(|b| !b.terminated);
            queue.extend(onward.map(|branch| branch.next));
        }
    }
    None
}
