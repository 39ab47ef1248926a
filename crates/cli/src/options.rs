//! The options that commands share, and how they become a [`Config`].

use std::path::{self, Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;
use demoshape::experiments::config::DemoConfig;
use demoshape::experiments::{Builtin, MethodName};
use demoshape::{Config, Experiment};

use crate::output::say_findings;

pub(crate) fn task_help() -> String {
    format!(
        "An experiment file (.toml), a Gymnasium id if pip installed this command, or one of {}",
        Builtin::NAMES.join(", ")
    )
}

pub(crate) fn method_help(what: &str) -> String {
    let names: Vec<_> = MethodName::ALL.iter().map(|method| method.name()).collect();
    format!("{what}: {}", names.join(", "))
}

#[derive(Args)]
pub(crate) struct Settings {
    /// Set a key of the experiment file, such as task.size=30 or learner.alpha=0.1
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pairs: Vec<String>,
}

impl Settings {
    pub(crate) fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    /// What `--set` says, and then the `options` that are short for a key.
    pub(crate) fn with(&self, options: &[(&str, &Option<String>)]) -> Result<Config> {
        let mut config = Config::default();
        for pair in &self.pairs {
            let Some((key, value)) = pair.split_once('=') else {
                bail!(
                    "--set {pair} has no value\nhelp: write KEY=VALUE, such as learner.alpha=0.1"
                );
            };
            config.set(key, value)?;
        }
        for (key, value) in options {
            value.as_ref().map_or(Ok(()), |value| config.set(key, value))?;
        }
        Ok(config)
    }

    /// The settings of a command that has a task but no learner, and would ignore other keys.
    pub(crate) fn of_task(&self, task: &Path) -> Result<Config> {
        let changes = self.with(&[])?;
        if changes != (Config { task: changes.task.clone(), ..Config::default() }) {
            bail!("here --set takes only the task's own keys, such as task.size and task.map");
        }
        configure(task, changes)
    }
}

/// What a demonstration file cannot say for itself.
#[derive(Args)]
pub(crate) struct Layout {
    /// A second file or folder, which holds the actions
    #[arg(long, value_name = "PATH")]
    pub(crate) actions: Option<PathBuf>,
    /// What the columns mean, such as state=x,v,action=key
    #[arg(long, value_name = "ROLE=NAMES")]
    columns: Vec<String>,
}

impl Layout {
    pub(crate) fn columns(&self) -> Option<String> {
        (!self.columns.is_empty()).then(|| self.columns.join(","))
    }
}

/// A task with its demonstrations and settings.
#[derive(Args)]
pub(crate) struct Setup {
    #[arg(help = task_help())]
    task: PathBuf,
    /// A file or folder of demonstrations; repeat it for more [default: a scripted recording]
    #[arg(long, value_name = "PATH")]
    demo: Vec<PathBuf>,
    #[command(flatten)]
    layout: Layout,
    /// The first seed, which also fixes a scripted recording [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<String>,
    #[command(flatten)]
    settings: Settings,
}

impl Setup {
    /// All that the user asked for, with `options` that are short for a key, and no defaults.
    pub(crate) fn config(&self, options: &[(&str, &Option<String>)]) -> Result<Config> {
        let mut changes = self.settings.with(&[options, &[("seed", &self.seed)]].concat())?;
        let files = DemoConfig {
            paths: (!self.demo.is_empty()).then(|| self.demo.clone()),
            actions: self.layout.actions.clone(),
            columns: self.layout.columns(),
            ..DemoConfig::default()
        };
        changes.demo = files.or(changes.demo);
        configure(&self.task, changes)
    }
}

/// The settings of a named task or an experiment file, with `changes`.
fn configure(task: &Path, changes: Config) -> Result<Config> {
    let name = task.to_string_lossy();
    let is_file = task.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"))
        || task.is_file() && !Builtin::NAMES.contains(&&*name);
    let mut base = if is_file { Config::load(task)? } else { Config::of_task(&name) };

    // Of two keys that exclude each other, the one on the command line wins.
    if changes.episodes.is_some() {
        base.steps = None;
    }
    if changes.demo.paths.is_some() {
        (base.demo.by, base.demo.episodes) = (None, None);
    } else if changes.demo.by.is_some() {
        (base.demo.paths, base.demo.actions, base.demo.columns) = (None, None, None);
    }
    if changes.task.map.is_some() {
        (base.task.size, base.task.maze) = (None, None);
    }
    let mut config = changes.or(base);
    // The settings are saved with results, and must then work from any folder.
    for path in config.demo.paths.iter_mut().flatten().chain(&mut config.demo.actions) {
        *path = path::absolute(&path)?;
    }
    Ok(config)
}

/// Builds the experiment, and reports what was found in its demonstrations.
pub(crate) fn experiment(config: Config) -> Result<Experiment> {
    let experiment = Experiment::new(config)?;
    say_findings(experiment.findings());
    Ok(experiment)
}

/// `config` with its first method alone, or `guided` if it names none.
pub(crate) fn one_method(config: Config) -> Config {
    let first = config.methods.iter().flatten().next().cloned();
    Config { methods: Some(vec![first.unwrap_or(MethodName::Guided.to_string())]), ..config }
}

/// Parses the name of a demonstration file that is to be written.
pub(crate) fn demonstration_file(name: PathBuf) -> Result<PathBuf, &'static str> {
    match name.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("csv" | "demo") => Ok(name),
        _ => Err("the name must end in .csv or .demo"),
    }
}
