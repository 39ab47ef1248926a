use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use demoshape::demonstrations::check_writable;
use demoshape::experiments::method_named;
use demoshape::experiments::training::TrainedAgent;
use serde_json::json;

use crate::options::{self, Setup, method_help, one_method};
use crate::output::{Format, counted, say};
use crate::progress::watched;

/// Train one agent and save it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  demoshape train mountaincar --steps 20000 --save car.agent
  demoshape train mountaincar --steps 50000 --save car.agent --resume car.agent")]
pub(crate) struct Train {
    #[command(flatten)]
    setup: Setup,
    #[arg(long, value_name = "M", help = method_help("The method, guided by default"))]
    method: Option<String>,
    /// Stop at the first episode end at or after this many steps in all [default: the task's own budget]
    #[arg(long, value_name = "N")]
    steps: Option<String>,
    /// Where the agent goes: at the end, every few seconds before it, and on Ctrl-C
    #[arg(long, value_name = "FILE")]
    save: PathBuf,
    /// Go on from this saved agent, with its settings, to the result of an unbroken run
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

impl Train {
    pub(crate) fn run(self) -> Result<()> {
        let method = self.method.as_deref().map(method_named).transpose()?;
        let method = method.map(|method| method.to_string());
        let config = self.setup.config(&[("methods", &method), ("steps", &self.steps)])?;
        let (mut agent, task, total, overwrite) = if let Some(path) = &self.resume {
            let agent = TrainedAgent::load(path)?;
            let task = agent.task()?;
            agent.check_resumes(&config)?;
            let has_budget = config.steps.or(config.episodes).is_some();
            let total = if has_budget { config.budget() } else { agent.budget() };
            let is_in_place = fs::canonicalize(&self.save).ok() == Some(fs::canonicalize(path)?);
            (agent, task, total, self.force || is_in_place)
        } else {
            check_writable(&self.save, self.force)?;
            let experiment = options::experiment(one_method(config))?;
            let task = experiment.task().clone();
            (TrainedAgent::new(&experiment)?, task, experiment.budget(), self.force)
        };

        let file = self.save.display();
        watched(&format!("the agent is saved: go on with --resume {file}"), |watch| {
            watch.stage(task.spec().name(), total.amount());
            agent.train_and_save(&task, total, &watch.monitor, &self.save, overwrite)
        })?;

        let (method, name) = (agent.method().name(), task.spec().name());
        agent.note().inspect(|note| say(format_args!("{method}: {note}")));
        let (learner, steps, episodes) = (agent.learner(), agent.steps(), agent.episodes());
        self.format.print(
            &json!({"task": name, "method": method, "learner": learner, "steps": steps, "episodes": episodes}),
            format_args!(
                "Saved {file}: {method} on {name} with the {learner}, after {} in {}.",
                counted(steps, "step"),
                counted(episodes, "episode")
            ),
        )
    }
}
