//! The actions behind a demonstration that has only states.
//!
//! We fit s′ − s = drift(s) + effect(a) to the survey, and label a demonstrated step with the action
//! that explains it clearly best. A step far from all that is known is left alone, but each round's
//! labels join the fit, so that it spreads outwards along the demonstration.

use demoshape_core::Dimension;
use nalgebra::{DMatrix, DVector};

const ROUNDS: usize = 6;

/// The leverage past which a prediction is extrapolation.
const REACH: f64 = 10.0;

/// How much worse the second-best action must fit, in squared standard errors of this step.
const MARGIN: f64 = 6.0;

/// A larger model cannot be fitted from a survey.
const MOST_TERMS: usize = 256;

/// A state, the action taken from it if that is known, and the next state.
pub(super) type Step<'a> = (&'a [f64], Option<usize>, &'a [f64]);

/// Fills in the actions that it can be sure of.
pub(super) fn infer_actions(
    steps: &mut [Step<'_>],
    dimensions: &[Dimension],
    actions: usize,
) -> Option<()> {
    let (state_dim, origin) = (dimensions.len(), steps.first()?.0);
    // The drift is a polynomial in each dimension, of a degree that a survey can pay for.
    let degree = (18 / state_dim).clamp(3, 5);
    let terms = Some(degree * state_dim + actions).filter(|&terms| terms <= MOST_TERMS)?;
    let inputs = |state: &[f64], action: usize| {
        let scaled = |i: usize| {
            2.0 * (state[i] - origin[i]) / (dimensions[i].high - dimensions[i].low).max(1e-9)
        };
        DVector::from_fn(terms, |term, _| match term.checked_sub(degree * state_dim) {
            None => scaled(term % state_dim).powi(1 + (term / state_dim) as i32),
            Some(other) => f64::from(other == action),
        })
    };
    let change =
        |state: &[f64], next: &[f64]| DVector::from_fn(state_dim, |i, _| next[i] - state[i]);

    for _ in 0..ROUNDS {
        let known = steps.iter().filter_map(|&(state, action, next)| {
            Some((inputs(state, action?), change(state, next)))
        });
        let (x, y): (Vec<_>, Vec<_>) = known.unzip();
        let (x, y) = (DMatrix::from_columns(&x), DMatrix::from_columns(&y));
        let precision =
            (&x * x.transpose() + DMatrix::identity(terms, terms) * 1e-4).cholesky()?.inverse();
        let model = &y * x.transpose() * &precision;
        // The floor keeps a dimension that the model fits exactly from deciding alone.
        let variances = (&model * &x - &y).column_variance() + y.column_variance() * 0.01;

        for (state, label, next) in steps.iter_mut().filter(|step| step.1.is_none()) {
            let misfit = |action| {
                let errors = &model * inputs(state, action) - change(state, next);
                errors
                    .iter()
                    .zip(&variances)
                    .map(|(error, variance)| error * error / (variance + 1e-18))
                    .sum::<f64>()
            };
            let mut misfits: Vec<(f64, usize)> =
                (0..actions).map(|action| (misfit(action), action)).collect();
            misfits.sort_by(|a, b| a.0.total_cmp(&b.0));
            let ((best, action), (second, _)) = (misfits[0], *misfits.get(1)?);
            let input = inputs(state, action);
            if second > best * (1.0 + MARGIN / state_dim as f64)
                && input.dot(&(&precision * &input)) < REACH
            {
                *label = Some(action);
            }
        }
    }
    Some(())
}
