#![doc = include_str!("../README.md")]

pub mod container;
mod error;
mod files;
mod inspect;
mod layout;
mod names;
mod read;
mod recorder;
mod report;
mod save;
mod table;

pub use demoshape_core::demonstrations::{
    Arrays, ContinuousActions, Demonstrations, Episode, Invalid, Version1,
};
pub use demoshape_replay::{Code, Finding};
pub use error::{Error, Result};
pub use files::{check_writable, read_text, write_file};
pub use inspect::{Inspect, Inspection, Options, inspect, load};
pub use layout::Columns;
pub use names::natural_order;
pub use recorder::{Recorder, record};
pub use save::Save;
