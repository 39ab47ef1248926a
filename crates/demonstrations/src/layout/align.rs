//! Making each row hold a state and the step taken from it, in order of time.

use std::collections::HashMap;

use demoshape_core::demonstrations::first_not_finite;

use super::rows::{FLAGS, Rows, raised};
use crate::Result;
use crate::error::invalid;
use crate::names::Role;
use crate::table::{Column, Origin};

impl Rows {
    /// The rows at which a new episode is said to begin, in columns of this length.
    pub(super) fn starts(&self, rows: usize) -> Vec<usize> {
        let mut starts = Vec::new();
        for names in self.marks(Role::Episode, rows) {
            // A spreadsheet may name an episode on its first row only.
            let mut named = names.iter().enumerate().filter(|(_, name)| !name.is_nan());
            let mut current = named.next().map(|(_, name)| name);
            starts.extend(named.filter(|(_, n)| current.replace(n) != Some(n)).map(|(row, _)| row));
        }
        for steps in self.marks(Role::Step, rows) {
            let falls = (1..rows).filter(|&row| steps[row] < steps[row - 1]);
            // A count that mostly falls is the time left.
            if 2 * falls.clone().count() < rows {
                starts.extend(falls);
            }
        }
        self.marks(Role::Start, rows).for_each(|flags| starts.extend(raised(flags)));
        for (role, column) in self.marks.iter().filter(|(_, column)| column.rows < rows) {
            let numbers = column.values.iter().map(|&value| value as usize);
            let rises =
                column.values.is_sorted_by(|a, b| a < b) && column.values.last() > Some(&1.0);
            match role {
                Role::Lengths if column.values.iter().sum::<f64>() == rows as f64 => {
                    starts.extend(numbers.scan(0, |sum: &mut usize, length| {
                        *sum = sum.saturating_add(length);
                        Some(*sum)
                    }));
                }
                Role::Offsets | Role::Start | Role::Done if rises => starts.extend(numbers),
                _ => {}
            }
        }
        tidy(starts, rows)
    }

    /// Gives the columns of steps a blank row beside each final state that they leave out.
    /// It returns the rows at which episodes are said to begin.
    pub(super) fn pad(&mut self) -> Result<Vec<usize>> {
        let rows = self.states.rows;
        let Some(steps) =
            self.actions.as_ref().or(self.rewards.as_ref()).filter(|c| c.rows != rows)
        else {
            // A single flag is the episode's own, also where the episode has two rows.
            return self
                .pad_at(&[rows], if rows == 2 { 0 } else { rows - 1 })
                .map(|()| self.starts(rows));
        };
        let (name, count) = (steps.name.clone(), steps.rows);
        if count + 1 == rows {
            return self.pad_at(&[rows], count).map(|()| self.starts(rows));
        }
        let said = |rows| {
            let flags = FLAGS.into_iter().flat_map(|role| self.marks(role, rows));
            let after_flags = flags.flat_map(raised).map(|row| row + 1);
            tidy(after_flags.chain(self.starts(rows)).collect(), rows)
        };
        let by_steps = said(count).into_iter().enumerate().map(|(before, at)| at + before + 1);
        let fits = |starts: &Vec<usize>| count + starts.len() + 1 == rows;
        let Some(starts) =
            [by_steps.collect(), self.starts(rows), said(rows)].into_iter().find(fits)
        else {
            let error = invalid!("there are {rows} states, but {name} has {count} rows").help(
                "give a row for every state, or mark the episodes and leave out each one's last",
            );
            return Err(error.at(&steps.origin.name));
        };
        self.pad_at(&[&starts[..], &[rows]].concat(), count)?;
        Ok(starts)
    }

    /// Pads the columns of `count` rows, so that the row before each of `stops` is blank.
    fn pad_at(&mut self, stops: &[usize], count: usize) -> Result<()> {
        for column in self.columns().skip(1).filter(|column| column.rows == count) {
            let width = column.width();
            let mut values = Vec::with_capacity((count + stops.len()) * width);
            for (before, stop) in stops.iter().enumerate() {
                let taken = values.len() - before * width;
                values.extend(&column.values[taken..(stop - before - 1) * width]);
                values.resize(stop * width, f64::NAN);
            }
            *column = column.with(count + stops.len(), values);
        }
        let rows = self.states.rows;
        let mut needed = self.next.iter().chain(&self.actions).chain(&self.rewards);
        needed.find(|column| column.rows != rows).map_or(Ok(()), |column| {
            let error = invalid!("it has {} rows, but there are {rows} states", column.rows);
            Err(column.place(None, error.help("leave it out with --columns ignore=...")))
        })
    }

    /// Drops the rows of zeros that follow real states in a buffer that was never filled, and
    /// counts them.
    pub(super) fn drop_unfilled(&mut self) -> usize {
        let rows = self.states.rows;
        let is_real = self.states.row(0).iter().any(|value| value.fract() != 0.0);
        let filled = |column: &mut Column| {
            let last = column.values.iter().rposition(|&value| value != 0.0);
            if column.rows == rows { last.map_or(0, |at| at / column.width() + 1) } else { rows }
        };
        let filled = self.columns().map(filled).max().unwrap_or(rows);
        if !is_real || filled + 2 > rows {
            return 0;
        }
        self.columns().for_each(|column| column.truncate(filled));
        rows - filled
    }

    /// Sorts rows that were logged side by side or shuffled.
    pub(super) fn sort(&mut self) {
        let Some(order) = self.order() else { return };
        self.seams.clear();
        for column in self.columns().filter(|column| column.rows == order.len()) {
            // The rows no longer stand on their lines.
            let origin = Origin::new(format!("{} (sorted by episode)", column.origin.name));
            *column = Column { origin: origin.into(), ..column.pick(&order) };
        }
    }

    /// The rows in order of time, if they are not.
    fn order(&self) -> Option<Vec<usize>> {
        let rows = self.states.rows;
        let names = Vec::from_iter(self.marks(Role::Episode, rows));
        if names.is_empty() || names.iter().any(|names| first_not_finite(names).is_some()) {
            return None;
        }
        // An episode goes by the first row that has its names.
        let (mut first_rows, mut episodes) = (HashMap::new(), Vec::with_capacity(rows));
        for row in 0..rows {
            let runs_on = row > 0 && names.iter().all(|names| names[row] == names[row - 1]);
            let key = || Vec::from_iter(names.iter().map(|names| names[row].to_bits()));
            episodes.push(if runs_on {
                episodes[row - 1]
            } else {
                *first_rows.entry(key()).or_insert(row)
            });
        }
        let steps = self.marks(Role::Step, rows).find(|steps| first_not_finite(steps).is_none());
        let key = |row: usize| (episodes[row], steps.map_or(0.0, |steps| steps[row]));
        let disorder = (1..rows).filter(|&row| key(row) < key(row - 1)).count();
        if disorder == 0 {
            return None;
        }
        let mut order = Vec::from_iter(0..rows);
        order.sort_by(|&a, &b| key(a).0.cmp(&key(b).0).then(key(a).1.total_cmp(&key(b).1)));
        // A log that starts again repeats its names too, but seldom, and not its steps one by one.
        let links = order.array_windows().filter(|[a, b]| episodes[*a] == episodes[*b]);
        let mut gaps = links.map(|&[a, b]| key(b).1 - key(a).1);
        if gaps.clone().all(|gap| gap == 1.0) || 16 * disorder > rows && gaps.all(|gap| gap > 0.0) {
            return Some(order);
        }
        // Environments that take turns need no steps.
        let turn = (1..rows).find(|&row| episodes[row] == episodes[0]).filter(|&turn| turn > 1)?;
        let in_turn = (turn..rows).filter(|&row| episodes[row] == episodes[row - turn]).count();
        order.sort_by_key(|&row| (episodes[row], row));
        (4 * in_turn > 3 * rows).then_some(order)
    }

    /// Moves up the columns that are blank beside the first state and filled beside the last:
    /// they hold the step that led to each state. It returns whether the actions were among them.
    pub(super) fn lift(&mut self, starts: &[usize]) -> bool {
        let rows = self.states.rows;
        let last = starts.first().unwrap_or(&rows) - 1;
        let is_late = |column: &Column| {
            column.row(0)[0].is_nan()
                && last > 0
                && !column.row(1)[0].is_nan()
                && !column.row(rows - 1)[0].is_nan()
        };
        let actions_are_late = self.actions.as_ref().is_some_and(is_late);
        let flags = self.marks.iter_mut().filter(|(role, _)| FLAGS.contains(role));
        let columns = self.actions.iter_mut().chain(flags.map(|(_, column)| column));
        let rewards = self.rewards.iter_mut().filter(|column| actions_are_late || is_late(column));
        for column in
            columns.filter(|column| actions_are_late && column.rows == rows).chain(rewards)
        {
            let width = column.width();
            column.values[..width].fill(f64::NAN);
            column.values.rotate_left(width);
        }
        actions_are_late
    }
}

fn tidy(mut starts: Vec<usize>, rows: usize) -> Vec<usize> {
    starts.retain(|&row| 0 < row && row < rows);
    starts.sort();
    starts.dedup();
    starts
}
