use std::path::PathBuf;

use anyhow::Result;
use demoshape::Runner;
use demoshape::experiments::statistics::{interval, mean};
use demoshape::experiments::text::figure;
use demoshape::experiments::training::TrainedAgent;
use serde_json::json;

use super::{MOST_EPISODES, with_playable};
use crate::Host;
use crate::output::{Format, counted};
use crate::play::{self, Pace};

/// Measure a saved agent's greedy policy, or watch it play
#[derive(clap::Args)]
#[command(after_help = "Examples:
  demoshape eval car.agent --episodes 1000
  demoshape eval car.agent --watch")]
pub(crate) struct Eval {
    /// An agent that `train` saved
    file: PathBuf,
    /// The number of episodes [default: 100, or 3 with --watch]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=MOST_EPISODES))]
    episodes: Option<u32>,
    /// The seed of the episodes
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Show the episodes in the terminal
    #[arg(long)]
    watch: bool,
    /// Steps a second to watch at, or 0 for a step at a time [default: the task's own]
    #[arg(long, value_name = "N", requires = "watch")]
    speed: Option<Pace>,
    #[command(flatten)]
    format: Format,
}

impl Eval {
    pub(crate) fn run(self, host: Option<&dyn Host>) -> Result<()> {
        let mut agent = TrainedAgent::load(&self.file)?;
        let task = agent.task()?;
        let mut episodes = self.episodes.unwrap_or(if self.watch { 3 } else { 100 }) as usize;
        if self.watch {
            let (seed, pace) = (self.seed, self.speed.unwrap_or_default());
            // The episodes that were watched to their end are scored below, from the same seed.
            let config = agent.config().clone();
            episodes =
                with_playable!(task, &config, host, it => play::watch(it, &mut agent, seed, episodes, pace))?
                    .len();
        }
        let mut runner = Runner::new(task.environment(), self.seed);
        let returns: Vec<_> =
            (0..episodes).map(|_| task.score().mean(&mut runner, &mut agent, 1)).collect();

        let (name, method) = (task.spec().name(), agent.method().name());
        let (mean_return, [low, high]) = (mean(&mut returns.clone()), interval(&returns, mean));
        let over = counted(episodes as u64, "episode");
        let [shown, least, most] = [mean_return, low, high].map(figure);
        let text = match episodes {
            0 => "no episode was watched to its end".into(),
            1 => format!("return {shown} in {over}"),
            _ => format!("mean return {shown} [{least}, {most}] over {over}"),
        };
        // JSON writes the mean of no episodes as null.
        let value = json!({
            "task": name,
            "method": method,
            "episodes": episodes,
            "mean_return": mean_return,
            "mean_return_interval": [low, high],
            "returns": returns,
        });
        self.format.print(&value, format_args!("{method} on {name}: {text}"))
    }
}
