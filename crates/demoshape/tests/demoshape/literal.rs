//! Watkins' Q(λ) on r + F, as a textbook has it: every trace is visited at every step. It shares
//! nothing with the product's learner or shaping, and takes only its features from outside.

use demoshape::agents::{Features, Settings};
use demoshape::{Status, Transition};

#[derive(Clone, Copy, Default)]
struct Entry {
    weight: f64,
    /// The eligibility, times the step size of the visit that set it.
    trace: f64,
    visits: f64,
}

pub(crate) struct Literal<F> {
    features: F,
    settings: Settings,
    potentials: Vec<Vec<f64>>,
    /// By feature and action.
    entries: Vec<Vec<Entry>>,
}

impl<F: Features> Literal<F> {
    /// A learner shaped by Φ(s, a) = `potentials[s][a]`.
    pub(crate) fn new(features: F, settings: Settings, potentials: Vec<Vec<f64>>) -> Self {
        let first =
            Entry { weight: settings.initial / features.active() as f64, ..Entry::default() };
        let entries = vec![vec![first; potentials[0].len()]; features.count() as usize];
        Self { features, settings, potentials, entries }
    }

    fn active(&self, state: &[f64]) -> Vec<usize> {
        let mut indices = vec![0; self.features.active()];
        self.features.write(state, &mut indices);
        indices.into_iter().map(|index| index as usize).collect()
    }

    /// Q̂(s, a).
    pub(crate) fn learned(&self, state: &[f64], action: usize) -> f64 {
        self.active(state).iter().map(|&feature| self.entries[feature][action].weight).sum()
    }

    /// Φ(s, a).
    fn potential(&self, state: &[f64], action: usize) -> f64 {
        self.potentials[state[0] as usize][action]
    }

    /// Q̂(s, a) + Φ(s, a).
    pub(crate) fn value(&self, state: &[f64], action: usize) -> f64 {
        self.learned(state, action) + self.potential(state, action)
    }

    fn best(&self, state: &[f64]) -> usize {
        let actions = 0..self.potentials[0].len();
        actions.max_by(|&a, &b| self.value(state, a).total_cmp(&self.value(state, b))).unwrap()
    }

    pub(crate) fn is_greedy(&self, state: &[f64], action: usize) -> bool {
        self.value(state, action) >= self.value(state, self.best(state))
    }

    pub(crate) fn learn(&mut self, step: &Transition<'_>) {
        let Settings { alpha, alpha_decay, gamma, lambda, sharing, .. } = self.settings;
        let Transition { state, action, reward, next, status, time } = *step;
        if time == 0 || !self.is_greedy(state, action) {
            self.entries.iter_mut().flatten().for_each(|entry| entry.trace = 0.0);
        }

        let (next_potential, next_value) = match status {
            Status::Terminated => (0.0, 0.0),
            _ => (self.potential(next, self.best(next)), self.learned(next, self.best(next))),
        };
        let bonus = gamma * next_potential - self.potential(state, action);
        let error = reward + bonus + gamma * next_value - self.learned(state, action);

        for feature in self.active(state) {
            let row = &mut self.entries[feature];
            let fall = (1.0 + alpha_decay * row[action].visits).powf(0.75);
            let step_size = alpha / fall / self.features.active() as f64;
            row.iter_mut().for_each(|entry| entry.trace = sharing * step_size);
            row[action].trace = step_size;
            row[action].visits += 1.0;
        }
        for entry in self.entries.iter_mut().flatten() {
            entry.weight += error * entry.trace;
            entry.trace *= gamma * lambda;
        }
    }
}
