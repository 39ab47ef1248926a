//! Bringing every table to one row a step.

use super::Columns;
use super::names::Role;
use crate::table::{Budget, Column, Flaw, Table, check_columns};
use crate::{Result, pages};

/// What a column costs beside its values, counted in numbers.
const OVERHEAD: usize = 32;

/// A table for each row, if each row holds a whole episode; else the table itself.
/// It also counts the rows of padding that it drops.
pub(super) fn unfold(
    table: Table,
    given: &Columns,
    budget: &Budget,
    padding: &mut usize,
) -> Result<Vec<Table>> {
    let Some(rows) = episodes_in_rows(&table, given) else { return Ok(vec![table]) };
    budget.claim(&[rows, table.columns.len(), OVERHEAD])?;
    let columns = Vec::from_iter(table.columns.iter().filter(|column| column.rows == rows));
    let roles = Vec::from_iter(columns.iter().map(|column| given.role_by_name(&column.name)));
    let episodes = (0..rows).map(|row| {
        let mut columns: Vec<_> = columns.iter().map(|column| items(column, row)).collect();
        *padding += drop_padding(&mut columns, &roles);
        Table::new(table.origin.of_episode(row), columns)
    });
    Ok(episodes.collect())
}

/// The number of rows, if each is an episode.
fn episodes_in_rows(table: &Table, given: &Columns) -> Option<usize> {
    let length = |column: &Column| column.width() / column.inner.unwrap_or(1);
    let is_list = |column: &Column| length(column) > 1 || column.ragged_row().is_some();
    let with = |role| table.columns.iter().find(|c| given.role_by_name(&c.name) == Some(role));
    let (action, reward) = (with(Role::Action), with(Role::Reward));
    let Some(steps) = action.or(reward) else {
        return table.columns.iter().find(|c| c.inner.is_some() && is_list(c)).map(|c| c.rows);
    };
    // A list of actions could also be one continuous action, beside a state of the same length.
    let proven = steps.ragged_row().is_some() || steps.rows == 1 || reward.is_some_and(is_list);
    let matches = |states: &Column| {
        let role = given.role_by_name(&states.name);
        role.is_none_or(Role::is_state)
            && (length(steps)..=length(steps) + 1).contains(&length(states))
            && (proven || states.inner.is_some())
    };
    (is_list(steps) && table.columns.iter().any(matches)).then_some(steps.rows)
}

/// The column whose rows are the items of one row.
fn items(column: &Column, row: usize) -> Column {
    let values = column.row(row);
    let width = column.inner.filter(|&inner| values.len().is_multiple_of(inner)).unwrap_or(1);
    let flaw =
        column.flaw.clone().filter(|flaw| column.texts > 0 || flaw.row.is_none_or(|r| r == row));
    let flaw = flaw.map(|flaw| Flaw { row: None, ..flaw });
    let texts = column.texts.min(values.len());
    Column { flaw, texts, ..column.with(values.len() / width, values.to_vec()) }
}

/// Drops the rows that only fill an array up: those past the stated length, or those at the end
/// that are all NaN, or all zero where states are not whole numbers.
fn drop_padding(columns: &mut [Column], roles: &[Option<Role>]) -> usize {
    let with = |role| {
        columns.iter().zip(roles).filter(move |(_, has)| **has == role).map(|(column, _)| column)
    };
    let candidates = with(Some(Role::State)).chain(with(None));
    let Some(states) = candidates.max_by_key(|column| column.values.len()) else { return 0 };
    let is_real = states.values.iter().any(|value| value.fract().abs() > 0.0);
    let is_filler = |value: &f64| value.is_nan() || is_real && *value == 0.0;
    let last = (0..states.rows).rfind(|&row| !states.row(row).iter().all(is_filler));
    let mut padding = last.map_or(0, |last| states.rows - 1 - last);
    if let Some(&[length]) = with(Some(Role::Lengths)).next().map(|column| &column.values[..]) {
        let steps = with(Some(Role::Action)).next();
        padding = steps.unwrap_or(states).rows.saturating_sub((length as usize).max(1));
    }
    let fewest = states.rows.saturating_sub(1).max(2);
    for column in columns.iter_mut().filter(|column| column.rows >= fewest) {
        let rows = column.rows.saturating_sub(padding);
        column.values.truncate(column.offset(rows));
        column.rows = rows;
    }
    padding
}

/// Gives each value of a bare array a column of its own, since it may mix states and actions.
pub(super) fn split_bare_array(table: &mut Table, given: &Columns, budget: &Budget) -> Result<()> {
    let [array] = &mut table.columns[..] else { return Ok(()) };
    let width = array.width();
    if width > 1 && given.role_by_name(&array.name).is_none_or(|_| array.name == "1") {
        check_columns(width).map_err(|error| error.at(&table.origin.name))?;
        budget.claim(&[width, OVERHEAD])?;
        array.make_regular(budget)?;
        let column = |at: usize| {
            let mut values = pages::room_for(array.rows)?;
            values.extend(array.values[at..].iter().step_by(width));
            Ok(Column { name: (at + 1).to_string(), ..array.with(array.rows, values) })
        };
        table.columns = (0..width).map(column).collect::<Result<_>>()?;
    }
    Ok(())
}
