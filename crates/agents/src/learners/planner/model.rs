//! All that the planner has seen of a task.

use rustc_hash::FxHashMap;

use crate::{Error, Snapshot};

/// The next state of a step that ends the task.
pub(super) const END: u32 = u32::MAX;

/// Tries past this many count as this many, when judging how often a try shows something new.
const MOST_TRIES: usize = 63;

/// One thing that has followed an action in a state.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    /// The state's number times the task's actions, plus the action.
    pub(super) pair: u32,
    pub(super) next: u32,
    /// How often, and the mean reward.
    pub(super) weight: f64,
    pub(super) reward: f64,
    /// Whether someone else saw it. Each own try of its action then halves its weight.
    pub(super) is_borrowed: bool,
}

/// States are numbered in the order that they were met.
pub(super) struct Model {
    pub(super) actions: usize,
    numbers: FxHashMap<u64, u32>,
    keys: Vec<u64>,
    outcomes: Vec<Outcome>,
    /// The outcomes of each pair, and the states that lead to each state.
    by_pair: Vec<Vec<u32>>,
    pub(super) sources: Vec<Vec<u32>>,
    /// By the tries that a pair had had: how many more showed a new outcome, and how many there were.
    novelties: [[f64; 2]; MOST_TRIES + 1],
}

impl Model {
    pub(super) fn new(actions: usize) -> Self {
        Self {
            actions,
            numbers: FxHashMap::default(),
            keys: Vec::new(),
            outcomes: Vec::new(),
            by_pair: Vec::new(),
            sources: Vec::new(),
            novelties: [[0.0; 2]; _],
        }
    }

    pub(super) fn states(&self) -> usize {
        self.keys.len()
    }

    /// About the bytes that it takes, with the planner's own for each state and pair.
    pub(super) fn bytes(&self) -> usize {
        128 * self.states() + 32 * self.by_pair.len() + 80 * self.outcomes.len()
    }

    pub(super) fn find(&self, key: u64) -> Option<u32> {
        self.numbers.get(&key).copied()
    }

    pub(super) fn add_state(&mut self, key: u64) -> u32 {
        let state = self.keys.len() as u32;
        self.numbers.insert(key, state);
        self.keys.push(key);
        self.sources.push(Vec::new());
        self.by_pair.resize(self.keys.len() * self.actions, Vec::new());
        state
    }

    #[inline]
    pub(super) fn outcomes(&self, pair: usize) -> impl Iterator<Item = &Outcome> {
        self.by_pair[pair].iter().map(|&at| &self.outcomes[at as usize])
    }

    /// The chance that a pair with this many tries has a new outcome at the next, judged by all
    /// other pairs. It is 0 on a task without chance.
    #[inline]
    pub(super) fn novelty(&self, tries: f64) -> f64 {
        let [new, all] = self.novelties[(tries as usize).clamp(1, MOST_TRIES)];
        new / (all + 1.0)
    }

    /// Counts `seen`, whose weight is 1.
    pub(super) fn count(&mut self, seen: Outcome) {
        let (mut tries, mut is_new, mut same) = (0.0, true, None);
        for &at in &self.by_pair[seen.pair as usize] {
            let known = &mut self.outcomes[at as usize];
            tries += known.weight;
            is_new &= known.next != seen.next;
            if (known.next, known.is_borrowed) == (seen.next, seen.is_borrowed) {
                same = Some(at as usize);
            }
            if known.is_borrowed && !seen.is_borrowed {
                known.weight /= 2.0;
            }
        }
        let [new, all] = &mut self.novelties[(tries as usize).min(MOST_TRIES)];
        (*new, *all) = (*new + f64::from(is_new), *all + 1.0);
        let Some(at) = same else { return self.add_outcome(seen) };
        let known = &mut self.outcomes[at];
        known.weight += 1.0;
        known.reward += (seen.reward - known.reward) / known.weight;
    }

    fn add_outcome(&mut self, outcome: Outcome) {
        self.by_pair[outcome.pair as usize].push(self.outcomes.len() as u32);
        self.outcomes.push(outcome);
        if outcome.next != END {
            self.sources[outcome.next as usize].push(outcome.pair / self.actions as u32);
        }
    }

    pub(super) fn save(&self, snapshot: Snapshot) -> Snapshot {
        let each = self.outcomes.iter();
        snapshot
            .with("model.states", self.keys.iter().copied())
            .with(
                "model.links",
                each.clone().flat_map(|it| [it.pair, it.next, it.is_borrowed.into()]),
            )
            .with("model.counts", each.flat_map(|it| [it.weight, it.reward]))
            .with("model.novelties", self.novelties.as_flattened().iter().copied())
    }

    pub(super) fn load(snapshot: &Snapshot, actions: usize) -> Result<Self, Error> {
        let mut model = Self::new(actions);
        let keys: &[u64] = snapshot.get("model.states")?;
        Error::check_memory("the planner's model", &[keys.len(), actions, 24], "the states")?;
        keys.iter().for_each(|&key| _ = model.add_state(key));
        let links = snapshot.get::<u32>("model.links")?.as_chunks().0;
        let counts = snapshot.finite::<f64>("model.counts", 2 * links.len())?.as_chunks().0;
        for (&[pair, next, borrowed], &[weight, reward]) in links.iter().zip(counts) {
            let fits = (pair as usize) < model.by_pair.len()
                && (next == END || (next as usize) < keys.len());
            fits.ok_or(Error::Snapshot)?;
            model.add_outcome(Outcome { pair, next, weight, reward, is_borrowed: borrowed != 0 });
        }
        let novelties = model.novelties.as_flattened_mut();
        novelties.copy_from_slice(snapshot.finite("model.novelties", novelties.len())?);
        Ok(model)
    }
}
