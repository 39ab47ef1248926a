//! What the text of one cell says.

use std::hash::{DefaultHasher, Hasher};

use crate::table::Column;

pub(super) enum Cell {
    Blank,
    Number(f64),
    /// A number with a decimal comma, and whether that comma could also part thousands.
    Comma(f64, bool),
    /// A list as Python or NumPy prints it.
    List(Vec<f64>),
    Text,
}

impl Cell {
    #[inline]
    pub(super) fn parse(text: &[u8]) -> Self {
        match text {
            b"" => Self::Blank,
            b"false" | b"False" => Self::Number(0.0),
            _ => fast_float2::parse(text).map_or_else(|_| Self::parse_slowly(text), Self::Number),
        }
    }

    fn parse_slowly(text: &[u8]) -> Self {
        let text = String::from_utf8_lossy(text).to_ascii_lowercase().replace('−', "-");
        // A quote after a space is not seen by the CSV parser.
        let text = text.trim().trim_matches('"').trim();
        match text {
            "" | "na" | "n/a" | "#n/a" | "<na>" | "none" | "null" => return Self::Blank,
            "true" | "yes" => return Self::Number(1.0),
            "false" | "no" => return Self::Number(0.0),
            _ => {}
        }
        // One number in round brackets is an accountant's negative, and no list.
        if is_enclosed(text) && (text.starts_with('[') || text.contains(',')) {
            let items = text.split(|c: char| c.is_whitespace() || "[](),".contains(c));
            let numbers = items
                .filter(|item| !item.is_empty())
                .map(|item| item.parse().ok().or_else(|| item.parse::<bool>().ok().map(f64::from)));
            return numbers.collect::<Option<_>>().map_or(Self::Text, Self::List);
        }
        match text.split_once(',') {
            None => text.parse().map_or(Self::Text, Self::Number),
            Some((_, "")) => Self::Text,
            Some((whole, part)) => format!("{whole}.{part}").parse().map_or(Self::Text, |value| {
                let whole = whole.trim_start_matches('-');
                Self::Comma(value, part.len() == 3 && whole.len() <= 3 && !whole.starts_with('0'))
            }),
        }
    }

    /// How many numbers it holds.
    pub(super) fn numbers(&self) -> usize {
        match self {
            Self::Blank | Self::Text => 0,
            Self::Number(_) | Self::Comma(..) => 1,
            Self::List(values) => values.len(),
        }
    }

    /// Adds what `text` was parsed to, to the row under way.
    #[inline]
    pub(super) fn add_to(self, column: &mut Column, text: &[u8]) {
        match self {
            Self::Blank => column.values.push(f64::NAN),
            Self::Number(value) | Self::Comma(value, _) => column.values.push(value),
            Self::List(values) => column.values.extend(values),
            Self::Text => {
                let mut hasher = DefaultHasher::new();
                hasher.write(&text.trim_ascii().to_ascii_lowercase());
                column.values.push((hasher.finish() >> 11) as f64);
                column.texts += 1;
                column.spoil(|| format!("{} is not a number", quote(text)));
            }
        }
    }
}

/// Whether one pair of brackets holds all of `text`.
fn is_enclosed(text: &str) -> bool {
    text.len() > 1 && depths(text.as_bytes()).position(|depth| depth == 0) == Some(text.len() - 1)
}

/// How many brackets are open after each byte.
pub(super) fn depths(text: &[u8]) -> impl Iterator<Item = usize> {
    text.iter().scan(0, |depth: &mut usize, byte| {
        *depth += usize::from(b"([{".contains(byte));
        *depth = depth.saturating_sub(b")]}".contains(byte).into());
        Some(*depth)
    })
}

/// Adds a string of a typed format, where no comma is a decimal one.
pub(super) fn add_string(column: &mut Column, text: &str) {
    match Cell::parse(text.as_bytes()) {
        Cell::Comma(..) => Cell::Text,
        cell => cell,
    }
    .add_to(column, text.as_bytes());
}

/// The start of a cell, fit to print.
pub(super) fn quote(text: &[u8]) -> String {
    format!("{:?}", String::from_utf8_lossy(text).trim().chars().take(40).collect::<String>())
}
