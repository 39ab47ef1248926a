//! Checks on row-major states.

use crate::Error;

/// The number of states, if they are whole and finite.
pub(crate) fn count(states: &[f64], state_dim: usize) -> Result<usize, Error> {
    if state_dim == 0 {
        return Err(Error::NoDimensions);
    }
    if !states.len().is_multiple_of(state_dim) {
        return Err(Error::PartialState { values: states.len(), state_dim });
    }
    // A sum is much quicker than a search, and is finite only if every value is.
    if !states.iter().copied().fold(0.0, f64::algebraic_add).is_finite()
        && let Some(at) = states.iter().position(|value| !value.is_finite())
    {
        return Err(Error::NotFinite {
            state: at / state_dim,
            dimension: at % state_dim,
            value: states[at],
        });
    }
    Ok(states.len() / state_dim)
}

/// The number of states, if they can also be indexed.
pub(crate) fn count_demonstrated(states: &[f64], state_dim: usize) -> Result<usize, Error> {
    const LIMIT: usize = 1 << 30;
    match count(states, state_dim)? {
        0 => Err(Error::Empty),
        found if found > LIMIT => Err(Error::TooMany { what: "states", found, limit: LIMIT }),
        found => Ok(found),
    }
}

/// The number of states, if they can be indexed and each has one action in range.
pub(crate) fn count_pairs(
    states: &[f64],
    state_dim: usize,
    actions: &[usize],
    action_count: usize,
) -> Result<usize, Error> {
    const MOST_ACTIONS: usize = 1 << 20;
    let count = count_demonstrated(states, state_dim)?;
    if actions.len() != count {
        return Err(Error::Unpaired { states: count, actions: actions.len() });
    }
    if action_count > MOST_ACTIONS {
        return Err(Error::TooMany { what: "actions", found: action_count, limit: MOST_ACTIONS });
    }
    if let Some(state) = actions.iter().position(|&action| action >= action_count) {
        return Err(Error::ActionOutOfRange { state, action: actions[state], action_count });
    }
    Ok(count)
}

/// Checks that a covariance or metric of dimension `found` (`None` is any) fits the states.
pub(crate) fn check_fit(
    what: &'static str,
    found: Option<usize>,
    state_dim: usize,
) -> Result<(), Error> {
    match found {
        _ if state_dim == 0 => Err(Error::NoDimensions),
        Some(found) if found != state_dim => {
            Err(Error::Dimensions { what, found, expected: state_dim })
        }
        _ => Ok(()),
    }
}
