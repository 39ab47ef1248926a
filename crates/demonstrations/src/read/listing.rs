//! Which files in a folder hold its steps.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::file::has_extension;
use crate::error::invalid;
use crate::files::read_text;
use crate::names::natural_order;
use crate::{Error, Result};

/// How many folders deep files are looked for.
const DEEPEST: usize = 4;
const MOST_ENTRIES: usize = 1_000_000;

/// Only the files of the first group that has any are read: the rest are notes about them.
const EXTENSIONS: [&str; 3] = [
    "demo csv tsv jsonl ndjson npy npz h5 hdf5 arrow feather parquet",
    "json txt dat",
    "pkl pickle pt pth",
];

/// How the names of notes begin.
const NOTES: [&str; 7] =
    [".", "~$", "__macosx", "readme", "licen", "metadata.", "namespace_metadata."];
/// What our own reports hold beside their page.
const REPORT: [&str; 3] = ["curves.csv", "summary.json", "numbers.json"];

/// The file at `path`, or the data files under the folder there, with `run2` before `run10`.
pub(crate) fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.into()]);
    }
    let root = fs::canonicalize(path).map_err(Error::reading(path))?;
    let folders = root.ancestors().map(PathBuf::from).collect();
    let mut listing = Listing { folders, files: Vec::new(), entries: 0 };
    listing.add(path, 0)?;
    let mut files = listing.files;
    let group = EXTENSIONS.into_iter().find(|all| files.iter().any(|it| has_extension(it, all)));
    let group = group.ok_or_else(|| invalid!("the folder has no data files").at(path.display()))?;
    files.retain(|file| has_extension(file, group));
    // A link such as `latest.csv` is no second recording.
    let own = files.iter().filter(|file| !file.is_symlink());
    let own: HashSet<_> = own.flat_map(fs::canonicalize).collect();
    files.retain(|it| !it.is_symlink() || !fs::canonicalize(it).is_ok_and(|it| own.contains(&it)));
    Ok(files)
}

struct Listing {
    /// The folders visited, and those above them. Links can lead in circles.
    folders: HashSet<PathBuf>,
    files: Vec<PathBuf>,
    entries: usize,
}

impl Listing {
    fn add(&mut self, folder: &Path, depth: usize) -> Result<()> {
        let entries = fs::read_dir(folder).map_err(Error::reading(folder))?;
        let names: Result<Vec<_>, _> = entries.map(|entry| Ok(entry?.file_name())).collect();
        let mut names = names.map_err(Error::reading(folder))?;
        self.entries += names.len();
        if self.entries > MOST_ENTRIES {
            return Err(invalid!("there are more than {MOST_ENTRIES} files").at(folder.display()));
        }
        if let Some(shards) = hugging_face_shards(folder) {
            names.retain(|name| shards.iter().any(|shard| *name == *shard.filename));
        }
        if folder.join("report.html").is_file() {
            names.retain(|name| !REPORT.iter().any(|own| name == own));
        }
        // LeRobot describes its episodes there.
        names.retain(|name| name != "meta" || !folder.join("data").is_dir());
        names.sort_by_cached_key(|name| (natural_order(&name.to_string_lossy()), name.clone()));
        for name in names {
            let (path, name) = (folder.join(&name), name.to_string_lossy().to_lowercase());
            if NOTES.iter().any(|start| name.starts_with(start)) {
                continue;
            }
            if !path.is_dir() {
                self.files.push(path);
            } else if depth < DEEPEST
                && self.folders.insert(fs::canonicalize(&path).map_err(Error::reading(&path))?)
            {
                self.add(&path, depth + 1)?;
            }
        }
        Ok(())
    }
}

#[derive(Deserialize)]
struct Shard {
    filename: String,
}

/// The shards of a HuggingFace data set. Other Arrow files in its folder are caches.
fn hugging_face_shards(folder: &Path) -> Option<Vec<Shard>> {
    #[derive(Deserialize)]
    struct State {
        _data_files: Vec<Shard>,
    }
    let text = read_text(folder.join("state.json"), 1 << 24).ok()?;
    serde_json::from_str::<State>(&text).ok().map(|state| state._data_files)
}
