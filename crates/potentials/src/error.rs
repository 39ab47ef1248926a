/// Why a potential could not be made or looked up. Positions count from 0.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its variant and fields mean")]
pub enum Error {
    #[error("the discount is {0}, but must be from 0 to 1")]
    Discount(f64),

    #[error("a state needs at least one dimension")]
    NoDimensions,

    #[error("the demonstration is empty: a potential needs at least one state")]
    Empty,

    #[error("{values} values are not a whole number of states of {state_dim} values each")]
    PartialState { values: usize, state_dim: usize },

    #[error("the state has {found} values, but the potential takes {expected}")]
    StateDimension { found: usize, expected: usize },

    #[error("state {state} has {value} in dimension {dimension}, but states must be finite")]
    NotFinite { state: usize, dimension: usize, value: f64 },

    #[error("there are {found} {what}, but the limit is {limit}")]
    TooMany { what: &'static str, found: usize, limit: usize },

    #[error(
        "there are {states} states but {actions} actions\nhelp: give one action for each state, and leave out final states"
    )]
    Unpaired { states: usize, actions: usize },

    #[error(
        "state {state} has action {action}, but there are {action_count} actions, numbered from 0"
    )]
    ActionOutOfRange { state: usize, action: usize, action_count: usize },

    #[error(
        "there are {states} states and {rewards} rewards, but each state needs one finite reward"
    )]
    Rewards { states: usize, rewards: usize },
    #[error("a variance is {0}, but must be positive and finite")]
    Variance(f64),

    #[error("the covariance matrix has {rows} rows and {columns} columns, but must be square")]
    NotSquare { rows: usize, columns: usize },

    #[error("the covariance has {entries} entries, but must have {dim} × {dim}")]
    CovarianceSize { entries: usize, dim: usize },

    #[error("the covariance has {value} in row {row}, column {column}, but must be finite")]
    CovarianceNotFinite { row: usize, column: usize, value: f64 },

    #[error(
        "the covariance is not symmetric: row {row}, column {column} is {value}, but row {column}, column {row} is {mirrored}"
    )]
    NotSymmetric { row: usize, column: usize, value: f64, mirrored: f64 },

    #[error(
        "the covariance is not positive definite\nhelp: if some dimensions are constant or move together, add a small variance to the diagonal"
    )]
    NotPositiveDefinite,

    #[error("the {what} has {found} dimensions, but the states have {expected}")]
    Dimensions { what: &'static str, found: usize, expected: usize },

    #[error("the weight of dimension {dimension} is {value}, but must be finite and not negative")]
    Weight { dimension: usize, value: f64 },
}
