use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Result, anyhow};
use clap::builder::{PathBufValueParser, TypedValueParser};
use demoshape::demonstrations::{Inspect, Save, check_writable};
use demoshape::environments::Script;
use demoshape::experiments::training::TrainedAgent;
use demoshape::experiments::{Builtin, Error};
use demoshape::{Config, Demonstrations, Task};

use super::convert::print_written;
use super::{MOST_EPISODES, with_playable};
use crate::options::{Settings, demonstration_file, task_help};
use crate::output::{Format, say};
use crate::play::{self, Pace};
use crate::{Host, signals};

const HUMAN: &str = "human";

/// Record demonstrations: your own play, a scripted demonstrator or a saved agent
#[derive(clap::Args)]
#[command(after_help = "Examples:
  demoshape record mountaincar --by noisy --episodes 5 --out drives.csv
  demoshape record platformer --by human --episodes 3 --out mine.demo
  demoshape record mountaincar --by car.agent --out expert.csv")]
pub(crate) struct Record {
    #[arg(help = task_help())]
    task: PathBuf,
    /// Who plays: human; good, noisy, unfinished or misleading; on the platformer also random,
    /// rightward or jumper; or the file of a saved agent
    #[arg(long, value_name = "WHO")]
    by: PathBuf,
    /// The number of episodes
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=MOST_EPISODES))]
    episodes: u32,
    /// The seed of the episodes [default: 0]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Steps a second that a person plays at, or 0 for a step at a time [default: the task's own]
    #[arg(long, value_name = "N")]
    speed: Option<Pace>,
    #[command(flatten)]
    settings: Settings,
    /// The file to write, ending in .csv or .demo
    #[arg(long, value_name = "FILE")]
    #[arg(value_parser = PathBufValueParser::new().try_map(demonstration_file))]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

impl Record {
    pub(crate) fn run(self, host: Option<&dyn Host>) -> Result<()> {
        let config = self.settings.of_task(&self.task)?;
        let (seed, episodes) = (self.seed.or(config.seed).unwrap_or(0), self.episodes as usize);
        let (mut task, _) = Task::from_config(config.clone())?;
        check_writable(&self.out, self.force)?;

        let recording = if self.by.as_os_str().eq_ignore_ascii_case(HUMAN) {
            let pace = self.speed.unwrap_or_default();
            let play::Played { demonstrations: played, failure } =
                with_playable!(task, &config, host, it => play::record(it, seed, episodes, pace))?;
            played
                .save(&self.out, self.force)
                .map_err(|error| rescue(&played, &self.out, error))?;
            signals::release();
            if let Some(failure) = failure {
                say(format_args!("the task failed; your play is in {}", self.out.display()));
                std::panic::resume_unwind(failure);
            }
            played
        } else {
            let script = self.script(&mut task, &config)?;
            let recording = task.record(script, episodes, seed)?;
            recording.save(&self.out, self.force)?;
            recording
        };
        print_written(
            &recording.inspect(Some(&mut *task.environment_for_checks()))?,
            &self.out,
            self.format,
        )
    }

    /// The player that `--by` names. A saved agent plays its own variant of a task that was only named.
    fn script(&self, task: &mut Task, config: &Config) -> Result<Script> {
        let name = self.by.to_string_lossy();
        if let Some(Ok(script)) = task.builtin().map(|builtin| builtin.script(&name)) {
            return Ok(script);
        }
        if self.by.extension().is_none() && !self.by.exists() {
            let mut known = task.builtin().map(Builtin::demonstrators).unwrap_or_default();
            known.push(HUMAN);
            return Err(Error::unknown("demonstrator", &name, &known).into());
        }
        let agent = TrainedAgent::load(&self.by)?;
        if agent.config().task.name.as_deref().map(Config::of_task).as_ref() == Some(config) {
            *task = agent.task()?;
        }
        agent.check_fits(task.spec())?;
        Ok(Script { agent: Box::new(agent), steps: task.spec().horizon() })
    }
}

/// Saves a person's play somewhere else, since it cannot be made again, and adds where to `error`.
fn rescue(played: &Demonstrations, wanted: &Path, error: impl std::fmt::Display) -> anyhow::Error {
    let end = wanted.extension().unwrap_or_default().display();
    let name = format!("demoshape-play-{}.{end}", std::process::id());
    let folders = [env::current_dir().ok(), env::home_dir(), Some(env::temp_dir())];
    loop {
        let mut paths = folders.iter().flatten().map(|folder| folder.join(&name));
        if let Some(path) = paths.find(|path| played.save(path, false).is_ok()) {
            return anyhow!("{error}\nhelp: your play is safe in {}", path.display());
        }
        say(format_args!("{error}, and no other folder takes your play either."));
        say("Free some space and press Enter to try again, or press Ctrl-D to give it up.");
        if !matches!(io::stdin().read_line(&mut String::new()), Ok(1..)) {
            return anyhow!("{error}");
        }
    }
}
