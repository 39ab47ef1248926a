//! Finished runs, kept on disk.
