//! One table's columns, sorted by role and brought to one length.

use demoshape_core::Spec;

use super::names::Role;
use super::roles::Roles;
use crate::Result;
use crate::error::invalid;
use crate::table::{Budget, Column, Table};
use demoshape_core::demonstrations::first_not_finite;

/// How actions are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Actions {
    Numbered,
    OneHot,
    /// Real numbers or several at once.
    Continuous,
}

impl Actions {
    pub(super) fn of(tables: &[Rows]) -> Self {
        let columns = tables.iter().filter_map(|rows| rows.actions.as_ref());
        if columns.clone().any(|column| column.name.to_lowercase().starts_with("continuous")) {
            return Self::Continuous;
        }
        if columns.clone().any(|column| column.width() > 1) {
            let mut rows = columns.flat_map(|column| column.values.chunks(column.width()));
            let one_hot = rows.all(|row| row[0].is_nan() || hot(row).is_some());
            return if one_hot { Self::OneHot } else { Self::Continuous };
        }
        // A few fractions are slips of the hand, and get an error that points at them.
        let sample = columns.flat_map(|column| &column.values).take(100_000);
        let fractions = sample.clone().filter(|value| value.fract().abs() > 0.0).count();
        if fractions > 1 && 20 * fractions > sample.count() {
            Self::Continuous
        } else {
            Self::Numbered
        }
    }
}

fn hot(row: &[f64]) -> Option<usize> {
    let ones = row.iter().filter(|&&value| value != 0.0).count();
    row.iter().position(|&value| value == 1.0).filter(|_| ones == 1)
}

pub(super) struct Rows {
    pub(super) states: Column,
    pub(super) next: Option<Column>,
    pub(super) actions: Option<Column>,
    pub(super) are_continuous: bool,
    pub(super) rewards: Option<Column>,
    /// The columns that tell episodes apart.
    pub(super) marks: Vec<(Role, Column)>,
}

impl Rows {
    pub(super) fn new(mut table: Table, roles: &Roles, budget: &Budget) -> Result<Self> {
        for &at in &roles[Role::State] {
            table.columns[at].make_regular(budget)?;
            check_finite(&table.columns[at])?;
        }
        let mut take = |places: &[usize]| {
            let columns = places.iter().map(|&at| std::mem::take(&mut table.columns[at]));
            columns.collect::<Vec<_>>()
        };
        let mut gather = |role| side_by_side(take(&roles[role]), budget);
        let states = gather(Role::State)?.unwrap_or_default();
        if states.width() == 0 {
            return Err(invalid!("a state must have at least 1 value").at(&table.origin.name));
        }
        let next = gather(Role::Next)?;
        // A recorder that forgot to copy its state stored the same values twice.
        let next =
            next.filter(|next| next.width() == states.width() && next.values != states.values);
        let actions = gather(Role::Action).map_err(|error| match error {
            crate::Error::Invalid(crate::Invalid { help: None, .. }) => {
                error.help("actions are numbers from 0")
            }
            error => error,
        })?;
        let rewards = gather(Role::Reward)?;
        if let Some(rewards) = rewards.as_ref().filter(|rewards| rewards.width() > 1) {
            let error = invalid!("a row has {} rewards", rewards.width());
            return Err(rewards.place(None, error.help("leave them out with --columns reward=")));
        }

        let mut marks = Vec::new();
        use Role::*;
        for role in [Episode, Step, Start, Terminated, Truncated, Done, Lengths, Offsets, Seed] {
            for mut column in take(&roles[role]) {
                if matches!(role, Episode | Step | Seed) && column.flaw.is_some() {
                    // Any text can name an episode. A step or a seed that is text is of no use.
                    column.flaw = None;
                    if role != Episode {
                        continue;
                    }
                }
                column.make_regular(budget)?;
                marks.extend((column.width() == 1 && column.rows > 0).then_some((role, column)));
            }
        }
        Ok(Self { states, next, actions, are_continuous: false, rewards, marks })
    }

    /// Makes each action a whole number, or blank where none was taken.
    pub(super) fn number_actions(&mut self, written: Actions) -> Result<()> {
        self.are_continuous = written == Actions::Continuous;
        let Some(mut actions) = self.actions.take_if(|_| written != Actions::Continuous) else {
            return Ok(());
        };
        if written == Actions::OneHot {
            let numbers = actions.values.chunks(actions.width()).map(hot);
            actions = actions
                .with(actions.rows, numbers.map(|n| n.map_or(f64::NAN, |n| n as f64)).collect());
        }
        let is_action = |value: f64| {
            value.is_nan() | (f64::from(value as u16 % Spec::MAX_ACTIONS as u16) == value)
        };
        if !actions.values.iter().all(|&value| is_action(value)) {
            // A −1 here and there stands for no action. Many are one of the actions.
            let dummies = actions.values.iter().filter(|&&value| value == -1.0).count();
            let run = actions.values.windows(2).any(|pair| pair == [-1.0; 2]);
            for (row, value) in actions.values.iter_mut().enumerate() {
                if *value == -1.0 && !run && 3 * dummies <= actions.rows {
                    *value = f64::NAN;
                } else if !is_action(*value) {
                    let last = Spec::MAX_ACTIONS - 1;
                    let error =
                        invalid!("the action is {value}, not a whole number from 0 to {last}")
                            .help("renumber the actions, or leave them out with --columns action=");
                    return Err(actions.place(Some(row), error));
                }
            }
        }
        self.actions = Some(actions);
        Ok(())
    }

    pub(super) fn marks(&self, role: Role, rows: usize) -> impl Iterator<Item = &[f64]> + Clone {
        let marks =
            self.marks.iter().filter(move |(has, column)| *has == role && column.rows == rows);
        marks.map(|(_, column)| &column.values[..])
    }

    /// Every column but the states.
    pub(super) fn others(&mut self) -> impl Iterator<Item = &mut Column> {
        let marks = self.marks.iter_mut().map(|(_, column)| column);
        self.next.iter_mut().chain(&mut self.actions).chain(&mut self.rewards).chain(marks)
    }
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
