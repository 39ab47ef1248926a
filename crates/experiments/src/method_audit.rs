//! The audit of a built-in method.
