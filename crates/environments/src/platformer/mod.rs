//! The platformer.
