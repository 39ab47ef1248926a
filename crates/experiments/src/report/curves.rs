//! Learning curves over all seeds.

use rayon::prelude::*;

use super::axis::Scale;
use super::lines::{Estimate, Line, Lines};
use crate::comparison::figure;
use crate::statistics::{interquartile_mean, interval};
use crate::{Budget, Comparison, Experiment, Point, Run, Summary};

/// A longer curve is thinned to about this many evaluations.
const MOST_POINTS: usize = 150;
/// The most seeds that are resampled at each point. See [`estimate`].
const MOST_SEEDS: usize = 64;

/// Which return a curve follows.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Policy {
    Greedy,
    Training,
}

/// The interquartile mean of each method's return as it learns.
pub(crate) fn curves(experiment: &Experiment, comparison: &Comparison, policy: Policy) -> Lines {
    let by_episodes = matches!(experiment.budget(), Budget::Episodes(_));
    let spent = |point: &Point| if by_episodes { point.episodes } else { point.steps } as f64;
    let longest = comparison.runs.iter().map(|run| &run.curve[..]).max_by_key(|it| it.len());
    let longest = longest.unwrap_or_default();
    // Even evaluations also take a log axis once they span more than two decades.
    let is_log = !by_episodes
        && (experiment.task().evaluation_interval.is_none() || longest.len() > MOST_POINTS / 2);
    let kept = thinned(longest.len(), is_log && experiment.task().evaluation_interval.is_some());

    let line = |name: &String| {
        let runs: Vec<_> = comparison.runs.iter().filter(|run| run.method == *name).collect();
        let point = |&index: &usize| {
            let returns = runs.iter().map(|run| latest(run, index, policy));
            Some((spent(&longest[index]), estimate(returns.collect::<Option<_>>()?)))
        };
        Line { name: name.clone(), points: kept.par_iter().filter_map(point).collect() }
    };
    Lines {
        x_title: if by_episodes { "training episodes" } else { "training steps" }.into(),
        x_scale: if is_log { Scale::Log } else { Scale::Whole },
        y_title: if policy == Policy::Greedy { "greedy return" } else { "training return" }.into(),
        lines: comparison.summary.methods.iter().map(|method| line(&method.name)).collect(),
        levels: levels(&comparison.summary),
    }
}

/// The indices to keep out of `count`: all of a few, or else spread evenly or geometrically.
fn thinned(count: usize, is_geometric: bool) -> Vec<usize> {
    if count <= MOST_POINTS {
        return (0..count).collect();
    }
    let index = |point: usize| {
        let (share, count) = (point as f64 / MOST_POINTS as f64, count as f64);
        if is_geometric { count.powf(share) - 1.0 } else { share * (count - 1.0) }.round() as usize
    };
    let mut indices: Vec<_> = (0..=MOST_POINTS).map(index).collect();
    indices.dedup();
    indices
}

/// The last return known at an evaluation. A run that ended early keeps its last.
fn latest(run: &Run, index: usize, policy: Policy) -> Option<f64> {
    run.curve[..run.curve.len().min(index + 1)].iter().rev().find_map(|point| match policy {
        Policy::Greedy => Some(point.greedy_return),
        Policy::Training => point.training_return,
    })
}

/// The interquartile mean and its interval. With many seeds this is the m-out-of-n bootstrap: it
/// resamples m quantiles of the n values, and narrows the interval by √(m/n).
fn estimate(mut values: Vec<f64>) -> Estimate {
    let value = interquartile_mean(&mut values);
    values.sort_unstable_by(f64::total_cmp);
    let (n, m) = (values.len(), values.len().min(MOST_SEEDS));
    if values.first() == values.last() {
        return Estimate { value, interval: [value; 2] };
    }
    let mut sample: Vec<_> = (0..m).map(|index| values[(2 * index + 1) * n / (2 * m)]).collect();
    let ends = interval(&sample, interquartile_mean);
    let (centre, narrowing) = (interquartile_mean(&mut sample), (m as f64 / n as f64).sqrt());
    Estimate { value, interval: ends.map(|end| value + narrowing * (end - centre)) }
}

/// The optimum, the target and the demonstrator's level. Those that coincide share a line.
fn levels(summary: &Summary) -> Vec<(String, f64)> {
    let mut levels: Vec<(String, f64)> = Vec::new();
    for (name, level) in [
        ("optimum", summary.optimum),
        ("target", summary.target),
        ("demonstrator", summary.demonstrator_return),
    ] {
        let Some(level) = level else { continue };
        match levels.iter_mut().find(|(_, known)| figure(*known) == figure(level)) {
            Some((names, _)) => *names += &format!(", {name}"),
            None => levels.push((name.into(), level)),
        }
    }
    let with_value = |(names, level)| (format!("{names}: {}", figure(level)), level);
    levels.into_iter().map(with_value).collect()
}
