//! Making each row hold a state and the step taken from it, in order of time.

use std::collections::{HashMap, HashSet};

use super::names::Role;
use super::rows::Rows;
use crate::Result;
use crate::error::invalid;
use crate::table::{Column, Origin};

pub(super) const FLAGS: [Role; 3] = [Role::Terminated, Role::Truncated, Role::Done];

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
            return self.pad_at(&[rows], rows.saturating_sub(1)).map(|()| self.starts(rows));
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
        for column in self.others().filter(|column| column.rows == count) {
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

    /// Sorts rows that were logged side by side or shuffled.
    pub(super) fn sort(&mut self) {
        let Some(order) = self.order() else { return };
        let reorder = |column: &mut Column| {
            let values = order.iter().flat_map(|&row| column.row(row)).copied().collect();
            // The rows no longer stand on their lines.
            let origin =
                Origin::new(format!("{} (sorted by episode and step)", column.origin.name));
            *column = Column { origin: origin.into(), ..column.with(order.len(), values) };
        };
        reorder(&mut self.states);
        self.others().filter(|column| column.rows == order.len()).for_each(reorder);
    }

    /// The rows in order of time, if they are not, and episode and step name each of them once.
    fn order(&self) -> Option<Vec<usize>> {
        let rows = self.states.rows;
        let mut names = self.marks(Role::Episode, rows);
        let episodes = names.next().filter(|_| names.next().is_none())?;
        let steps = self.marks(Role::Step, rows).next()?;
        let mut seen = HashSet::new();
        let in_order = |row: usize| match row.checked_sub(1) {
            Some(before) if episodes[before] == episodes[row] => steps[before] < steps[row],
            _ => seen.insert(episodes[row].to_bits()),
        };
        if (0..rows).all(in_order) || steps.iter().chain(episodes).any(|value| value.is_nan()) {
            return None;
        }
        let mut first_rows = HashMap::new();
        let mut first_row = |row: usize| *first_rows.entry(episodes[row].to_bits()).or_insert(row);
        let mut keys: Vec<_> = (0..rows).map(|row| ((first_row(row), steps[row]), row)).collect();
        keys.sort_unstable_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let are_distinct = keys.windows(2).all(|pair| pair[0].0 != pair[1].0);
        are_distinct.then(|| keys.into_iter().map(|(_, row)| row).collect())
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

/// The rows where a flag is set.
pub(super) fn raised(flags: &[f64]) -> impl Iterator<Item = usize> {
    flags.iter().enumerate().filter(|(_, flag)| flag.abs() > 0.0).map(|(row, _)| row)
}

fn tidy(mut starts: Vec<usize>, rows: usize) -> Vec<usize> {
    starts.retain(|&row| 0 < row && row < rows);
    starts.sort();
    starts.dedup();
    starts
}
