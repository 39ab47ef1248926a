//! Which tasks and settings a trained agent suits.

use demoshape_core::{Dimension, Spec};
use toml::Table;

use super::TrainedAgent;
use crate::config::DemoConfig;
use crate::{Config, Error, Experiment, Result, Task};

impl TrainedAgent {
    /// The task that it was trained on, if that has a name.
    pub fn task(&self) -> Result<Task> {
        if self.config.task.name.is_none() {
            return Err(Error::Config(format!(
                "the agent was trained on {}, which has no name to make it by\n\
                 help: load it in the program that has that task",
                self.spec.name()
            )));
        }
        let (task, _) = Task::from_config(self.config.clone())?;
        self.check_fits(task.spec())?;
        Ok(task)
    }

    /// Refuses a task whose states or actions are not those that it was trained on.
    pub fn check_fits(&self, task: &Spec) -> Result<()> {
        let (ours, theirs) = (facts(&self.spec), facts(task));
        match ours.zip(theirs).find(|(ours, theirs)| ours != theirs) {
            None => Ok(()),
            Some((ours, theirs)) => Err(Error::Config(format!(
                "the agent does not fit the task: it was trained on {} with {ours}, but this {} has {theirs}",
                self.spec.name(),
                task.name(),
            ))),
        }
    }

    /// Refuses `asked` if it sets anything, apart from the budget, to other than what this agent
    /// was trained with. Demonstration files are read, and may have moved.
    pub fn check_resumes(&self, asked: &Config) -> Result<()> {
        let own = &self.config;
        let mut asked = Config { steps: None, episodes: None, seeds: None, ..asked.clone() };
        let mut task = Config { task: asked.task.clone(), ..Config::default() };
        task.task.name = task.task.name.or(own.task.name.clone());
        let (_, resolved) = Task::from_config(task)?;
        asked.task.name = resolved.task.name;
        asked.task.map = resolved.task.map;
        if let Some(names) = &mut asked.methods {
            *names = vec![
                names
                    .first()
                    .map_or(Ok(self.method), |name| crate::method_named(name))?
                    .to_string(),
            ];
        }
        let files = DemoConfig {
            paths: asked.demo.paths.take(),
            actions: asked.demo.actions.take(),
            columns: asked.demo.columns.take(),
            steps: own.demo.steps,
            states_only: own.demo.states_only,
            ..DemoConfig::default()
        };

        let change = match first_change(&table(own)?, &table(&asked)?) {
            Some(change) => change,
            None if files.paths.is_none() => return Ok(()),
            None => {
                let experiment = Experiment::new(Config { demo: files, ..own.clone() })?;
                if *experiment.demonstrations() == self.demonstrations {
                    return Ok(());
                }
                "other demonstrations".into()
            }
        };
        Err(Error::Config(format!(
            "the agent was trained with {change}\n\
             help: resume with the task and settings that it has, or train a new agent"
        )))
    }
}

/// What an agent's weights depend on, in words.
fn facts(spec: &Spec) -> impl Iterator<Item = String> {
    let range = |(index, Dimension { kind, low, high, .. }): (usize, &Dimension)| {
        format!("state value {index} from {low} to {high} ({kind:?})").to_lowercase()
    };
    [format!("{} state values", spec.state_dim()), format!("{} actions", spec.actions())]
        .into_iter()
        .chain(spec.dimensions().iter().enumerate().map(range))
}

fn table(config: &Config) -> Result<Table> {
    Table::try_from(config).map_err(|error| Error::Config(error.to_string()))
}

/// The first setting that `asked` has and `own` has otherwise, in words.
fn first_change(own: &Table, asked: &Table) -> Option<String> {
    asked.iter().find_map(|(key, asked)| match own.get(key) {
        Some(own) if own == asked => None,
        Some(own) => match own.as_table().zip(asked.as_table()) {
            Some((own, asked)) => Some(format!("{key}.{}", first_change(own, asked)?)),
            None if key == "map" => Some("map set to another grid".into()),
            None => Some(format!("{key} = {own}, not {asked}")),
        },
        None => Some(format!("{key} left out")),
    })
}
