use crate::index::Forest;
use crate::{Covariance, Error, Potential, states};

/// The most by which a lookup differs from the definition.
const TOLERANCE: f64 = 1e-6;

/// Beyond this squared distance the similarity is too small for an `f64`.
const REACH: f64 = 1500.0;

/// The Gaussian similarity to a demonstration, of Brys et al. (2015).
///
/// Φ(s, a) is the largest exp(−½ (s − sᵈ)ᵀ Σ⁻¹ (s − sᵈ)) over the states sᵈ in which a was
/// demonstrated, to within 10⁻⁶. It is exactly 1 on a demonstrated pair, and 0 for an action
/// that was never shown or a state that is not finite.
#[derive(Clone, Debug)]
pub struct Similarity {
    pub(crate) forest: Forest,
}

impl Similarity {
    /// The state-action potential of row-major `states`, and of the action taken from each.
    ///
    /// # Errors
    /// If the states are empty or not finite, an action is out of range, or the sizes disagree.
    pub fn new(
        states: &[f64],
        state_dim: usize,
        actions: &[usize],
        action_count: usize,
        covariance: &Covariance,
    ) -> Result<Self, Error> {
        states::count_pairs(states, state_dim, actions, action_count)?;
        states::check_fit("covariance", covariance.dim(), state_dim)?;
        let mut groups = vec![Vec::new(); action_count];
        for (row, &action) in (0..).zip(actions) {
            groups[action].push(row);
        }
        Ok(Self { forest: Forest::new(states, state_dim, &groups, covariance) })
    }

    /// The state potential: the similarity to the nearest of the row-major `states`.
    ///
    /// # Errors
    /// If the states are empty or not finite, or the sizes disagree.
    pub fn of_states(
        states: &[f64],
        state_dim: usize,
        covariance: &Covariance,
    ) -> Result<Self, Error> {
        Self::new(states, state_dim, &vec![0; states.len() / state_dim.max(1)], 1, covariance)
    }
}

impl Potential for Similarity {
    fn state_dim(&self) -> usize {
        self.forest.dim()
    }

    fn actions(&self) -> usize {
        self.forest.groups()
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        let slack = self.forest.estimate(state, REACH, values);
        // The slope of exp(−½r²) is at most 0.607, and r times the slope at most 0.736.
        let always_close = 0.61 * slack.absolute + 0.74 * slack.relative < TOLERANCE;
        for (action, value) in values.iter_mut().enumerate() {
            let estimate = *value;
            *value = gaussian(estimate);
            // Φ is off by at most e^(error / 2) − 1 of itself: under 0.51 × error, if that is small.
            let close = || {
                let error = slack.error(estimate);
                error < 0.05 && 0.51 * error * *value < TOLERANCE
            };
            if !(always_close || close()) {
                *value = gaussian(self.forest.nearest(state, action, estimate).squared_distance);
            }
        }
    }
}

fn gaussian(squared_distance: f64) -> f64 {
    (-0.5 * squared_distance).exp()
}
