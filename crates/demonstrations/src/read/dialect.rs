//! How a delimited text is laid out, as its first lines show.

use std::cmp::Reverse;

use csv::{ByteRecord, ReaderBuilder};

use super::cell::Cell;
use crate::layout::names::role_of;

pub(super) struct Dialect {
    pub(super) delimiter: u8,
    /// The name of each column.
    pub(super) names: Vec<String>,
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

    /// Whether its numbers are 0, 1, 2 and so on, which is how pandas heads an array.
    fn counts(&self) -> bool {
        let numbers = self.texts.iter().zip(&self.cells).filter(|(_, cell)| cell.numbers() > 0);
        numbers.enumerate().all(|(index, (text, _))| *text == index.to_string())
    }
}

impl Dialect {
    pub(super) fn of(sample: &[u8]) -> Self {
        let (delimiter, lines) = b"\t;|, "
            .iter()
            .map(|&delimiter| {
                let records = reader(delimiter).from_reader(sample).into_byte_records().flatten();
                let lines = records.take(RECORDS).map(|record| Line::new(record, delimiter));
                (delimiter, lines.collect::<Vec<_>>())
            })
            // The right delimiter frees the most numbers, and then leaves the least text.
            .min_by_key(|(_, lines)| {
                let data = lines.iter().filter(|line| !is_void(&line.record));
                let numbers = data.clone().flat_map(|line| &line.cells).map(Cell::numbers);
                (Reverse(numbers.sum::<usize>()), data.map(Line::words).sum::<usize>())
            })
            .unwrap_or_default();

        let is_data = |line: &Line| line.numbers() > 0 && !is_void(&line.record);
        let mut data: Vec<_> = lines.iter().filter(|line| is_data(line)).collect();
        data.sort_by_key(|line| line.numbers());
        let Some(&typical) = data.get(data.len() * 3 / 4) else {
            return Self { delimiter, names: Vec::new(), preamble: 0, header: None };
        };
        let is_full = |line: &Line| is_data(line) && 2 * line.numbers() >= typical.numbers();
        let is_header = |line: &Line| {
            let (words, numbers) = (line.words(), line.numbers());
            let wide = words + numbers >= typical.numbers().min(2).max(typical.numbers() - 1);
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
        let known = |line: &Line| line.texts.iter().filter_map(|name| role_of(name)).count();
        let above = lines.iter().enumerate().take(top + 1);
        let header = above
            .filter(|(_, line)| is_header(line))
            .max_by_key(|(_, line)| (known(line), line.words()));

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
            return Self { delimiter, names, preamble, header: None };
        };
        let mut names = header.texts.clone();
        // R leaves the row numbers out of the header, and so does a text with spaces.
        let first = lines[at + 1..].iter().find(|line| is_data(line)).map(|line| &*line.texts[0]);
        let filled = typical.texts.iter().rposition(|text| !text.is_empty());
        if filled == Some(names.len()) && matches!(first, Some("0" | "1")) && header.numbers() == 0
        {
            names.insert(0, String::new());
        }
        for (index, name) in names.iter_mut().enumerate() {
            if name.is_empty() && index == 0 {
                *name = "(index)".into();
            } else if name.is_empty() || name.parse::<usize>().is_ok() {
                *name = (index + 1).to_string();
            }
        }
        Self { delimiter, names, preamble: start(at + 1), header: Some(header.record.clone()) }
    }
}
