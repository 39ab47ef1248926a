//! The crate as its users meet it.

#[cfg(feature = "parquet")]
mod arrow;
mod container;
mod data;
mod folders;
#[cfg(feature = "hdf5")]
mod hdf5;
mod json;
mod kinds;
mod layout;
#[cfg(feature = "npz")]
mod numpy;
mod property;
mod replay;
mod text;

use std::path::{Path, PathBuf};

use demoshape_core::{Environment, Status};
use demoshape_demonstrations::{
    Code, Demonstrations, Episode, Inspect, Inspection, Options, Result, Save, inspect,
};
use tempfile::TempDir;

/// A folder that holds `files`.
fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

fn sample_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/demonstrations/samples").join(name)
}

/// Inspects a file with this content.
fn open(
    content: impl AsRef<[u8]>,
    columns: &str,
    task: Option<&mut dyn Environment>,
) -> Result<Inspection> {
    let options = Options { columns: columns.parse()?, ..Options::default() };
    inspect(folder(&[("file", content)]).path().join("file"), &options, task)
}

#[track_caller]
fn read(content: impl AsRef<[u8]>) -> Demonstrations {
    open(content, "", None).unwrap().demonstrations
}

#[track_caller]
fn assert_says<T: std::fmt::Debug>(result: Result<T, impl std::fmt::Display>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}

#[track_caller]
fn assert_refused(content: impl AsRef<[u8]>, words: &str) {
    assert_says(open(content, "", None), words);
}

/// Every cut is refused, and no changed byte makes a reader panic.
#[cfg(any(feature = "npz", feature = "hdf5", feature = "parquet"))]
fn assert_survives_damage(bytes: &[u8]) {
    for at in (8..bytes.len()).step_by(bytes.len() / 300 + 1) {
        assert!(open(&bytes[..at], "", None).is_err(), "the cut at {at} was accepted");
        let mut changed = bytes.to_vec();
        changed[at] ^= 0x7f;
        drop(open(changed, "", None));
    }
}

fn codes(inspection: &Inspection) -> Vec<Code> {
    inspection.findings.iter().map(|finding| finding.code).collect()
}

/// What most files in these tests hold: one episode that terminates, and one that is cut short.
const EPISODES: [Episode<'static>; 2] = [
    Episode {
        states: &[0.5, 1.0, 1.5, 2.0, 2.5, 3.0],
        actions: Some(&[1, 0]),
        continuous_actions: None,
        rewards: Some(&[-1.0, 2.0]),
        end: Some(Status::Terminated),
        seed: None,
    },
    Episode {
        states: &[-4.0, 5.0, 6.0, 7.0],
        actions: Some(&[2]),
        continuous_actions: None,
        rewards: Some(&[0.25]),
        end: Some(Status::Truncated),
        seed: None,
    },
];

fn sample() -> Demonstrations {
    sample_with(|episode| episode)
}

fn sample_with(change: impl Fn(Episode<'static>) -> Episode<'static>) -> Demonstrations {
    Demonstrations::from_episodes(2, EPISODES.map(change)).unwrap()
}

fn sample_without_ends() -> Demonstrations {
    sample_with(|episode| Episode { end: None, ..episode })
}

const CSV: &str = "\
episode,step,s0,s1,action,reward,terminated,truncated
0,0,0.5,1.0,1,-1.0,false,false
0,1,1.5,2.0,0,2.0,true,false
0,2,2.5,3.0,,,,
1,0,-4.0,5.0,2,0.25,false,true
1,1,6.0,7.0,,,,
";
