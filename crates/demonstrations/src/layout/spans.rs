//! Where episodes end, and how.

use std::ops::Range;

use demoshape_core::Status;

use super::rows::{FLAGS, Rows, raised};
use crate::Result;
use crate::error::invalid;
use crate::names::Role;

/// The rows of one episode.
pub(super) struct Span {
    pub(super) rows: Range<usize>,
    /// Whether its last row is only a state.
    pub(super) has_final: bool,
    pub(super) end: Option<Status>,
}

impl Span {
    pub(super) fn steps(&self) -> Range<usize> {
        self.rows.start..self.rows.end - usize::from(self.has_final)
    }
}

impl Rows {
    /// Parts the rows at `starts`, and wherever else they say that an episode is over. Rows that
    /// follow an end are in no span. `alone` is whether the source has no other table.
    pub(super) fn spans(&self, starts: &[usize], alone: bool) -> Result<Vec<Span>> {
        let rows = self.states.rows;
        let flagged = self.flagged_rows()?;
        let is_parted = !starts.is_empty() || self.marks(Role::Episode, rows).next().is_some();
        // With nothing else to go by, a state with no action is a final one.
        let ends_at_blank = !is_parted && self.flags().next().is_none();
        let ends = |&row: &usize| {
            ends_at_blank && self.has_no_step(row)
                || self.breaks_after(row)
                || self.seams.binary_search(&(row + 1)).is_ok()
        };

        let mut spans = Vec::new();
        let mut start = 0;
        for &stop in starts.iter().chain([&rows]) {
            let first = start;
            while start < stop {
                let flags = &flagged[flagged.partition_point(|&row| row < start)..];
                let flags = &flags[..flags.partition_point(|&row| row < stop)];
                let mut last = flags.first().copied().unwrap_or(stop - 1);
                if ends_at_blank || self.next.is_some() || !self.seams.is_empty() {
                    last = (start..last).find(ends).unwrap_or(last);
                }
                let has_final = self.has_no_step(last);
                let before = last.checked_sub(1).filter(|&row| row >= start && has_final);
                let end = self.status(rows, last).or_else(|| self.status(rows, before?));
                let mut span = Span { rows: start..last + 1, has_final, end };

                // After a flag, one more row is the final state. More that stay flagged are waste.
                let after = last + 1;
                let follows_flag = flags.first() == Some(&last) && after < stop;
                let is_one = after + 1 == stop && self.next.is_none();
                let stay_flagged = (is_parted || !alone) && flags.len() == stop - last;
                let is_tail = follows_flag && start == first && (is_one || stay_flagged);
                if is_tail || follows_flag && !has_final && self.has_no_step(after) {
                    (span.rows.end, span.has_final) = (after + 1, true);
                }
                start = if is_tail { stop } else { span.rows.end };
                spans.push(span);
            }
        }
        self.check_flags_are_filled(&spans)?;
        Ok(spans)
    }

    /// The rows on which an episode is said to end, in order.
    fn flagged_rows(&self) -> Result<Vec<usize>> {
        let starts =
            self.marks.iter().filter(|(role, _)| *role == Role::Start).map(|(_, column)| column);
        for flags in self.flags().chain(starts.filter(|column| column.rows == self.states.rows)) {
            if let Some(row) = raised(&flags.values).find(|&row| flags.values[row] != 1.0) {
                let error = invalid!("{} is neither true nor false", flags.values[row])
                    .help("if this column is no flag, leave it out with --columns ignore=...");
                return Err(flags.place(Some(row), error));
            }
        }
        let mut rows: Vec<_> = self.flags().flat_map(|flags| raised(&flags.values)).collect();
        rows.sort();
        rows.dedup();
        Ok(rows)
    }

    /// A gap in flags that otherwise spell out `false` is the sign of a row that lost a cell.
    fn check_flags_are_filled(&self, spans: &[Span]) -> Result<()> {
        for flags in self.flags().filter(|flags| flags.values.contains(&0.0)) {
            let mut inner =
                spans.iter().flat_map(|span| span.rows.start..span.rows.end.saturating_sub(2));
            if let Some(row) = inner.find(|&row| flags.values[row].is_nan()) {
                return Err(flags.place(Some(row), invalid!("the value is missing")));
            }
        }
        Ok(())
    }

    /// How an episode ends at `row`, by the flags that have `rows` rows.
    pub(super) fn status(&self, rows: usize, row: usize) -> Option<Status> {
        let flags = |role| self.marks(role, rows).map(move |flags| flags[row]);
        let is_set = |role| flags(role).any(|flag| flag == 1.0);
        let said = FLAGS.into_iter().flat_map(flags).any(|flag| flag == 0.0 || flag == 1.0);
        let terminated = match flags(Role::Terminated).next() {
            Some(_) => is_set(Role::Terminated),
            None => is_set(Role::Done) && !is_set(Role::Truncated),
        };
        said.then(|| Status::from_flags(terminated, true))
    }
}
