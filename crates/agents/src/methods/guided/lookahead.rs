//! Tasks in which each action is a steady move, as on a grid.

use demoshape_core::{Dimension, Kind};
use demoshape_potentials::Discount;
use rustc_hash::FxHashMap;

use super::demonstrated::Demonstrated;
use super::inference::Step;
use super::survey::Rewards;

/// An action is steady if this share of its moves are its usual one, or stray into another's.
const STEADY: f64 = 0.9;

/// How far a value is drawn from the demonstrated route's towards a straight line's. Less misses
/// short cuts, and more explores walls that the demonstrator rightly went round.
const HOPE: f64 = 0.65;

/// The same where moves can go astray: chance then explores too, and hope is slower to unlearn.
const HOPE_UNDER_CHANCE: f64 = 0.3;

/// A lookup keeps the next state on the stack, and measures the distance to every goal.
const MOST_DIMENSIONS: usize = 32;
const MOST_GOALS: usize = 64;

/// What each action adds to the state, where that is steady. Steps that go nowhere, as into a
/// wall, are not counted against it.
pub(super) struct Moves<'a> {
    dimensions: &'a [Dimension],
    changes: Vec<Option<Vec<i64>>>,
    is_certain: bool,
}

impl<'a> Moves<'a> {
    pub(super) fn of(steps: &[Step<'_>], dimensions: &'a [Dimension], actions: usize) -> Self {
        let mut counts = vec![FxHashMap::<Vec<i64>, usize>::default(); actions];
        for &(state, action, next) in steps {
            if let Some((action, change)) = action.zip(change(state, next, dimensions)) {
                *counts[action].entry(change).or_default() += 1;
            }
        }
        let has_labels = dimensions.iter().any(|dimension| dimension.kind == Kind::Label);
        let usual = |counts: &FxHashMap<Vec<i64>, usize>| {
            let most = counts.iter().max_by_key(|&(change, count)| (count, change));
            most.map_or(vec![0; dimensions.len()], |(change, _)| change.clone())
        };
        let usual: Vec<Vec<i64>> = counts.iter().map(usual).collect();
        let steady = |(counts, change): (&FxHashMap<Vec<i64>, usize>, &Vec<i64>)| {
            let total = counts.values().sum::<usize>() as f64;
            let known: usize = counts.iter().filter(|it| usual.contains(it.0)).map(|it| it.1).sum();
            let own = counts.get(change).copied().unwrap_or(0);
            (!has_labels && known as f64 >= STEADY * total && 2.0 * own as f64 >= total)
                .then(|| change.clone())
        };
        let is_certain = counts.iter().all(|counts| counts.len() <= 1);
        Self { dimensions, changes: counts.iter().zip(&usual).map(steady).collect(), is_certain }
    }

    /// The action whose move this is or, failing that, the only one that has no steady move.
    pub(super) fn action_between(&self, state: &[f64], next: &[f64]) -> Option<usize> {
        let only = |wanted: Option<Vec<i64>>| {
            let mut actions =
                (0..self.changes.len()).filter(|&action| self.changes[action] == wanted);
            actions.next().filter(|_| actions.next().is_none())
        };
        only(change(state, next, self.dimensions)).or_else(|| only(None))
    }
}

/// s′ − s without the clock, unless that is nothing.
fn change(state: &[f64], next: &[f64], dimensions: &[Dimension]) -> Option<Vec<i64>> {
    let along =
        |i: usize| if dimensions[i].kind == Kind::Clock { 0 } else { (next[i] - state[i]) as i64 };
    let change: Vec<i64> = (0..dimensions.len()).map(along).collect();
    change.iter().any(|&value| value != 0).then_some(change)
}

/// Values each action by the state that it moves to.
pub(super) struct Lookahead {
    dimensions: Vec<Dimension>,
    moves: Vec<Vec<i64>>,
    /// The Manhattan length of the longest move.
    stride: f64,
    /// The states in which demonstrations terminated, and the reward for arriving.
    goals: Vec<(Vec<f64>, f64)>,
    hope: f64,
    step_reward: f64,
    gamma: f64,
}

impl Lookahead {
    /// `None` unless every move is steady. The goals are where `episodes` terminated.
    pub(super) fn new<'a>(
        moves: &Moves<'_>,
        episodes: impl Iterator<Item = &'a Demonstrated>,
        assumed: Rewards,
        discount: Discount,
    ) -> Option<Self> {
        let state_dim = Some(moves.dimensions.len()).filter(|&it| it <= MOST_DIMENSIONS)?;
        let changes: Vec<Vec<i64>> = moves.changes.iter().cloned().collect::<Option<_>>()?;
        let mut goals: Vec<(Vec<f64>, f64)> = Vec::new();
        for episode in episodes.filter(|episode| episode.terminated) {
            let goal = &episode.states[episode.steps(state_dim) * state_dim..];
            if !goal.is_empty() && goals.len() < MOST_GOALS && goals.iter().all(|it| it.0 != goal) {
                goals.push((goal.to_vec(), *episode.rewards_or(assumed, state_dim).last()?));
            }
        }
        let length = |change: &Vec<i64>| change.iter().map(|&value| (value as f64).abs()).sum();
        Some(Self {
            dimensions: moves.dimensions.to_vec(),
            stride: changes.iter().map(length).fold(1.0, f64::max),
            moves: changes,
            goals,
            hope: if moves.is_certain { HOPE } else { HOPE_UNDER_CHANCE },
            step_reward: assumed.step,
            gamma: discount.get(),
        })
    }

    /// Writes r + γV(s + move(a)) for each action, drawn towards the return of a straight walk on
    /// from there to the best goal.
    pub(super) fn write(&self, state: &[f64], value: impl Fn(&[f64]) -> f64, values: &mut [f64]) {
        let next = &mut [0.0; MOST_DIMENSIONS][..state.len()];
        for (change, written) in self.moves.iter().zip(values) {
            for (i, dimension) in self.dimensions.iter().enumerate() {
                next[i] = (state[i] + change[i] as f64).clamp(dimension.low, dimension.high);
            }
            let demonstrated = self.step_reward + self.gamma * value(next);
            let walks = self.goals.iter().map(|(goal, prize)| self.walk(next, goal, *prize));
            *written = match walks
                .max_by(|a, b| (a.0 == 0.0).cmp(&(b.0 == 0.0)).then(a.1.total_cmp(&b.1)))
            {
                None => demonstrated,
                Some((0.0, prize)) => prize,
                Some((_, straight)) => demonstrated + self.hope * (straight - demonstrated),
            };
        }
    }

    /// The steps from `next` to `goal` with nothing in the way, and the return of entering `next`
    /// and taking them.
    fn walk(&self, next: &[f64], goal: &[f64], prize: f64) -> (f64, f64) {
        let counted = (0..next.len()).filter(|&i| self.dimensions[i].kind != Kind::Clock);
        let steps = (counted.map(|i| (next[i] - goal[i]).abs()).sum::<f64>() / self.stride).ceil();
        let discount = self.gamma.powf(steps);
        let paid = if self.gamma < 1.0 { (1.0 - discount) / (1.0 - self.gamma) } else { steps };
        (steps, paid * self.step_reward + discount * prize)
    }
}
