//! What can be wrong with a recording.

use std::fmt;

use serde::Serialize;

/// The kind of a [`Finding`]. It is written in lower case with hyphens, as `shifted-actions`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Code {
    /// Each action stands beside the state that follows it.
    ShiftedActions,
    /// Rows go on after the task has ended.
    RowsAfterEnd,
    /// Episodes follow each other with nothing to part them.
    UnmarkedEpisodes,
    /// Episodes that were cut short are marked as if the task had ended.
    TimeLimitAsTerminal,
    /// The task cannot take some of the steps.
    WrongDynamics,
    /// The task has a goal, and no episode reaches it.
    NeverSucceeds,
    /// The rows are no trajectory.
    UnorderedPairs,
    /// The steps are the task's, but the rewards are not.
    ForeignRewards,
    /// The actions are not one whole number each.
    ContinuousActions,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// Something that is or was wrong with a recording.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Its kind.
    pub code: Code,
    /// One line for a person.
    pub message: String,
    /// Whether the demonstrations were put right. The file is never changed.
    pub repaired: bool,
}

impl Finding {
    pub(crate) fn noted(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), repaired: false }
    }

    pub(crate) fn repaired(code: Code, message: impl Into<String>) -> Self {
        Self { repaired: true, ..Self::noted(code, message) }
    }

    pub(crate) fn shifted() -> Self {
        let message = "each action stood beside the state after it, and now has the state before";
        Self::repaired(Code::ShiftedActions, message)
    }

    pub(crate) fn rows_after_end(rows: usize) -> Option<Self> {
        let message = format!("{rows} of the rows came after an episode's end, and are left out");
        (rows > 0).then(|| Self::repaired(Code::RowsAfterEnd, message))
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let repaired = if self.repaired { " (repaired)" } else { "" };
        write!(f, "{}{repaired}: {}", self.code, self.message)
    }
}
