//! A folder: a file for each episode or for each kind of column, or a library's data set.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Contents, has_extension, natural_order, read_file};
use crate::error::invalid;
use crate::layout::names::{Role, role_of, words};
use crate::table::{Budget, Column, Table};
use crate::{Error, Result, read_text};

/// How many folders deep files are looked for.
const DEEPEST: usize = 4;
const MOST_ENTRIES: usize = 1_000_000;

/// Only the files of the first group that has any are read: the rest are notes about them.
const EXTENSIONS: [&str; 3] = [
    "demo csv tsv jsonl ndjson npy npz h5 hdf5 arrow feather parquet",
    "json txt dat",
    "pkl pickle pt pth",
];

/// The data files under `folder`, with `episode_2` before `episode_10`.
pub(super) fn data_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    list(folder, 0, &mut files, &mut 0)?;
    let group =
        EXTENSIONS.into_iter().find(|group| files.iter().any(|file| has_extension(file, group)));
    let group =
        group.ok_or_else(|| invalid!("the folder has no data files").at(folder.display()))?;
    files.retain(|file| has_extension(file, group));
    Ok(files)
}

fn list(folder: &Path, depth: usize, files: &mut Vec<PathBuf>, seen: &mut usize) -> Result<()> {
    let entries = fs::read_dir(folder).map_err(Error::reading(folder))?;
    let names: Result<Vec<_>, _> = entries.map(|entry| Ok(entry?.file_name())).collect();
    let mut names = names.map_err(Error::reading(folder))?;
    *seen += names.len();
    if *seen > MOST_ENTRIES {
        return Err(invalid!("there are more than {MOST_ENTRIES} files").at(folder.display()));
    }
    if let Some(shards) = hugging_face_shards(folder) {
        names.retain(|name| shards.iter().any(|shard| *name == *shard.filename));
    }
    names.sort_by_cached_key(|name| (natural_order(&name.to_string_lossy()), name.clone()));
    for name in names {
        let (path, name) = (folder.join(&name), name.to_string_lossy().to_lowercase());
        let notes = [".", "~$", "__macosx", "readme", "licen", "metadata.", "namespace_metadata."];
        if notes.iter().any(|start| name.starts_with(start)) {
            continue;
        }
        if !path.is_dir() {
            files.push(path);
        } else if depth < DEEPEST {
            list(&path, depth + 1, files, seen)?;
        }
    }
    Ok(())
}

#[derive(Deserialize)]
struct Shard {
    filename: String,
}

/// The shards of a HuggingFace data set. Other Arrow files in its folder are caches.
fn hugging_face_shards(folder: &Path) -> Option<Vec<Shard>> {
    #[derive(Deserialize)]
    struct State {
        _data_files: Vec<Shard>,
    }
    let text = read_text(folder.join("state.json"), 1 << 24).ok()?;
    serde_json::from_str::<State>(&text).ok().map(|state| state._data_files)
}

/// Reads `files`. Those named like `obs_3.npy` and `actions_3.npy` make one table.
pub(super) fn read_files(files: &[PathBuf], budget: &Budget) -> Result<Contents> {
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
                all.tables.push(Table { columns: Vec::new(), origin: tables[0].origin.clone() });
            }
            all.tables[at].columns.extend(columns_as(role, tables.remove(0)));
        }
        all.tables.extend(tables);
    }
    Ok(all)
}

/// The role that a file's name gives, and the rest of its path.
fn split_name(file: &Path) -> Option<(Role, PathBuf)> {
    let mut words = words(&file.file_stem()?.to_string_lossy());
    let whole = role_of(&words.join("_")).filter(|role| !role.is_state() && role.fills_a_file());
    if let Some(role) = whole.filter(|_| !words.concat().contains(char::is_numeric)) {
        return Some((role, file.with_file_name("")));
    }
    let role = |word: &String| role_of(word).filter(|role| word.len() > 2 && role.fills_a_file());
    let (at, mut role) = words.iter().enumerate().find_map(|(at, word)| Some((at, role(word)?)))?;
    words.remove(at);
    if let Some(next) = words.iter().position(|word| word == "next") {
        words.remove(next);
        role = Role::Next;
    }
    words.retain(|word| word != "expert");
    Some((role, file.with_file_name(words.join("_"))))
}

/// The columns of a file that holds nothing but one `role`, named for it.
pub(super) fn columns_as(role: Role, table: Table) -> Vec<Column> {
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
        column.name = if single { role.to_string() } else { format!("{role}.{}", index + 1) };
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
    for column in table.columns.iter_mut().filter(padded) {
        column.values.truncate(column.offset(column.rows - 1));
        column.rows -= 1;
        column.stops.truncate(column.rows);
    }
}
