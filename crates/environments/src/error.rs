use std::ops::RangeInclusive;

use crate::Gridworld;

/// Why a task or its demonstrator cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum TaskError {
    /// A size outside the task's limits.
    #[error("the size of {task} must be from {} to {}, but it is {size}", limits.start(), limits.end())]
    Size {
        /// The kind of task.
        task: &'static str,
        /// The size asked for.
        size: usize,
        /// The sizes that it can have.
        limits: RangeInclusive<usize>,
    },
    /// A chance of slipping that is out of range.
    #[error("slip must be from 0 to {max}, but it is {0}", max = Gridworld::MAX_SLIP)]
    Slip(f64),
    /// A name that no demonstrator has.
    #[error("there is no demonstrator {0:?}\nhelp: choose good, noisy, unfinished or misleading")]
    Demonstrator(String),
}

pub(crate) fn check_size(
    task: &'static str,
    size: usize,
    limits: RangeInclusive<usize>,
) -> Result<(), TaskError> {
    if limits.contains(&size) { Ok(()) } else { Err(TaskError::Size { task, size, limits }) }
}
