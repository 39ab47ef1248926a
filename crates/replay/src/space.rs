//! Whether states lie where a task's do, for when no replay confirms them.

use std::ops::RangeInclusive;

use demoshape_core::{Demonstrations, Dimension, Environment, Rng};

use crate::finding::{Code, Finding};

/// How many states are looked at, and how many first states are drawn from the task.
const SAMPLE: usize = 5000;
const STARTS: usize = 12;
const ADVICE: &str = "check the units, the scaling and the order of the columns";

/// Reports states that are out of bounds, normalised, or in the wrong columns.
pub(crate) fn foreign_states(all: &Demonstrations, task: &mut dyn Environment) -> Option<Finding> {
    let (name, dimensions, width) = (task.spec().name(), task.spec().dimensions(), all.state_dim());
    // An episode often ends by leaving the bounds, so its last state does not count.
    let states = all
        .episodes()
        .flat_map(|it| it.states.chunks(width).take((it.states.len() / width).max(2) - 1));
    let states = Vec::from_iter(states.step_by(all.states().len() / width / SAMPLE + 1));
    let fits = |column: usize, at: usize| {
        let (low, high) = (dimensions[at].low, dimensions[at].high);
        let margin = if (high - low).is_finite() { 0.02 * (high - low) } else { 1e-6 };
        let outside =
            states.iter().filter(|it| !(low - margin..=high + margin).contains(&it[column]));
        20 * outside.count() <= states.len()
    };
    let is_unit = |at: usize| dimensions[at].high == 1.0;
    let message = if is_standardised(&states) {
        format!("each value has mean 0 and deviation 1, as if normalised. Record {name}'s own")
    } else if is_rescaled(all) && !(0..width).all(is_unit) {
        format!("each value was scaled to reach exactly 1, as if normalised. Record {name}'s own")
    } else if let Some(at) = (0..width).find(|&at| !fits(at, at)) {
        let (least, most) = range(states.iter().map(|it| it[at])).into_inner();
        let Dimension { name: own, low, high, .. } = &dimensions[at];
        let advice = swap(task, at, &fits).unwrap_or(ADVICE.into());
        format!(
            "{own} runs from {least:.4} to {most:.4}, but in {name} from {low:.4} to \
                 {high:.4}: {advice}"
        )
    } else {
        return foreign_starts(all, task);
    };
    Some(Finding::noted(Code::ForeignStates, message))
}

/// Reports episodes that all begin far from where the task's do.
pub fn foreign_starts(all: &Demonstrations, task: &mut dyn Environment) -> Option<Finding> {
    let (width, mut rng) = (all.state_dim(), Rng::new(0));
    let mut starts = vec![0.0; STARTS * width];
    starts.chunks_mut(width).for_each(|state| task.reset(&mut rng, state));
    // A task that only describes another has no first states to give.
    if !all.is_ordered() || starts.contains(&f64::MAX) {
        return None;
    }
    let firsts = Vec::from_iter(all.episodes().take(100).map(|episode| episode.states));
    let fits = |column: usize, at: usize| {
        let own = range(starts[at..].iter().step_by(width).copied());
        firsts.iter().any(|states| {
            // The very first state may have been left out.
            let step = states.get(width + column).map_or(0.0, |next| (next - states[column]).abs());
            let margin = own.end() - own.start() + 2.0 * step + 1e-3 * own.end().abs();
            (own.start() - margin..=own.end() + margin).contains(&states[column])
        })
    };
    let misfits = Vec::from_iter((0..width).filter(|&at| !fits(at, at)));
    let swapped = swap(task, *misfits.first()?, &fits).filter(|_| misfits.len() <= 2);
    let advice = swapped.or((2 * misfits.len() >= width).then(|| ADVICE.into()))?;
    let message = format!("no episode begins where those of {} do: {advice}", task.spec().name());
    Some(Finding::noted(Code::ForeignStates, message))
}

/// Advice, if the column `at` and another each fit in the other's place.
fn swap(task: &dyn Environment, at: usize, fits: &dyn Fn(usize, usize) -> bool) -> Option<String> {
    let dimensions = task.spec().dimensions();
    let others = (0..dimensions.len()).filter(|&other| fits(at, other) && fits(other, at));
    let other = others.min_by_key(|&other| fits(other, other))?;
    let (a, b) = (&dimensions[at].name, &dimensions[other].name);
    Some(format!("{a} and {b} may be swapped. Give their order with --columns state=..."))
}

fn range(values: impl Iterator<Item = f64> + Clone) -> RangeInclusive<f64> {
    values.clone().fold(f64::MAX, f64::min)..=values.fold(f64::MIN, f64::max)
}

fn is_standardised(states: &[&[f64]]) -> bool {
    let (width, count) = (states[0].len(), states.len() as f64);
    let moments = (0..width).map(|at| {
        let moment = |power| states.iter().map(|it| it[at].powi(power)).sum::<f64>() / count;
        (moment(1), (moment(2) - moment(1).powi(2)).sqrt())
    });
    let varied = Vec::from_iter(moments.filter(|(_, deviation)| *deviation > 1e-6));
    let is_standard =
        |(mean, deviation): &(f64, f64)| mean.abs().max((deviation - 1.0).abs()) < 0.15;
    states.len() >= 30 && varied.len() >= 2 && varied.iter().all(is_standard)
}

fn is_rescaled(all: &Demonstrations) -> bool {
    let reaches_one = |at: usize| {
        let range = range(all.states()[at..].iter().step_by(all.state_dim()).map(|it| it.abs()));
        (range.end() - 1.0).abs() < 1e-6 || *range.end() == 0.0
    };
    (0..all.state_dim()).all(reaches_one) && all.states().iter().any(|value| value.fract() != 0.0)
}
