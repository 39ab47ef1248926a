#![doc = include_str!("../README.md")]

mod check;
pub mod container;
mod error;
mod files;
mod inspect;
mod layout;
mod pages;
mod read;
mod recorder;
mod report;
mod save;
mod table;

pub use check::{Code, Finding};
pub use demoshape_core::demonstrations::{
    Arrays, ContinuousActions, Demonstrations, Episode, Invalid, Version1,
};
pub use error::{Error, Result};
use files::MAX_BYTES;
pub use files::{check_writable, read_text, write_file};
pub use inspect::{Inspect, Inspection, Options, inspect, load};
pub use layout::Columns;
pub use read::natural_order;
pub use recorder::{Recorder, record};
pub use save::Save;
