//! Learning curves over all seeds.

use rayon::prelude::*;

use super::axis::Scale;
use super::lines::{Estimate, Line, Lines};
use demoshape_experiments::statistics::{interquartile_mean, interval};
use demoshape_experiments::text::figure;
use demoshape_experiments::{Budget, Comparison, Experiment, Point, Run, Summary};

/// A curve is thinned to about this many evaluations.
const MOST_POINTS: usize = 80;
/// The most seeds that are resampled at each point. See [`estimate`].
const MOST_SEEDS: usize = 64;

/// Which return a curve follows.
#[derive(Clone, Copy, PartialEq)]
pub enum Policy {
    /// The greedy policy, under evaluation.
    Greedy,
    /// The training episodes.
    Training,
}

/// The interquartile mean of each method's return as it learns.
pub fn curves(experiment: &Experiment, comparison: &Comparison, policy: Policy) -> Lines {
    let by_episodes = matches!(experiment.budget(), Budget::Episodes(_));
    let spent = |point: &Point| if by_episodes { point.episodes } else { point.steps } as f64;
    // Runs are evaluated when they can afford it, and so not all at the same steps.
    let mut times: Vec<f64> =
        comparison.runs.iter().flat_map(|run| &run.curve).map(spent).collect();
    times.sort_unstable_by(f64::total_cmp);
    times.dedup();
    let kept = thinned(times.len(), experiment.task().evaluation_interval().is_some());

    let line = |name: &String| {
        let runs: Vec<_> = comparison.runs.iter().filter(|run| run.method == *name).collect();
        let point = |&index: &usize| {
            let by_then = |run: &Run| run.curve.partition_point(|it| spent(it) <= times[index]);
            let returns = runs.iter().map(|run| latest(&run.curve[..by_then(run)], policy));
            Some((times[index], estimate(returns.collect::<Option<_>>()?)))
        };
        Line { name: name.clone(), points: kept.par_iter().filter_map(point).collect() }
    };
    Lines {
        x_title: if by_episodes { "training episodes" } else { "training steps" }.into(),
        x_scale: if by_episodes { Scale::Whole } else { Scale::Log },
        y_title: if policy == Policy::Greedy { "greedy return" } else { "training return" }.into(),
        lines: comparison.summary.methods.iter().map(|method| line(&method.name)).collect(),
        levels: levels(&comparison.summary),
    }
}

/// The indices to keep out of `count`, which lie about evenly along the axis. Evaluations at a
/// fixed interval would crowd the right end of a log axis.
fn thinned(count: usize, has_fixed_interval: bool) -> Vec<usize> {
    let index = |point: usize| {
        let (share, count) = (point as f64 / MOST_POINTS as f64, count as f64);
        let index =
            if has_fixed_interval { count.powf(share) - 1.0 } else { share * (count - 1.0) };
        index.round() as usize
    };
    let mut indices: Vec<_> = (0..=MOST_POINTS).map(index).filter(|&it| it < count).collect();
    indices.dedup();
    indices
}

/// The last return known on `curve`.
fn latest(curve: &[Point], policy: Policy) -> Option<f64> {
    curve.iter().rev().find_map(|point| match policy {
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

#[cfg(test)]
mod tests {
    use demoshape_core::Rng;

    use super::*;
    use crate::tests::{compared, experiment};

    #[test]
    fn a_curve_is_the_interquartile_mean_and_a_run_that_ended_keeps_its_last_return() {
        let experiment = experiment("cliffwalk", "methods = 'plain'\nseeds = 4\nsteps = 110");
        let mut comparison = compared(&experiment);
        let returns: [&[f64]; 4] = [&[0.0, 9.0], &[2.0], &[4.0, 8.0], &[100.0, 1.0]];
        for (run, returns) in comparison.runs.iter_mut().zip(returns) {
            run.curve.truncate(returns.len());
            run.curve.iter_mut().zip(returns).for_each(|(point, &it)| point.greedy_return = it);
        }
        let chart = curves(&experiment, &comparison, Policy::Greedy);
        let points: Vec<_> = chart.lines[0].points.iter().map(|(x, it)| (*x, it.value)).collect();
        assert_eq!(points, [(100.0, 3.0), (110.0, 5.0)]);
    }

    #[test]
    fn the_band_of_many_seeds_is_close_to_their_full_bootstrap() {
        let mut rng = Rng::new(1);
        let values: Vec<_> = (0..1000).map(|_| rng.uniform(0.0, 1.0).powi(3)).collect();
        let [low, high] = interval(&values, interquartile_mean);
        for (ours, full) in estimate(values).interval.into_iter().zip([low, high]) {
            assert!((ours - full).abs() < 0.15 * (high - low), "{ours} against {full}");
        }
    }

    #[test]
    fn thinning_keeps_the_first_and_the_last_evaluation() {
        for (count, is_fixed) in
            [1, 2, 81, 10_000].into_iter().flat_map(|it| [(it, true), (it, false)])
        {
            let kept = thinned(count, is_fixed);
            assert_eq!((kept[0], kept[kept.len() - 1]), (0, count - 1));
            assert!(kept.len() <= MOST_POINTS + 1);
        }
        assert!(thinned(0, true).is_empty());
    }
}
