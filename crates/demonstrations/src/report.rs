//! An inspection as text and as JSON.

use std::collections::BTreeMap;
use std::fmt;

use demoshape_core::Status;
use serde::{Serialize, Serializer};

use crate::names::{Role, list};
use crate::{Finding, Inspection};

#[derive(Serialize)]
struct Report<'a> {
    episodes: usize,
    steps: usize,
    state_dim: usize,
    has_actions: bool,
    action_dim: Option<usize>,
    has_rewards: bool,
    ordered: bool,
    mean_return: Option<f64>,
    findings: &'a [Finding],
    replay: &'a str,
    format: Option<&'a str>,
    columns: &'a BTreeMap<Role, Vec<String>>,
    terminated: usize,
    truncated: usize,
    lengths: Option<Range>,
    returns: Option<Range>,
    ranges: Vec<Option<Range>>,
    action_counts: Vec<usize>,
}

#[derive(Clone, Copy, Serialize)]
struct Range {
    min: f64,
    max: f64,
}

impl Range {
    fn with(range: Option<Self>, value: f64) -> Option<Self> {
        let Self { min, max } = range.unwrap_or(Self { min: value, max: value });
        Some(Self { min: min.min(value), max: max.max(value) })
    }
}

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", short(self.min), short(self.max))
    }
}

/// A number rounded to six digits.
fn short(value: f64) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    format!("{rounded:?}").trim_end_matches(".0").into()
}

impl<'a> Report<'a> {
    fn of(inspection: &'a Inspection) -> Self {
        let all = &inspection.demonstrations;
        let mut ranges = vec![None; all.state_dim()];
        for state in all.states().chunks(all.state_dim()) {
            ranges
                .iter_mut()
                .zip(state)
                .for_each(|(range, &value)| *range = Range::with(*range, value));
        }
        let mut action_counts = Vec::new();
        for &action in all.episodes().flat_map(|episode| episode.actions.unwrap_or_default()) {
            action_counts.resize(action_counts.len().max(action + 1), 0);
            action_counts[action] += 1;
        }
        let ended = |end| all.episodes().filter(|episode| episode.end == Some(end)).count();
        let lengths = all.episodes().map(|episode| episode.steps(all.state_dim()) as f64);
        let returns = all.episodes().filter_map(|episode| Some(episode.rewards?.iter().sum()));
        Self {
            episodes: all.episodes().len(),
            steps: all.steps(),
            state_dim: all.state_dim(),
            has_actions: all.has_actions() || all.action_dim().is_some(),
            action_dim: all.action_dim(),
            has_rewards: all.has_rewards(),
            ordered: all.is_ordered(),
            mean_return: all.mean_return(),
            findings: &inspection.findings,
            replay: &inspection.replay,
            format: inspection.format,
            columns: &inspection.columns,
            terminated: ended(Status::Terminated),
            truncated: ended(Status::Truncated),
            lengths: lengths.fold(None, Range::with),
            returns: returns.fold(None, Range::with).filter(|_| all.is_ordered()),
            ranges,
            action_counts,
        }
    }
}

impl Serialize for Inspection {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Report::of(self).serialize(serializer)
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let report = Report::of(self);
        let mut lines = Vec::new();
        let mut add = |label: &str, texts: Vec<String>| {
            let labels = std::iter::once(label).chain(std::iter::repeat(""));
            lines.extend(labels.zip(texts).map(|(label, text)| format!("{label:<10}{text}")));
        };
        let or_none =
            |texts: Vec<String>| if texts.is_empty() { vec!["none".into()] } else { texts };

        add("format", report.format.into_iter().map(String::from).collect());
        let columns = report.columns.iter().map(|(role, names)| format!("{role}: {}", list(names)));
        add("columns", columns.collect());
        let Report { episodes, terminated, truncated, steps, .. } = report;
        let unknown = episodes - terminated - truncated;
        let ends =
            [(terminated, "terminated"), (truncated, "truncated"), (unknown, "with no stated end")];
        let ends = ends
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, how)| format!("{count} {how}"));
        add("episodes", vec![format!("{episodes} ({})", list(ends))]);
        add(
            "steps",
            report.lengths.iter().map(|each| format!("{steps} ({each} an episode)")).collect(),
        );
        let returns = report.mean_return.zip(report.returns).into_iter();
        add(
            "return",
            or_none(returns.map(|(mean, all)| format!("mean {} ({all})", short(mean))).collect()),
        );
        let width = self.dimensions.iter().map(|name| name.chars().count()).max().unwrap_or(0);
        let ranges = self.dimensions.iter().zip(report.ranges.iter().flatten());
        add("state", ranges.map(|(name, range)| format!("{name:<width$}  {range}")).collect());
        let counts = report.action_counts.iter().enumerate();
        let counts = list(counts.map(|(action, count)| format!("{action}: {count}")));
        let counts = report.action_dim.map_or(counts, |dim| format!("continuous, {dim} a step"));
        add("actions", or_none(report.has_actions.then_some(counts).into_iter().collect()));
        add("replay", vec![report.replay.into()]);
        add("findings", or_none(report.findings.iter().map(Finding::to_string).collect()));
        f.write_str(&lines.join("\n"))
    }
}
