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
        let reachable = || (0..mdp.states()).filter(|&state| self.reachable[state]);

        let (mut policy, mut lapses) = (shaped.policy().to_vec(), vec![None; mdp.states()]);
        for state in reachable() {
            let cost = |action| shaped.regret(state, action) + handicap(state, action);
            let least =
                (0..mdp.actions()).min_by(|&a, &b| cost(a).total_cmp(&cost(b))).unwrap_or(0);
            let regret = |action| cost(action) - cost(least);
            lapses[state] = tolerances.judge(mdp.actions(), |a| task.regret(state, a), regret);
            match lapses[state] {
                Some(Lapse { action, .. }) => policy[state] = action,
                None if regret(policy[state]) > tolerances.shaped => policy[state] = least,
                None => {}
            }
        }

        let mut harms = vec![None; mdp.states()];
        // Undiscounted, every action can be optimal while the policy idles and never collects.
        let has_lapses = lapses.iter().any(Option::is_some);
        if has_lapses || *gamma == 1.0 {
            let followed = mdp.evaluate(&policy, *gamma)?;
            for state in reachable() {
                let (action, optimal_action) = (policy[state], task.policy()[state]);
                let lost = return_lost(&task, &followed, state);
                let idles = !has_lapses
                    && action != optimal_action
                    && lost > IDLING * (tolerances.task + tolerances.shaped);
                let lapse = lapses[state].or(idles.then_some(Lapse { action, tie: false }));
                let return_lost = lost.max(task.regret(state, action));
                harms[state] = lapse.map(|lapse| Harm {
                    state,
                    time: None,
                    lapse,
                    optimal_action,
                    return_lost,
                });
            }
        }

        let first = first_on_path(mdp, &policy, &harms);
        let worst = harms.iter().flatten().max_by(|a, b| a.return_lost.total_cmp(&b.return_lost));
        let witness = first.or(worst.copied()).map(|harm| {
            let horizon = mdp.spec().horizon();
            let play = Play {
                mdp,
                horizon,
                episode_return: mdp.policy_return(&policy, horizon),
                action: &|state, _| Some(policy[state]),
                bonus: &|step, _| bonus(step, policy[step.next]),
            };
            play.witness(harm, first.is_some())
        });
        let counts = (reachable().count(), harms.iter().flatten().count());
        Audit::new(*gamma, form, counts, witness, tolerances)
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
