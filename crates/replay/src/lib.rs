#![doc = include_str!("../README.md")]

mod check;
mod dynamics;
mod finding;
mod one_hot;
mod rounding;
mod seeds;
mod signs;
mod space;
mod tally;
mod walk;

pub use check::check;
pub use dynamics::{Dynamics, Link, Verdict};
pub use finding::{Code, Finding};
pub use one_hot::{hot, one_hot_width};
pub use space::foreign_starts;
