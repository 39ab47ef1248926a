//! Tianshou's replay buffers: rings of a fixed size, one for each environment.

use crate::table::{Column, Origin, Table};

/// The filled rows of each ring, oldest first, or the table itself if it is no such buffer.
/// `size` is how many rows a buffer of one ring has filled.
pub(super) fn unroll(table: Table, size: Option<f64>) -> Vec<Table> {
    let numbers = |name| {
        let column = table.columns.iter().find(|column| column.name == name)?;
        Some(Vec::from_iter(column.values.iter().map(|&value| value as usize)))
    };
    let is_step = |column: &&Column| column.name.starts_with("_meta.");
    let steps = Vec::from_iter(table.columns.iter().filter(is_step));
    let (Some(newest), Some(lengths), Some(rows)) = (
        numbers("last_index"),
        numbers("_lengths").or(size.map(|size| vec![size as usize])),
        steps.iter().map(|column| column.rows).max(),
    ) else {
        return vec![table];
    };
    let rings = numbers("_offset").unwrap_or(vec![0]).into_iter().zip(lengths).zip(newest);
    let mut taken = 0;
    let unrolled = rings.map(|((offset, length), newest)| {
        let start = offset.clamp(taken, rows);
        taken = start.saturating_add(length).min(rows);
        let oldest = newest.saturating_add(1).clamp(start, taken);
        let order = Vec::from_iter((oldest..taken).chain(start..oldest));
        let unroll = |column: &&Column| {
            let own = if column.rows == rows { column.pick(&order) } else { Column::default() };
            Column { name: column.name["_meta.".len()..].into(), flaw: column.flaw.clone(), ..own }
        };
        Table::new(Origin::new(&table.origin.file), steps.iter().map(unroll).collect())
    });
    unrolled.collect()
}
