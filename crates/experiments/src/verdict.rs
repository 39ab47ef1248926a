use demoshape_agents::MethodName;
use serde::{Deserialize, Serialize};

use crate::statistics::{CONFIDENCE, difference, mean, median};
use crate::text::{count, figure};
use crate::{Run, Samples};

/// With fewer seeds than this, an interval says nothing.
const LEAST_SEEDS: usize = 3;

/// Evaluations are a tenth apart at best: this is that gap in the logarithm of the steps.
const GRAIN: f64 = 0.1;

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
    /// Neither reached the target or, without one, rose above where `plain` began.
    NeitherLearned,
    /// Both held the target with no training, so it cannot tell them apart.
    TargetTooLow,
}

/// One method against `plain`: by steps to the target if there is one, else by mean return.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    /// The method that was judged. It is the first listed, not the best, which would flatter.
    pub method: String,
    /// Whether it helped.
    pub outcome: Outcome,
    /// The same in words.
    pub text: String,
}

impl Verdict {
    pub(crate) fn of(methods: &[&str], runs: &[Run], has_target: bool) -> Option<Self> {
        let [plain, imitation] = [MethodName::Plain, MethodName::Imitation].map(MethodName::name);
        let others = methods.iter().filter(|&&it| it != plain && methods.contains(&plain));
        let name = *others.min_by_key(|&&it| it == imitation)?;
        let [ours, theirs, copy] = [name, plain, imitation].map(|it| Samples::of(it, runs));
        let verdict = |outcome, text| Some(Self { method: name.into(), outcome, text });

        if ours.steps.len().min(theirs.steps.len()) < LEAST_SEEDS {
            let text = format!("Verdict: no gain can be shown with under {LEAST_SEEDS} seeds.");
            return verdict(Outcome::NoGain, text);
        }
        let pair = Pair { name, ours, theirs };
        let (outcome, detail) = if has_target { pair.by_steps() } else { pair.by_return() };
        let praise = pair.praise_of(&copy).filter(|_| name != imitation);
        let text = match (outcome, praise) {
            (Outcome::Helped, _) => format!("the demonstrations helped: {detail}"),
            (Outcome::TargetTooLow, _) => format!("the target is too low to tell: {detail}"),
            (_, Some(praise)) => {
                format!(
                    "the demonstrations are good, but {name} failed to use them: {praise}, while {detail}"
                )
            }
            (Outcome::NoGain, _) => format!("no gain from the demonstrations is proven: {detail}"),
            (Outcome::Worse, _) => format!("worse with the demonstrations: {detail}"),
            (Outcome::NeitherLearned, _) => format!("neither method learned the task: {detail}"),
        };
        verdict(outcome, format!("Verdict: {text}."))
    }
}

/// The method that is judged, and `plain`.
struct Pair<'a> {
    name: &'a str,
    ours: Samples,
    theirs: Samples,
}

impl Pair<'_> {
    fn by_steps(&self) -> (Outcome, String) {
        let Self { name, ours, theirs } = self;
        let solved = [ours, theirs].map(|it| it.is_most(it.solved));
        if solved == [false; 2] {
            let (_, lead) = self.lead("final", &ours.final_returns, &theirs.final_returns);
            let detail = format!("most seeds of {name} and of plain missed the target, and {lead}");
            return (Outcome::NeitherLearned, detail);
        }
        let [our_logs, their_logs] =
            [ours, theirs].map(|it| it.steps.iter().map(|steps| steps.ln()).collect::<Vec<_>>());
        let (lead, interval) = difference(&their_logs, &our_logs, GRAIN);
        let (outcome, [low, high]) = (outcome_of(interval), interval.map(f64::exp));

        let needed = |samples: &Samples| {
            let bound = if samples.is_most(samples.solved) { "" } else { "over " };
            format!("{bound}{} steps", count(median(&mut samples.steps.clone())))
        };
        let bound = if solved == [true; 2] { "" } else { "at least " };
        let detail = match [ours, theirs].map(|it| it.is_most(it.untrained)) {
            [true, true] => {
                let detail = format!("{name} and plain both met it with no training");
                return (Outcome::TargetTooLow, detail);
            }
            [true, false] => format!(
                "{name} needed no training to reach the target, and plain {}",
                needed(theirs)
            ),
            [false, true] => {
                format!("plain needed no training to reach the target, and {name} {}", needed(ours))
            }
            _ if lead >= 0.0 => format!(
                "{name} reached the target {bound}{:.1}× as soon as plain ({CONFIDENCE}% interval {low:.1} to {high:.1})",
                lead.exp()
            ),
            _ => format!(
                "{name} took {bound}{:.1}× the steps of plain ({CONFIDENCE}% interval {:.1} to {:.1})",
                (-lead).exp(),
                1.0 / high,
                1.0 / low
            ),
        };
        (outcome, detail)
    }

    fn by_return(&self) -> (Outcome, String) {
        let Self { name, ours, theirs } = self;
        let (outcome, detail) = self.lead("mean", &ours.mean_returns, &theirs.mean_returns);
        let has_learned = |it: &Samples| is_above(&it.final_returns, &theirs.first_returns);
        if outcome == Outcome::Worse || has_learned(ours) || has_learned(theirs) {
            return (outcome, detail);
        }
        let start = figure(mean(&mut theirs.first_returns.clone()));
        let detail = format!(
            "the final returns of {name} and plain are not told apart from the {start} that plain began with"
        );
        (Outcome::NeitherLearned, detail)
    }

    fn lead(&self, kind: &str, ours: &[f64], theirs: &[f64]) -> (Outcome, String) {
        let (lead, interval) = difference(ours, theirs, 0.0);
        let [lead, low, high] = [lead, interval[0], interval[1]].map(figure);
        let name = self.name;
        let detail = format!(
            "the {kind} return of {name} less that of plain is {lead} ({CONFIDENCE}% interval {low} to {high})"
        );
        (outcome_of(interval), detail)
    }

    /// How well `imitation` did, if that shows the demonstrations to be good.
    fn praise_of(&self, copy: &Samples) -> Option<String> {
        if copy.steps.len() < LEAST_SEEDS {
            return None;
        }
        if copy.is_most(copy.solved) {
            return Some("imitation alone met the target".into());
        }
        let is_best = [&self.ours, &self.theirs]
            .iter()
            .all(|it| is_above(&copy.final_returns, &it.final_returns));
        let level = figure(mean(&mut copy.final_returns.clone()));
        is_best.then(|| format!("imitation alone returned {level}, more than either learner"))
    }
}

fn outcome_of([low, high]: [f64; 2]) -> Outcome {
    match (low > 0.0, high < 0.0) {
        (true, _) => Outcome::Helped,
        (_, true) => Outcome::Worse,
        _ => Outcome::NoGain,
    }
}

fn is_above(ours: &[f64], theirs: &[f64]) -> bool {
    difference(ours, theirs, 0.0).1[0] > 0.0
}
