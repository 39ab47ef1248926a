//! Advice for tiles: a linear fit, or the nearest demonstrated action where that predicts better.

use std::sync::Arc;

use demoshape_core::Dimension;
use demoshape_potentials::{Advice, Potential};

use super::demonstrated::{Demonstrated, pairs, scales};
use super::shown::Shown;

/// The share of held-out actions that the nearest state must predict. Below it, following the
/// nearest state copies the demonstrator's slips, or strays where nothing was shown.
const LEAST_ACCURACY: f64 = 0.9;

const MOST_FOLDS: usize = 5;

/// Makes advice for a task.
#[derive(Clone, Copy)]
pub(super) struct Advisor<'a> {
    pub(super) dimensions: &'a [Dimension],
    pub(super) actions: usize,
}

impl Advisor<'_> {
    pub(super) fn linear<'a>(
        self,
        pairs: impl Iterator<Item = (&'a [f64], usize)>,
    ) -> Option<Arc<dyn Potential>> {
        let (states, taken): (Vec<&[f64]>, Vec<usize>) = pairs.unzip();
        let scales = scales(self.dimensions, f64::INFINITY);
        Some(Arc::new(Advice::new(&states.concat(), &scales, &taken, self.actions).ok()?))
    }

    /// The nearest demonstrated action, if it predicts held-out episodes well, and better than a
    /// linear fit does.
    pub(super) fn nearest(self, episodes: &[&Demonstrated]) -> Option<Arc<dyn Potential>> {
        let state_dim = self.dimensions.len();
        let linear = |episodes: &[&Demonstrated]| self.linear(pairs(episodes, state_dim));
        let shown = |episodes: &[&Demonstrated]| -> Option<Arc<dyn Potential>> {
            Some(Arc::new(Shown::new(pairs(episodes, state_dim), self.dimensions, self.actions)?))
        };
        let accuracy = self.accuracy(episodes, shown)?;
        let is_better = accuracy >= LEAST_ACCURACY && accuracy > self.accuracy(episodes, linear)?;
        is_better.then(|| shown(episodes))?
    }

    /// The share of the episodes' actions that are advised by what `fit` makes of the other episodes.
    fn accuracy(
        self,
        episodes: &[&Demonstrated],
        fit: impl Fn(&[&Demonstrated]) -> Option<Arc<dyn Potential>>,
    ) -> Option<f64> {
        let (folds, mut values) = (episodes.len().min(MOST_FOLDS), vec![0.0; self.actions]);
        let (mut advised, mut all) = (0.0, 0.0);
        for fold in 0..folds {
            let [seen, held_out] = [false, true].map(|is_held_out| -> Vec<&Demonstrated> {
                let numbers = (0..episodes.len()).filter(|it| (it % folds == fold) == is_held_out);
                numbers.map(|number| episodes[number]).collect()
            });
            let advice = fit(&seen)?;
            for (state, action) in pairs(&held_out, self.dimensions.len()) {
                advice.write(state, &mut values);
                advised += f64::from(values[action] == 0.0);
                all += 1.0;
            }
        }
        Some(advised / all)
    }
}
