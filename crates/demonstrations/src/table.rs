//! Named columns of numbers: all that a reader yields, whatever the format.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::hash::{DefaultHasher, Hasher};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::invalid;
use crate::files::{MAX_BYTES, check_size};
use crate::{Error, Result};

/// The most columns in a table: room for the widest state, the state after it, and more.
pub(crate) const MAX_COLUMNS: usize = 16_384;

/// The most texts in a column that may stand for actions.
pub(crate) const MAX_WORDS: usize = 64;

/// The value that stands for a word, in lower case and with plain spaces. `none` is a blank of its
/// own, since it may also name an action.
pub(crate) fn code(word: &str) -> f64 {
    if word == "none" {
        return f64::from_bits(f64::NAN.to_bits() | 1);
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(word.as_bytes());
    (hasher.finish() >> 11) as f64
}

/// Counts the numbers that one load unpacks, so that a small file cannot ask for all memory.
#[derive(Default)]
pub(crate) struct Budget(AtomicU64);

impl Budget {
    /// Call this before making room for an array of this shape. It returns the array's length.
    pub(crate) fn claim(&self, shape: &[usize]) -> Result<usize> {
        let count = shape.iter().fold(1, |count: usize, &side| count.saturating_mul(side.max(1)));
        let bytes = (count as u64).saturating_mul(8);
        check_size(bytes, MAX_BYTES)?;
        check_size(self.0.fetch_add(bytes, Ordering::Relaxed) + bytes, MAX_BYTES)?;
        Ok(shape.iter().product())
    }
}

/// Where rows came from.
#[derive(Debug, Default)]
pub(crate) struct Origin {
    pub(crate) file: String,
    /// The file, and the place in it if the rows are only a part.
    pub(crate) name: String,
    /// A row and its line, wherever that is not one past the line of the row before.
    lines: Vec<(usize, usize)>,
}

impl Origin {
    pub(crate) fn new(file: impl ToString) -> Self {
        Self { file: file.to_string(), name: file.to_string(), lines: Vec::new() }
    }

    /// The origin of the episode that a row holds.
    pub(crate) fn of_episode(&self, row: usize) -> Self {
        let name = if self.lines.is_empty() {
            format!("{}, episode {row}", self.name)
        } else {
            self.row(row)
        };
        Self { name, ..Self::new(&self.file) }
    }

    pub(crate) fn note_line(&mut self, row: usize, line: usize) {
        if self.lines.last().is_none_or(|&(first, at)| at + row - first != line) {
            self.lines.push((row, line));
        }
    }

    pub(crate) fn row(&self, row: usize) -> String {
        match self.lines[..self.lines.partition_point(|&(first, _)| first <= row)].last() {
            Some((first, line)) => format!("{}, line {}", self.name, line + row - first),
            None => format!("{}, row {}", self.name, row + 1),
        }
    }
}

/// Why a column is not all numbers. It is an error only if the column is needed.
#[derive(Clone, Debug)]
pub(crate) struct Flaw {
    pub(crate) row: Option<usize>,
    pub(crate) cause: String,
    pub(crate) help: Option<&'static str>,
}

impl Flaw {
    /// The same flaw, once so many rows are put before it.
    pub(crate) fn after(self, rows: usize) -> Self {
        Self { row: self.row.map(|row| rows + row), ..self }
    }
}

/// Rows that each hold a number or a list of numbers. A blank is NaN.
#[derive(Clone, Debug, Default)]
pub(crate) struct Column {
    /// A column with no name goes by its number, from 1.
    pub(crate) name: String,
    pub(crate) values: Vec<f64>,
    pub(crate) rows: usize,
    /// Where each row stops in `values`, if rows may differ in length.
    pub(crate) stops: Vec<usize>,
    /// The length of the inner lists, if a row is a list of lists.
    pub(crate) inner: Option<usize>,
    /// How many values stand for text. Equal texts have equal values, so they can name episodes.
    pub(crate) texts: usize,
    /// The texts themselves, up to one more than [`MAX_WORDS`].
    pub(crate) words: BTreeSet<String>,
    pub(crate) flaw: Option<Flaw>,
    pub(crate) origin: Arc<Origin>,
}

impl Column {
    pub(crate) fn new(name: impl ToString) -> Self {
        // Names reach the terminal, where control characters would act.
        Self { name: name.to_string().replace(char::is_control, " "), ..Self::default() }
    }

    #[cfg(any(feature = "npz", feature = "hdf5", feature = "arrow"))]
    pub(crate) fn unusable(name: &str, cause: impl ToString, help: Option<&'static str>) -> Self {
        Self { flaw: Some(Flaw { row: None, cause: cause.to_string(), help }), ..Self::new(name) }
    }

    /// A column that holds `values`, and otherwise stands where this one does.
    pub(crate) fn with(&self, rows: usize, values: Vec<f64>) -> Self {
        Self { values, rows, origin: self.origin.clone(), ..Self::new(&self.name) }
    }

    /// A column of some of its rows.
    pub(crate) fn pick(&self, rows: &[usize]) -> Self {
        self.with(rows.len(), rows.iter().flat_map(|&row| self.row(row)).copied().collect())
    }

    /// Drops all but the first `rows`.
    pub(crate) fn truncate(&mut self, rows: usize) {
        self.values.truncate(self.offset(rows));
        self.stops.truncate(rows);
        self.rows = rows;
    }

    /// Notes that the row under way is unusable, unless an earlier one is.
    pub(crate) fn spoil(&mut self, cause: impl FnOnce() -> String) {
        self.flaw.get_or_insert_with(|| Flaw { row: Some(self.rows), cause: cause(), help: None });
    }

    /// Makes a row of the values added since the last.
    #[inline]
    pub(crate) fn end_row(&mut self) {
        self.rows += 1;
        if self.values.len() != self.rows || !self.stops.is_empty() {
            self.stops.extend(self.stops.len() + 1..self.rows);
            self.stops.push(self.values.len());
        }
    }

    pub(crate) fn append(&mut self, more: Self) {
        if self.rows == 0 && self.flaw.is_none() {
            *self = more;
        } else if more.rows > 0 {
            if !self.stops.is_empty() || !more.stops.is_empty() || self.width() != more.width() {
                if self.stops.is_empty() {
                    self.stops = (1..=self.rows).map(|row| self.offset(row)).collect();
                }
                self.stops.extend((1..=more.rows).map(|row| self.values.len() + more.offset(row)));
            }
            self.flaw = self.flaw.take().or(more.flaw.map(|flaw| flaw.after(self.rows)));
            self.inner = self.inner.or(more.inner);

            self.values.extend(more.values);
            self.rows += more.rows;
            self.texts += more.texts;
            self.words.extend(more.words.into_iter().take(MAX_WORDS + 1 - self.words.len()));
        }
    }

    /// Where a row begins in `values`.
    pub(crate) fn offset(&self, row: usize) -> usize {
        match row.checked_sub(1) {
            None => 0,
            Some(_) if self.stops.is_empty() => row * (self.values.len() / self.rows),
            Some(before) => self.stops[before],
        }
    }

    pub(crate) fn range(&self, row: usize) -> Range<usize> {
        self.offset(row)..self.offset(row + 1)
    }

    pub(crate) fn row(&self, row: usize) -> &[f64] {
        &self.values[self.range(row)]
    }

    fn filled_rows(&self) -> impl Iterator<Item = usize> {
        (0..self.rows).filter(|&row| !self.row(row).iter().all(|value| value.is_nan()))
    }

    /// The number of values in the first row that has any.
    pub(crate) fn width(&self) -> usize {
        if self.stops.is_empty() {
            return self.values.len().checked_div(self.rows).unwrap_or(1);
        }
        self.filled_rows().next().map_or(1, |row| self.range(row).len())
    }

    /// The first row whose list is of another length than those before it.
    pub(crate) fn ragged_row(&self) -> Option<usize> {
        let width = self.stops.first().map(|_| self.width())?;
        self.filled_rows().find(|&row| self.range(row).len() != width)
    }

    pub(crate) fn has_numbers(&self) -> bool {
        self.values.iter().filter(|value| !value.is_nan()).nth(self.texts).is_some()
    }

    /// Checks that it holds only numbers.
    pub(crate) fn check(&self) -> Result<()> {
        let Some(Flaw { row, cause, help }) = &self.flaw else { return Ok(()) };
        Err(help.iter().fold(self.place(*row, Error::invalid(cause)), Error::help))
    }

    /// Checks it, and gives every row the same width.
    pub(crate) fn make_regular(&mut self, budget: &Budget) -> Result<()> {
        self.check()?;
        let width = self.width();
        if let Some(row) = self.ragged_row() {
            let count = self.range(row).len();
            let error = invalid!("this row has {count} values, but earlier ones have {width}");
            return Err(self.place(Some(row), error));
        }
        if !self.stops.is_empty() {
            let mut values = vec![f64::NAN; budget.claim(&[self.rows, width])?];
            for row in self.filled_rows() {
                values[row * width..][..width].copy_from_slice(self.row(row));
            }
            *self = self.with(self.rows, values);
        }
        Ok(())
    }

    /// `error`, placed in this column.
    pub(crate) fn place(&self, row: Option<usize>, error: Error) -> Error {
        let file = row.map_or(Cow::from(&self.origin.name), |row| self.origin.row(row).into());
        error.at(format!("column {}", self.name)).at(file)
    }
}

/// Columns that belong together. They may differ in length, and no episode runs on to the next table.
#[derive(Debug, Default)]
pub(crate) struct Table {
    pub(crate) columns: Vec<Column>,
    pub(crate) origin: Arc<Origin>,
    /// The rows that follow a repeated header.
    pub(crate) seams: Vec<usize>,
    /// If the table is one array with no names, that array. The columns then hold its first rows.
    pub(crate) bare: Option<Column>,
}

impl Table {
    pub(crate) fn new(origin: Origin, mut columns: Vec<Column>) -> Self {
        let origin = Arc::new(origin);
        let mut seen = HashMap::new();
        for (index, column) in columns.iter_mut().enumerate() {
            column.origin = origin.clone();
            if let Some(first) = seen.insert(column.name.to_lowercase(), index) {
                let cause = format!("columns {} and {} have the same name", first + 1, index + 1);
                column.flaw = Some(Flaw { row: None, cause, help: Some("rename one of them") });
            }
        }
        Self { columns, origin, ..Self::default() }
    }
}

pub(crate) fn check_columns(count: usize) -> Result<()> {
    if count > MAX_COLUMNS {
        return Err(invalid!("there are more than {MAX_COLUMNS} columns"));
    }
    Ok(())
}

/// The number of values that some of `columns` have side by side.
pub(crate) fn width(columns: &[Column], places: &[usize]) -> usize {
    places.iter().map(|&at| columns[at].width()).sum()
}
