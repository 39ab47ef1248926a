//! What the usual names of columns mean.

use std::fmt::{self, Display};

use serde::Serialize;

/// What a column means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Role {
    State,
    /// The state after the row's action.
    Next,
    Action,
    Reward,
    /// Anything that changes when an episode begins.
    Episode,
    /// Anything that rises within an episode.
    Step,
    /// A flag on each episode's first row.
    Start,
    Terminated,
    Truncated,
    /// A flag on each episode's last row, whyever it ended.
    Done,
    /// The number of rows in each episode.
    Lengths,
    /// The rows at which episodes part.
    Offsets,
    Seed,
    Ignore,
}

/// Each role, its name in `--columns`, and the names that mean it in a file, in lower case and
/// with nothing between their words. A final `s` may be added to any.
pub(crate) const ROLES: [(Role, &str, &str); 14] = [
    (Role::State, "state", "s ob obs observation state feature"),
    (Role::Next, "next", "sprime sp"),
    (
        Role::Action,
        "action",
        "a ac act action actionid actionidx actionindex actiontaken chosenaction humanaction \
         choice command control decision keypress label move",
    ),
    (Role::Reward, "reward", "r rew reward stepreward"),
    (
        Role::Episode,
        "episode",
        "episode ep eps traj trajectory rollout trial run game demo demonstration session \
         participant subject player user env worker",
    ),
    (Role::Step, "step", "step timestep t time frame tick transition transitionnumber"),
    (Role::Start, "start", "episodestart start isfirst first isstart newepisode reset"),
    (Role::Terminated, "terminated", "terminated termination terminal isterminal term"),
    (
        Role::Truncated,
        "truncated",
        "truncated truncation trunc timeout istruncated timelimittruncated",
    ),
    (Role::Done, "done", "d done isdone islast gameover episodedone end episodeend ended finished"),
    (Role::Lengths, "lengths", "length len episodelength eplen eplength trajlength trajlen"),
    (Role::Offsets, "offsets", "indice offset episodeoffset episodeboundarie"),
    (Role::Seed, "seed", "seed episodeseed"),
    (
        Role::Ignore,
        "ignore",
        "index idx id unnamed timestamp date datetime elapsed second sec ms clock return ret score \
         value logp logprob prob probability probabilitie logit discount advantage weight note \
         comment name total cumulative success mask task",
    ),
];

impl Role {
    pub(crate) fn is_state(self) -> bool {
        matches!(self, Self::State | Self::Next)
    }

    /// Whether people keep it in a file of its own, beside a file of states.
    pub(crate) fn fills_a_file(self) -> bool {
        !matches!(self, Self::Episode | Self::Step | Self::Seed | Self::Ignore)
    }
}

impl Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(ROLES[*self as usize].1)
    }
}

/// The words and numbers of a name, in lower case: `nextObs[0]` has `next`, `obs` and `0`.
pub(crate) fn words(name: &str) -> Vec<String> {
    let characters: Vec<_> = name.chars().collect();
    let go_together = |a: &char, b: &char| {
        a.is_numeric() && b.is_numeric()
            || a.is_alphabetic() && b.is_alphabetic() && !(a.is_lowercase() && b.is_uppercase())
    };
    let runs = characters.chunk_by(go_together).filter(|run| run[0].is_alphanumeric());
    runs.map(|run| String::from_iter(run).to_lowercase()).collect()
}

pub(crate) fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

fn look_up(name: &str) -> Option<Role> {
    let is =
        |known: &str| name == known || known.len() > 1 && name.strip_suffix('s') == Some(known);
    ROLES.iter().find(|(_, _, names)| names.split(' ').any(is)).map(|(role, ..)| *role)
}

/// Words that turn a state into the state that follows.
pub(crate) fn means_next(word: &str) -> bool {
    ["next", "new", "prime", "after", "tp"].contains(&word)
}

/// What a column of this name usually holds.
pub(crate) fn role_of(name: &str) -> Option<Role> {
    if is_index(name) {
        return Some(Role::Ignore);
    }
    let words = words(name);
    let mut words = &words[..];
    // Words that only say whose data it is, and the path to a list of records.
    while let [first, second, ..] = words {
        let is_path = name.to_lowercase().contains(&format!("{first}."));
        let holds_records = ["steps", "episodes", "transitions", "trajectories", "data", "meta"];
        let says_whose = ["expert", "current", "cur", "continuous"].contains(&first.as_str());
        if is_number(second) || !(says_whose || is_path && holds_records.contains(&first.as_str()))
        {
            break;
        }
        words = &words[1..];
    }
    let (first, rest) = words.split_first()?;
    let (last, but_last) = words.split_last()?;
    let numbered = rest.iter().all(|word| is_number(word));
    let primed = name.ends_with(['\'', '′', '_']);
    match look_up(&words.concat()) {
        Some(Role::State) if primed => return Some(Role::Next),
        Some(role) => return Some(role),
        None => {}
    }
    // In `obs.next_piece`, it is the piece that is next, and not the observation.
    let is_key = name.to_lowercase().contains(&format!("{first}."))
        && look_up(first) == Some(Role::State)
        && !rest.iter().all(|word| means_next(word) || is_number(word));
    if !is_key && words.iter().any(|word| means_next(word)) {
        let others: Vec<_> = words.iter().filter(|word| !means_next(word)).cloned().collect();
        return match role_of(&others.join("_")) {
            None | Some(Role::State) => Some(Role::Next),
            Some(Role::Action) => Some(Role::Ignore),
            other => other,
        };
    }
    let counts = ["id", "idx", "index", "number", "num", "no", "nr", "count", "name"];
    match (look_up(first), look_up(last)) {
        (Some(Role::State), _) if first.len() > 1 || is_key || numbered || rest == ["t"] => {
            Some(Role::State)
        }
        (Some(Role::Action), _) if numbered || rest == ["t"] => Some(Role::Action),
        (Some(Role::Action), _) if name.contains('.') => Some(Role::Action),
        (Some(Role::Reward), _) if rest == ["t"] => Some(Role::Reward),
        (Some(role @ (Role::Episode | Role::Step)), _)
            if but_last.len() == 1 && counts.contains(&last.as_str()) =>
        {
            Some(role)
        }
        // Such as `action_probability`, `time (ms)`, `episode_return` and `unnamed: 0`.
        _ if ["act", "action", "reward", "episode", "time", "timestamp", "elapsed", "unnamed"]
            .contains(&first.as_str())
            || ["total", "cumulative", "info", "level"].contains(&first.as_str())
                && !rest.is_empty() =>
        {
            Some(Role::Ignore)
        }
        (_, Some(Role::Ignore | Role::Step | Role::Reward)) if last.len() > 3 => Some(Role::Ignore),
        _ => None,
    }
}

/// Whether a name says nothing: a column's number, or what NumPy calls an array with no name.
pub(crate) fn is_nameless(name: &str) -> bool {
    is_number(name.strip_prefix("arr_").unwrap_or(name))
}

/// Whether a name is one that pandas gives to the numbers of its rows.
pub(crate) fn is_index(name: &str) -> bool {
    let mut words = words(name);
    words.retain(|word| !is_number(word));
    ["index", "level", "indexlevel", "unnamed"].contains(&&*words.concat())
        && !name.eq_ignore_ascii_case("level")
}

/// Whether a key holds what libraries store beside the data: it can be large, or pickled.
pub(crate) fn is_aside(key: &str) -> bool {
    let first = key.split('/').next().unwrap_or_default();
    ["info", "infos", "metadata"].iter().any(|aside| first.eq_ignore_ascii_case(aside))
}

/// A key that sorts names with the numbers in them by value. Files of an episode each, and the
/// parts of a state in an HDF5 group, are read in this order.
pub fn natural_order(name: &str) -> Vec<(usize, Vec<u8>)> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| match run.iter().position(|&digit| digit != b'0') {
        Some(first) if run[0].is_ascii_digit() => (run.len() - first, run[first..].to_vec()),
        Some(_) => (usize::MAX, run.to_vec()),
        None => (0, Vec::new()),
    })
    .collect()
}

/// Names for a message: all, or the first few and the last.
pub(crate) fn list(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names: Vec<_> = names.into_iter().map(|name| name.to_string()).collect();
    if names.len() > 16 {
        names.splice(14..names.len() - 1, ["...".into()]);
    }
    names.join(", ")
}
