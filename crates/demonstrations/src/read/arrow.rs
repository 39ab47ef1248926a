//! Arrow files and streams, and Parquet.

use std::io::Cursor;
use std::path::Path;

use arrow_array::cast::AsArray;
use arrow_array::types::*;
use arrow_array::{Array, ArrowPrimitiveType, RecordBatch};
use arrow_ipc::reader::{FileReader, StreamReader};
use arrow_schema::{ArrowError, DataType};

use super::cell::add_string;
use super::library::{damaged, guarded};
use crate::Result;
use crate::files::{MAX_BYTES, read_bytes};
use crate::names::is_aside;
use crate::table::{Budget, Column, Flaw, check_columns};

pub(super) fn read_ipc(path: &Path, budget: &Budget) -> Result<Vec<Column>> {
    let bytes = read_bytes(path, MAX_BYTES)?;
    guarded(|| match bytes[..] {
        // The reader would make room for any footer that the file claims.
        [b'A', .., a, b, c, d, _, _, _, _, _, _]
            if u32::from_le_bytes([a, b, c, d]) as usize > bytes.len() =>
        {
            Err(damaged("its footer is missing"))
        }
        [b'A', ..] => {
            batches(&mut FileReader::try_new(Cursor::new(&bytes), None).map_err(damaged)?, budget)
        }
        _ => batches(&mut StreamReader::try_new(&bytes[..], None).map_err(damaged)?, budget),
    })
}

#[cfg(feature = "parquet")]
pub(super) fn read_parquet(path: &Path, budget: &Budget) -> Result<Vec<Column>> {
    use parquet::arrow::arrow_reader::ParquetRecordBatchReaderBuilder;
    use parquet::basic::Compression::{BROTLI, LZO};

    use crate::Error;

    let file = std::fs::File::open(path).map_err(Error::reading(path))?;
    let size = file.metadata().map_err(Error::reading(path))?.len();
    guarded(|| {
        let builder = ParquetRecordBatchReaderBuilder::try_new(file).map_err(damaged)?;
        let claimed = Budget::default();
        for chunk in builder.metadata().row_groups().iter().flat_map(|group| group.columns()) {
            if matches!(chunk.compression(), BROTLI(_) | LZO) {
                return Err(Error::invalid(
                    "only Snappy, Zstandard, gzip and LZ4 compression can be read",
                )
                .help("write the file again with compression=\"snappy\""));
            }
            if chunk.compressed_size() as u64 > size {
                return Err(damaged("a column is longer than the file"));
            }
            claimed.claim(&[chunk.num_values().try_into().map_err(damaged)?])?;
        }
        batches(&mut builder.with_batch_size(8192).build().map_err(damaged)?, budget)
    })
}

fn batches(
    batches: &mut dyn Iterator<Item = Result<RecordBatch, ArrowError>>,
    budget: &Budget,
) -> Result<Vec<Column>> {
    let mut all: Vec<Column> = Vec::new();
    for batch in batches {
        let batch = arrow_array::StructArray::from(batch.map_err(damaged)?);
        let columns = flatten("", &batch, budget)?;
        if all.is_empty() {
            all = columns;
        } else {
            all.iter_mut().zip(columns).for_each(|(all, more)| all.append(more));
        }
    }
    Ok(all)
}

/// A column for each path through the structs of `array`.
fn flatten(name: &str, array: &dyn Array, budget: &Budget) -> Result<Vec<Column>> {
    if let Some(fields) = array.as_struct_opt() {
        let mut columns = Vec::new();
        for (key, field) in fields.column_names().into_iter().zip(fields.columns()) {
            if !is_aside(key) {
                let path = if name.is_empty() { key.into() } else { format!("{name}.{key}") };
                columns.extend(flatten(&path, field, budget)?);
                check_columns(columns.len())?;
            }
        }
        return Ok(columns);
    }
    let rows = budget.claim(&[array.len()])?;
    let (items, offsets): (_, Vec<usize>) = match array.data_type() {
        DataType::FixedSizeList(_, size) => {
            let offsets = (0..=rows).map(|row| row * *size as usize);
            (array.as_fixed_size_list().values(), offsets.collect())
        }
        DataType::List(_) => {
            let list = array.as_list::<i32>();
            (list.values(), list.offsets().iter().map(|&offset| offset as usize).collect())
        }
        DataType::LargeList(_) => {
            let list = array.as_list::<i64>();
            (list.values(), list.offsets().iter().map(|&offset| offset as usize).collect())
        }
        _ => return Ok(vec![leaf(name, array)]),
    };
    let columns = flatten(name, items, budget)?.into_iter();
    Ok(columns.map(|items| nest(items, array, &offsets)).collect())
}

/// The column whose rows are the `lists`, which part the rows of `items` at `offsets`.
fn nest(items: Column, lists: &dyn Array, offsets: &[usize]) -> Column {
    let mut column =
        Column { texts: items.texts, words: items.words.clone(), ..Column::new(&items.name) };
    let uneven = items.ragged_row().map(|_| "its inner lists differ in length".to_string());
    column.flaw = items.flaw.clone().map(|flaw| Flaw { row: None, ..flaw });
    column.flaw = column.flaw.or(uneven.map(|cause| Flaw { row: None, cause, help: None }));
    column.inner = (items.width() > 1 || !items.stops.is_empty()).then(|| items.width());
    for (row, pair) in offsets.windows(2).enumerate() {
        if lists.is_valid(row) && items.rows > 0 {
            column.values.extend(&items.values[items.offset(pair[0])..items.offset(pair[1])]);
        }
        column.end_row();
    }
    column
}

fn leaf(name: &str, array: &dyn Array) -> Column {
    fn numbers<T: ArrowPrimitiveType>(
        array: &dyn Array,
        widen: impl Fn(T::Native) -> f64,
    ) -> Vec<f64> {
        if array.null_count() == 0 {
            return array.as_primitive::<T>().values().iter().map(|&value| widen(value)).collect();
        }
        array.as_primitive::<T>().iter().map(|value| value.map_or(f64::NAN, &widen)).collect()
    }
    let scaled = |digits: Vec<f64>, scale: &i8| {
        digits.into_iter().map(|digits| digits / 10f64.powi((*scale).into())).collect()
    };
    let strings = |texts: &mut dyn Iterator<Item = Option<&str>>| {
        texts.fold(Column::new(name), |mut column, text| {
            add_string(&mut column, text.unwrap_or_default());
            column.end_row();
            column
        })
    };
    let values = match array.data_type() {
        DataType::Boolean => {
            array.as_boolean().iter().map(|flag| flag.map_or(f64::NAN, f64::from)).collect()
        }
        DataType::Int8 => numbers::<Int8Type>(array, f64::from),
        DataType::Int16 => numbers::<Int16Type>(array, f64::from),
        DataType::Int32 => numbers::<Int32Type>(array, f64::from),
        DataType::Int64 => numbers::<Int64Type>(array, |number| number as f64),
        DataType::UInt8 => numbers::<UInt8Type>(array, f64::from),
        DataType::UInt16 => numbers::<UInt16Type>(array, f64::from),
        DataType::UInt32 => numbers::<UInt32Type>(array, f64::from),
        DataType::UInt64 => numbers::<UInt64Type>(array, |number| number as f64),
        DataType::Float16 => numbers::<Float16Type>(array, f64::from),
        DataType::Float32 => numbers::<Float32Type>(array, f64::from),
        DataType::Float64 => numbers::<Float64Type>(array, f64::from),
        DataType::Decimal32(_, scale) => scaled(numbers::<Decimal32Type>(array, f64::from), scale),
        DataType::Decimal64(_, scale) => {
            scaled(numbers::<Decimal64Type>(array, |n| n as f64), scale)
        }
        DataType::Decimal128(_, scale) => {
            scaled(numbers::<Decimal128Type>(array, |n| n as f64), scale)
        }
        DataType::Null => return Column::new(name),
        DataType::Utf8 => return strings(&mut array.as_string::<i32>().iter()),
        DataType::LargeUtf8 => return strings(&mut array.as_string::<i64>().iter()),
        DataType::Utf8View => return strings(&mut array.as_string_view().iter()),
        // A categorical column of pandas.
        DataType::Dictionary(..) if !array.as_any_dictionary().values().is_empty() => {
            let dictionary = array.as_any_dictionary();
            let entries = leaf(name, dictionary.values());
            let keys = dictionary.normalized_keys().into_iter().enumerate();
            let entry = |key| entries.values.get(key).copied().unwrap_or(f64::NAN);
            let values =
                keys.map(|(row, key)| if array.is_valid(row) { entry(key) } else { f64::NAN });
            let texts = if entries.texts > 0 { array.len() } else { 0 };
            let flaw = entries.flaw.clone().map(|flaw| Flaw { row: None, ..flaw });
            return Column {
                texts,
                flaw,
                words: entries.words.clone(),
                ..entries.with(array.len(), values.collect())
            };
        }
        _ => return Column::unusable(name, "it does not hold numbers", None),
    };
    Column::new(name).with(array.len(), values)
}
