//! HDF5: a table of arrays (D4RL), or a group for each episode (Minari, robomimic).

use std::collections::HashSet;
use std::path::Path;

use hdf5_reader::group::Group;
use hdf5_reader::{ByteOrder, Dataset, Datatype, Hdf5File};

use super::binary::{Decode, decoder, reserve};
use super::library::{damaged, guarded};
use super::{is_aside, natural_order};
use crate::error::invalid;
use crate::files::read_bytes;
use crate::table::{Budget, Column, Origin, Table, check_columns};
use crate::{MAX_BYTES, Result};

/// How deep groups may nest.
const DEEPEST: usize = 16;

pub(super) fn read(path: &Path, budget: &Budget) -> Result<Vec<Table>> {
    let bytes = read_bytes(path, MAX_BYTES)?;
    guarded(|| {
        let file = Hdf5File::from_vec(bytes).map_err(damaged)?;
        let mut walk = Walk { budget, seen: HashSet::new(), tables: Vec::new() };
        walk.table(&file.root_group().map_err(damaged)?, path.display().to_string(), 0)?;
        Ok(walk.tables)
    })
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
        let (mut groups, datasets) = group.members().map_err(damaged)?;
        for dataset in datasets.iter().filter(|dataset| !is_aside(dataset.name())) {
            columns.push(self.column(dataset, &format!("{path}{}", dataset.name()))?);
        }
        groups.sort_by_cached_key(|group| natural_order(group.name()));
        for group in groups.iter().filter(|group| !is_aside(group.name())) {
            let name = group.name();
            let holds_states =
                |name| crate::layout::names::role_of(name).is_some_and(|r| r.is_state());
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
            return Ok(Column::unusable(name, "it does not hold numbers", None));
        };
        let mut column = reserve(name, dataset.shape(), self.budget)?;
        if column.rows > 0 {
            decode(&dataset.read_raw_bytes().map_err(damaged)?, &mut column.values);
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
