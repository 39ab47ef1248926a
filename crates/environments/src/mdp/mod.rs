mod build;
mod environment;
mod error;
mod iteration;
mod returns;
mod solution;
mod table;
mod wave;

use demoshape_core::Spec;

pub use self::error::MdpError;
pub use self::solution::Solution;

/// One thing that can follow an action of an [`Mdp`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Branch {
    /// How likely it is.
    pub probability: f64,
    /// The number of the next state.
    pub next: usize,
    /// The reward.
    pub reward: f64,
    /// Whether it ends the task, whatever the table lists for `next`.
    pub terminated: bool,
}

/// A finite Markov decision process, as a table. States are numbered from 0.
///
/// As an [`Environment`](demoshape_core::Environment), its state is that number.
#[derive(Clone, Debug)]
pub struct Mdp {
    spec: Spec,
    /// Where the branches of each pair of state and action begin, and where the last end.
    offsets: Vec<u32>,
    branches: Vec<Branch>,
    starts: Vec<(f64, usize)>,
    /// The vector of each state, end to end.
    vectors: Vec<f64>,
    state_dim: usize,
}

impl Mdp {
    /// The most branches, over all states and actions.
    pub const MAX_BRANCHES: usize = 25_000_000;

    /// The number of states.
    pub fn states(&self) -> usize {
        self.vectors.len() / self.state_dim
    }

    /// The number of actions.
    pub fn actions(&self) -> usize {
        self.spec.actions()
    }

    /// The vector of a state: the task's own if the table is [`of`](Self::of) one, else its number.
    #[inline]
    pub fn state(&self, state: usize) -> &[f64] {
        &self.vectors[state * self.state_dim..][..self.state_dim]
    }

    /// Everything that can follow `action` in `state`.
    #[inline]
    pub fn branches(&self, state: usize, action: usize) -> &[Branch] {
        assert!(action < self.actions(), "there is no action {action}");
        let pair = state * self.actions() + action;
        &self.branches[self.offsets[pair] as usize..self.offsets[pair + 1] as usize]
    }

    /// Each first state, after its probability.
    pub fn starts(&self) -> &[(f64, usize)] {
        &self.starts
    }

    /// For each state, the fewest steps after which an agent can have to act in it, if it ever can.
    pub fn depths(&self) -> Vec<Option<usize>> {
        let mut depths = vec![None; self.states()];
        let mut queue: std::collections::VecDeque<_> =
            self.starts.iter().map(|&(_, state)| (state, 0)).collect();
        while let Some((state, depth)) = queue.pop_front() {
            if depths[state].is_none() {
                depths[state] = Some(depth);
                let onward = self.branches_of(state).iter().filter(|branch| !branch.terminated);
                queue.extend(onward.map(|branch| (branch.next, depth + 1)));
            }
        }
        depths
    }

    /// The same process, in which each branch pays `reward(state, action, branch)`.
    pub fn with_rewards(
        &self,
        mut reward: impl FnMut(usize, usize, &Branch) -> f64,
    ) -> Result<Self, MdpError> {
        let mut rewritten = self.clone();
        for (pair, range) in self.offsets.windows(2).enumerate() {
            let (state, action) = (pair / self.actions(), pair % self.actions());
            for branch in &mut rewritten.branches[range[0] as usize..range[1] as usize] {
                branch.reward = reward(state, action, branch);
                build::check_reward(state, action, branch.reward)?;
            }
        }
        Ok(rewritten)
    }

    /// The branches of all of a state's actions.
    fn branches_of(&self, state: usize) -> &[Branch] {
        let offset = |state| self.offsets[state * self.actions()] as usize;
        &self.branches[offset(state)..offset(state + 1)]
    }
}
