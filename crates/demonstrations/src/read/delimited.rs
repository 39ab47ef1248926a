//! CSV and its relatives.

use std::io::{self, Read};

use csv::ByteRecord;

use super::cell::{Cell, quote};
use super::dialect::{Dialect, is_void, reader};
use crate::error::invalid;
use crate::table::{Budget, Column, Flaw, Origin, Table, check_columns};
use crate::{Error, Result};

/// Reads `text`, which begins with `sample`.
pub(super) fn read(name: &str, sample: &[u8], text: impl Read, budget: &Budget) -> Result<Table> {
    let Dialect { delimiter, names, preamble, header } = Dialect::of(sample);
    check_columns(names.len()).map_err(|error| error.at(name))?;
    if names.is_empty() {
        return Err(invalid!("there are no rows of numbers").at(name));
    }
    let mut columns: Vec<_> = names.iter().map(Column::new).collect();
    let mut origin = Origin::new(name);
    let mut commas = Commas::default();
    let mut reader = reader(delimiter).from_reader(LineEnds { text, last: 0, ended: false });
    let mut record = ByteRecord::new();
    let (mut records, mut rows, mut fewest) = (0, 0, names.len());

    while reader.read_byte_record(&mut record).map_err(|cause| Error::invalid(cause).at(name))? {
        records += 1;
        // A log that was appended to has its header again.
        let repeats = |header: &ByteRecord| header[0] == record[0] && *header == record;
        if records <= preamble || is_void(&record) || header.as_ref().is_some_and(repeats) {
            continue;
        }
        let unended = reader.get_ref().ended;
        let line = reader.position().line() as usize - usize::from(!unended);
        let here = |error: Error| error.at(format!("line {line}")).at(name);
        origin.note_line(rows, line);
        if rows % 256 == 0 {
            budget.claim(&[256, columns.len()]).map_err(here)?;
        }
        rows += 1;

        // A run of spaces is one gap, unless each space is needed to part the columns.
        let aligned = delimiter == b' ' && record.len() != columns.len();
        let mut cells = record.iter().filter(|cell| !(aligned && cell.is_empty()));
        let mut filled = 0;
        for (index, column) in columns.iter_mut().enumerate() {
            let text = cells.next().inspect(|_| filled += 1).unwrap_or_default();
            let cell = Cell::parse(text);
            match cell {
                Cell::Comma(_, doubtful) => commas.note(index, column, text, doubtful),
                Cell::Text if unended && column.texts == 0 && filled == record.len() => filled = 0,
                _ => {}
            }
            cell.add_to(column, text);
            column.end_row();
        }
        if cells.any(|cell| !cell.trim_ascii().is_empty()) {
            let (has, should) = (record.len(), columns.len());
            return Err(here(invalid!("this row has {has} cells, but the table has {should}")));
        }
        if unended && filled < fewest {
            return Err(here(invalid!("the file is cut off in the middle of this row")));
        }
        fewest = fewest.min(filled);
    }
    commas.settle(&mut columns);
    Ok(Table::new(origin, columns))
}

/// Whether the commas in numbers are decimal. One that cannot part thousands speaks for all.
#[derive(Default)]
struct Commas {
    decimal: bool,
    doubts: std::collections::HashMap<usize, Flaw>,
}

impl Commas {
    fn note(&mut self, index: usize, column: &Column, text: &[u8], doubtful: bool) {
        self.decimal |= !doubtful;
        if !self.decimal {
            self.doubts.entry(index).or_insert_with(|| Flaw {
                row: Some(column.rows),
                cause: format!("the comma in {} may be decimal, or part thousands", quote(text)),
                help: Some("save the numbers with decimal points and no thousands separators"),
            });
        }
    }

    fn settle(self, columns: &mut [Column]) {
        for (index, doubt) in self.doubts.into_iter().filter(|_| !self.decimal) {
            columns[index].flaw.get_or_insert(doubt);
        }
    }
}

/// Text whose lines all end in `\n`, the only line end that the CSV parser counts.
struct LineEnds<R> {
    text: R,
    last: u8,
    /// Whether the text has run out. A record that is finished only by that has no line end.
    ended: bool,
}

impl<R: Read> Read for LineEnds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.text.read(buffer)?;
            self.ended = count == 0;
            if self.ended || self.last != b'\r' && !buffer[..count].contains(&b'\r') {
                return Ok(count);
            }
            let mut kept = 0;
            for index in 0..count {
                let byte = buffer[index];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(byte != b'\n' || self.last != b'\r');
                self.last = byte;
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}
