#![doc = include_str!("../README.md")]

mod check;
pub mod container;
mod data;
mod error;
mod files;
mod fit;
mod flat;
mod inspect;
mod layout;
mod pages;
mod read;
mod recorder;
mod report;
mod save;
mod table;

pub use check::{Code, Finding};
pub use data::{Demonstrations, Episode};
pub use error::{Error, Result};
use files::MAX_BYTES;
pub use files::{check_writable, read_text, write_file};
pub use inspect::{Inspection, Options, inspect, load};
pub use layout::Columns;
pub use read::natural_order;
pub use recorder::{Recorder, record};
