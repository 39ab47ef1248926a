#[cfg(feature = "parallel")]
use rayon::prelude::*;

use crate::{Error, states};

/// A potential Φ(s, a), or Φ(s) if it has one action. It never changes, so runs can share it.
pub trait Potential: Send + Sync {
    /// The number of values in a state.
    fn state_dim(&self) -> usize;

    /// The number of values that a lookup gives: 1 for a state potential.
    fn actions(&self) -> usize;

    /// Writes Φ(`state`, a) for every action a, without allocating or checking.
    ///
    /// The slices must have the lengths above. The numbers in `state` may be anything, NaN too.
    fn write(&self, state: &[f64], values: &mut [f64]);

    /// Φ(`state`, a) for every action a.
    ///
    /// # Errors
    /// If the state has the wrong dimension, or is not finite.
    fn lookup(&self, state: &[f64]) -> Result<Vec<f64>, Error> {
        if state.len() != self.state_dim() {
            return Err(Error::StateDimension { found: state.len(), expected: self.state_dim() });
        }
        self.lookup_batch(state)
    }

    /// A row of [`lookup`](Self::lookup) for each row of the row-major `states`.
    /// With the `parallel` feature, a large batch uses all cores.
    ///
    /// # Errors
    /// If the states are not whole rows, or are not finite.
    fn lookup_batch(&self, states: &[f64]) -> Result<Vec<f64>, Error> {
        let (state_dim, actions) = (self.state_dim(), self.actions());
        let mut values = vec![0.0; states::count(states, state_dim)? * actions];
        if values.is_empty() {
            return Ok(values);
        }
        let write_rows = |(states, values): (&[f64], &mut [f64])| {
            for (state, values) in states.chunks(state_dim).zip(values.chunks_mut(actions)) {
                self.write(state, values);
            }
        };
        #[cfg(feature = "parallel")]
        {
            // Fewer lookups than this take less time than waking a thread.
            const ROWS: usize = 256;
            if states.len() > ROWS * state_dim {
                states
                    .par_chunks(ROWS * state_dim)
                    .zip(values.par_chunks_mut(ROWS * actions))
                    .for_each(write_rows);
                return Ok(values);
            }
        }
        write_rows((states, &mut values));
        Ok(values)
    }
}

/// The state potential Φ(s) = `potential(s)`.
pub fn state_potential(
    state_dim: usize,
    potential: impl Fn(&[f64]) -> f64 + Send + Sync,
) -> impl Potential {
    state_action_potential(state_dim, 1, move |state, _| potential(state))
}

/// The state-action potential Φ(s, a) = `potential(s, a)`.
pub fn state_action_potential(
    state_dim: usize,
    actions: usize,
    potential: impl Fn(&[f64], usize) -> f64 + Send + Sync,
) -> impl Potential {
    Closure { state_dim, actions, potential }
}

struct Closure<F> {
    state_dim: usize,
    actions: usize,
    potential: F,
}

impl<F: Fn(&[f64], usize) -> f64 + Send + Sync> Potential for Closure<F> {
    fn state_dim(&self) -> usize {
        self.state_dim
    }

    fn actions(&self) -> usize {
        self.actions
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        for (action, value) in values.iter_mut().enumerate() {
            *value = (self.potential)(state, action);
        }
    }
}
