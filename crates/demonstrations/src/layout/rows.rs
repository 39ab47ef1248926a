//! One table's columns, sorted by role.

use demoshape_core::demonstrations::first_not_finite;

use super::roles::Roles;
use crate::Result;
use crate::error::invalid;
use crate::names::{Role, is_index, list};
use crate::table::{Budget, Column, Table};

pub(super) const FLAGS: [Role; 3] = [Role::Terminated, Role::Truncated, Role::Done];

pub(super) struct Rows {
    pub(super) states: Column,
    pub(super) next: Option<Column>,
    pub(super) actions: Option<Column>,
    pub(super) are_continuous: bool,
    pub(super) rewards: Option<Column>,
    /// The columns that tell episodes apart.
    pub(super) marks: Vec<(Role, Column)>,
    /// The rows at which the log was taken up again: in a new file, under its header, or with its
    /// index back at the start. An episode may end there or run on.
    pub(super) seams: Vec<usize>,
}

impl Rows {
    pub(super) fn new(mut table: Table, roles: &Roles, budget: &Budget) -> Result<Self> {
        let mut seams = std::mem::take(&mut table.seams);
        for index in table.columns.iter().filter(|column| is_index(&column.name)) {
            let starts_again =
                |&row: &usize| index.row(row) < index.row(row - 1) && index.row(row) <= &[1.0];
            seams.extend((1..index.rows).filter(starts_again));
        }
        let mut marks = Vec::new();
        use Role::*;
        for role in [Episode, Step, Start, Terminated, Truncated, Done, Lengths, Offsets, Seed] {
            for &at in &roles[role] {
                let mut column = table.take(&[at]).remove(0);
                // Any text can name an episode.
                column.flaw.take_if(|_| role == Episode);
                column.make_regular(budget).map_err(|error| error.or_help(leave_out(role)))?;
                marks.extend((column.width() == 1 && column.rows > 0).then_some((role, column)));
            }
        }
        let mut gather = |role| side_by_side(table.take(&roles[role]), budget);
        let next = gather(Next)?;
        let actions = gather(Action)
            .map_err(|error| error.or_help("actions are all numbers from 0, or all words"))?;
        let rewards = gather(Reward)?;
        if let Some(rewards) = rewards.as_ref().filter(|rewards| rewards.width() > 1) {
            let error = invalid!("a row has {} rewards", rewards.width());
            return Err(rewards.place(None, error.help(leave_out(Reward))));
        }

        let mut parts = table.into_columns(&roles[State]);
        for part in &mut parts {
            part.make_regular(budget)?;
            check_finite(part)?;
        }
        let states = side_by_side(parts, budget)?.unwrap_or_default();
        if states.width() == 0 {
            return Err(states.place(None, invalid!("a state must have at least 1 value")));
        }
        // A recorder that forgot to copy its state stored the same values twice.
        let next = next.filter(|it| it.width() == states.width() && it.values != states.values);
        Ok(Self { states, next, actions, are_continuous: false, rewards, marks, seams })
    }

    pub(super) fn marks(&self, role: Role, rows: usize) -> impl Iterator<Item = &[f64]> + Clone {
        let marks =
            self.marks.iter().filter(move |(has, column)| *has == role && column.rows == rows);
        marks.map(|(_, column)| &column.values[..])
    }

    /// The columns that flag an episode's last row.
    pub(super) fn flags(&self) -> impl Iterator<Item = &Column> {
        let is_flag = |(role, column): &&(Role, Column)| {
            FLAGS.contains(role) && column.rows == self.states.rows
        };
        self.marks.iter().filter(is_flag).map(|(_, column)| column)
    }

    pub(super) fn is_flagged(&self, row: usize) -> bool {
        self.flags().any(|flags| flags.values[row] == 1.0)
    }

    /// Every column, and the states first.
    pub(super) fn columns(&mut self) -> impl Iterator<Item = &mut Column> {
        let steps = self.next.iter_mut().chain(&mut self.actions).chain(&mut self.rewards);
        let marks = self.marks.iter_mut().map(|(_, column)| column);
        std::iter::once(&mut self.states).chain(steps).chain(marks)
    }

    /// Whether a row has no action or, where actions are left out, no reward.
    pub(super) fn has_no_step(&self, row: usize) -> bool {
        let blank =
            |column: &Option<Column>, row: usize| Some(column.as_ref()?.row(row)[0].is_nan());
        let unacted = |row| blank(&self.actions, row) != Some(false);
        let by_reward =
            blank(&self.rewards, row).filter(|_| unacted(row) && unacted(row.saturating_sub(1)));
        by_reward.or(blank(&self.actions, row)).unwrap_or(false)
    }

    /// Whether the state said to follow a row is not the one in the next row.
    pub(super) fn breaks_after(&self, row: usize) -> bool {
        let differ = |(a, b): (&f64, &f64)| (a - b).abs() > 1e-6 * a.abs().max(b.abs());
        let next = self.next.as_ref();
        next.is_some_and(|next| next.row(row).iter().zip(self.states.row(row + 1)).any(differ))
    }

    /// Whether the state changes far more after `row` than at the rows around it.
    pub(super) fn leaps_after(&self, row: usize) -> bool {
        const AROUND: usize = 10;
        let around = row.saturating_sub(AROUND)..(row + AROUND).min(self.states.rows - 1);
        (0..self.states.width()).any(|at| {
            let change = |row| (self.states.row(row + 1)[at] - self.states.row(row)[at]).abs();
            let mut changes = Vec::from_iter(around.clone().map(change));
            changes.sort_by(f64::total_cmp);
            let usual = changes[(changes.len() - 1) * 4 / 5];
            let far = if usual > 0.0 { 3.0 * usual } else { 1.0 };
            change(row) > far
        })
    }
}

fn leave_out(role: Role) -> String {
    format!("if the column is not needed, leave it out with --columns {role}=")
}

impl Table {
    /// Takes out some columns. Those of a bare array come as one.
    fn take(&mut self, places: &[usize]) -> Vec<Column> {
        let Some(array) = self.bare.as_ref().filter(|_| !places.is_empty()) else {
            return places.iter().map(|&at| std::mem::take(&mut self.columns[at])).collect();
        };
        let rows = array.values.chunks_exact(array.width());
        let values = rows.flat_map(|row| places.iter().map(|&at| row[at])).collect();
        vec![Column {
            name: list(places.iter().map(|at| at + 1)),
            ..array.with(array.rows, values)
        }]
    }

    /// The same, but within the array's own memory.
    fn into_columns(mut self, places: &[usize]) -> Vec<Column> {
        let Some(mut array) = self.bare.take_if(|_| places.is_sorted()) else {
            return self.take(places);
        };
        let width = array.width();
        if places.len() < width {
            for row in 0..array.rows {
                for (to, from) in places.iter().enumerate() {
                    array.values[row * places.len() + to] = array.values[row * width + from];
                }
            }
            array.values.truncate(array.rows * places.len());
        }
        vec![Column { name: list(places.iter().map(|at| at + 1)), ..array }]
    }
}

/// The rows where a flag is set.
pub(super) fn raised(flags: &[f64]) -> impl Iterator<Item = usize> {
    flags.iter().enumerate().filter(|(_, flag)| flag.abs() > 0.0).map(|(row, _)| row)
}

fn check_finite(column: &Column) -> Result<()> {
    let Some(at) = first_not_finite(&column.values) else { return Ok(()) };
    let what = if column.values[at].is_nan() { "blank or NaN" } else { "infinite" };
    Err(column.place(Some(at / column.width()), invalid!("the state value is {what}")))
}

/// One column with the values of all `columns` in each row.
fn side_by_side(mut columns: Vec<Column>, budget: &Budget) -> Result<Option<Column>> {
    columns.iter_mut().try_for_each(|column| column.make_regular(budget))?;
    let [first, _, ..] = &columns[..] else { return Ok(columns.pop()) };
    if let Some(other) = columns.iter().find(|column| column.rows != first.rows) {
        let error = invalid!("it has {} rows, but {} has {}", other.rows, first.name, first.rows);
        return Err(other.place(None, error));
    }
    let widths: Vec<_> = columns.iter().map(Column::width).collect();
    let mut values = Vec::with_capacity(first.rows * widths.iter().sum::<usize>());
    for row in 0..first.rows {
        for (column, &width) in columns.iter().zip(&widths) {
            match width {
                1 => values.push(column.values[row]),
                _ => values.extend(&column.values[row * width..][..width]),
            }
        }
    }
    Ok(Some(first.with(first.rows, values)))
}
