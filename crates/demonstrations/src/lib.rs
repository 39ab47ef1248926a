#![doc = include_str!("../README.md")]

pub mod container;
mod data;
mod error;
mod files;
mod fit;
mod inspect;
mod recorder;
mod save;

pub use data::{Demonstrations, Episode};
pub use error::{Error, Result};
pub use files::{MAX_BYTES, read_text, write_file};
pub use inspect::{Code, Columns, Finding, Inspection, Options, inspect, load};
pub use recorder::{Recorder, record};
