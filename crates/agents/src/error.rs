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
    #[error("a table needs whole-numbered states, but {0} is real\nhelp: use tiles")]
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
    /// No demonstrated steps.
    #[error("the demonstration has no steps to learn from")]
    EmptyDemonstration,
    /// A snapshot of some other agent.
    #[error("the saved weights do not fit this task and these settings")]
    Snapshot,
    /// The decision tree's library refused.
    #[error("the decision tree cannot be fitted: {0}")]
    Tree(String),
    /// A potential cannot be made.
    #[error(transparent)]
    Potential(#[from] demoshape_potentials::Error),
}

/// The most bytes that any one part of a learner may reserve.
const MEMORY_LIMIT: u128 = 1 << 30;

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
