//! Tables from lists, from a task's model, and from a seed.

use demoshape_core::{Dimension, Environment, Rng, Spec};
use foldhash::HashMap;

use super::{Branch, Mdp, MdpError};

/// Sums of rewards this large still fit a float.
const MAX_REWARD: f64 = 1e100;

impl Mdp {
    /// The process in which `table[state][action]` lists what can follow, and `starts[state]` is the
    /// probability of beginning there. Episodes are truncated after `horizon` steps.
    pub fn new(
        table: &[Vec<Vec<Branch>>],
        starts: &[f64],
        horizon: usize,
    ) -> Result<Self, MdpError> {
        let (states, actions) = (table.len(), table.first().ok_or(MdpError::Empty)?.len());
        let mut rows = Rows::new(actions);
        for (state, row) in table.iter().enumerate() {
            if row.len() != actions {
                return Err(MdpError::Actions(state, row.len(), actions));
            }
            row.iter().try_for_each(|branches| rows.push(branches, states))?;
        }
        if starts.len() != states {
            let fault = format!("it has {} entries for {states} states", starts.len());
            return Err(MdpError::Starts(fault));
        }
        let numbers = (0..states).map(|state| state as f64).collect();
        rows.finish("mdp", horizon, starts.iter().copied().zip(0..).collect(), numbers, 1)
    }

    /// The table of a finite task, with every state that its starts lead to. In a state that only
    /// ever ends an episode, each action ends it again, for no reward.
    pub fn of(environment: &dyn Environment) -> Result<Self, MdpError> {
        let spec = environment.spec();
        let not_finite = || MdpError::NotFinite(spec.name().into());
        let model = environment.model().ok_or_else(not_finite)?;
        let mut search = Search::default();
        let starts = model.starts().ok_or_else(not_finite)?;
        let starts = starts.iter().map(|(chance, state)| (*chance, search.find(state))).collect();

        // States in play are numbered as they are found, and endings once all of those are known.
        let mut rows = Rows::new(spec.actions());
        let (mut endings, mut branches, mut vector) = (Vec::new(), Vec::new(), Vec::new());
        let (mut state, dim) = (0, spec.state_dim());
        while state < search.numbers.len() {
            vector.clear();
            vector.extend(search.vectors.iter().skip(state * dim).take(dim));
            for action in 0..spec.actions() {
                branches.clear();
                model.outcomes(&vector, action, &mut |outcome| {
                    let (probability, reward) = (outcome.probability, outcome.reward);
                    let terminated = outcome.terminated;
                    if probability == 0.0 {
                        return;
                    }
                    if terminated {
                        endings.extend_from_slice(outcome.next);
                    }
                    let next = if terminated { 0 } else { search.find(outcome.next) };
                    branches.push(Branch { probability, next, reward, terminated });
                });
                rows.push(&branches, search.numbers.len())?;
            }
            state += 1;
        }
        let terminating = rows.branches.iter_mut().filter(|branch| branch.terminated);
        for (branch, ending) in terminating.zip(endings.chunks(dim)) {
            branch.next = search.find(ending);
        }
        for next in state..search.numbers.len() {
            let again = [Branch { probability: 1.0, next, reward: 0.0, terminated: true }];
            (0..spec.actions()).try_for_each(|_| rows.push(&again, next + 1))?;
        }
        rows.finish(spec.name(), spec.horizon(), starts, search.vectors, dim)
    }

    /// A random process with rewards in ±1, that starts anywhere but in its last states. Those, a
    /// fifth of all, are terminal. Each action has up to three branches, and the horizon is 1,000.
    pub fn random(states: usize, actions: usize, seed: u64) -> Result<Self, MdpError> {
        if states.saturating_mul(actions.max(1)) > Self::MAX_BRANCHES / 3 {
            return Err(MdpError::TooLarge);
        }
        let live = states - states.div_ceil(5).min(states / 2);
        let rng = &mut Rng::new(seed);
        let mut branches = |state| {
            if state >= live {
                return vec![Branch {
                    probability: 1.0,
                    next: state,
                    reward: 0.0,
                    terminated: true,
                }];
            }
            let weights: Vec<_> = (0..=rng.below(3)).map(|_| rng.uniform(0.2, 1.0)).collect();
            let total: f64 = weights.iter().sum();
            let branch = |weight| {
                let (next, reward) = (rng.below(states), rng.uniform(-1.0, 1.0));
                Branch { probability: weight / total, next, reward, terminated: next >= live }
            };
            weights.into_iter().map(branch).collect()
        };
        let table: Vec<_> =
            (0..states).map(|state| (0..actions).map(|_| branches(state)).collect()).collect();
        let starts: Vec<_> = (0..states).map(|s| f64::from(s < live) / live as f64).collect();
        Self::new(&table, &starts, 1_000)
    }
}

/// The states found so far, and their numbers.
#[derive(Default)]
struct Search {
    numbers: HashMap<Box<[u64]>, usize>,
    vectors: Vec<f64>,
    key: Vec<u64>,
}

impl Search {
    fn find(&mut self, state: &[f64]) -> usize {
        self.key.clear();
        // Adding zero makes −0 and 0 one state.
        self.key.extend(state.iter().map(|value| (value + 0.0).to_bits()));
        if let Some(&number) = self.numbers.get(&self.key[..]) {
            return number;
        }
        self.numbers.insert(self.key[..].into(), self.numbers.len());
        self.vectors.extend_from_slice(state);
        self.numbers.len() - 1
    }
}

/// A table that is checked as it grows, one pair of state and action at a time.
struct Rows {
    actions: usize,
    offsets: Vec<u32>,
    branches: Vec<Branch>,
}

impl Rows {
    fn new(actions: usize) -> Self {
        Self { actions, offsets: vec![0], branches: Vec::new() }
    }

    fn push(&mut self, branches: &[Branch], states: usize) -> Result<(), MdpError> {
        if self.branches.len() + branches.len() > Mdp::MAX_BRANCHES {
            return Err(MdpError::TooLarge);
        }
        let pair = self.offsets.len() - 1;
        let (state, action) = (pair / self.actions, pair % self.actions);
        let fault = |fault| MdpError::Branch(state, action, fault);
        let total = total(branches.iter().map(|branch| branch.probability)).map_err(fault)?;
        for branch in branches.iter().filter(|branch| branch.probability > 0.0) {
            if branch.next >= states {
                let last = states - 1;
                return Err(fault(format!("it leads to {}, but the last is {last}", branch.next)));
            }
            check_reward(state, action, branch.reward)?;
            self.branches.push(Branch { probability: branch.probability / total, ..*branch });
        }
        self.offsets.push(self.branches.len() as u32);
        Ok(())
    }

    fn finish(
        self,
        name: &str,
        horizon: usize,
        mut starts: Vec<(f64, usize)>,
        vectors: Vec<f64>,
        state_dim: usize,
    ) -> Result<Mdp, MdpError> {
        let total = total(starts.iter().map(|start| start.0)).map_err(MdpError::Starts)?;
        starts.retain(|start| start.0 > 0.0);
        starts.iter_mut().for_each(|start| start.0 /= total);
        let number = Dimension::label("state", vectors.len() / state_dim);
        let spec = Spec::new(name, vec![number], self.actions, horizon)?;
        Ok(Mdp { spec, offsets: self.offsets, branches: self.branches, starts, vectors, state_dim })
    }
}

/// The sum of a distribution, which may miss 1 by the rounding of single-precision numbers.
fn total(probabilities: impl Iterator<Item = f64>) -> Result<f64, String> {
    let mut total = 0.0;
    for probability in probabilities {
        if probability < 0.0 {
            return Err(format!("a probability is {probability}"));
        }
        total += probability;
    }
    let is_whole = (total - 1.0).abs() <= 1e-6;
    is_whole.then_some(total).ok_or_else(|| format!("the probabilities sum to {total}, not 1"))
}

pub(super) fn check_reward(state: usize, action: usize, reward: f64) -> Result<(), MdpError> {
    if reward.abs() <= MAX_REWARD {
        return Ok(());
    }
    let fault = format!("a reward is {reward:e}, but must be a number within ±{MAX_REWARD:e}");
    Err(MdpError::Branch(state, action, fault))
}
