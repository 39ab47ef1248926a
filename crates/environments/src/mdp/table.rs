use std::ops::Range;

use super::Mdp;

/// A process packed for Bellman backups, in which each state may offer only some of the actions.
pub(super) struct Table {
    /// Where each state's choices end.
    ends: Vec<u32>,
    choices: Vec<Choice>,
    /// The probability and next state of each branch that does not terminate.
    edges: Vec<(f64, u32)>,
}

/// An action on offer in one state.
pub(super) struct Choice {
    pub(super) action: usize,
    /// The expected reward.
    pub(super) reward: f64,
    edges: Range<u32>,
}

impl Table {
    /// Every action of `mdp`.
    pub(super) fn of(mdp: &Mdp) -> Self {
        Self::with(mdp, |state, action| Some(expected_reward(mdp, state, action)))
    }

    /// The actions of `mdp` to which `reward` gives one. Each state must keep an action.
    pub(super) fn with(mdp: &Mdp, reward: impl Fn(usize, usize) -> Option<f64>) -> Self {
        let (mut ends, mut choices, mut edges) = (Vec::new(), Vec::new(), Vec::new());
        for state in 0..mdp.states() {
            for action in 0..mdp.actions() {
                let Some(reward) = reward(state, action) else { continue };
                let first = edges.len() as u32;
                let onward = mdp.branches(state, action).iter().filter(|branch| !branch.terminated);
                edges.extend(onward.map(|branch| (branch.probability, branch.next as u32)));
                choices.push(Choice { action, reward, edges: first..edges.len() as u32 });
            }
            ends.push(choices.len() as u32);
        }
        Self { ends, choices, edges }
    }

    /// The work of one sweep.
    pub(super) fn size(&self) -> usize {
        self.choices.len() + self.edges.len()
    }

    pub(super) fn largest_reward(&self) -> f64 {
        self.choices.iter().fold(0.0, |largest, choice| choice.reward.abs().max(largest))
    }

    /// The choices of each state in turn.
    pub(super) fn states(&self) -> impl Iterator<Item = &[Choice]> {
        let mut first = 0;
        self.ends.iter().map(move |&end| {
            &self.choices[std::mem::replace(&mut first, end as usize)..end as usize]
        })
    }

    /// The choices of one state.
    #[inline]
    pub(super) fn choices(&self, state: usize) -> &[Choice] {
        let first = state.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.choices[first as usize..self.ends[state] as usize]
    }

    /// The probability and next state of each of its branches that does not terminate.
    #[inline]
    pub(super) fn edges(&self, choice: &Choice) -> &[(f64, u32)] {
        &self.edges[choice.edges.start as usize..choice.edges.end as usize]
    }

    /// E[V(s′)], where a terminal state has no value.
    #[inline]
    pub(super) fn expect(&self, choice: &Choice, values: &[f64]) -> f64 {
        let term = |&(probability, next): &(f64, u32)| probability * values[next as usize];
        match self.edges(choice) {
            [only] => term(only),
            edges => edges.iter().map(term).sum(),
        }
    }

    /// Writes maxₐ E[r + γV(s′)] for every state.
    pub(super) fn sweep(&self, gamma: f64, values: &[f64], backed_up: &mut [f64]) {
        for (best, choices) in backed_up.iter_mut().zip(self.states()) {
            let each =
                choices.iter().map(|choice| choice.reward + gamma * self.expect(choice, values));
            *best = each.fold(f64::NEG_INFINITY, greater);
        }
    }
}

pub(super) fn expected_reward(mdp: &Mdp, state: usize, action: usize) -> f64 {
    mdp.branches(state, action).iter().map(|branch| branch.probability * branch.reward).sum()
}

/// `f64::max` without its care for NaN, which takes several more instructions.
#[inline]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
