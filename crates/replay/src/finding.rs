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
    /// The task's actions are whole numbers, but the recording's are not.
    ContinuousActions,
    /// Marks stand in the middle of episodes.
    SplitEpisodes,
    /// The states lie where the task's do not, as if scaled or in other columns.
    ForeignStates,
    /// Columns that may matter are left out.
    UnusedColumns,
    /// Words stand for the actions, or one-hot vectors for the states.
    Renumbered,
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
    /// Something that is still wrong.
    pub fn noted(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), repaired: false }
    }

    /// Something that was put right.
    pub fn repaired(code: Code, message: impl Into<String>) -> Self {
        Self { repaired: true, ..Self::noted(code, message) }
    }

    /// That the actions were moved back a row.
    pub fn shifted() -> Self {
        let message = "each action stood beside the state after it, and now has the state before";
        Self::repaired(Code::ShiftedActions, message)
    }

    /// That so many episodes were given a start, unless none were.
    pub fn parted(episodes: usize) -> Option<Self> {
        let message = format!("{episodes} of the episodes began with no mark, and now stand apart");
        (episodes > 0).then(|| Self::repaired(Code::UnmarkedEpisodes, message))
    }

    /// That so many rows were dropped, unless none were.
    pub fn rows_after_end(rows: usize) -> Option<Self> {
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
