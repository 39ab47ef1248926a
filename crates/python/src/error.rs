//! Rust's errors as Python's.

use std::fmt::Display;
use std::io;

use demoshape::{demonstrations, experiments};
use pyo3::exceptions::{PyFileExistsError, PyValueError};
use pyo3::prelude::*;

/// A `ValueError` with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => { pyo3::exceptions::PyValueError::new_err(format!($($message)*)) };
}
pub(crate) use invalid;

/// A `ValueError` that names Python's arguments where the message has the command's options.
pub(crate) fn value_error(error: impl Display) -> PyErr {
    let options = ["columns", "actions", "task"].iter();
    PyValueError::new_err(options.fold(error.to_string(), |message, option| {
        message.replace(&format!("--{option}"), &format!("the argument `{option}`"))
    }))
}

/// The `OSError` that Python would raise for a file, or else a `ValueError`.
pub(crate) fn file_error(error: impl Into<demonstrations::Error>) -> PyErr {
    let error = error.into();
    match &error {
        demonstrations::Error::Io { cause, .. } => {
            io::Error::new(cause.kind(), error.to_string()).into()
        }
        demonstrations::Error::Exists(_) => {
            PyFileExistsError::new_err(format!("{error}\nhelp: pass overwrite=True to replace it"))
        }
        _ => value_error(error),
    }
}

pub(crate) fn experiment_error(error: experiments::Error) -> PyErr {
    match error {
        experiments::Error::Demonstrations(error) => file_error(error),
        error => value_error(error),
    }
}

/// Leaves Rust code that cannot return an exception, for a `catch_unwind` that raises it.
pub(crate) fn unwind(exception: PyErr) -> ! {
    std::panic::resume_unwind(Box::new(exception))
}
