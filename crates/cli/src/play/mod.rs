//! Tasks in the terminal.
