//! JSON Lines, a JSON list of records, and a JSON object of columns.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use super::cell::add_string;
use crate::Result;
use crate::error::invalid;
use crate::names::{Role, is_aside, is_number, role_of};
use crate::table::{Budget, Column, Origin, Table, check_columns};

pub(super) fn read(name: &str, text: &str, budget: &Budget) -> Result<Table> {
    let text = &*quote_non_finite(text);
    let mut origin = Origin::new(name);
    let mut sheet = Sheet::default();
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Json>();
    let (mut offset, mut line) = (0, 1);
    let here = |error: crate::Error| error.at(name);
    while let Some(value) = values.next() {
        let value = value.map_err(|cause| {
            let fault = if cause.is_eof() { "is cut off" } else { "is not valid JSON" };
            here(invalid!("the file {fault}: {cause}"))
        })?;
        let rest = &text[values.byte_offset()..];
        if offset == 0 && rest.trim_start().is_empty() {
            return Ok(Table::new(origin, whole_file(&value, "", budget).map_err(here)?));
        }
        line += text[offset..values.byte_offset()].bytes().filter(|&byte| byte == b'\n').count();
        offset = values.byte_offset();
        origin.note_line(sheet.rows, line);
        sheet.add_row(&value, "", budget).map_err(here)?;
    }
    Ok(Table::new(origin, sheet.columns))
}

/// The columns of a file that is one value: the items of its outermost lists are rows.
fn whole_file(value: &Json, path: &str, budget: &Budget) -> Result<Vec<Column>> {
    if let Some(names) = split_names(value)
        && let Some(Json::List(rows)) = value.field("data")
    {
        let index = value.field("index").map(|index| whole_file(index, "index", budget));
        let mut sheet = Sheet { names, ..Sheet::default() };
        rows.iter().try_for_each(|row| sheet.add_row(row, "", budget))?;
        sheet.columns.extend(index.transpose()?.into_iter().flatten());
        return Ok(sheet.columns);
    }
    // pandas keys its rows by number, and people key their episodes so.
    let is_row = |(key, value): &(String, Json)| {
        key.parse::<u64>().is_ok()
            || matches!(role_of(key.trim_end_matches(char::is_numeric)), Some(Role::Episode))
                && key.ends_with(char::is_numeric)
                && matches!(value, Json::Object(_) | Json::List(_))
    };
    let rows: Vec<_> = match value {
        Json::List(rows) => rows.iter().collect(),
        Json::Object(fields) if fields.iter().all(is_row) => {
            fields.iter().map(|(_, row)| row).collect()
        }
        Json::Object(fields) => {
            let mut columns = Vec::new();
            // pandas describes a table's columns in its `schema`.
            for (key, value) in fields.iter().filter(|(key, _)| !is_aside(key) && key != "schema") {
                columns.extend(whole_file(value, &join(path, key), budget)?);
                check_columns(columns.len())?;
            }
            return Ok(columns);
        }
        single => vec![single],
    };
    let mut sheet = Sheet::default();
    rows.iter().try_for_each(|row| sheet.add_row(row, path, budget))?;
    Ok(sheet.columns)
}

/// The names of the columns, if they stand apart from the rows as in pandas' `split`.
fn split_names(value: &Json) -> Option<Vec<String>> {
    let Json::List(names) = value.field("columns")? else { return None };
    let name = |(index, name): (usize, &Json)| match name {
        Json::Text(name) if !is_number(name) => name.clone(),
        _ => (index + 1).to_string(),
    };
    Some(names.iter().enumerate().map(name).collect())
}

/// The text with quotes around Python's `NaN` and `Infinity`, which JSON does not have.
fn quote_non_finite(text: &str) -> Cow<'_, str> {
    if !text.contains("NaN") && !text.contains("Infinity") {
        return text.into();
    }
    let (mut quoted, mut copied) = (String::new(), 0);
    let (mut in_string, mut is_escaped) = (false, false);
    for (at, byte) in text.bytes().enumerate() {
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        let is_here = |word: &&str| text.as_bytes()[at..].starts_with(word.as_bytes());
        if !in_string
            && at >= copied
            && let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(is_here)
        {
            quoted.extend([&text[copied..at], "\"", word, "\""]);
            copied = at + word.len();
        }
    }
    (quoted + &text[copied..]).into()
}

fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.into() } else { format!("{path}.{key}") }
}

/// A column for each path that leads to values.
#[derive(Default)]
struct Sheet {
    columns: Vec<Column>,
    /// What the places in a row are called, if the file says.
    names: Vec<String>,
    by_path: HashMap<String, usize>,
    /// For each column whose row under way is a list of lists, the outer list's length.
    outer: Vec<Option<usize>>,
    rows: usize,
}

impl Sheet {
    fn add_row(&mut self, row: &Json, path: &str, budget: &Budget) -> Result<()> {
        match row {
            // A tuple such as [state, action, reward] has a column for each place.
            Json::List(items) if path.is_empty() && (is_tuple(items) || !self.names.is_empty()) => {
                for (index, item) in items.iter().enumerate() {
                    let name = self.names.get(index).cloned();
                    let mut name = name.unwrap_or_else(|| (index + 1).to_string());
                    if !is_aside(&name) {
                        self.add(item, &mut name, None, 0, budget)?;
                    }
                }
            }
            _ => self.add(row, &mut path.into(), None, 0, budget)?,
        }
        budget.claim(&[self.columns.len()])?;
        for (column, outer) in self.columns.iter_mut().zip(&mut self.outer) {
            let count = column.values.len() - column.stops.last().unwrap_or(&column.rows);
            if count == 0 {
                column.values.push(f64::NAN);
            } else if let Some(outer) = outer.take()
                && *column.inner.get_or_insert(count.div_ceil(outer)) * outer != count
            {
                column.spoil(|| "the lists in this row differ in length".into());
            }
            column.end_row();
        }
        self.rows += 1;
        Ok(())
    }

    fn add(
        &mut self,
        value: &Json,
        path: &mut String,
        outer: Option<usize>,
        depth: usize,
        budget: &Budget,
    ) -> Result<()> {
        match value {
            Json::Object(fields) => {
                for (key, value) in fields.iter().filter(|(key, _)| !is_aside(key)) {
                    let length = path.len();
                    path.extend([if length > 0 { "." } else { "" }, key]);
                    self.add(value, path, outer, depth, budget)?;
                    path.truncate(length);
                }
            }
            Json::List(items) => {
                for item in items {
                    self.add(item, path, outer.or(Some(items.len())), depth + 1, budget)?;
                }
            }
            Json::Number(number) => {
                self.column(path, outer.filter(|_| depth > 1), budget)?.values.push(*number);
            }
            Json::Text(text) => {
                add_string(self.column(path, outer.filter(|_| depth > 1), budget)?, text);
            }
            // A null in place of a list or an object makes no column of its own.
            Json::Null if depth == 0 => {}
            Json::Null => self.column(path, None, budget)?.values.push(f64::NAN),
        }
        Ok(())
    }

    fn column(&mut self, path: &str, outer: Option<usize>, budget: &Budget) -> Result<&mut Column> {
        let index = match self.by_path.get(path) {
            Some(&index) => index,
            None => {
                check_columns(self.columns.len() + 1)?;
                budget.claim(&[self.rows + path.len()])?;
                let named = Column::new(if path.is_empty() { "1" } else { path });
                self.columns.push(named.with(self.rows, vec![f64::NAN; self.rows]));
                self.outer.push(None);
                *self.by_path.entry(path.into()).or_insert(self.columns.len() - 1)
            }
        };
        self.outer[index] = outer.or(self.outer[index]);
        Ok(&mut self.columns[index])
    }
}

fn is_tuple(items: &[Json]) -> bool {
    items.iter().any(|item| matches!(item, Json::Number(_) | Json::Text(_)))
}

/// A JSON value whose keys keep their order, which is the order of a state's values.
enum Json {
    Null,
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(Vec<(String, Json)>),
}

impl Json {
    fn field(&self, name: &str) -> Option<&Self> {
        let Self::Object(fields) = self else { return None };
        fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }
}

impl<'de> Deserialize<'de> for Json {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(JsonVisitor)
    }
}

struct JsonVisitor;

impl<'de> Visitor<'de> for JsonVisitor {
    type Value = Json;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json, E> {
        Ok(Json::Number(value.into()))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json, E> {
        Ok(Json::Number(value as f64))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json, E> {
        Ok(Json::Number(value as f64))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json, E> {
        Ok(Json::Number(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json, E> {
        Ok(Json::Text(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let items = std::iter::from_fn(|| items.next_element().transpose());
        items.collect::<Result<_, _>>().map(Json::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Json, A::Error> {
        let fields = std::iter::from_fn(|| fields.next_entry().transpose());
        fields.collect::<Result<_, _>>().map(Json::Object)
    }
}
