//! What the text of one cell says.

use crate::table::{Column, MAX_WORDS, code};

pub(super) enum Cell {
    Blank,
    /// Python's `None`, or the action of that name.
    None,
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
            b"false" | b"False" | b"FALSE" => Self::Number(0.0),
            b"true" | b"True" | b"TRUE" => Self::Number(1.0),
            _ => fast_float2::parse(text).map_or_else(|_| Self::parse_slowly(text), Self::Number),
        }
    }

    fn parse_slowly(text: &[u8]) -> Self {
        let text = String::from_utf8_lossy(text).to_ascii_lowercase().replace('−', "-");
        // A quote after a space is not seen by the CSV parser.
        let text = text.trim().trim_matches('"').trim();
        match text {
            "" | "na" | "n/a" | "#n/a" | "<na>" | "null" => return Self::Blank,
            "none" => return Self::None,
            "true" | "np.true_" | "yes" => return Self::Number(1.0),
            "false" | "np.false_" | "no" => return Self::Number(0.0),
            _ => {}
        }
        // One number in round brackets is an accountant's negative, and no list.
        let call = text.find('(').filter(|&at| is_constructor(&text[..at]));
        let inner = &text[call.unwrap_or(0)..];
        if is_enclosed(inner) && (call.is_some() || text.starts_with('[') || text.contains(',')) {
            let items = text.split(|c: char| c.is_whitespace() || "[](),".contains(c));
            let number = |item: &str| match item.trim_prefix("np.").trim_suffix('_') {
                "true" => Some(1.0),
                "false" => Some(0.0),
                item => item.parse().ok(),
            };
            // Such as `dtype=float32`, and the empty `info` that Gymnasium's `reset` also returns.
            let is_remark = |item: &&str| item.is_empty() || item.contains('=') || *item == "{}";
            let items = items.filter(|item| !is_remark(item));
            let numbers = items.filter(|item| number(item).is_some() || !is_constructor(item));
            return numbers.map(number).collect::<Option<_>>().map_or(Self::Text, Self::List);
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
            Self::Blank | Self::None | Self::Text => 0,
            Self::Number(_) | Self::Comma(..) => 1,
            Self::List(values) => values.len(),
        }
    }

    /// Adds what `text` was parsed to, to the row under way.
    #[inline]
    pub(super) fn add_to(self, column: &mut Column, text: &[u8]) {
        match self {
            Self::Blank => column.values.push(f64::NAN),
            Self::None => column.values.push(code("none")),
            Self::Number(value) | Self::Comma(value, _) => column.values.push(value),
            Self::List(values) => column.values.extend(values),
            Self::Text => {
                // Text that is not UTF-8 is most likely Latin-1, where a byte is a character.
                let latin = || text.iter().map(|&byte| char::from(byte)).collect();
                let word = str::from_utf8(text).map_or_else(|_| latin(), String::from);
                let word = Vec::from_iter(word.split_whitespace()).join(" ").to_lowercase();
                let word = word.replace(['\u{200b}', '\u{feff}', '"'], "");
                column.values.push(code(&word));
                column.words.extend((column.words.len() <= MAX_WORDS).then_some(word));
                column.texts += 1;
                column.spoil(|| format!("{} is not a number", quote(text)));
            }
        }
    }
}

/// Whether a name stands before numbers as NumPy, PyTorch or R print them.
fn is_constructor(name: &str) -> bool {
    let is_scalar = |kind| name.trim_prefix("np.").starts_with(kind) && name.starts_with("np.");
    ["array", "tensor", "c"].contains(&name) || ["float", "int", "uint"].into_iter().any(is_scalar)
}

/// The whole number in a text such as `1,234,567`. One comma or point alone may be a decimal one,
/// so it counts only if it is the `delimiter`.
pub(super) fn grouped(text: &[u8], delimiter: u8) -> Option<f64> {
    let text = str::from_utf8(text).ok()?.trim();
    let mark = text.chars().find(|c| !c.is_ascii_digit())?;
    let (first, rest) = text.split_once(mark)?;
    let is_plain = mark.is_whitespace() || "'’_".contains(mark) || mark == char::from(delimiter);
    let is_grouped = (is_plain || ",.".contains(mark) && rest.contains(mark))
        && (1..=3).contains(&first.len())
        && rest.split(mark).all(|group| group.len() == 3);
    text.replace(mark, "").parse::<u64>().ok().filter(|_| is_grouped).map(|whole| whole as f64)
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
