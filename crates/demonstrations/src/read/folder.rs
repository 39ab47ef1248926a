//! Several files: one for each episode or for each kind of column, or a library's data set.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::file::{Contents, read_file, unpacked};
use super::listing;
use crate::Result;
use crate::error::invalid;
use crate::names::{Role, means_next, role_of, words};
use crate::table::{Budget, Column, Table};

/// Reads `files`, and takes the actions from another path if one is given.
pub(crate) fn read(files: &[PathBuf], actions: Option<&Path>, budget: &Budget) -> Result<Contents> {
    let mut contents = read_files(files, budget)?;
    if let Some(path) = actions {
        let actions = read_files(&listing::files(path)?, budget)?.tables;
        let (these, those) = (actions.len(), contents.tables.len());
        if these != those {
            let error = invalid!("the actions come in {these} parts, but the states in {those}");
            return Err(error.at(path.display()));
        }
        for (table, actions) in contents.tables.iter_mut().zip(actions) {
            table.columns.retain(|column| role_of(&column.name) != Some(Role::Action));
            table.columns.extend(columns_as(Role::Action, actions));
        }
    }
    Ok(contents)
}

/// Reads `files`. Those named like `obs_3.npy` and `actions_3.npy` make one table.
fn read_files(files: &[PathBuf], budget: &Budget) -> Result<Contents> {
    let named: Vec<_> = files.iter().map(|file| split_name(file)).collect();
    let mut roles = named.iter().flatten().map(|(role, _)| *role);
    let side_by_side = roles.next().is_some_and(|first| roles.any(|role| role != first));

    let mut all = Contents::default();
    let mut by_rest = HashMap::new();
    for (file, named) in files.iter().zip(named) {
        let Contents { format, mut tables } = read_file(file, budget)?;
        all.format = format;
        if is_minari_episode(file) {
            tables.iter_mut().for_each(drop_padding_row);
        }
        if let Some((role, rest)) = named.filter(|_| side_by_side && tables.len() == 1) {
            let at = *by_rest.entry(rest).or_insert(all.tables.len());
            if at == all.tables.len() {
                all.tables.push(Table { origin: tables[0].origin.clone(), ..Table::default() });
            }
            all.tables[at].columns.extend(columns_as(role, tables.remove(0)));
        }
        all.tables.extend(tables);
    }
    Ok(all)
}

/// The role that a file's name gives, and the rest of its path.
fn split_name(file: &Path) -> Option<(Role, PathBuf)> {
    let mut words = words(&unpacked(file).file_stem()?.to_string_lossy());
    let whole = role_of(&words.join("_")).filter(|role| !role.is_state() && role.fills_a_file());
    if let Some(role) = whole.filter(|_| !words.concat().contains(char::is_numeric)) {
        return Some((role, file.with_file_name("")));
    }
    let is_next = words.iter().any(|word| means_next(word));
    words.retain(|word| !means_next(word) && word != "expert");
    let role = |word: &String| role_of(word).filter(|role| word.len() > 2 && role.fills_a_file());
    let (at, role) = words.iter().enumerate().find_map(|(at, word)| Some((at, role(word)?)))?;
    words.remove(at);
    let role = if is_next && role == Role::State { Role::Next } else { role };
    Some((role, file.with_file_name(words.join("_"))))
}

/// The columns of a file that holds nothing but one `role`, named for it.
fn columns_as(role: Role, table: Table) -> Vec<Column> {
    let mut columns = table.columns;
    let with = |columns: &[Column], role| columns.iter().any(|c| role_of(&c.name) == role);
    let kept = Some(role).filter(|&role| with(&columns, Some(role)));
    if kept.is_some() || with(&columns, None) {
        columns.retain(|column| role_of(&column.name) == kept);
    }
    if columns.iter().any(Column::has_numbers) {
        columns.retain(Column::has_numbers);
    }
    let single = columns.len() == 1;
    for (index, column) in columns.iter_mut().enumerate().filter(|_| kept.is_none()) {
        let name = if role == Role::Next { "next_state".into() } else { role.to_string() };
        column.name = if single { name } else { format!("{name}.{}", index + 1) };
    }
    columns
}

fn is_minari_episode(file: &Path) -> bool {
    let is_part = file.file_stem().is_some_and(|stem| stem == "part-0");
    is_part && file.with_file_name("metadata.json").is_file()
}

/// Minari pads every column with a row, to match the final observation.
fn drop_padding_row(table: &mut Table) {
    let padded = |column: &&mut Column| !column.name.starts_with("observations") && column.rows > 0;
    table.columns.iter_mut().filter(padded).for_each(|column| column.truncate(column.rows - 1));
}
