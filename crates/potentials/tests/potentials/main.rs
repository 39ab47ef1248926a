//! The public API, against hand-worked values.

mod advice;
mod errors;
mod fitted;
mod lookups;
mod progress;
mod shaping;
