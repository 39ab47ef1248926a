use demoshape_agents::Fault;

/// Why an experiment cannot be set up or run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A name that is not among those known.
    #[error("there is no {what} called {name:?}\nhelp: {help}")]
    Unknown {
        /// What kind of name it is.
        what: &'static str,
        /// The name.
        name: String,
        /// The nearest name, or all of them.
        help: String,
    },
    /// A setting that is wrong, or that does not suit the others.
    #[error("{0}")]
    Config(String),
    /// A learner whose values left all bounds.
    #[error("{method} diverged by step {steps}: {}", Fault::Diverged)]
    Diverged {
        /// The method.
        method: String,
        /// When it was noticed.
        steps: u64,
    },
    /// A learner that cannot go on for another reason.
    #[error("{method} stopped at step {steps}: {cause}")]
    Fault {
        /// The method.
        method: String,
        /// When it was noticed.
        steps: u64,
        /// What the learner says.
        cause: String,
    },
    /// [`Monitor::stop`](crate::Monitor::stop) was called.
    #[error("stopped before the end")]
    Stopped,
    /// An agent cannot be made.
    #[error(transparent)]
    Agent(#[from] demoshape_agents::Error),
    /// Demonstrations, or a file, cannot be read or written.
    #[error(transparent)]
    Demonstrations(#[from] demoshape_demonstrations::Error),
    /// Demonstrations are unsound, or do not fit the task.
    #[error(transparent)]
    Recording(#[from] demoshape_demonstrations::Invalid),
    /// A task cannot be made.
    #[error(transparent)]
    Task(#[from] demoshape_environments::TaskError),
    /// A text is not a map.
    #[error(transparent)]
    Map(#[from] demoshape_environments::MapError),
    /// A task cannot be solved exactly.
    #[error(transparent)]
    Mdp(#[from] demoshape_environments::MdpError),
    /// An audit has no verdict.
    #[error(transparent)]
    Audit(#[from] demoshape_audit::AuditError),
    /// A potential cannot be made.
    #[error(transparent)]
    Potential(#[from] demoshape_potentials::Error),
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn of_fault(fault: Fault, method: &str, steps: u64) -> Self {
        match fault {
            Fault::Diverged => Self::Diverged { method: method.into(), steps },
            fault => Self::Fault { method: method.into(), steps, cause: fault.to_string() },
        }
    }

    /// `name` is none of the `known` names: suggests the nearest, or lists them if none is near.
    pub fn unknown(what: &'static str, name: &str, known: &[&str]) -> Self {
        let typed = name.to_lowercase();
        let likeness = |known: &str| {
            let last_part = known.rsplit('.').next().unwrap_or(known);
            [known, last_part]
                .map(|it| strsim::normalized_damerau_levenshtein(&typed, it))
                .into_iter()
                .fold(0.0, f64::max)
        };
        let help = match known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
            Some(nearest) if likeness(nearest) >= 0.5 => format!("did you mean {nearest}?"),
            _ => format!("choose from {}", known.join(", ")),
        };
        Self::Unknown { what, name: name.into(), help }
    }
}
