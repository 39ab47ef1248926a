//! One agent, trained, saved and resumed.
