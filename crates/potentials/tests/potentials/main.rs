//! The public API, against hand-worked values.

mod errors;
mod lookups;
mod shaping;
