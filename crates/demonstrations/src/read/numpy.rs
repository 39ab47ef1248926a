//! NumPy's `.npy` and `.npz`.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};
use rayon::prelude::*;
use zip::ZipArchive;

use super::binary::{Decode, decoder, reserve};
use super::cell::{add_string, depths};
use super::library::{damaged, guarded};
use super::pickle::{UNPICKLE, pickle};
use crate::error::invalid;
use crate::names::is_aside;
use crate::table::{Budget, Column, check_columns};
use crate::{Error, Result};

pub(super) fn read(path: &Path, is_zip: bool, budget: &Budget) -> Result<Vec<Column>> {
    if is_zip { read_npz(path, budget) } else { read_npy(path, budget) }
}

fn read_npy(path: &Path, budget: &Budget) -> Result<Vec<Column>> {
    let file = File::open(path).map_err(Error::reading(path))?;
    let size = file.metadata().map_err(Error::reading(path))?.len();
    let columns = guarded(|| array("", BufReader::new(file), size, budget))?;
    let is_pickle = |column: &Column| column.flaw.as_ref().is_some_and(|flaw| flaw.help.is_some());
    if columns.iter().any(is_pickle) { Err(pickle()) } else { Ok(columns) }
}

fn read_npz(path: &Path, budget: &Budget) -> Result<Vec<Column>> {
    let open = || {
        let file = File::open(path).map_err(Error::reading(path))?;
        ZipArchive::new(BufReader::new(file)).map_err(damaged)
    };
    let names: Vec<_> = guarded(|| {
        let archive = open()?;
        archive.file_names().map(|name| Ok(name.map_err(damaged)?.to_string())).collect()
    })?;
    check_columns(names.len())?;
    if names.iter().any(|name| name.ends_with(".pkl")) {
        return Err(pickle());
    }
    if !names.iter().any(|name| name.ends_with(".npy")) {
        return Err(invalid!("this is a workbook or another zip archive, with no NumPy arrays")
            .help("save a sheet as CSV, or unpack the archive"));
    }
    let arrays = names.par_iter().enumerate().map_init(open, |archive, (index, name)| {
        let Some(name) = name.strip_suffix(".npy").filter(|name| !is_aside(name)) else {
            return Ok(Vec::new());
        };
        guarded(|| {
            let archive = archive.as_mut().map_err(|error| damaged(&*error))?;
            let mut member = archive.by_index(index).map_err(damaged)?;
            let size = member.size();
            array(&name.replace('/', "."), &mut member, size, budget)
        })
        .map_err(|error| error.at(format!("array {}", name.escape_debug())))
    });
    // Collecting all results first makes the error the same on any number of threads.
    let arrays: Result<Vec<_>> = arrays.collect::<Vec<_>>().into_iter().collect();
    Ok(arrays?.into_iter().flatten().collect())
}

/// A column, or one for each field of a record array. `bytes` holds at most `size` bytes.
fn array(name: &str, mut bytes: impl Read, size: u64, budget: &Budget) -> Result<Vec<Column>> {
    let header = header(&mut bytes)?;
    let own = if name.is_empty() { "1" } else { name };
    if header.uses_pickled_array() {
        let cause = "it is a Python pickle, which can run code and so is never opened";
        return Ok(vec![Column::unusable(own, cause, Some(UNPICKLE))]);
    }
    let dtype = header.dtype();
    if let DType::Plain(plain) = &dtype
        && plain.type_char() == TypeChar::UnicodeStr
        && let (&[rows], Some(length @ 1..=1024)) = (header.shape(), plain.num_bytes())
    {
        budget.claim(&[rows as usize])?;
        return Ok(vec![strings(own, bytes, rows, length)?]);
    }
    let fields = match &dtype {
        DType::Record(fields) => Vec::from_iter(fields.iter().map(|f| (&*f.name, &f.dtype))),
        plain => vec![(own, plain)],
    };
    let (mut columns, mut parts, mut record) = (Vec::new(), Vec::new(), 0);
    for (field, dtype) in fields {
        let mut shape = header.shape().to_vec();
        let start = record;
        record += dtype.num_bytes().ok_or_else(|| damaged("a type has no size"))?;
        let Some(decode) = number(dtype, &mut shape) else {
            columns.push(Column::unusable(field, "it does not hold numbers", None));
            continue;
        };
        let column = reserve(field, &shape, budget)?;
        parts.extend(column.flaw.is_none().then_some((columns.len(), start..record, decode)));
        columns.push(column);
    }
    if parts.is_empty() || record == 0 {
        return Ok(columns);
    }
    let mut left = header.len().saturating_mul(record as u64);
    if left > size {
        return Err(invalid!("the file is cut off: it has {size} bytes of {left} or more"));
    }
    let mut buffer = vec![0; (record * (65_536 / record).max(1)).min(left as usize)];
    while left > 0 {
        let count = left.min(buffer.len() as u64);
        let buffer = &mut buffer[..count as usize];
        bytes.read_exact(buffer).map_err(damaged)?;
        left -= count;
        for (index, range, decode) in &parts {
            let values = &mut columns[*index].values;
            if range.len() == record {
                decode(buffer, values);
            } else {
                buffer.chunks(record).for_each(|record| decode(&record[range.clone()], values));
            }
        }
    }
    // A zip member's checksum is tested at its end.
    if bytes.read(&mut [0]).map_err(damaged)? > 0 {
        return Err(invalid!("more data follows the array")
            .help("save each array to a file of its own, or all of them with numpy.savez"));
    }
    if header.order() == Order::Fortran {
        columns.iter_mut().for_each(|column| transpose(&mut column.values, &header));
    }
    Ok(columns)
}

/// A column of strings, each `length` bytes of UTF-32 with zeros after it.
fn strings(name: &str, mut bytes: impl Read, rows: u64, length: usize) -> Result<Column> {
    let (mut column, mut buffer) = (Column::new(name), vec![0; length]);
    for _ in 0..rows {
        bytes.read_exact(&mut buffer).map_err(damaged)?;
        let text =
            buffer.as_chunks().0.iter().filter_map(|c| char::from_u32(u32::from_le_bytes(*c)));
        add_string(&mut column, String::from_iter(text).trim_end_matches('\0'));
        column.end_row();
    }
    Ok(column)
}

/// The header, which the parser would trust in its length and depth.
fn header(bytes: &mut impl Read) -> Result<NpyHeader> {
    const LONGEST: u32 = 1 << 20;
    const DEEPEST: usize = 4;
    let mut text = vec![0; 12];
    bytes.read_exact(&mut text).map_err(damaged)?;
    let (before, length) = match text[6..] {
        [1, _, a, b, ..] => (10, u32::from_le_bytes([a, b, 0, 0])),
        [_, _, a, b, c, d] => (12, u32::from_le_bytes([a, b, c, d])),
        _ => (0, 0),
    };
    let rest = (before + length.min(LONGEST)).saturating_sub(12);
    bytes.take(rest.into()).read_to_end(&mut text).map_err(damaged)?;
    if length > LONGEST || depths(&text[before as usize..]).any(|depth| depth > DEEPEST) {
        return Err(damaged("the array's header is too long or too deeply nested"));
    }
    NpyHeader::from_reader(io::Cursor::new(text)).map_err(damaged)
}

/// The decoder for a type of numbers. If it is an array of them, its sides join `shape`.
fn number(dtype: &DType, shape: &mut Vec<u64>) -> Option<Decode> {
    match dtype {
        DType::Plain(plain) => {
            let code = plain.type_char().to_str().chars().next()?;
            decoder(code, plain.num_bytes()?, plain.endianness() == Endianness::Big)
        }
        DType::Array(side, inner) => {
            shape.push(*side);
            number(inner, shape)
        }
        DType::Record(_) => None,
    }
}

/// Puts a Fortran-ordered array, such as pandas gives, in row order.
fn transpose(values: &mut Vec<f64>, header: &NpyHeader) {
    if values.len() as u64 == header.len() {
        let source = |mut index: u64| {
            let axes = header.shape().iter().zip(header.strides()).rev();
            axes.fold(0, |offset, (side, stride)| {
                let along = index % side;
                index /= side;
                offset + along * stride
            })
        };
        *values = (0..header.len()).map(|index| values[source(index) as usize]).collect();
    }
}
