//! Making episodes of a table's rows, with as few copies as can be.

use std::ops::Range;

use demoshape_core::Status;

use super::rows::Rows;
use super::spans::Span;
use crate::Result;
use crate::error::invalid;
use crate::names::Role;
use crate::table::Column;
use demoshape_core::demonstrations::{Flat, Mark, first_not_finite};

/// What the layout alone showed to be wrong, and put right.
#[derive(Default)]
pub(super) struct Repairs {
    pub(super) shifted: bool,
    pub(super) rows_after_end: usize,
    pub(super) restarts: usize,
}

impl Rows {
    /// The table's episodes. `alone` is whether the source has no other table.
    pub(super) fn into_episodes(mut self, alone: bool, repairs: &mut Repairs) -> Result<Flat> {
        repairs.rows_after_end += self.drop_unfilled();
        self.sort();
        let mut starts = self.pad()?;
        repairs.shifted |= self.lift(&starts);
        repairs.rows_after_end += self.blank_final_rows(&mut starts);
        repairs.restarts += self.settle_seams(&starts);
        let mut spans = self.spans(&starts, alone)?;
        repairs.rows_after_end +=
            self.states.rows - spans.iter().map(|span| span.rows.len()).sum::<usize>();
        for index in 0..spans.len() {
            spans[index].end = spans[index].end.or_else(|| self.status(spans.len(), index));
        }
        // A shuffled replay buffer: hardly any row leads to the next.
        let is_lone = |span: &&Span| span.rows.len() == 1 && span.end != Some(Status::Terminated);
        let are_lone = 2 * spans.iter().filter(is_lone).count() > spans.len().max(2);
        if are_lone && starts.is_empty() && self.next.take().is_some() {
            spans.iter_mut().for_each(|span| span.end = None);
        }
        self.assemble(&spans)
    }

    fn assemble(self, spans: &[Span]) -> Result<Flat> {
        let state_dim = self.states.width();
        let states = |span: &Span| span.rows.start * state_dim..span.rows.end * state_dim;
        let steps = |column: &Option<Column>| -> Result<Vec<_>> {
            let of =
                |span: &Span| column.as_ref().map_or(Ok(0..0), |all| filled(all, span.steps()));
            spans.iter().map(of).collect()
        };
        let (actions, rewards) = (steps(&self.actions)?, steps(&self.rewards)?);

        let mut flat = Flat::new(state_dim);
        let mut mark = Mark::default();
        for (index, span) in spans.iter().enumerate() {
            mark = Mark {
                states: mark.states + states(span).len() + self.final_state(span).len(),
                actions: mark.actions + actions[index].len(),
                rewards: mark.rewards + rewards[index].len(),
                terminated: span.end.map(|end| end == Status::Terminated),
                seed: self
                    .seed(self.states.rows, span.rows.start)?
                    .or(self.seed(spans.len(), index)?),
            };
            flat.marks.push(mark);
        }
        flat.states = if self.next.is_some() {
            let pieces = |span| [&self.states.values[states(span)], self.final_state(span)];
            Vec::from_iter(spans.iter().flat_map(pieces)).concat()
        } else {
            keep(Some(self.states), spans.iter().map(states))
        };
        let dim = self.actions.as_ref().map_or(1, Column::width);
        let values = actions.into_iter().map(|rows| rows.start * dim..rows.end * dim);
        let values = keep(self.actions, values);
        if self.are_continuous && !values.is_empty() {
            (flat.action_dim, flat.continuous_actions) = (dim, values);
        } else {
            flat.actions = values.into_iter().map(|action| action as usize).collect();
        }
        flat.rewards = keep(self.rewards, rewards);
        Ok(flat)
    }

    /// The episode's final state if only the column of next states has it, and else nothing.
    fn final_state(&self, span: &Span) -> &[f64] {
        let last = span.rows.end - 1;
        let Some(next) = self.next.as_ref().filter(|_| !span.has_final) else { return &[] };
        // A vectorised environment resets at once, and returns the next episode's first state.
        let is_reset = last + 1 < self.states.rows && !self.breaks_after(last);
        if is_reset || first_not_finite(next.row(last)).is_some() { &[] } else { next.row(last) }
    }

    /// The seed at `row` of a column that has `rows` rows. Past 2⁵³ it has lost its last digits.
    fn seed(&self, rows: usize, row: usize) -> Result<Option<u64>> {
        let seeds = self.marks.iter().find(|(role, it)| *role == Role::Seed && it.rows == rows);
        let Some((_, seeds)) = seeds else { return Ok(None) };
        let seed = seeds.values[row];
        if seed.fract().abs() > 0.0 {
            let error = invalid!("the seed {seed} is no whole number");
            return Err(seeds.place(Some(row), error.help("save it with no thousands separators")));
        }
        Ok((0.0..2f64.powi(53)).contains(&seed).then_some(seed as u64))
    }
}

/// The rows of an episode's steps, or none if all are blank.
fn filled(column: &Column, steps: Range<usize>) -> Result<Range<usize>> {
    let values = &column.values[column.offset(steps.start)..column.offset(steps.end)];
    match first_not_finite(values) {
        None => Ok(steps),
        Some(_) if values.iter().all(|value| value.is_nan()) => Ok(0..0),
        Some(at) => {
            let what = if values[at].is_nan() { "blank, NaN or a stand-in" } else { "infinite" };
            let error = invalid!("the value is {what}, in the middle of an episode");
            Err(column.place(Some(steps.start + at / column.width()), error))
        }
    }
}

/// The values in `ranges`, which are in order, without a copy of the rest.
fn keep(column: Option<Column>, ranges: impl IntoIterator<Item = Range<usize>>) -> Vec<f64> {
    let (mut values, mut length) = (column.unwrap_or_default().values, 0);
    for range in ranges.into_iter().filter(|range| !range.is_empty()) {
        if range.start != length {
            values.copy_within(range.clone(), length);
        }
        length += range.len();
    }
    values.truncate(length);
    values
}
