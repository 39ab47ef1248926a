//! Bringing every table to one row a step.

use std::collections::BTreeMap;

use super::columns::Columns;
use crate::Result;
use crate::names::{Role, role_of};
use crate::table::{Budget, Column, Flaw, Origin, Table, check_columns};

/// What a column costs beside its values, counted in numbers.
const OVERHEAD: usize = 32;
/// How many rows of a bare array show what its columns mean.
const HEAD: usize = 2000;

/// The tables of steps in `table`. It also counts the rows of padding that it drops.
pub(super) fn unfold(
    table: Table,
    given: &Columns,
    budget: &Budget,
    padding: &mut usize,
) -> Result<Vec<Table>> {
    let mut tables = match episodes_in_rows(&table, given) {
        Some(rows) => split_rows(table, rows, given, budget, padding)?,
        None => split_numbered(table, given),
    };
    tables.retain(|table| table.columns.iter().any(|c| c.rows > 0 || c.flaw.is_some()));
    tables.iter_mut().try_for_each(|table| split_bare_array(table, given, budget))?;
    Ok(tables)
}

/// A table for each row or, if a row is one step of several environments, for each of those.
fn split_rows(
    Table { mut columns, origin, .. }: Table,
    mut rows: usize,
    given: &Columns,
    budget: &Budget,
    padding: &mut usize,
) -> Result<Vec<Table>> {
    let is_state =
        |column: &&Column| matches!(given.role_by_name(&column.name), None | Some(Role::State));
    let states = columns.iter().filter(is_state).max_by_key(|column| column.values.len());
    if let Some(states) = states.filter(|states| is_time_first(states)) {
        rows = length(states);
        columns.retain(|column| length(column) == rows && is_regular(column));
        columns.iter_mut().for_each(transpose);
    }
    budget.claim(&[rows, columns.len(), OVERHEAD])?;
    columns.retain(|column| column.rows == rows);
    let roles = Vec::from_iter(columns.iter().map(|column| given.role_by_name(&column.name)));
    let episodes = (0..rows).map(|row| {
        let mut columns: Vec<_> = columns.iter().map(|column| items(column, row)).collect();
        *padding += drop_padding(&mut columns, &roles);
        Table::new(origin.of_episode(row), columns)
    });
    Ok(episodes.collect())
}

/// The number of items in a row.
fn length(column: &Column) -> usize {
    column.width() / column.inner.unwrap_or(1)
}

fn is_regular(column: &Column) -> bool {
    column.ragged_row().is_none() && column.values.len() == column.rows * column.width()
}

/// Whether states are shaped (step, environment), and not (episode, step). Along time they change
/// little at each step, yet spread at least as far as first states do.
fn is_time_first(states: &Column) -> bool {
    let (rows, items, inner) = (states.rows.min(200), length(states), states.inner.unwrap_or(1));
    if rows < 8 || items < 2 || !is_regular(states) {
        return false;
    }
    let state = |(row, item): (usize, usize)| &states.row(row)[item * inner..][..inner];
    let apart = |a, b| state(a).iter().zip(state(b)).map(|(a, b)| (a - b).abs()).sum::<f64>();
    let mean = |count: usize, of: &dyn Fn(usize) -> f64| {
        (1..count).map(of).sum::<f64>() / (count - 1) as f64
    };
    let step_down = mean(rows, &|row| apart((row - 1, 0), (row, 0)));
    let step_across = mean(rows, &|row| apart((row, 0), (row, 1)));
    let spread_down = mean(rows, &|row| apart((0, 0), (row, 0)));
    let spread_across = mean(items, &|item| apart((0, 0), (0, item)));
    let stays_smooth = step_down < 0.5 * step_across && 2.0 * spread_down > spread_across;
    // Environments that one script plays stay close together, but still move on.
    let travels =
        states.rows > items && 2.0 * step_down < spread_down && spread_across < spread_down;
    spread_down > 0.0 && (spread_across == 0.0 || stays_smooth || travels)
}

fn transpose(column: &mut Column) {
    let (items, inner) = (length(column), column.inner.unwrap_or(1));
    let places = (0..items).flat_map(|item| (0..column.rows).map(move |row| (row, item)));
    let values = places.flat_map(|(row, item)| &column.row(row)[item * inner..][..inner]);
    (column.values, column.rows, column.stops) = (values.copied().collect(), items, Vec::new());
}

/// A table for each number, if the columns are named like `observations_3` and `actions_3` or
/// are whole episodes such as `run_3`; else the table itself.
fn split_numbered(table: Table, given: &Columns) -> Vec<Table> {
    let mut episodes: BTreeMap<u64, Vec<(String, &Column)>> = BTreeMap::new();
    let mut most_other_rows = 0;
    for column in &table.columns {
        match take_number(&column.name) {
            Some((number, name)) => episodes.entry(number).or_default().push((name, column)),
            None if column.has_numbers() => most_other_rows = column.rows.max(most_other_rows),
            None => {}
        }
    }
    let has_steps = |columns: &Vec<(String, &Column)>| {
        let with = |role| columns.iter().find(|(name, _)| given.role_by_name(name) == Some(role));
        let has_actions =
            |(_, states): &(_, &Column)| states.width() > 1 && with(Role::Action).is_some();
        with(Role::State).is_some_and(|states| with(Role::Reward).is_some() || has_actions(states))
    };
    let arrays = Vec::from_iter(episodes.values().flatten());
    let are_whole = arrays.len() == episodes.len()
        && arrays.array_windows().all(|[a, b]| a.0 == b.0 && a.1.width() == b.1.width())
        && arrays
            .array_windows()
            .any(|[a, b]| a.0 == "1" && a.1.width() > 1 || a.1.rows.abs_diff(b.1.rows) > 1);
    if arrays.is_empty()
        || most_other_rows > episodes.len()
        || !(are_whole || episodes.values().all(has_steps))
    {
        return vec![table];
    }
    let tables = episodes.into_iter().map(|(number, columns)| {
        let mut origin = Origin::new(&table.origin.file);
        origin.name = format!("{}, episode {number}", table.origin.name);
        let columns = columns.into_iter().map(|(name, column)| Column { name, ..column.clone() });
        Table::new(origin, columns.collect())
    });
    tables.collect()
}

/// The first number in a name, and the name without it and without a word such as `episode`.
fn take_number(name: &str) -> Option<(u64, String)> {
    let (before, rest) =
        name.split_at(name.find(|c: char| c.is_ascii_digit()).filter(|&at| at > 0)?);
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
    let parts = [before, after].map(|part| part.trim_matches(['_', '-', '.', ' ']));
    let says = |part: &&str| !part.is_empty() && role_of(part) != Some(Role::Episode);
    let name = Vec::from_iter(parts.into_iter().filter(says)).join(".");
    Some((rest.trim_suffix(after).parse().ok()?, if name.is_empty() { "1".into() } else { name }))
}

/// The number of rows, if each is an episode.
fn episodes_in_rows(table: &Table, given: &Columns) -> Option<usize> {
    let is_list = |column: &Column| length(column) > 1 || column.ragged_row().is_some();
    let with = |role| table.columns.iter().find(|c| given.role_by_name(&c.name) == Some(role));
    let (action, reward) = (with(Role::Action), with(Role::Reward));
    let Some(steps) = action.or(reward) else {
        return table.columns.iter().find(|c| c.inner.is_some() && is_list(c)).map(|c| c.rows);
    };
    // A list of actions could also be one continuous action, beside a state of the same length.
    let single = [reward, with(Role::Terminated), with(Role::Done)];
    let proven = steps.ragged_row().is_some()
        || steps.rows == 1
        || single.into_iter().flatten().any(is_list);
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
    Column {
        flaw,
        texts,
        words: column.words.clone(),
        ..column.with(values.len() / width, values.to_vec())
    }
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
        column.truncate(column.rows.saturating_sub(padding));
    }
    padding
}

/// Gives each value of a bare array a column of its own, since it may mix states and actions.
fn split_bare_array(table: &mut Table, given: &Columns, budget: &Budget) -> Result<()> {
    let [array] = &mut table.columns[..] else { return Ok(()) };
    let (width, rows) = (array.width(), array.rows.min(HEAD));
    if width > 1 && given.role_by_name(&array.name).is_none_or(|_| array.name == "1") {
        check_columns(width)?;
        budget.claim(&[width, OVERHEAD])?;
        array.make_regular(budget)?;
        let array = std::mem::take(array);
        let column = |at: usize| {
            let values = array.values[at..].iter().step_by(width).take(rows).copied().collect();
            Column { name: (at + 1).to_string(), ..array.with(rows, values) }
        };
        table.columns = (0..width).map(column).collect();
        table.bare = Some(array);
    }
    Ok(())
}
