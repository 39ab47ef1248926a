use nalgebra::DMatrix;

use crate::{Error, Potential, states};

/// The share of demonstrated actions that the fit is prepared to put down to chance.
const NOISE: f64 = 0.3;
const RIDGE: f64 = 0.1;
const ITERATIONS: usize = 60;

/// More pairs than this add nothing to a linear fit, and are thinned evenly.
const MOST_PAIRS: usize = 2048;

/// The largest shortfall, in typical shortfalls. Far from the demonstrations the fit is only an
/// extrapolation, which experience must be able to overrule.
const CAP: f64 = 1.5;

/// Which action the demonstrator meant, with its slips averaged out.
///
/// A linear softmax policy is fitted to the demonstrated pairs, as a mixture with random actions.
/// Φ(s, a) is minus the shortfall of a's logit from the best, in units of the mean shortfall over
/// the demonstrated states. It is 0 for the advised action, and never under −1.5.
#[derive(Clone, Debug)]
pub struct Advice {
    means: Vec<f64>,
    /// A column for each action: a weight for each value less its mean, and then a constant.
    weights: DMatrix<f64>,
}

impl Advice {
    /// The advice of row-major `states`, and of the action taken from each. `scales` gives each
    /// dimension's range; an infinite one leaves the dimension out.
    ///
    /// # Errors
    /// If the states are empty or not finite, an action is out of range, or the sizes disagree.
    pub fn new(
        states: &[f64],
        scales: &[f64],
        actions: &[usize],
        action_count: usize,
    ) -> Result<Self, Error> {
        let state_dim = scales.len();
        let stride =
            states::count_pairs(states, state_dim, actions, action_count)?.div_ceil(MOST_PAIRS);
        let actions: Vec<usize> = actions.iter().copied().step_by(stride).collect();
        let rows = states
            .chunks(state_dim)
            .step_by(stride)
            .flat_map(|state| state.iter().copied().chain([1.0]));
        let mut inputs = DMatrix::from_row_iterator(actions.len(), state_dim + 1, rows);

        let (mut means, mut factors) = (Vec::new(), Vec::new());
        for (mut column, scale) in inputs.column_iter_mut().zip(scales) {
            // A dimension that hardly varies here may still vary in the task, and must not dominate.
            let (mean, factor) =
                (column.mean(), (column.variance() + (0.02 * scale).powi(2)).sqrt().recip());
            let factor = if factor.is_finite() { factor } else { 0.0 };
            column.apply(|value| *value = (*value - mean) * factor);
            means.push(mean);
            factors.push(factor);
        }

        let mut weights = fit(&inputs, &actions, action_count).ok_or(Error::NotPositiveDefinite)?;
        let logits = &inputs * &weights;
        let shortfalls: f64 =
            logits.row_iter().map(|row| row.max() * action_count as f64 - row.sum()).sum();
        // The floor keeps a fit that found nothing from being magnified into firm advice.
        weights /= shortfalls / (actions.len() * (action_count - 1).max(1)) as f64 + 0.1;
        for (mut row, factor) in weights.row_iter_mut().zip(factors) {
            row *= factor;
        }
        Ok(Self { means, weights })
    }
}

/// Maximises Σ log((1 − NOISE) · softmax(xW)ₐ + NOISE / actions) − ½ RIDGE |W|², by Nesterov's
/// method under Böhning's (1992) bound ½XᵀX on the curvature, which needs no step size.
fn fit(inputs: &DMatrix<f64>, actions: &[usize], action_count: usize) -> Option<DMatrix<f64>> {
    let (size, transposed) = (inputs.ncols(), inputs.transpose());
    let curvature =
        (&transposed * inputs * 0.5 + DMatrix::identity(size, size) * RIDGE).cholesky()?;
    let mut weights = DMatrix::zeros(size, action_count);
    let mut previous = weights.clone();
    for iteration in 0..ITERATIONS {
        let ahead =
            &weights + (&weights - &previous) * (iteration as f64 / (iteration as f64 + 3.0));
        let mut errors = inputs * &ahead;
        for (mut row, &action) in errors.row_iter_mut().zip(actions) {
            let best = row.max();
            row.apply(|logit| *logit = (*logit - best).exp());
            row /= row.sum();
            let meant = (1.0 - NOISE) * row[action];
            row[action] -= 1.0;
            row *= meant / (meant + NOISE / action_count as f64);
        }
        let step = curvature.solve(&(&transposed * errors + &ahead * RIDGE));
        previous = std::mem::replace(&mut weights, ahead - step);
    }
    Some(weights)
}

impl Potential for Advice {
    fn state_dim(&self) -> usize {
        self.means.len()
    }

    fn actions(&self) -> usize {
        self.weights.ncols()
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        for (value, weights) in
            values.iter_mut().zip(self.weights.as_slice().chunks(self.means.len() + 1))
        {
            let inputs =
                state.iter().zip(&self.means).map(|(value, mean)| value - mean).chain([1.0]);
            *value = inputs.zip(weights).map(|(input, weight)| input * weight).sum();
        }
        let best = values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        values.iter_mut().for_each(|value| *value = (*value - best).max(-CAP));
    }
}
