//! Readers. Each yields named columns, and knows nothing of what they mean.

#[cfg(feature = "arrow")]
mod arrow;
#[cfg(any(feature = "npz", feature = "hdf5"))]
mod binary;
mod cell;
mod delimited;
mod dialect;
mod file;
mod folder;
#[cfg(feature = "hdf5")]
mod hdf5;
mod json;
#[cfg(any(feature = "npz", feature = "hdf5", feature = "arrow"))]
mod library;
mod lines;
mod listing;
#[cfg(feature = "npz")]
mod numpy;
mod pickle;
#[cfg(feature = "hdf5")]
mod tianshou;

pub(crate) use file::is_ours;
pub(crate) use folder::read;
pub(crate) use listing::files;
