//! HDF5: a table of arrays (D4RL), or a group for each episode (Minari, robomimic).

use std::collections::HashSet;
use std::path::Path;

use hdf5_reader::filters::FilterRegistry;
use hdf5_reader::group::Group;
use hdf5_reader::{ByteOrder, Dataset, Datatype, Hdf5File, OpenOptions};

use super::binary::{Decode, decoder, reserve};
use super::cell::add_string;
use super::library::{damaged, guarded};
use super::tianshou;
use crate::error::invalid;
use crate::files::{MAX_BYTES, read_bytes};
use crate::names::{is_aside, natural_order, role_of};
use crate::table::{Budget, Column, Origin, Table, check_columns};
use crate::{Error, Result};

/// How deep groups may nest.
const DEEPEST: usize = 16;
/// The number of the LZF filter.
const LZF: u16 = 32000;

pub(super) fn read(path: &Path, budget: &Budget) -> Result<Vec<Table>> {
    let bytes = read_bytes(path, MAX_BYTES)?;
    guarded(|| {
        let mut filters = FilterRegistry::new();
        filters.register(
            LZF,
            Box::new(|_, packed, _| {
                let cause = || hdf5_reader::error::Error::DecompressionError("LZF".into());
                unpack_lzf(packed).ok_or_else(cause)
            }),
        );
        let options = OpenOptions::default().with_filter_registry(filters);
        let file = Hdf5File::from_vec_with_options(bytes, options).map_err(refused)?;
        let root = file.root_group().map_err(refused)?;
        let mut walk = Walk { budget, seen: HashSet::new(), tables: Vec::new() };
        walk.table(&root, path.display().to_string(), 0)?;
        let size = root.attribute("_size").and_then(|size| size.read_as_f64()).ok();
        Ok(walk.tables.into_iter().flat_map(|table| tianshou::unroll(table, size)).collect())
    })
}

fn refused(cause: hdf5_reader::error::Error) -> Error {
    if !cause.to_string().contains("unsupported") {
        return damaged(cause);
    }
    invalid!("the file needs what cannot be read ({})", cause.to_string().escape_debug())
        .help("write it again with gzip or LZF compression, or none")
}

/// Undoes h5py's own compression: runs of plain bytes, and copies of what came before.
fn unpack_lzf(mut packed: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(&control) = packed.split_off_first() {
        let (kind, low) = (usize::from(control >> 5), usize::from(control & 31));
        if kind == 0 {
            bytes.extend(packed.split_off(..low + 1)?);
            continue;
        }
        let mut next = || packed.split_off_first().map(|&byte| usize::from(byte));
        let length = 2 + kind + if kind == 7 { next()? } else { 0 };
        let from = bytes.len().checked_sub(256 * low + next()? + 1)?;
        (from..from + length).for_each(|at| bytes.push(bytes[at]));
    }
    Some(bytes)
}

struct Walk<'a> {
    budget: &'a Budget,
    /// The groups visited. Links can lead in circles.
    seen: HashSet<u64>,
    tables: Vec<Table>,
}

impl Walk<'_> {
    fn table(&mut self, group: &Group, name: String, depth: usize) -> Result<()> {
        let before = self.tables.len();
        let columns = self.columns(group, &name, "", depth)?;
        // What stands beside the episodes' groups is about them, and is no episode.
        if self.tables.len() == before {
            self.tables.push(Table::new(Origin::new(name), columns));
        }
        Ok(())
    }

    fn columns(
        &mut self,
        group: &Group,
        at: &str,
        path: &str,
        depth: usize,
    ) -> Result<Vec<Column>> {
        if depth > DEEPEST {
            return Err(invalid!("groups nest more than {DEEPEST} deep"));
        }
        let mut columns = Vec::new();
        if !self.seen.insert(group.address()) {
            return Ok(columns);
        }
        let (mut groups, datasets) = group.members().map_err(refused)?;
        for dataset in datasets.iter().filter(|dataset| !is_aside(dataset.name())) {
            columns.push(self.column(dataset, &format!("{path}{}", dataset.name()))?);
        }
        groups.sort_by_cached_key(|group| natural_order(group.name()));
        for group in groups.iter().filter(|group| !is_aside(group.name())) {
            let name = group.name();
            let holds_states = |name| role_of(name).is_some_and(|r| r.is_state());
            if name.ends_with(|c: char| c.is_ascii_digit())
                && !holds_states(name)
                && !holds_states(path)
            {
                self.table(group, format!("{at}, {}", name.escape_debug()), depth + 1)?;
            } else {
                columns.extend(self.columns(group, at, &format!("{path}{name}."), depth + 1)?);
            }
            check_columns(columns.len())?;
        }
        columns.sort_by_cached_key(|column| natural_order(&column.name));
        Ok(columns)
    }

    fn column(&self, dataset: &Dataset, name: &str) -> Result<Column> {
        let Some(decode) = number(dataset.dtype()) else {
            let rows = self.budget.claim(&[dataset.shape().first().map_or(0, |&n| n as usize)])?;
            let Some(texts) = dataset.read_strings().ok().filter(|texts| texts.len() == rows)
            else {
                return Ok(Column::unusable(name, "it does not hold numbers", None));
            };
            let mut column = Column::new(name);
            for text in texts {
                add_string(&mut column, &text);
                column.end_row();
            }
            return Ok(column);
        };
        let mut column = reserve(name, dataset.shape(), self.budget)?;
        if column.rows > 0 {
            decode(&dataset.read_raw_bytes().map_err(refused)?, &mut column.values);
        }
        Ok(column)
    }
}

fn number(datatype: &Datatype) -> Option<Decode> {
    let (code, size, order) = match *datatype {
        Datatype::FixedPoint { size, signed, byte_order } => {
            (if signed { 'i' } else { 'u' }, size, byte_order)
        }
        Datatype::FloatingPoint { size, byte_order } => ('f', size, byte_order),
        // h5py stores booleans so.
        Datatype::Enum { ref base, .. } => return number(base),
        _ => return None,
    };
    decoder(code, size.into(), order == ByteOrder::BigEndian)
}
