//! Figures and tables, as the summary and the reports write them.

/// A count with its thousands marked.
pub fn count(value: f64) -> String {
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

/// A return, to about four figures, or three if it is small.
pub fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0.000".into(),
        ..1e-4 => format!("{value:.2e}"),
        size @ ..0.1 => format!("{value:.*}", (2.0 - size.log10().floor()) as usize),
        ..10.0 => format!("{value:.3}"),
        _ => format!("{value:.1}"),
    }
}

/// A table as lines of text: the first column to the left, and the others to the right.
pub fn aligned(table: &[Vec<String>]) -> String {
    let width = |at: usize| table.iter().map(|row| row[at].chars().count()).max().unwrap_or(0);
    let pad = |(at, cell): (usize, &String)| match at {
        0 => format!("{cell:<0$}", width(at)),
        _ => format!("  {cell:>0$}", width(at)),
    };
    let lines: Vec<String> =
        table.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect();
    lines.join("\n")
}
