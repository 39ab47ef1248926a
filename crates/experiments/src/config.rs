//! The settings of an experiment, as a TOML file has them. Whatever is left out takes its
//! default.

use std::path::{Path, PathBuf};

use demoshape_demonstrations::read_text;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{Budget, Error, Result};

/// The most bytes in an experiment file or a map.
pub const MAX_TEXT: u64 = 32 << 20;

/// Declares a table of optional settings, and the list of its keys.
macro_rules! settings {
    (
        $(#[$doc:meta])* $name:ident { $($(#[$key_doc:meta])* $key:ident: $value:ty,)* }
        $($(#[$table_doc:meta])* [$table:ident: $table_type:ident])*
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$key_doc])* pub $key: Option<$value>,)*
            $($(#[$table_doc])* pub $table: $table_type,)*
        }

        impl $name {
            /// Every key, with the name of its table and a dot before it.
            pub fn keys() -> Vec<String> {
                std::iter::empty()
                    $(.chain([stringify!($key).to_owned()]))*
                    $(.chain($table_type::keys().iter().map(|key| format!("{}.{key}", stringify!($table)))))*
                    .collect()
            }

            /// These settings, with those that are left out taken from `defaults`.
            pub fn or(self, defaults: Self) -> Self {
                Self { $($key: self.$key.or(defaults.$key),)* $($table: self.$table.or(defaults.$table),)* }
            }
        }
    };
}

settings! {
    /// An experiment.
    Config {
        /// The methods to compare.
        methods: Vec<String>,
        /// How many times each method is run.
        seeds: usize,
        /// The first seed. It also fixes a recorded demonstration.
        seed: u64,
        /// The budget of each run in steps. It takes the place of `episodes`.
        steps: u64,
        /// The budget of each run in episodes.
        episodes: u64,
        /// The mean return that counts as solving the task.
        target: f64,
        /// The episodes in one evaluation.
        evaluation_episodes: usize,
        /// End a run as soon as it has held the target. It is on unless you give a budget.
        until_solved: bool,
    }
    /// The task.
    [task: TaskConfig]
    /// Where the demonstrations come from.
    [demo: DemoConfig]
    /// The learner that all methods share.
    [learner: LearnerConfig]
    /// The potential of the papers' methods.
    [potential: PotentialConfig]
}

settings! {
    /// A task that has a name.
    TaskConfig {
        /// Its name.
        name: String,
        /// The side of a grid, or the length of the cliff.
        size: usize,
        /// A gridworld's map: a path, or the map itself.
        map: String,
        /// The seed of a walled maze, in place of an open grid.
        maze: u64,
        /// The chance that a move in a gridworld goes astray.
        slip: f64,
        /// The most steps in an episode of a Gymnasium task.
        horizon: usize,
        /// The name of the Python function that made states of a Gymnasium task's observations.
        features: String,
    }
}

settings! {
    /// Demonstrations: files if there are any, else a scripted recording.
    DemoConfig {
        /// Files or folders to read.
        paths: Vec<PathBuf>,
        /// A second file that holds the actions.
        actions: PathBuf,
        /// What the files' columns mean.
        columns: String,
        /// The scripted demonstrator.
        by: String,
        /// How many episodes it plays.
        episodes: usize,
        /// Keep only this many steps.
        steps: usize,
        /// Drop the actions and rewards.
        states_only: bool,
    }
}

/// One of our learners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LearnerKind {
    /// Q(λ) on a table.
    Table,
    /// Q(λ) on tiles.
    Tiles,
    /// A model of the states that were seen, solved.
    Planner,
    /// A small neural network that learns from replay.
    Network,
}

settings! {
    /// Which learner, and its settings.
    LearnerConfig {
        /// The learner. Without it, the task's spec and the other keys choose.
        kind: LearnerKind,
        /// The step size α.
        alpha: f64,
        /// How fast α falls with visits.
        alpha_decay: f64,
        /// The discount γ.
        gamma: f64,
        /// The trace decay λ.
        lambda: f64,
        /// The chance ε of a random action.
        epsilon: f64,
        /// The constant that Q starts from.
        initial: f64,
        /// The share of each update that the other actions also take.
        sharing: f64,
        /// Replayed updates a step.
        replay: usize,
        /// How many transitions replay draws from.
        replay_capacity: usize,
        /// Fill the replay memory by a random walk, and learn from it alone.
        replay_only: bool,
        /// The number of tilings, or 0 for a table.
        tilings: usize,
        /// The tiles across each dimension.
        tiles: usize,
        /// The units in each of the network's hidden layers.
        hidden: usize,
        /// The transitions in one of its updates.
        batch: usize,
        /// Its step size.
        rate: f64,
    }
}

settings! {
    /// The settings of the papers' potentials. `guided` has none.
    PotentialConfig {
        /// Similarity's standard deviation, on states scaled to \[0, 1\].
        width: f64,
        /// What similarity, goal distance or the tree's bonus is multiplied by.
        scale: f64,
        /// What similarity alone is multiplied by, without `scale`.
        similarity_scale: f64,
    }
}

impl Config {
    /// The built-in task `name`, with every setting at its default.
    pub fn of_task(name: &str) -> Self {
        Self {
            task: TaskConfig { name: Some(name.into()), ..TaskConfig::default() },
            ..Self::default()
        }
    }

    /// Reads an experiment file. Paths in it start from its own folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut config = Self::from_toml(&read_text(path, MAX_TEXT)?)
            .map_err(|error| Error::Config(format!("{}: {error}", path.display())))?;
        config.start_paths_from(path.parent().unwrap_or(Path::new("")));
        Ok(config)
    }

    /// Reads the text of an experiment file.
    pub fn from_toml(text: &str) -> Result<Self> {
        let table: Table = text.parse().map_err(|error| Error::Config(format!("{error}")))?;
        let mut config = Self::default();
        for (key, value) in table {
            match value {
                Value::Table(table) => {
                    table.into_iter().try_for_each(|(inner, value)| {
                        config.put(&format!("{key}.{inner}"), value)
                    })?;
                }
                value => config.put(&key, value)?,
            }
        }
        Ok(config.upgraded())
    }

    /// Version 0.1.0 wrote every setting of Q(λ) and no `learner.kind`, and left out the scale of
    /// similarity, which it took from the task's name.
    fn upgraded(mut self) -> Self {
        let LearnerConfig {
            kind: None,
            replay_only: Some(_),
            sharing: Some(_),
            tilings: Some(tilings),
            ..
        } = self.learner
        else {
            return self;
        };
        self.learner.kind =
            Some(if tilings == 0 { LearnerKind::Table } else { LearnerKind::Tiles });
        let scales = [("mountaincar", 50.0), ("mountaincar-sparse", 0.3), ("platformer", 0.1)];
        let scale = scales.iter().find(|it| Some(it.0) == self.task.name.as_deref()).map(|it| it.1);
        self.potential.similarity_scale = self.potential.similarity_scale.or(scale);
        self
    }

    /// The text of an experiment file that reads back as these settings.
    pub fn to_toml(&self) -> Result<String> {
        toml::to_string(self)
            .map_err(|error| Error::Config(format!("the settings cannot be written: {error}")))
    }

    /// Sets one key, such as `learner.alpha`. Text needs no quotes, and a list no brackets.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        self.put(key, value.trim().parse().unwrap_or_else(|_| Value::from(value)))
    }

    /// The length of a run, once the defaults are filled in.
    pub fn budget(&self) -> Budget {
        self.steps.map_or(Budget::Episodes(self.episodes.unwrap_or(1)), Budget::Steps)
    }

    pub(crate) fn has_no_budget(&self) -> bool {
        self.steps.or(self.episodes).is_none()
    }

    fn put(&mut self, key: &str, value: Value) -> Result<()> {
        let key = match key.trim().to_lowercase().replace('-', "_") {
            key if key == "task" => "task.name".into(),
            key => key,
        };
        let keys = Self::keys();
        if !keys.contains(&key) {
            return Err(Error::unknown(
                "setting",
                &key,
                &keys.iter().map(String::as_str).collect::<Vec<_>>(),
            ));
        }
        let value = match (key.as_str(), value) {
            ("methods", Value::String(names)) => {
                names.split(',').map(str::trim).collect::<Vec<_>>().into()
            }
            ("learner.kind", Value::String(kind)) => kind.trim().to_lowercase().into(),
            ("demo.paths", Value::String(path)) => vec![path].into(),
            // People write a budget as 1e6.
            (_, Value::Float(number)) if number.fract() == 0.0 && number.abs() < 1e15 => {
                (number as i64).into()
            }
            (_, value) => value,
        };
        let nested = key
            .rsplit('.')
            .fold(value, |value, part| Table::from_iter([(part.to_owned(), value)]).into());
        let one: Self = nested.try_into().map_err(|error| {
            Error::Config(format!("{key}: {}", in_plain_words(error.message())))
        })?;
        *self = one.or(std::mem::take(self));
        Ok(())
    }

    /// The same, but for where on this machine the demonstrations were.
    pub(crate) fn without_paths(mut self) -> Self {
        (self.demo.paths, self.demo.actions) = (None, None);
        self
    }

    pub(crate) fn start_paths_from(&mut self, folder: &Path) {
        for path in self.demo.paths.iter_mut().flatten().chain(&mut self.demo.actions) {
            *path = folder.join(&path);
        }
        if let Some(path) = self.task.map_path() {
            self.task.map = Some(folder.join(path).display().to_string());
        }
    }
}

/// serde's message, without the names of Rust's types.
fn in_plain_words(message: &str) -> String {
    match message.rsplit_once("expected ") {
        Some((found, "u64" | "usize")) => format!("{found}expected a whole number, 0 or more"),
        Some((found, "f64")) => format!("{found}expected a number"),
        _ => message.into(),
    }
}

impl TaskConfig {
    /// The file that `map` names, unless it is the map itself.
    pub(crate) fn map_path(&self) -> Option<&Path> {
        let is_map =
            |map: &&str| map.contains('\n') || map.chars().all(|cell| "#.SG".contains(cell));
        self.map.as_deref().filter(|map| !is_map(map)).map(Path::new)
    }
}
