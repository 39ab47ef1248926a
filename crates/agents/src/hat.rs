//! Human-Agent Transfer (Taylor, Suay and Chernova 2011): a learner advised by a decision tree.
//! Its third form, the value bonus, is a [`Prior::Initial`](crate::Prior).

use demoshape_core::{Agent, Rng, Transition};

use crate::learner::learner_is_all;
use crate::{Error, Features, Imitation, Learner, QLearner, Snapshot};

/// A learner with one more action, "do what the tree says", which has its own value.
pub struct ExtraAction<F> {
    learner: QLearner<F>,
    tree: Imitation,
    chosen: usize,
}

impl<F: Features> ExtraAction<F> {
    /// The `learner` must have one action more than the task. Its last is the tree's.
    pub fn new(learner: QLearner<F>, tree: Imitation) -> Self {
        Self { learner, tree, chosen: 0 }
    }

    fn resolve(&self, chosen: usize, state: &[f64]) -> usize {
        if chosen + 1 == self.learner.actions() { self.tree.action(state) } else { chosen }
    }
}

impl<F: Features> Agent for ExtraAction<F> {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.chosen = self.learner.act(state, time, rng);
        self.resolve(self.chosen, state)
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        self.learner.observe(&Transition { action: self.chosen, ..*transition }, rng);
    }

    fn act_greedily(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        let chosen = self.learner.act_greedily(state, time, rng);
        self.resolve(chosen, state)
    }
}

impl<F: Features> Learner for ExtraAction<F> {
    learner_is_all!();
}

/// Probabilistic policy reuse: follow the tree with probability ψ, which starts at 1 and is
/// multiplied by 0.99 each episode. Evaluation uses the learned values alone.
pub struct Reuse<F> {
    learner: QLearner<F>,
    tree: Imitation,
    chance: f64,
}

impl<F: Features> Reuse<F> {
    /// A `learner` that at first does what `tree` says.
    pub fn new(learner: QLearner<F>, tree: Imitation) -> Self {
        Self { learner, tree, chance: 1.0 }
    }
}

impl<F: Features> Agent for Reuse<F> {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        let own = self.learner.act(state, time, rng);
        if rng.chance(self.chance) { self.tree.action(state) } else { own }
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        self.learner.observe(transition, rng);
        if transition.status.ends_episode() {
            self.chance *= 0.99;
        }
    }

    fn act_greedily(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.learner.act_greedily(state, time, rng)
    }
}

impl<F: Features> Learner for Reuse<F> {
    fn snapshot(&self) -> Snapshot {
        let mut snapshot = self.learner.snapshot();
        snapshot.extra = vec![self.chance];
        snapshot
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let [chance @ 0.0..=1.0] = snapshot.extra[..] else { return Err(Error::Snapshot) };
        self.learner.restore(snapshot)?;
        self.chance = chance;
        Ok(())
    }

    fn has_diverged(&self) -> bool {
        self.learner.has_diverged()
    }
}
