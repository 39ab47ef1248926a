//! Whole numbers that are written as one-hot vectors, as Gymnasium's `flatten` writes them.

use demoshape_core::demonstrations::Invalid;
use demoshape_core::{Demonstrations, Dimension, Episode, Spec};

use crate::finding::{Code, Finding};

/// The place of the one 1 among zeros.
pub fn hot(row: &[f64]) -> Option<usize> {
    let ones = row.iter().filter(|&&value| value != 0.0).count();
    row.iter().position(|&value| value == 1.0).filter(|_| ones == 1)
}

fn values(dimension: &Dimension) -> usize {
    (dimension.high - dimension.low + 1.0) as usize
}

/// The number of values in a one-hot state of the task, if it has such states.
pub fn one_hot_width(spec: &Spec) -> Option<usize> {
    let width = spec.dimensions().iter().map(values).fold(0, usize::saturating_add);
    (spec.is_discrete() && width > spec.state_dim()).then_some(width)
}

/// Makes the task's own states of states that are all one-hot.
pub(crate) fn decode(all: &mut Demonstrations, spec: &Spec) -> Result<Option<Finding>, Invalid> {
    if Some(all.state_dim()) != one_hot_width(spec) {
        return Ok(None);
    }
    let decode = |Episode { mut states, .. }| {
        let dimensions = spec.dimensions().iter().cycle();
        let parts = dimensions.map_while(|it| Some((it.low, states.split_off(..values(it))?)));
        parts.map(|(low, part)| Some(low + hot(part)? as f64)).collect::<Option<Vec<_>>>()
    };
    let Some(decoded) = all.episodes().map(decode).collect::<Option<Vec<_>>>() else {
        return Ok(None);
    };
    let episodes = all.episodes().zip(&decoded).map(|(it, states)| Episode { states, ..it });
    *all = Demonstrations::from_episodes(spec.state_dim(), episodes)?;
    let message = format!("the states were one-hot, and are now those of {}", spec.name());
    Ok(Some(Finding::repaired(Code::Renumbered, message)))
}
