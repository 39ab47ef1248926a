use std::fmt::Display;

/// What is wrong with some recorded data, where, and the way out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{}{}{cause}{}",
    place.join(", "),
    if place.is_empty() { "" } else { ": " },
    help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default()
)]
pub struct Invalid {
    /// Where, from the file down to the cell, as far as is known.
    pub place: Vec<String>,
    /// What is wrong.
    pub cause: String,
    /// The way out.
    pub help: Option<String>,
}

impl Invalid {
    /// An error with no place yet.
    pub fn new(cause: impl Display) -> Self {
        Self { place: Vec::new(), cause: cause.to_string(), help: None }
    }

    /// The same error, inside a wider place.
    pub fn at(mut self, wider: impl Display) -> Self {
        self.place.insert(0, wider.to_string());
        self
    }

    /// The same error, with this way out.
    pub fn help(self, text: impl Display) -> Self {
        Self { help: Some(text.to_string()), ..self }
    }
}

pub(super) type Result<T, E = Invalid> = std::result::Result<T, E>;

/// An [`Invalid`] with a formatted cause.
macro_rules! invalid {
    ($($cause:tt)*) => { $crate::demonstrations::invalid::Invalid::new(format!($($cause)*)) };
}
pub(super) use invalid;
