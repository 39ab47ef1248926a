//! Telling a file's format from its content.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::pickle::pickle;
use super::{delimited, json};
use crate::error::invalid;
use crate::files::{MAX_BYTES, check_size};
use crate::table::{Budget, Origin, Table};
use crate::{Error, Result, container};

/// How much of a file decides its format and dialect.
const SAMPLE: u64 = 1 << 20;

const PACKERS: [(&[u8], &str); 3] =
    [(b"BZh", "bzip2"), (b"\xfd7zXZ", "xz"), (b"\x28\xb5\x2f\xfd", "Zstandard")];

/// What was read.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) format: &'static str,
    pub(crate) tables: Vec<Table>,
}

/// Whether a file is our own binary one, which holds no columns.
pub(crate) fn is_ours(path: &Path) -> bool {
    let mut start = [0; container::MAGIC.len()];
    let mut sniff = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
    has_extension(path, "demo")
        // Looking into a pipe would use it up.
        || path.is_file() && sniff().is_ok() && start == container::MAGIC
}

pub(super) fn read_file(path: &Path, budget: &Budget) -> Result<Contents> {
    let name = path.display().to_string();
    let mut file = File::open(path).map_err(Error::reading(path))?;
    let size = file.metadata().map_err(Error::reading(path))?.len();
    check_size(size, MAX_BYTES).map_err(|error| error.at(&name))?;
    let mut start = Vec::new();
    (&mut file).take(64).read_to_end(&mut start).map_err(Error::reading(path))?;
    let bytes = start.as_slice().chain(file);
    if start.starts_with(b"\x1f\x8b") {
        return read_text(path, MultiGzDecoder::new(bytes), budget);
    }
    match read_binary(path, &start, budget) {
        Some(contents) => contents.map_err(|error| error.at(name)),
        None => read_text(path, bytes, budget),
    }
}

fn read_text(path: &Path, bytes: impl Read, budget: &Budget) -> Result<Contents> {
    let name = path.display().to_string();
    // A pipe or a packed file states no size, so the limit also holds while reading.
    let mut bytes = bytes.take(MAX_BYTES + 1);
    let mut text =
        DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(&mut bytes);
    let mut sample = Vec::new();
    (&mut text).take(SAMPLE).read_to_end(&mut sample).map_err(Error::reading(path))?;

    let (format, table) = match sample.trim_ascii() {
        [] => return Err(invalid!("the file is empty").at(name)),
        [0x80, 2..=5, ..] => return Err(pickle().at(name)),
        start if start.iter().take(64).any(|&byte| byte == 0) => {
            let error = invalid!("the file is neither text nor in a known binary format");
            return Err(error.help("if it is packed, unpack it first").at(name));
        }
        start if is_json(start) || has_extension(path, "json jsonl ndjson") => {
            let text = io::read_to_string(sample.as_slice().chain(text));
            ("JSON", json::read(&name, &text.map_err(Error::reading(path))?, budget))
        }
        start if is_arff(start) => {
            let help = "keep the lines after @data, under a header of the attributes' names";
            return Err(invalid!("this is Weka's ARFF, which cannot be read").help(help).at(name));
        }
        _ => ("delimited text", delimited::read(path, &sample, text, budget)),
    };
    check_size(MAX_BYTES + 1 - bytes.limit(), MAX_BYTES).map_err(|error| error.at(name))?;
    Ok(Contents { format, tables: vec![table?] })
}

fn is_arff(text: &[u8]) -> bool {
    let mut lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !matches!(line, [] | [b'%', ..]));
    first.and_then(|line| line.get(..9)).is_some_and(|it| it.eq_ignore_ascii_case(b"@relation"))
}

/// Whether a text is JSON. A table may also begin with a list, but more follows on its line.
fn is_json(text: &[u8]) -> bool {
    let line = text.split(|byte| b"\r\n".contains(byte)).next().unwrap_or_default();
    let mut values =
        serde_json::Deserializer::from_slice(line).into_iter::<serde::de::IgnoredAny>();
    text.starts_with(b"{")
        || text.starts_with(b"[") && values.all(|value| value.map_or_else(|e| e.is_eof(), |_| true))
}

/// Reads the file if `start` shows that it is no text.
#[cfg_attr(not(any(feature = "npz", feature = "arrow")), allow(unused))]
fn read_binary(path: &Path, start: &[u8], budget: &Budget) -> Option<Result<Contents>> {
    let one = |columns| vec![Table::new(Origin::new(path.display()), columns)];
    macro_rules! with {
        ($feature:literal, $format:literal, $tables:expr) => {
            cfg_select! {
                feature = $feature => $tables.map(|tables| Contents { format: $format, tables }),
                _ => Err(invalid!("this build cannot read {} files", $format)
                    .help(concat!("turn on the cargo feature `", $feature, "`"))),
            }
        };
    }
    let begins = |magic: &[u8]| start.starts_with(magic);

    Some(if begins(b"\x93NUMPY") || begins(b"PK\x03\x04") || begins(b"PK\x05\x06") {
        with!("npz", "NumPy", super::numpy::read(path, begins(b"PK"), budget).map(one))
    } else if begins(b"\x89HDF") {
        with!("hdf5", "HDF5", super::hdf5::read(path, budget))
    } else if begins(b"ARROW1") || begins(b"\xff\xff\xff\xff") {
        with!("arrow", "Arrow", super::arrow::read_ipc(path, budget).map(one))
    } else if begins(b"PAR1\x15") {
        with!("parquet", "Parquet", super::arrow::read_parquet(path, budget).map(one))
    } else if begins(b"version https://git-lfs") {
        Err(invalid!("this is a Git LFS pointer, not the data that it points to")
            .help("run `git lfs pull` in its repository"))
    } else if begins(container::MAGIC) {
        Err(invalid!("a .demo file cannot be read together with files of other formats"))
    } else if let Some((_, packer)) = PACKERS.iter().find(|(magic, _)| begins(magic)) {
        Err(invalid!("the file is compressed with {packer}").help("unpack it, or use gzip"))
    } else if begins(b"MATLAB ") && has_extension(path, "mat") {
        Err(invalid!("this is a MAT-file, which cannot be read").help("save it with writetable"))
    } else if start.is_empty() {
        return None;
    } else if matches!(start, [0x80, 2..=5, ..]) || has_extension(path, "pkl pickle") {
        Err(pickle())
    } else if has_extension(path, "h5 hdf5") {
        // A user block may come before the signature.
        with!("hdf5", "HDF5", super::hdf5::read(path, budget))
    } else if has_extension(path, "npy npz arrow feather parquet") {
        Err(invalid!("the file is cut off, damaged, or not what its extension says"))
    } else {
        return None;
    })
}

/// The path without a final `.gz`.
pub(super) fn unpacked(path: &Path) -> PathBuf {
    let is_packed = path.extension().is_some_and(|own| own.eq_ignore_ascii_case("gz"));
    if is_packed { path.with_extension("") } else { path.into() }
}

/// Whether the name ends in one of `extensions`, which spaces part.
pub(super) fn has_extension(path: &Path, extensions: &str) -> bool {
    let path = unpacked(path);
    let own = path.extension().unwrap_or_default();
    extensions.split(' ').any(|extension| own.eq_ignore_ascii_case(extension))
}
