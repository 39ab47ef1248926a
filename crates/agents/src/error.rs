use demoshape_core::Transition;

/// Why an agent cannot be made or restored.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting out of its range.
    #[error("learner.{name} is {value}, but must be {range}")]
    Setting {
        /// The setting's key.
        name: &'static str,
        /// What it was.
        value: f64,
        /// What it may be.
        range: &'static str,
    },
    /// Settings that need more memory than the limit.
    #[error("{what} would take {} MB, over the limit of {} MB\nhelp: lower {keys}", bytes >> 20, MEMORY_LIMIT >> 20)]
    Memory {
        /// What would take the memory.
        what: &'static str,
        /// How much.
        bytes: u128,
        /// The settings that decide it.
        keys: &'static str,
    },
    /// A table over states that are not whole numbers.
    #[error(
        "a table or a planner needs whole-numbered states, but {0} is real\nhelp: use tiles or the network"
    )]
    RealDimension(String),
    /// Two parts that disagree about the task.
    #[error("{what}: expected {expected}, found {found}")]
    Mismatch {
        /// What they disagree about.
        what: &'static str,
        /// What the task has.
        expected: usize,
        /// What the part has.
        found: usize,
    },
    /// A learner that makes no sense with a method, or with its prior.
    #[error("the learner {learner} cannot be used with {what}\nhelp: choose another learner")]
    Refused {
        /// The learner's name.
        learner: &'static str,
        /// The method's name, or the kind of prior.
        what: String,
    },
    /// A method that cannot use these demonstrations.
    #[error("{method} needs {needs}\nhelp: these methods fit: {fitting}")]
    Unsuited {
        /// The method.
        method: &'static str,
        /// What the demonstrations lack.
        needs: &'static str,
        /// The methods that can use them.
        fitting: String,
    },
    /// Demonstrations that no potential of this kind can be made from.
    #[error("{0}")]
    Demonstrations(String),
    /// No demonstrated steps.
    #[error("the demonstration has no steps to learn from")]
    EmptyDemonstration,
    /// A snapshot of some other agent.
    #[error("the saved weights do not fit this task and these settings")]
    Snapshot,
    /// Demonstrations that do not fit the task.
    #[error(transparent)]
    Unfitting(#[from] demoshape_core::demonstrations::Invalid),
    /// A potential cannot be made.
    #[error(transparent)]
    Potential(#[from] demoshape_potentials::Error),
}

/// Why an agent cannot go on learning. Its actions mean nothing after that.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// Its values have left all bounds.
    #[error(
        "its values are no longer finite or pass 1e18\n\
         help: lower learner.alpha, learner.lambda or learner.rate, or set learner.gamma under 1; \
         and check that the rewards and potential.scale are of a sane size"
    )]
    Diverged,
    /// The task gave it a NaN or an infinity.
    #[error("the task gave a state or a reward that is not a finite number")]
    NotFinite,
    /// It has met more states than its memory holds.
    #[error(
        "{what} would pass the limit of {} MB, as the task has too many states\n\
         help: set learner.kind=network", MEMORY_LIMIT >> 20
    )]
    Full {
        /// The part that is full.
        what: &'static str,
    },
    /// Any other cause, with the way out.
    #[error("{0}")]
    Other(String),
}

impl Fault {
    /// What is wrong with a transition, if anything.
    pub(crate) fn of(&Transition { state, reward, next, .. }: &Transition<'_>) -> Option<Self> {
        state
            .iter()
            .chain(next)
            .chain([&reward])
            .any(|it| !it.is_finite())
            .then_some(Self::NotFinite)
    }
}

/// The most bytes that any one part of a learner may reserve.
pub(crate) const MEMORY_LIMIT: u128 = 1 << 30;

impl Error {
    /// Refuses an allocation, the product of `factors` in bytes, before it is made.
    pub(crate) fn check_memory(
        what: &'static str,
        factors: &[usize],
        keys: &'static str,
    ) -> Result<(), Self> {
        let bytes =
            factors.iter().fold(1u128, |bytes, &factor| bytes.saturating_mul(factor as u128));
        if bytes <= MEMORY_LIMIT { Ok(()) } else { Err(Self::Memory { what, bytes, keys }) }
    }

    pub(crate) fn check_equal(
        what: &'static str,
        expected: usize,
        found: usize,
    ) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::Mismatch { what, expected, found }) }
    }

    pub(crate) fn check_setting(
        name: &'static str,
        value: f64,
        sound: bool,
        range: &'static str,
    ) -> Result<(), Self> {
        if sound { Ok(()) } else { Err(Self::Setting { name, value, range }) }
    }
}
