use crate::{Covariance, Error, Index, Potential, states};

/// The Gaussian similarity to a demonstration, of Brys et al. (2015).
///
/// Φ(s, a) is the largest exp(−½ (s − sᵈ)ᵀ Σ⁻¹ (s − sᵈ)) over the states sᵈ in which a was
/// demonstrated, to within 10⁻⁶. It is exactly 1 on a demonstrated pair, and 0 for an action
/// that was never shown or a state that is not finite.
#[derive(Clone, Debug)]
pub struct Similarity {
    state_dim: usize,
    indices: Vec<Index>,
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
        const MOST_ACTIONS: usize = 1 << 20;
        let count = states::count_demonstrated(states, state_dim)?;
        states::check_fit("covariance", covariance.dim(), state_dim)?;
        if actions.len() != count {
            return Err(Error::Unpaired { states: count, actions: actions.len() });
        }
        if action_count > MOST_ACTIONS {
            return Err(Error::TooMany {
                what: "actions",
                found: action_count,
                limit: MOST_ACTIONS,
            });
        }
        if let Some(state) = actions.iter().position(|&action| action >= action_count) {
            return Err(Error::ActionOutOfRange { state, action: actions[state], action_count });
        }
        let mut groups = vec![Vec::new(); action_count];
        for (state, &action) in states.chunks(state_dim).zip(actions) {
            groups[action].extend_from_slice(state);
        }
        Ok(Self {
            state_dim,
            indices: groups
                .into_iter()
                .map(|points| Index::whitened(points, state_dim, covariance))
                .collect(),
        })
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
        self.state_dim
    }

    fn actions(&self) -> usize {
        self.indices.len()
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        for (index, value) in self.indices.iter().zip(values) {
            *value = (-0.5 * index.nearest(state).squared_distance).exp();
        }
    }
}
