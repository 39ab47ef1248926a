use demoshape_core::Rng;

use super::lanes::Lanes;
use super::weights::View;

/// A transition as the learner sees it.
#[derive(Clone, Copy)]
pub(super) struct Experience<'a> {
    pub(super) state: View<'a>,
    pub(super) action: usize,
    pub(super) reward: f64,
    /// `None` if the task terminated.
    pub(super) next: Option<View<'a>>,
}

/// The latest transitions. It keeps rows, not states, so that a replay computes no features.
pub(super) struct Replay {
    pub(super) steps: Vec<(usize, f64, bool)>,
    pub(super) rows: Vec<u32>,
    pub(super) added: Vec<Lanes>,
    /// How many transitions have ever been pushed.
    pub(super) pushed: u64,
    capacity: usize,
    rows_each: usize,
    added_each: usize,
}

impl Replay {
    pub(super) fn new(capacity: usize, rows_each: usize, added_each: usize) -> Self {
        Self {
            steps: Vec::with_capacity(capacity),
            rows: Vec::with_capacity(2 * capacity * rows_each),
            added: Vec::with_capacity(2 * capacity * added_each),
            pushed: 0,
            capacity,
            rows_each,
            added_each,
        }
    }

    pub(super) fn is_full(&self) -> bool {
        self.steps.len() == self.capacity
    }

    /// Whether the fields agree with each other, as they must after they are restored.
    pub(super) fn is_whole(&self) -> bool {
        let views = 2 * self.steps.len();
        self.steps.len() as u64 == self.pushed.min(self.capacity as u64)
            && self.pushed < u64::MAX / 2
            && self.rows.len() == views * self.rows_each
            && self.added.len() == views * self.added_each
    }

    pub(super) fn push(&mut self, experience: Experience<'_>) {
        fn put<T: Copy>(ring: &mut Vec<T>, position: usize, items: &[T]) {
            match ring.get_mut(position * items.len()..(position + 1) * items.len()) {
                Some(oldest) => oldest.copy_from_slice(items),
                None => ring.extend(items),
            }
        }
        let Experience { state, action, reward, next } = experience;
        let position = (self.pushed % self.capacity as u64) as usize;
        self.pushed += 1;
        put(&mut self.steps, position, &[(action, reward, next.is_none())]);
        for (side, view) in [state, next.unwrap_or(state)].into_iter().enumerate() {
            put(&mut self.rows, 2 * position + side, view.rows);
            put(&mut self.added, 2 * position + side, view.added);
        }
    }

    /// One of the transitions, uniformly.
    #[inline(always)]
    pub(super) fn sample(&self, rows_each: usize, rng: &mut Rng) -> Experience<'_> {
        let position = rng.below(self.steps.len());
        let view = |side: usize| View {
            rows: &self.rows[(2 * position + side) * rows_each..][..rows_each],
            added: &self.added[(2 * position + side) * self.added_each..][..self.added_each],
        };
        let (action, reward, terminated) = self.steps[position];
        Experience { state: view(0), action, reward, next: (!terminated).then(|| view(1)) }
    }
}
