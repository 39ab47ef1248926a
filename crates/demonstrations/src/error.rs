use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use demoshape_core::demonstrations::Invalid;

/// The result of anything here that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why demonstrations cannot be made, read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The system refused to read or write a file.
    #[error("cannot {verb} {}: {cause}", path.display())]
    Io {
        /// `read`, `write` or `remove`.
        verb: &'static str,
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The file is there already, and was not to be replaced.
    #[error("{} already exists", .0.display())]
    Exists(PathBuf),
    /// The data is wrong, or can be read in more than one way.
    #[error(transparent)]
    Invalid(#[from] Invalid),
}

impl Error {
    pub(crate) fn invalid(cause: impl Display) -> Self {
        Invalid::new(cause).into()
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { verb: "read", path: path.into(), cause }
    }

    /// The same error, inside a wider place.
    pub(crate) fn at(mut self, wider: impl Display) -> Self {
        if let Self::Invalid(Invalid { place, .. }) = &mut self {
            place.insert(0, wider.to_string());
        }
        self
    }

    /// The same error, in this place unless it has one.
    pub(crate) fn or_at(self, place: impl Display) -> Self {
        let is_placed = matches!(&self, Self::Invalid(Invalid { place, .. }) if !place.is_empty());
        if is_placed { self } else { self.at(place) }
    }

    /// The same error, with this way out unless it has one.
    pub(crate) fn or_help(self, text: impl Display) -> Self {
        if matches!(self, Self::Invalid(Invalid { help: None, .. })) {
            self.help(text)
        } else {
            self
        }
    }

    pub(crate) fn help(mut self, text: impl Display) -> Self {
        if let Self::Invalid(Invalid { help, .. }) = &mut self {
            *help = Some(text.to_string());
        }
        self
    }
}

/// An [`Error::Invalid`] with a formatted cause.
macro_rules! invalid {
    ($($cause:tt)*) => { $crate::Error::invalid(format!($($cause)*)) };
}
pub(crate) use invalid;
