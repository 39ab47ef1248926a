//! What the numbers alone suggest, where a replay cannot tell.

use demoshape_core::{Spec, Status};

use super::{Code, Finding};
use crate::{Demonstrations, Episode, Result};

/// How many steps are looked at.
const SAMPLE: usize = 20_000;

/// The first states that have another after them, each with that one.
fn links(demonstrations: &Demonstrations) -> Vec<(&[f64], &[f64])> {
    let width = demonstrations.state_dim();
    let pairs = demonstrations.episodes().flat_map(|e| e.states.windows(2 * width).step_by(width));
    pairs.take(SAMPLE).map(|pair| pair.split_at(width)).collect()
}

/// Whether each state is about as far from the next as from any other, in every dimension.
pub(super) fn looks_shuffled(demonstrations: &Demonstrations) -> bool {
    let links = links(demonstrations);
    let count = links.len() as f64;
    // The mean square step, over twice the variance: 1 if the order is random, near 0 on a path.
    let mut roughness = (0..demonstrations.state_dim())
        .filter(|&at| links.iter().any(|(from, _)| from[at] != links[0].0[at]))
        .map(|at| {
            let mean = links.iter().map(|(from, _)| from[at]).sum::<f64>() / count;
            let spread: f64 = links.iter().map(|(from, _)| (from[at] - mean).powi(2)).sum();
            links.iter().map(|(from, to)| (to[at] - from[at]).powi(2)).sum::<f64>() / (2.0 * spread)
        })
        .peekable();
    let least = (1.0 - 3.0 / count.sqrt()).clamp(0.6, 0.85);
    links.len() >= 30 && roughness.peek().is_some() && roughness.all(|ratio| ratio > least)
}

/// Whether a rough path is suspect. Among whole numbers, which may be ids, a true episode can be
/// as rough as a shuffle, so it is suspect only if nothing else speaks for it.
pub(super) fn could_be_pairs(demonstrations: &Demonstrations, spec: Option<&Spec>) -> bool {
    demonstrations.states().iter().take(SAMPLE).any(|value| value.fract() != 0.0)
        || demonstrations.episodes().map(|episode| episode.end).eq([None])
            && spec.is_none_or(|spec| demonstrations.steps() > spec.horizon())
}

/// Whether the states stand in sorted order, as in a table of a policy.
pub(super) fn looks_sorted(demonstrations: &Demonstrations) -> bool {
    let links = links(demonstrations);
    links.len() >= 10 && demonstrations.episodes().len() == 1 && links.iter().all(|(a, b)| a <= b)
}

/// Each state with its action, as an episode of its own.
pub(super) fn as_pairs(demonstrations: &Demonstrations) -> Result<Demonstrations> {
    let width = demonstrations.state_dim();
    Ok(demonstrations.with_episodes(demonstrations.episodes().flat_map(|episode| {
        let paid = episode.rewards.map(<[_]>::len);
        let steps = episode.action_count().or(paid).unwrap_or(0);
        (0..episode.states.len() / width).map(move |row| {
            let pair = episode.part(row..row + 1, row.min(steps)..steps.min(row + 1), width);
            Episode { end: None, seed: None, ..pair }
        })
    }))?)
}

/// Reports a lone episode that is longer than the task allows, or that leaps back to its start.
pub(super) fn unmarked_episodes(
    demonstrations: &Demonstrations,
    spec: Option<&Spec>,
) -> Option<Finding> {
    if demonstrations.episodes().len() > 1 {
        return None;
    }
    let links = links(demonstrations);
    let first = links.first()?.0;
    let scales: Vec<_> = (0..first.len())
        .map(|at| {
            let mut steps: Vec<_> =
                links.iter().map(|(from, to)| (to[at] - from[at]).abs()).collect();
            let usual = *steps.select_nth_unstable_by(links.len() * 9 / 10, f64::total_cmp).1;
            let reach = links.iter().map(|(_, to)| (to[at] - first[at]).abs()).fold(0.0, f64::max);
            (usual, reach)
        })
        .collect();
    let leaps_back = |(from, to): &&(&[f64], &[f64])| {
        let mut scales = scales.iter().enumerate();
        scales
            .clone()
            .any(|(at, &(usual, _))| usual > 0.0 && (to[at] - from[at]).abs() > 8.0 * usual)
            && scales.all(|(at, (_, reach))| (to[at] - first[at]).abs() <= 0.4 * reach)
    };
    let steps = demonstrations.steps();
    let sign = match spec.filter(|spec| steps > spec.horizon() + 1) {
        Some(spec) => format!("has {steps} steps, and {} allows {}", spec.name(), spec.horizon()),
        None => {
            let row = links.iter().position(|link| leaps_back(&link))?;
            format!("leaps back near its first state at step {}", row + 1)
        }
    };
    let message = format!("this may be several episodes with no marks: the only one {sign}");
    Some(Finding::noted(Code::UnmarkedEpisodes, message))
}

/// Reports episodes that are marked terminal at the task's limit or, with no task, at a round
/// length that none exceeds.
pub(super) fn time_limits(demonstrations: &Demonstrations, spec: Option<&Spec>) -> Option<Finding> {
    let steps = |episode: &Episode<'_>| episode.steps(demonstrations.state_dim());
    let longest = demonstrations.episodes().map(|episode| steps(&episode)).max()?;
    let limit = spec.map_or(longest, Spec::horizon);
    let at_limit = demonstrations.episodes().filter(|episode| steps(episode) == limit);
    let count = at_limit.filter(|episode| episode.end == Some(Status::Terminated)).count();
    let is_likely =
        if spec.is_some() { count > 0 } else { count > 1 && limit > 0 && limit.is_multiple_of(50) };
    is_likely.then(|| {
        let message = format!(
            "{count} of the episodes are marked terminal after exactly {limit} steps, \
             which looks like a time limit"
        );
        Finding::noted(Code::TimeLimitAsTerminal, message)
    })
}
