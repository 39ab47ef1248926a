//! Shaping that depends on the time, solved by one pass backwards from the horizon.

use std::collections::HashMap;
use std::rc::Rc;

use demoshape_environments::Mdp;

use super::form::{self, Edge, FIT, Form};
use super::verdict::{Harm, Play, Tolerances};
use super::{Audit, AuditError, Move, finite};

pub(super) const MAX_PAIRS: usize = 200_000_000;
/// Differences under this share of the largest value are ties.
const TIED: f64 = 1e-9;
/// Mistakes are sought in the last steps of the episode, as many as give this number of moves.
const SAMPLE: usize = 100_000;

pub(super) fn audit(
    mdp: &Mdp,
    gamma: f64,
    horizon: usize,
    bonus: &dyn Fn(Move, usize) -> f64,
) -> Result<Audit, AuditError> {
    let layers = layers(mdp, horizon).ok_or(AuditError::Horizon(horizon))?;
    let ask = |step: Move, time: usize| {
        bonus(Move { terminated: step.terminated || time + 1 == horizon, ..step }, time)
    };
    let mut pass = Pass::new(mdp, gamma, horizon, ask);
    let mut policy = vec![Vec::new(); layers.len()];
    for (time, layer) in layers.iter().enumerate().rev() {
        policy[time] = pass.step_back(layer, time)?;
    }

    let starts = || mdp.starts().iter().map(|&(chance, state)| (chance, &pass.later[state]));
    let first = starts().filter_map(|(_, start)| start.first_harm).min_by_key(|harm| harm.time);
    let play = Play {
        mdp,
        horizon,
        episode_return: starts().map(|(chance, start)| chance * start.values.undiscounted).sum(),
        action: &|state, time| {
            let place = layers.get(time)?.binary_search(&state).ok()?;
            Some(policy[time][place].into())
        },
        bonus: &ask,
    };
    let witness = first.or(pass.worst_harm).map(|harm| play.witness(harm, first.is_some()));
    let counts = (layers.iter().map(|layer| layer.len()).sum(), pass.harms);
    Ok(Audit { timed: true, ..Audit::new(gamma, pass.form(), counts, witness, pass.tolerances)? })
}

/// The states in which an agent can have to act at each time, in order, if they are not too many.
fn layers(mdp: &Mdp, horizon: usize) -> Option<Vec<Rc<[usize]>>> {
    let mut layer: Vec<_> = mdp.starts().iter().map(|&(_, state)| state).collect();
    let mut layers: Vec<Rc<[usize]>> = Vec::new();
    let (mut pairs, mut found_at) = (0, vec![0; mdp.states()]);
    while layers.len() < horizon && !layer.is_empty() && pairs <= MAX_PAIRS {
        layer.sort();
        layer.dedup();
        if let Some(last) = layers.last().filter(|last| last[..] == layer).cloned() {
            // A layer that has come twice comes for ever. Each costs as much as some ten pairs.
            let rest = (horizon - layers.len()).saturating_mul(last.len().max(10));
            return (rest <= MAX_PAIRS - pairs).then(|| {
                layers.resize(horizon, last);
                layers
            });
        }
        pairs += layer.len().max(10);
        layers.push(std::mem::take(&mut layer).into());
        let time = layers.len();
        for &state in layers[time - 1].iter() {
            for branch in (0..mdp.actions()).flat_map(|action| mdp.branches(state, action)) {
                if !branch.terminated && std::mem::replace(&mut found_at[branch.next], time) != time
                {
                    layer.push(branch.next);
                }
            }
        }
    }
    (1..=MAX_PAIRS).contains(&pairs).then_some(layers)
}

/// What lies ahead of a state, or of an action.
#[derive(Clone, Copy, Default)]
struct Values {
    /// The task's optimal value.
    task: f64,
    /// The shaped problem's optimal value.
    shaped: f64,
    /// The task's value of the shaped policy.
    followed: f64,
    /// The same with no discount.
    undiscounted: f64,
}

#[derive(Clone, Copy, Default)]
struct Prospect {
    values: Values,
    /// The only potential that the bonuses from here on could come from.
    potential: f64,
    /// The harm that the shaped policy meets soonest.
    first_harm: Option<Harm>,
}

struct Pass<'a, F> {
    mdp: &'a Mdp,
    gamma: f64,
    horizon: usize,
    bonus: F,
    /// By state, for the time last solved; and room for the time before it.
    later: Vec<Prospect>,
    now: Vec<Prospect>,
    tolerances: Tolerances,
    harms: usize,
    worst_harm: Option<Harm>,
    largest_bonus: f64,
    /// The most that two moves from one state disagree about its potential.
    misfit: f64,
    /// Moves with their time and bonus, from the horizon backwards.
    sample: Vec<(Move, usize, f64)>,
}

impl<'a, F: Fn(Move, usize) -> f64> Pass<'a, F> {
    fn new(mdp: &'a Mdp, gamma: f64, horizon: usize, bonus: F) -> Self {
        Self {
            mdp,
            gamma,
            horizon,
            bonus,
            later: vec![Prospect::default(); mdp.states()],
            now: vec![Prospect::default(); mdp.states()],
            tolerances: Tolerances { task: 0.0, shaped: 0.0 },
            harms: 0,
            worst_harm: None,
            largest_bonus: 0.0,
            misfit: 0.0,
            sample: Vec::new(),
        }
    }

    /// Solves the states of one time, and returns the shaped policy's action in each.
    fn step_back(&mut self, layer: &[usize], time: usize) -> Result<Vec<u16>, AuditError> {
        let is_sampled = self.sample.len() < SAMPLE || time + 2 >= self.horizon;
        let mut row = vec![Values::default(); self.mdp.actions()];
        let (mut policy, mut bonuses) = (Vec::with_capacity(layer.len()), Vec::new());
        for &state in layer {
            // With the calls out of the way, the sums that follow stay in registers.
            bonuses.clear();
            for action in 0..self.mdp.actions() {
                for branch in self.mdp.branches(state, action) {
                    let step = Move::new(state, action, branch);
                    let bonus = finite((self.bonus)(step, time), self.mdp, state, action)?;
                    bonuses.push(bonus);
                    if is_sampled {
                        self.sample.push((step, time, bonus));
                    }
                }
            }
            self.back_up(state, &bonuses, &mut row);
            policy.push(self.decide(state, time, &row) as u16);
        }
        std::mem::swap(&mut self.now, &mut self.later);
        Ok(policy)
    }

    /// Writes the values of each action into `row`, and finds the state's potential.
    fn back_up(&mut self, state: usize, bonuses: &[f64], row: &mut [Values]) {
        let (gamma, nothing) = (self.gamma, Prospect::default());
        let (mut bonuses, mut potential) = (bonuses.iter(), None);
        for (action, values) in row.iter_mut().enumerate() {
            let mut sums = Values::default();
            for (branch, &bonus) in self.mdp.branches(state, action).iter().zip(&mut bonuses) {
                let next = if branch.terminated { &nothing } else { &self.later[branch.next] };
                let (chance, reward) = (branch.probability, branch.reward);
                sums.task += chance * (reward + gamma * next.values.task);
                sums.shaped += chance * (reward + bonus + gamma * next.values.shaped);
                sums.followed += chance * (reward + gamma * next.values.followed);
                sums.undiscounted += chance * (reward + next.values.undiscounted);

                let implied = gamma * next.potential - bonus;
                raise(&mut self.misfit, implied - *potential.get_or_insert(implied));
                raise(&mut self.largest_bonus, bonus);
            }
            *values = sums;
        }
        self.now[state].potential = potential.unwrap_or(0.0);
    }

    /// Judges a state from the values of its actions, and returns the shaped policy's.
    fn decide(&mut self, state: usize, time: usize, row: &[Values]) -> usize {
        let best = |value: fn(&Values) -> f64| {
            (1..row.len())
                .fold(0, |best, a| if value(&row[a]) > value(&row[best]) { a } else { best })
        };
        let (optimal_action, favourite) = (best(|q| q.task), best(|q| q.shaped));
        let (task, shaped) = (row[optimal_action].task, row[favourite].shaped);
        raise(&mut self.tolerances.task, TIED * task);
        raise(&mut self.tolerances.shaped, TIED * shaped);
        // Bonuses that cancel leave rounding behind, however small the values are.
        raise(&mut self.tolerances.shaped, 1e-3 * TIED * self.largest_bonus);

        let lapse =
            self.tolerances.judge(row.len(), |a| task - row[a].task, |a| shaped - row[a].shaped);
        let action = lapse.map_or(favourite, |lapse| lapse.action);
        self.now[state].values = Values { task, shaped, ..row[action] };
        self.now[state].first_harm = if let Some(lapse) = lapse {
            let return_lost = task - row[action].followed;
            let harm = Harm { state, time: Some(time), lapse, optimal_action, return_lost };
            self.harms += 1;
            if self.worst_harm.is_none_or(|worst| return_lost >= worst.return_lost) {
                self.worst_harm = Some(harm);
            }
            Some(harm)
        } else if self.harms > 0 {
            let onward = self.mdp.branches(state, action).iter().filter(|b| !b.terminated);
            onward.filter_map(|b| self.later[b.next].first_harm).min_by_key(|harm| harm.time)
        } else {
            None
        };
        action
    }

    fn form(&self) -> Form {
        if self.misfit <= FIT * self.largest_bonus {
            return Form { potential_based: true, mistakes: Vec::new() };
        }
        let mut nodes = HashMap::new();
        let mut node = |pair| {
            let fresh = nodes.len();
            *nodes.entry(pair).or_insert(fresh)
        };
        let edges = self.sample.iter().rev().map(|&(step, time, bonus)| Edge {
            from: node((step.state, time)),
            to: node((step.next, time + 1)),
            terminated: step.terminated || time + 1 == self.horizon,
            bonus,
        });
        let edges: Vec<_> = edges.collect();
        Form { potential_based: false, ..form::diagnose(&edges, self.gamma) }
    }
}

#[inline]
fn raise(largest: &mut f64, value: f64) {
    if value.abs() > *largest {
        *largest = value.abs();
    }
}
