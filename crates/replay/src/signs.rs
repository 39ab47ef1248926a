//! What the numbers alone suggest, where a replay cannot tell.

use demoshape_core::demonstrations::Invalid;
use demoshape_core::{Demonstrations, Episode, Spec, Status};

use crate::finding::{Code, Finding};

/// How many steps are looked at.
const SAMPLE: usize = 20_000;

/// The first states that have another after them, each with that one.
fn links(demonstrations: &Demonstrations) -> Vec<(&[f64], &[f64])> {
    let width = demonstrations.state_dim();
    let pairs = demonstrations.episodes().flat_map(|e| e.states.windows(2 * width).step_by(width));
    pairs.take(SAMPLE).map(|pair| pair.split_at(width)).collect()
}

/// Whether each state is about as far from the next as from any other, in every dimension.
pub(crate) fn looks_shuffled(demonstrations: &Demonstrations) -> bool {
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
pub(crate) fn could_be_pairs(demonstrations: &Demonstrations, spec: Option<&Spec>) -> bool {
    demonstrations.states().iter().take(SAMPLE).any(|value| value.fract() != 0.0)
        || demonstrations.episodes().map(|episode| episode.end).eq([None])
            && spec.is_none_or(|spec| demonstrations.steps() > spec.horizon())
}

/// Whether episodes are cut, and just where the task cuts them. A shuffle would have moved those marks.
pub(crate) fn keeps_time(all: &Demonstrations, spec: &Spec) -> bool {
    let mut cut = all.episodes().filter(|it| it.end == Some(Status::Truncated)).peekable();
    cut.peek().is_some() && cut.all(|it| it.steps(all.state_dim()) == spec.horizon())
}

/// Whether the states stand in sorted order, as in a table of a policy.
pub(crate) fn looks_sorted(demonstrations: &Demonstrations) -> bool {
    let links = links(demonstrations);
    links.len() >= 10 && demonstrations.episodes().len() == 1 && links.iter().all(|(a, b)| a <= b)
}

/// Each state with its action, as an episode of its own.
pub(crate) fn as_pairs(demonstrations: &Demonstrations) -> Result<Demonstrations, Invalid> {
    let width = demonstrations.state_dim();
    demonstrations.with_episodes(demonstrations.episodes().flat_map(|episode| {
        let paid = episode.rewards.map(<[_]>::len);
        let steps = episode.action_count().or(paid).unwrap_or(0);
        (0..episode.states.len() / width).map(move |row| {
            let pair = episode.part(row..row + 1, row.min(steps)..steps.min(row + 1), width);
            Episode { end: None, seed: None, ..pair }
        })
    }))
}

/// Reports an episode that may be several: it is longer than the task allows, it leaps back to
/// its start, or nothing at all shows where it ends.
pub(crate) fn unmarked_episodes(all: &Demonstrations, spec: Option<&Spec>) -> Option<Finding> {
    let (width, links) = (all.state_dim(), links(all));
    let first = links.first()?.0;
    let scales = Vec::from_iter((0..width).map(|at| {
        let mut steps = Vec::from_iter(links.iter().map(|(from, to)| (to[at] - from[at]).abs()));
        let usual = *steps.select_nth_unstable_by(links.len() * 9 / 10, f64::total_cmp).1;
        let reach = links.iter().map(|(_, to)| (to[at] - first[at]).abs()).fold(0.0, f64::max);
        (usual, reach)
    }));
    let is_alone = all.episodes().len() == 1;
    let is_whole = links.iter().all(|(_, to)| to.iter().all(|value| value.fract() == 0.0));
    let leaps_back = |pair: &[f64]| {
        let (from, to) = pair.split_at(width);
        let leaps =
            |&at: &usize| scales[at].0 > 0.0 && (to[at] - from[at]).abs() > 8.0 * scales[at].0;
        // Where a file has marks, one value that leaps is more likely a bounce or a fall.
        (0..width).filter(leaps).count() >= if is_alone { 1 } else { 2 }
            && (0..width).all(|at| (to[at] - first[at]).abs() <= 0.4 * scales[at].1)
    };
    let mut left = SAMPLE;
    let sign = all.episodes().enumerate().find_map(|(index, episode)| {
        let steps = episode.steps(width);
        let mut pairs = episode.states.windows(2 * width).step_by(width).take(left);
        left = left.saturating_sub(steps);
        if let Some(spec) = spec.filter(|spec| is_alone && steps > spec.horizon() + 1) {
            Some(format!(
                "the only one has {steps} steps, and {} allows {}",
                spec.name(),
                spec.horizon()
            ))
        } else if let Some(row) = pairs.position(leaps_back).filter(|_| is_alone || !is_whole) {
            Some(format!("episode {index} leaps back near the first state at step {}", row + 1))
        } else {
            let is_unclear = is_alone && is_whole && episode.end.is_none() && steps >= 10;
            is_unclear
                .then(|| format!("nothing shows an end, so all {steps} steps are read as one"))
        }
    })?;
    let message = format!(
        "some episodes may have no marks: {sign}. \
         Add a column `episode` or `done`, or name one with --columns"
    );
    Some(Finding::noted(Code::UnmarkedEpisodes, message))
}

/// Reports episodes that are marked terminal at the task's limit or, with no task, at a round
/// length that none exceeds.
pub(crate) fn time_limits(demonstrations: &Demonstrations, spec: Option<&Spec>) -> Option<Finding> {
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
