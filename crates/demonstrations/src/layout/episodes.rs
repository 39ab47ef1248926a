//! Where episodes end, and how.

use std::ops::Range;

use demoshape_core::Status;

use super::align::{FLAGS, raised};
use super::names::Role;
use super::rows::Rows;
use crate::Result;
use crate::data::Flat;
use crate::error::invalid;
use crate::table::Column;

/// What the layout alone showed to be wrong, and put right.
#[derive(Default)]
pub(crate) struct Repairs {
    pub(crate) shifted: bool,
    pub(crate) rows_after_end: usize,
}

/// The rows of one episode.
struct Span {
    rows: Range<usize>,
    /// Whether its last row is only a state.
    has_final: bool,
    end: Option<Status>,
}

impl Span {
    fn steps(&self) -> Range<usize> {
        self.rows.start..self.rows.end - usize::from(self.has_final)
    }
}

impl Rows {
    /// Adds the episodes to `flat`. `alone` is whether the source has no other table.
    pub(super) fn add_to(
        mut self,
        flat: &mut Flat,
        alone: bool,
        repairs: &mut Repairs,
    ) -> Result<()> {
        self.sort();
        let starts = self.pad()?;
        repairs.shifted |= self.lift(&starts);
        let rows = self.states.rows;
        let marked =
            !alone || !starts.is_empty() || self.marks(Role::Episode, rows).next().is_some();
        let mut spans = self.spans(&starts, marked, &mut repairs.rows_after_end)?;
        let are_pairs = 2 * spans
            .iter()
            .filter(|s| s.rows.len() == 1 && s.end != Some(Status::Terminated))
            .count()
            > spans.len().max(2);
        if are_pairs && self.next.is_some() && starts.is_empty() {
            self.next = None;
            spans.iter_mut().for_each(|span| span.end = None);
        }

        let mut part = Flat::new(self.states.width());
        let mut mark = crate::data::Mark::default();
        let mut kept = [Vec::new(), Vec::new()];
        let mut finals = Vec::new();
        for (index, span) in spans.iter().enumerate() {
            for (column, kept) in [&self.actions, &self.rewards].into_iter().zip(&mut kept) {
                kept.push(column.as_ref().map_or(Ok(0..0), |column| filled(column, span.steps()))?);
            }
            let last = self.final_state(span);
            finals.push(last);
            mark.states += (span.rows.len() + usize::from(last.is_some())) * part.state_dim;
            mark.actions += kept[0][index].len();
            mark.rewards += kept[1][index].len();
            let end = span.end.or_else(|| self.status(spans.len(), index));
            mark.terminated = end.map(|end| end == Status::Terminated);
            let seed = self.marks(Role::Seed, rows).next().map(|seeds| seeds[span.rows.start]);
            let seed =
                seed.or(self.marks(Role::Seed, spans.len()).next().map(|seeds| seeds[index]));
            // Past 2⁵³ a seed has lost its last digits.
            let is_exact = |seed: &f64| seed.fract() == 0.0 && (0.0..2f64.powi(53)).contains(seed);
            mark.seed = seed.filter(is_exact).map(|seed| seed as u64);
            part.marks.push(mark);
        }

        let scale = |rows: &Range<usize>| rows.start * part.state_dim..rows.end * part.state_dim;
        part.states = if finals.iter().any(Option::is_some) {
            let pieces = spans.iter().zip(finals).flat_map(|(span, last)| {
                [&self.states.values[scale(&span.rows)], last.unwrap_or_default()]
            });
            pieces.collect::<Vec<_>>().concat()
        } else {
            keep(self.states.values, spans.iter().map(|span| scale(&span.rows)))
        };
        let [actions, rewards] = kept;
        let values = |column: Option<Column>| column.unwrap_or_default().values;
        part.actions =
            keep(values(self.actions), actions).into_iter().map(|a| a as usize).collect();
        part.rewards = keep(values(self.rewards), rewards);
        flat.append(part);
        Ok(())
    }

    /// Parts the rows at `starts`, and wherever else they say that an episode is over.
    fn spans(&self, starts: &[usize], marked: bool, dropped: &mut usize) -> Result<Vec<Span>> {
        let rows = self.states.rows;
        let mut flagged = Vec::new();
        let mut has_flags = false;
        for (_, flags) in self.marks.iter().filter(|(r, c)| FLAGS.contains(r) && c.rows == rows) {
            has_flags = true;
            for row in raised(&flags.values) {
                if flags.values[row] != 1.0 {
                    let error = invalid!("{} is neither true nor false", flags.values[row]);
                    return Err(flags.place(Some(row), error));
                }
                flagged.push(row);
            }
        }
        flagged.sort();
        flagged.dedup();
        // With nothing else to go by, a state with no action is a final one.
        let ends_at_blank =
            starts.is_empty() && !has_flags && self.marks(Role::Episode, rows).next().is_none();

        let mut spans = Vec::new();
        let mut start = 0;
        for &stop in starts.iter().chain([&rows]) {
            let first = start;
            while start < stop {
                let flags = &flagged[flagged.partition_point(|&row| row < start)..];
                let flags = &flags[..flags.partition_point(|&row| row < stop)];
                let mut last = flags.first().copied().unwrap_or(stop - 1);
                if ends_at_blank || self.next.is_some() {
                    let ends = |&row: &usize| {
                        ends_at_blank && self.has_no_step(row) || self.breaks_after(row)
                    };
                    last = (start..last).find(ends).unwrap_or(last);
                }
                let mut span =
                    Span { rows: start..last + 1, has_final: self.has_no_step(last), end: None };
                let mut after = last + 1;
                if flags.first() == Some(&last) && after < stop {
                    // One more row is the final state, and more that stay flagged follow the end.
                    let stays = marked && flags.len() == stop - last;
                    let is_tail =
                        start == first && (after + 1 == stop && self.next.is_none() || stays);
                    if is_tail || self.has_no_step(after) && !span.has_final {
                        (span.rows.end, span.has_final) = (after + 1, true);
                        after = if is_tail { stop } else { after + 1 };
                        *dropped += after - span.rows.end;
                    }
                }
                let before = last.checked_sub(1).filter(|&row| row >= start && span.has_final);
                span.end = self.status(rows, last).or_else(|| self.status(rows, before?));
                spans.push(span);
                start = after;
            }
        }
        Ok(spans)
    }

    /// Whether a row has no action or, where actions are left out, no reward.
    fn has_no_step(&self, row: usize) -> bool {
        let blank =
            |column: &Option<Column>, row: usize| Some(column.as_ref()?.values[row].is_nan());
        let unacted = |row| blank(&self.actions, row) != Some(false);
        let by_reward =
            blank(&self.rewards, row).filter(|_| unacted(row) && unacted(row.saturating_sub(1)));
        by_reward.or(blank(&self.actions, row)).unwrap_or(false)
    }

    /// Whether the state said to follow a row is not the one in the next row.
    fn breaks_after(&self, row: usize) -> bool {
        let differ = |(a, b): (&f64, &f64)| (a - b).abs() > 1e-6 * a.abs().max(b.abs());
        let next = self.next.as_ref();
        next.is_some_and(|next| next.row(row).iter().zip(self.states.row(row + 1)).any(differ))
    }

    /// The episode's final state, if only the column of next states has it.
    fn final_state(&self, span: &Span) -> Option<&[f64]> {
        let last = span.rows.end - 1;
        let state = self.next.as_ref().filter(|_| !span.has_final)?.row(last);
        // A vectorised environment resets at once, and returns the next episode's first state.
        let is_reset = last + 1 < self.states.rows && !self.breaks_after(last);
        (!is_reset && state.iter().all(|value| value.is_finite())).then_some(state)
    }

    /// How an episode ends at `row`, by the flags that have `rows` rows.
    fn status(&self, rows: usize, row: usize) -> Option<Status> {
        let flags = |role| self.marks(role, rows).map(move |flags| flags[row]);
        let is_set = |role| flags(role).any(|flag| flag == 1.0);
        let said = FLAGS.into_iter().flat_map(flags).any(|flag| flag == 0.0 || flag == 1.0);
        let terminated = is_set(Role::Terminated) || is_set(Role::Done) && !is_set(Role::Truncated);
        said.then(|| Status::from_flags(terminated, true))
    }
}

/// The rows of an episode's steps, or none if all are blank.
fn filled(column: &Column, steps: Range<usize>) -> Result<Range<usize>> {
    let values = &column.values[steps.clone()];
    match crate::data::first_not_finite(values) {
        None => Ok(steps),
        Some(_) if values.iter().all(|value| value.is_nan()) => Ok(0..0),
        Some(at) => {
            let what = if values[at].is_nan() { "blank, NaN or a stand-in" } else { "infinite" };
            let error = invalid!("the value is {what}, in the middle of an episode");
            Err(column.place(Some(steps.start + at), error))
        }
    }
}

/// The values in `ranges`, which are in order, without a copy of the rest.
fn keep(mut values: Vec<f64>, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<f64> {
    let mut length = 0;
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        if range.start != length {
            values.copy_within(range.clone(), length);
        }
        length += range.len();
    }
    values.truncate(length);
    values
}
