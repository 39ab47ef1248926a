//! Readers. Each yields named columns, and knows nothing of what they mean.

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(any(feature = "npz", feature = "hdf5"))]
mod binary;
mod cell;
mod delimited;
mod dialect;
mod folder;
#[cfg(feature = "hdf5")]
mod hdf5;
mod json;
#[cfg(any(feature = "npz", feature = "hdf5", feature = "arrow"))]
mod library;
mod lines;
#[cfg(feature = "npz")]
mod numpy;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::invalid;
use crate::files::check_size;
use crate::layout::names::{Role, role_of};
use crate::table::{Budget, Origin, Table};
use crate::{Error, MAX_BYTES, Result, container};

/// How much of a file decides its format and dialect.
const SAMPLE: u64 = 1 << 20;

const UNPICKLE: &str = "if you trust the file, convert it in Python:
    import pickle, numpy as np
    data = pickle.load(open(\"demos.pkl\", \"rb\"))  # or np.load(..., allow_pickle=True), torch.load
    states, actions, episodes = ...  # from data: a row, an action and an episode number a step
    np.savez(\"demos.npz\", states=states, actions=actions, episode=episodes)";

/// What was read.
#[derive(Default)]
pub(crate) struct Contents {
    pub(crate) format: &'static str,
    pub(crate) tables: Vec<Table>,
}

/// The file at `path`, or the data files in the folder there.
pub(crate) fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_dir() { folder::data_files(path) } else { Ok(vec![path.into()]) }
}

/// Whether a file is our own binary one, which holds no columns.
pub(crate) fn is_ours(path: &Path) -> bool {
    let mut start = [0; container::MAGIC.len()];
    let mut sniff = || File::open(path).and_then(|mut file| file.read_exact(&mut start));
    has_extension(path, "demo")
        // Looking into a pipe would use it up.
        || path.is_file() && sniff().is_ok() && start == container::MAGIC
}

/// Reads `files`, and takes the actions from another path if one is given.
pub(crate) fn read(files: &[PathBuf], actions: Option<&Path>, budget: &Budget) -> Result<Contents> {
    let mut contents = folder::read_files(files, budget)?;
    if let Some(path) = actions {
        let actions = folder::read_files(&self::files(path)?, budget)?.tables;
        let (these, those) = (actions.len(), contents.tables.len());
        if these != those {
            let error = invalid!("the actions come in {these} parts, but the states in {those}");
            return Err(error.at(path.display()));
        }
        for (table, actions) in contents.tables.iter_mut().zip(actions) {
            table.columns.retain(|column| role_of(&column.name) != Some(Role::Action));
            table.columns.extend(folder::columns_as(Role::Action, actions));
        }
    }
    Ok(contents)
}

fn read_file(path: &Path, budget: &Budget) -> Result<Contents> {
    let name = path.display().to_string();
    let mut file = File::open(path).map_err(Error::reading(path))?;
    let size = file.metadata().map_err(Error::reading(path))?.len();
    check_size(size, MAX_BYTES).map_err(|error| error.at(&name))?;
    let mut start = Vec::new();
    (&mut file).take(64).read_to_end(&mut start).map_err(Error::reading(path))?;
    if let Some(contents) = read_binary(path, &start, budget) {
        return contents.map_err(|error| error.at(name));
    }

    let bytes = start.as_slice().chain(file).take(MAX_BYTES);
    let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut sample = Vec::new();
    (&mut text).take(SAMPLE).read_to_end(&mut sample).map_err(Error::reading(path))?;

    let (format, table) = match sample.trim_ascii() {
        [] => return Err(invalid!("the file is empty").at(name)),
        start if is_json(start) || has_extension(path, "json jsonl ndjson") => {
            let text =
                io::read_to_string(sample.as_slice().chain(text)).map_err(Error::reading(path))?;
            ("JSON", json::read(&name, &text, budget)?)
        }
        start if start.iter().take(64).any(|&byte| byte == 0) => {
            return Err(invalid!("the file is neither text nor in a known binary format").at(name));
        }
        _ => ("delimited text", delimited::read(path, &sample, text, budget)?),
    };
    Ok(Contents { format, tables: vec![table] })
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
        ($feature:literal, $format:literal, $tables:expr) => {{
            #[cfg(feature = $feature)]
            let contents = $tables.map(|tables| Contents { format: $format, tables });
            #[cfg(not(feature = $feature))]
            let contents = Err(invalid!("this build cannot read {} files", $format).help(concat!(
                "turn on the cargo feature `",
                $feature,
                "`"
            )));
            contents
        }};
    }
    let begins = |magic: &[u8]| start.starts_with(magic);

    Some(if begins(b"\x93NUMPY") || begins(b"PK\x03\x04") || begins(b"PK\x05\x06") {
        with!("npz", "NumPy", numpy::read(path, begins(b"PK"), budget).map(one))
    } else if begins(b"\x89HDF") {
        with!("hdf5", "HDF5", hdf5::read(path, budget))
    } else if begins(b"ARROW1") || begins(b"\xff\xff\xff\xff") {
        with!("arrow", "Arrow", arrow::read_ipc(path, budget).map(one))
    } else if begins(b"PAR1\x15") {
        with!("parquet", "Parquet", arrow::read_parquet(path, budget).map(one))
    } else if begins(b"version https://git-lfs") {
        Err(invalid!("this is a Git LFS pointer, not the data that it points to")
            .help("run `git lfs pull` in its repository"))
    } else if begins(container::MAGIC) {
        Err(invalid!("a .demo file cannot be read together with files of other formats"))
    } else if begins(b"\x1f\x8b") {
        Err(invalid!("the file is compressed with gzip").help("unpack it first"))
    } else if start.is_empty() {
        return None;
    } else if matches!(start, [0x80, 2..=5, ..]) || has_extension(path, "pkl pickle") {
        Err(pickle())
    } else if has_extension(path, "npy npz h5 hdf5 arrow feather parquet") {
        Err(invalid!("the file is cut off, damaged, or not what its extension says"))
    } else {
        return None;
    })
}

/// Whether the name ends in one of `extensions`, which spaces part.
fn has_extension(path: &Path, extensions: &str) -> bool {
    let own = path.extension().unwrap_or_default();
    extensions.split(' ').any(|extension| own.eq_ignore_ascii_case(extension))
}

fn pickle() -> Error {
    invalid!("this is a Python pickle, which can run code and so is never opened").help(UNPICKLE)
}

/// Whether a key holds what libraries store beside the data: it can be large, or pickled.
fn is_aside(key: &str) -> bool {
    let first = key.split('/').next().unwrap_or_default();
    ["info", "infos", "metadata"].iter().any(|aside| first.eq_ignore_ascii_case(aside))
}

/// A key that sorts names with the numbers in them by value. Files of an episode each, and the
/// parts of a state in an HDF5 group, are read in this order.
pub fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| match run.iter().position(|&digit| digit != b'0') {
        Some(first) if run[0].is_ascii_digit() => (run.len() - first, run[first..].to_vec()),
        Some(_) => (usize::MAX, run.to_vec()),
        None => (0, Vec::new()),
    })
    .collect()
}
