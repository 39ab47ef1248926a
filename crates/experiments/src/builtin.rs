//! The tasks that have names.

use demoshape_core::{Rng, Runner};
use demoshape_demonstrations::{Demonstrations, read_text, record};
use demoshape_environments::platformer::{Platformer, Player};
use demoshape_environments::{
    Acrobot, CartPole, Cliffwalk, Demonstrator, Gridworld, MountainCar, Script,
};

use crate::config::{MAX_TEXT, TaskConfig};
use crate::{Config, Error, Result, Score, Task, defaults};

/// One of our environments.
#[derive(Clone)]
#[allow(missing_docs, reason = "each variant is named for what it holds")]
pub enum Builtin {
    Cliffwalk(Cliffwalk),
    Gridworld(Gridworld),
    CartPole(CartPole),
    MountainCar(MountainCar),
    Acrobot(Acrobot),
    Platformer(Platformer),
}

/// Evaluates `$body` with `$environment` bound to the concrete environment.
macro_rules! with_environment {
    ($builtin:expr, $environment:ident => $body:expr) => {
        match $builtin {
            Builtin::Cliffwalk($environment) => $body,
            Builtin::Gridworld($environment) => $body,
            Builtin::CartPole($environment) => $body,
            Builtin::MountainCar($environment) => $body,
            Builtin::Acrobot($environment) => $body,
            Builtin::Platformer($environment) => $body,
        }
    };
}
pub(crate) use with_environment;

impl Builtin {
    /// The name of each task.
    pub const NAMES: &[&str] = &[
        "cliffwalk",
        "gridworld",
        "cartpole",
        "mountaincar",
        "mountaincar-sparse",
        "acrobot",
        "platformer",
        "paper-gridworld",
        "paper-cartpole",
        "paper-platformer",
    ];

    /// The names of this task's scripted demonstrators.
    pub fn demonstrators(&self) -> Vec<&'static str> {
        let players = Player::ALL.iter().filter(|_| matches!(self, Self::Platformer(_)));
        Demonstrator::ALL.iter().map(|it| it.name()).chain(players.map(|it| it.name())).collect()
    }

    /// The scripted demonstrator called `name`.
    pub fn script(&self, name: &str) -> Result<Script> {
        let typed = name.trim().to_lowercase();
        match (self, typed.parse::<Demonstrator>(), typed.parse::<Player>()) {
            (_, Ok(kind), _) => {
                Ok(with_environment!(self, environment => environment.demonstrator(kind)))
            }
            (Self::Platformer(_), _, Ok(player)) => Ok(player.script()),
            _ => Err(Error::unknown("demonstrator", name, &self.demonstrators())),
        }
    }
}

impl Task {
    /// The built-in task that `config.task` describes, and `config` with that task's defaults
    /// filled in. A map is read into it, so that it depends on no map file.
    pub fn from_config(mut config: Config) -> Result<(Self, Config)> {
        let typed = config.task.name.as_deref();
        let typed = typed.ok_or_else(|| {
            Error::Config(
                "no task is named\nhelp: set task.name; if Python wrote these settings for a task \
                 or learner of your own, rerun them with demoshape.compare(task, settings=FILE)"
                    .into(),
            )
        })?;
        let name = Builtin::NAMES.iter().find(|name| name.eq_ignore_ascii_case(typed.trim()));
        let Some(&name) = name else { return Self::from_source(config) };
        config.task.name = Some(name.into());
        check_keys(name, &config.task)?;

        let size = &mut config.task.size;
        let builtin = match name {
            "cliffwalk" => Builtin::Cliffwalk(Cliffwalk::new(*size.get_or_insert(20))?),
            "gridworld" => Builtin::Gridworld(gridworld(&mut config.task)?),
            "paper-gridworld" => Builtin::Gridworld(Gridworld::paper(*size.get_or_insert(10))?),
            "cartpole" => Builtin::CartPole(CartPole::new()),
            "paper-cartpole" => Builtin::CartPole(CartPole::paper()),
            "mountaincar" => Builtin::MountainCar(MountainCar::new()),
            "mountaincar-sparse" => Builtin::MountainCar(MountainCar::sparse()),
            "acrobot" => Builtin::Acrobot(Acrobot::new()),
            _ => Builtin::Platformer(Platformer::new()),
        };
        let mut task = Self::from(builtin);
        task.is_protocol = name.starts_with("paper-");
        match (name, config.task.size) {
            ("paper-cartpole", _) => task.score = Score::Length,
            ("mountaincar-sparse", _) => task.score = Score::Haste,
            ("paper-gridworld", Some(size)) => {
                task.evaluation_interval = Some(5_000 << (size / 10).clamp(1, 3) >> 1)
            }
            _ => {}
        }
        let mut defaults = defaults::of_builtin(name, task.spec());
        if !config.learner.suits_q_learning()? {
            defaults.learner = Default::default();
        }
        if config.has_no_budget() {
            defaults.until_solved = Some(!task.is_protocol);
        } else {
            (defaults.steps, defaults.episodes) = (None, None);
        }
        if config.demo != Default::default() {
            // A paper's own demonstration is all of a piece.
            (defaults.demo.steps, defaults.demo.states_only) = (None, None);
        }
        if config.demo.paths.as_ref().is_some_and(|paths| !paths.is_empty()) {
            defaults.demo = Default::default();
        }
        Ok((task, config.or(defaults)))
    }

    /// Records `episodes` episodes of a script, on a stream that no run with `seed` trains on.
    pub fn record(&self, mut script: Script, episodes: usize, seed: u64) -> Result<Demonstrations> {
        let mut runner = Runner::new(self.environment(), Rng::derive(seed, crate::RECORDING))
            .limited_to(script.steps);
        Ok(record(&mut runner, &mut *script.agent, episodes)?)
    }
}

/// Refuses a key that the task would ignore.
fn check_keys(name: &str, task: &TaskConfig) -> Result<()> {
    let is_plain_grid = name == "gridworld";
    let has_size = is_plain_grid || name == "cliffwalk" || name == "paper-gridworld";
    for (key, is_set, applies) in [
        ("size", task.size.is_some(), has_size),
        ("map", task.map.is_some(), is_plain_grid),
        ("maze", task.maze.is_some(), is_plain_grid),
        ("slip", task.slip.is_some(), is_plain_grid),
        ("horizon", task.horizon.is_some(), false),
        ("features", task.features.is_some(), false),
    ] {
        if is_set && !applies {
            return Err(Error::Config(format!("task.{key} does not apply to {name}")));
        }
    }
    if task.map.is_some() && (task.size.is_some() || task.maze.is_some()) {
        return Err(Error::Config(
            "task.map fixes the whole grid\nhelp: leave out task.size and task.maze".into(),
        ));
    }
    Ok(())
}

fn gridworld(task: &mut TaskConfig) -> Result<Gridworld> {
    let grid = if let Some(path) = task.map_path() {
        let map = read_text(path, MAX_TEXT)?;
        let grid = Gridworld::from_map(&map)
            .map_err(|error| Error::Config(format!("{}: {error}", path.display())))?;
        task.map = Some(map.trim_end().to_owned() + "\n");
        grid
    } else if let Some(map) = &task.map {
        Gridworld::from_map(map)?
    } else if let Some(seed) = task.maze {
        Gridworld::maze(*task.size.get_or_insert(21), seed)?
    } else {
        Gridworld::open(*task.size.get_or_insert(20))?
    };
    Ok(grid.with_slip(task.slip.unwrap_or(0.0))?)
}
