use serde::{Deserialize, Serialize};

use crate::comparison::Samples;
use crate::statistics::{contrast_interval, mean, median};
use crate::text::figure;
use crate::{MethodName, MethodSummary, Run};

/// With fewer seeds than this, a bootstrap interval says nothing.
const LEAST_SEEDS: usize = 3;

/// Whether the demonstrations helped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// Better than `plain`, beyond the interval.
    Helped,
    /// Not told apart from `plain`.
    NoGain,
    /// Worse than `plain`, beyond the interval.
    Worse,
}

/// One method against `plain`: by steps to the target if either reaches it, else by mean return.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The method that was judged. It is the first listed, not the best, which would flatter.
    pub method: String,
    /// Whether it helped.
    pub outcome: Outcome,
    /// The same in a sentence.
    pub text: String,
}

impl Verdict {
    pub(crate) fn of(methods: &[MethodSummary], runs: &[Run]) -> Option<Self> {
        let is = |summary: &MethodSummary, method: MethodName| summary.name == method.name();
        let plain = methods.iter().find(|it| is(it, MethodName::Plain))?;
        let judged = methods
            .iter()
            .filter(|it| !is(it, MethodName::Plain))
            .min_by_key(|it| is(it, MethodName::Imitation))?;
        let (name, ours, theirs) =
            (&judged.name, Samples::of(&judged.name, runs), Samples::of(&plain.name, runs));

        let (better, worse, detail) = match judged.steps_to_target.zip(plain.steps_to_target) {
            Some((steps, plain_steps)) if judged.is_solved() || plain.is_solved() => {
                let [low, high] =
                    contrast_interval([&theirs.steps, &ours.steps], median, |[theirs, ours]| {
                        theirs / ours
                    });
                let bound = if judged.is_solved() && plain.is_solved() { "" } else { "at least " };
                let detail = if steps <= plain_steps {
                    let ratio = plain_steps / steps;
                    format!(
                        "{name} reached the target {bound}{ratio:.1}× as soon as plain (95% interval {low:.1} to {high:.1})"
                    )
                } else {
                    let (ratio, low, high) = (steps / plain_steps, 1.0 / high, 1.0 / low);
                    format!(
                        "{name} took {bound}{ratio:.1}× the steps of plain (95% interval {low:.1} to {high:.1})"
                    )
                };
                (low > 1.0, high < 1.0, detail)
            }
            unsolved => {
                let [low, high] = contrast_interval(
                    [&ours.mean_returns, &theirs.mean_returns],
                    mean,
                    |[ours, theirs]| ours - theirs,
                );
                let detail = format!(
                    "{}the mean return of {name} less that of plain is {} (95% interval {} to {})",
                    if unsolved.is_some() { "neither reached the target, and " } else { "" },
                    figure(judged.mean_return - plain.mean_return),
                    figure(low),
                    figure(high),
                );
                (low > 0.0, high < 0.0, detail)
            }
        };
        let (outcome, text) = match (judged.seeds >= LEAST_SEEDS, better, worse) {
            (false, ..) => (
                Outcome::NoGain,
                format!("Verdict: no gain can be shown with under {LEAST_SEEDS} seeds."),
            ),
            (_, true, _) => {
                (Outcome::Helped, format!("Verdict: the demonstrations helped: {detail}."))
            }
            (_, _, true) => {
                (Outcome::Worse, format!("Verdict: worse with the demonstrations: {detail}."))
            }
            _ => (Outcome::NoGain, format!("Verdict: no gain from the demonstrations: {detail}.")),
        };
        Some(Self { method: name.clone(), outcome, text })
    }
}
