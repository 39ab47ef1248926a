//! How a delimited text is laid out, as its first lines show.

use std::cmp::Reverse;
use std::collections::HashSet;

use csv::{ByteRecord, ReaderBuilder};

use super::cell::Cell;
use crate::names::{Role, role_of};

pub(super) struct Dialect {
    pub(super) delimiter: u8,
    /// The name of each column.
    pub(super) names: Vec<String>,
    /// Whether each column holds whole numbers, whose digits a spreadsheet may have grouped.
    pub(super) counts: Vec<bool>,
    /// How many bytes come before the data.
    pub(super) preamble: usize,
    pub(super) header: Option<ByteRecord>,
}

pub(super) fn reader(delimiter: u8) -> ReaderBuilder {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    builder
}

/// Whether a record is empty, a comment or a code fence. `#N/A` and its like are values.
pub(super) fn is_void(record: &ByteRecord) -> bool {
    record.iter().all(|cell| cell.trim_ascii().is_empty())
        || matches!(record[0].trim_ascii(), [b'#'] | [b'#', b' ', ..] | [b'`', b'`', b'`', ..])
}

/// The most records that are looked at, and so the most that can come before the data.
const RECORDS: usize = 200;

/// A record of the sample.
struct Line {
    record: ByteRecord,
    texts: Vec<String>,
    cells: Vec<Cell>,
}

impl Line {
    fn new(record: ByteRecord, delimiter: u8) -> Self {
        let texts = record.iter().enumerate().map(|(index, cell)| {
            let text = String::from_utf8_lossy(cell);
            // NumPy writes its header as a comment.
            let text = text.strip_prefix("# ").filter(|_| index == 0).unwrap_or(&text);
            text.trim().trim_matches('"').to_string()
        });
        let is_gap = |text: &String| delimiter == b' ' && (text.is_empty() || text == "#");
        let texts: Vec<_> = texts.filter(|text| !is_gap(text)).collect();
        let cells = texts.iter().map(|text| Cell::parse(text.as_bytes())).collect();
        Self { record, texts, cells }
    }

    fn numbers(&self) -> usize {
        self.cells.iter().filter(|cell| cell.numbers() > 0).count()
    }

    fn words(&self) -> usize {
        self.cells.iter().filter(|cell| matches!(cell, Cell::Text)).count()
    }

    /// How many of its cells are the usual names of columns.
    fn known(&self) -> usize {
        self.texts.iter().filter_map(|name| role_of(name)).count()
    }

    /// The blank cells that it begins with. pandas leaves one for each level of its index.
    fn levels(&self) -> usize {
        self.texts.iter().position(|text| !text.is_empty()).unwrap_or(0)
    }

    /// Whether its numbers are 0, 1, 2 and so on, which is how pandas heads an array.
    fn counts(&self) -> bool {
        let numbers = self.texts.iter().zip(&self.cells).filter(|(_, cell)| cell.numbers() > 0);
        numbers.enumerate().all(|(index, (text, _))| *text == index.to_string())
    }
}

impl Dialect {
    fn new(delimiter: u8, names: Vec<String>, preamble: usize, header: Option<&Line>) -> Self {
        let counts = |name: &String| match role_of(name) {
            Some(Role::Step) => name.len() > 1 && !name.eq_ignore_ascii_case("time"),
            role => matches!(role, Some(Role::Seed | Role::Episode)),
        };
        let (counts, header) = (names.iter().map(counts).collect(), header.map(|it| &it.record));
        Self { delimiter, names, counts, preamble, header: header.cloned() }
    }

    pub(super) fn of(sample: &[u8]) -> Self {
        let (delimiter, lines) = b"\t;|, "
            .iter()
            .map(|&delimiter| {
                let records = reader(delimiter).from_reader(sample).into_byte_records().flatten();
                let lines = records.take(RECORDS).map(|record| Line::new(record, delimiter));
                (delimiter, lines.collect::<Vec<_>>())
            })
            // The right delimiter gives a header that fits the rows, frees the most numbers, and
            // then leaves the least text.
            .min_by_key(|(_, lines)| {
                let data = lines.iter().filter(|line| !is_void(&line.record));
                let numbers = data.clone().flat_map(|line| &line.cells).map(Cell::numbers);
                let width = data.clone().rev().take(3).map(|line| line.texts.len()).max();
                let heads = |line: &Line| {
                    Some(line.texts.len()) == width && line.numbers() == 0 && line.known() > 1
                };
                (
                    !data.clone().take(1).any(heads),
                    Reverse(numbers.sum::<usize>()),
                    data.map(Line::words).sum::<usize>(),
                )
            })
            .unwrap_or_default();

        let is_data = |line: &Line| line.numbers() > 0 && !is_void(&line.record);
        let mut data: Vec<_> = lines.iter().filter(|line| is_data(line)).collect();
        data.sort_by_key(|line| line.numbers());
        let Some(&typical) = data.get(data.len() * 3 / 4) else {
            return Self::new(delimiter, Vec::new(), 0, None);
        };
        let is_full = |line: &Line| is_data(line) && 2 * line.numbers() >= typical.numbers();
        let is_header = |line: &Line| {
            let (words, numbers) = (line.words(), line.numbers());
            let unnamed = line.levels().max(1);
            let wide = words + numbers
                >= typical.numbers().min(2).max(typical.numbers().saturating_sub(unnamed));
            let unlike_data = words > typical.words()
                || numbers == 0
                || line.texts[0].is_empty()
                || numbers >= 4 && numbers == typical.numbers()
                || numbers >= 2 && typical.texts.iter().all(|text| text.contains('.'));
            wide && line.counts() && unlike_data
        };
        // Notes such as "rows, 100" may stand above a header, but data may not.
        let is_note = |line: &Line| !is_full(line) || line.words() > typical.words();
        let top = lines.iter().take_while(|line| is_note(line)).count();
        let above = lines.iter().enumerate().take(top + 1);
        let header = above
            .filter(|(_, line)| is_header(line))
            .max_by_key(|(_, line)| (line.known(), line.words()));

        let start = |record: usize| {
            let position = lines.get(record).and_then(|line| line.record.position());
            position.map_or(sample.len(), |position| position.byte() as usize)
        };
        let Some((at, header)) = header else {
            let names = (1..=typical.cells.len()).map(|number| number.to_string()).collect();
            // A row as wide as the data is no title, whatever is wrong in it.
            let is_wide =
                |line: &Line| is_data(line) && line.numbers() + line.words() >= typical.numbers();
            let preamble =
                start(lines.iter().position(|line| is_full(line) || is_wide(line)).unwrap_or(0));
            return Self::new(delimiter, names, preamble, None);
        };
        let mut names = header.texts.clone();
        // R leaves the rows' names out of the header, and so does a text with spaces.
        let mut seen = HashSet::new();
        let is_named = |line: &Line| {
            let is_name = !line.texts[0].contains('.') && seen.insert(line.texts[0].clone());
            is_name && line.texts.len() == names.len() + 1
        };
        let filled = typical.texts.iter().rposition(|text| !text.is_empty());
        let mut rows = lines[at + 1..].iter().filter(|line| is_full(line)).take(20);
        if filled == Some(names.len()) && header.numbers() == 0 && rows.all(is_named) {
            names.insert(0, String::new());
        }
        let levels = header.levels() + names.len() - header.texts.len();
        for (index, name) in names.iter_mut().enumerate() {
            if index < levels {
                *name = if index == 0 { "(index)".into() } else { format!("(index {index})") };
            } else if name.is_empty() || name.parse::<usize>().is_ok() {
                *name = (index + 1).to_string();
            }
        }
        Self::new(delimiter, names, start(at + 1), Some(header))
    }
}
