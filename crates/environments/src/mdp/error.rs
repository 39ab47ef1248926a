use demoshape_core::SpecError;

use super::Mdp;

/// Why an [`Mdp`] cannot be made or solved.
#[derive(Debug, thiserror::Error)]
pub enum MdpError {
    /// The task, by name, offers no finite model.
    #[error("{0} is not a finite task with a model, so it cannot be solved exactly")]
    NotFinite(String),
    /// The table would pass [`Mdp::MAX_BRANCHES`].
    #[error(
        "the task is too large to solve exactly: it has over {} transitions",
        Mdp::MAX_BRANCHES
    )]
    TooLarge,
    /// A table with no states.
    #[error("the table has no states")]
    Empty,
    /// A state with its number of actions, which differs from the first state's.
    #[error("state {0} has {1} actions, but state 0 has {2}")]
    Actions(usize, usize, usize),
    /// A state and action, and what is wrong with their branches.
    #[error("state {0}, action {1}: {2}")]
    Branch(usize, usize, String),
    /// What is wrong with the first states.
    #[error("the start distribution: {0}")]
    Starts(String),
    /// A number of actions or a horizon that no task can have.
    #[error(transparent)]
    Spec(#[from] SpecError),
    /// A discount outside 0 to 1.
    #[error("gamma must be from 0 to 1, but it is {0}")]
    Discount(f64),
    /// The solver gave up.
    #[error("the values settle too slowly to solve exactly\nhelp: use a gamma further below 1")]
    Unsettled,
}
