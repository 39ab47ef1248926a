//! CSV and its relatives.

use std::collections::HashMap;
use std::io::Read;
use std::path::Path;

use csv::ByteRecord;
use rayon::prelude::*;

use super::cell::{Cell, grouped, quote};
use super::dialect::{Dialect, is_void, reader};
use super::lines::{ends_line, fill};
use crate::error::invalid;
use crate::table::{Budget, Column, Flaw, Origin, Table, check_columns};
use crate::{Error, Result};

/// Reads the text that is `sample` and then `rest`.
pub(super) fn read(path: &Path, sample: &[u8], rest: impl Read, budget: &Budget) -> Result<Table> {
    let mut origin = Origin::new(path.display());
    let dialect = Dialect::of(sample);
    check_columns(dialect.names.len()).map_err(|error| error.at(&origin.file))?;
    if dialect.names.is_empty() {
        return Err(invalid!("there are no rows of numbers").at(&origin.file));
    }
    let mut all = Block::new(&dialect);
    all.lines = (0..dialect.preamble).filter(|&at| ends_line(sample, at)).count();
    let (mut text, mut carried) = (sample[dialect.preamble..].chain(rest), Vec::new());
    let mut buffers = vec![Vec::new(); 4 * rayon::current_num_threads()];
    let mut filled = buffers.len();
    while filled == buffers.len() {
        filled = 0;
        for buffer in &mut buffers {
            filled +=
                usize::from(fill(buffer, &mut carried, &mut text).map_err(Error::reading(path))?);
        }
        let parse = |text: &mut Vec<u8>| Block::parse(text, &dialect, budget);
        for block in buffers[..filled].par_iter_mut().map(parse).collect::<Vec<_>>() {
            let fault = |(line, error): (usize, Error)| {
                error.at(format!("line {}", all.lines + line)).at(&origin.file)
            };
            let block = block.map_err(fault)?;
            for (row, line) in &block.places {
                origin.note_line(all.rows() + row, all.lines + line);
            }
            all.append(block);
        }
    }

    if let Some(cells) = all.unended {
        let last = all.rows() - 1;
        let flaw = all.columns[cells - 1].flaw.as_ref();
        if cells < all.fewest || last > 0 && flaw.is_some_and(|flaw| flaw.row == Some(last)) {
            return Err(
                invalid!("the file is cut off in the middle of this row").at(origin.row(last))
            );
        }
    }
    for (index, doubt) in all.doubts.into_iter().filter(|_| !all.has_decimal_commas) {
        all.columns[index].flaw.get_or_insert(doubt);
    }
    Ok(Table { seams: all.seams, ..Table::new(origin, all.columns) })
}

/// The rows of some lines.
#[derive(Default)]
struct Block {
    columns: Vec<Column>,
    lines: usize,
    /// A row and its line, at least wherever lines were skipped.
    places: Vec<(usize, usize)>,
    seams: Vec<usize>,
    /// The fewest cells in a row that has a line end, and the cells in a last one that has none.
    fewest: usize,
    unended: Option<usize>,
    /// Each column's first comma that may part thousands. One that cannot speaks for all.
    doubts: HashMap<usize, Flaw>,
    has_decimal_commas: bool,
}

/// A block, or a line of it and what is wrong there.
type Parsed = Result<Block, (usize, Error)>;

impl Block {
    fn new(dialect: &Dialect) -> Self {
        let columns: Vec<_> = dialect.names.iter().map(Column::new).collect();
        Self { fewest: columns.len(), columns, ..Self::default() }
    }

    fn rows(&self) -> usize {
        self.columns[0].rows
    }

    fn parse(text: &mut [u8], dialect: &Dialect, budget: &Budget) -> Parsed {
        // The parser counts only `\n` as a line.
        if text.contains(&b'\r') {
            for at in 0..text.len() {
                text[at] = if ends_line(text, at) { b'\n' } else { text[at] };
            }
        }
        let (mut block, mut record) = (Self::new(dialect), ByteRecord::new());
        let mut reader = reader(dialect.delimiter).from_reader(&*text);
        let mut claimed = 0;
        // With records of any length, and bytes that are in memory, reading cannot fail.
        while reader.read_byte_record(&mut record).unwrap_or(false) {
            // A log that was appended to has its header again.
            let is_header = dialect.header.as_ref() == Some(&record);
            block.seams.extend(is_header.then_some(block.rows()));
            if is_header || is_void(&record) {
                continue;
            }
            let (row, end) = (block.rows(), text[reader.position().byte() as usize - 1]);
            let line = reader.position().line() as usize - usize::from(end == b'\n');
            if block.places.last().is_none_or(|&(first, at)| at + row - first != line) {
                block.places.push((row, line));
            }
            if row == claimed {
                let more = (row / 8).max(1);
                budget.claim(&[more, block.columns.len()]).map_err(|error| (line, error))?;
                claimed += more;
            }
            let cells = block.add(&record, dialect).map_err(|error| (line, error))?;
            if b"\r\n".contains(&end) {
                block.fewest = block.fewest.min(cells);
            } else {
                block.unended = Some(cells);
            }
        }
        block.lines = reader.position().line() as usize - 1;
        Ok(block)
    }

    /// Adds a row, and returns how many of its cells were there.
    fn add(&mut self, record: &ByteRecord, dialect: &Dialect) -> Result<usize> {
        // A run of spaces is one gap, unless each space is needed to part the columns.
        let aligned = dialect.delimiter == b' ' && record.len() != self.columns.len();
        let mut cells = record.iter().filter(|cell| !(aligned && cell.is_empty()));
        let mut count = 0;
        for (index, column) in self.columns.iter_mut().enumerate() {
            let text = cells.next().inspect(|_| count += 1).unwrap_or_default();
            if let Ok(value) = fast_float2::parse(text) {
                column.values.push(value);
                column.end_row();
                continue;
            }
            let whole = dialect.counts[index].then(|| grouped(text, dialect.delimiter)).flatten();
            let cell = whole.map_or_else(|| Cell::parse(text), Cell::Number);
            match cell {
                Cell::Comma(_, false) => self.has_decimal_commas = true,
                Cell::Comma(_, true) => drop(self.doubts.entry(index).or_insert_with(|| Flaw {
                    row: Some(column.rows),
                    cause: format!(
                        "the comma in {} may be decimal, or part thousands",
                        quote(text)
                    ),
                    help: Some("save the numbers with decimal points and no thousands separators"),
                })),
                _ => {}
            }
            cell.add_to(column, text);
            column.end_row();
        }
        if cells.any(|cell| !cell.trim_ascii().is_empty()) {
            return Err(invalid!(
                "this row has more cells than the table's {}",
                self.columns.len()
            ));
        }
        Ok(count)
    }

    fn append(&mut self, more: Self) {
        let rows = self.rows();
        for (index, doubt) in more.doubts {
            self.doubts.entry(index).or_insert(doubt.after(rows));
        }
        self.has_decimal_commas |= more.has_decimal_commas;
        self.seams.extend(more.seams.iter().map(|row| rows + row));
        self.lines += more.lines;
        self.fewest = self.fewest.min(more.fewest);
        self.unended = more.unended;
        self.columns.iter_mut().zip(more.columns).for_each(|(all, more)| all.append(more));
    }
}
