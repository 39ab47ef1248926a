use std::sync::Arc;

use demoshape_agents::{Factory, Material, MethodName, Prior, Recipe, Shaping, Trainee};
use demoshape_core::{Dimension, Environment, Rng, Runner};
use demoshape_demonstrations::{Demonstrations, Finding, Options, inspect};
use demoshape_potentials::{Discount, Potential};
use rayon::prelude::*;

use crate::evaluation::Rules;
use crate::exact::Exact;
use crate::run::Schedule;
use crate::subject::Enrolled;
use crate::task::{EVALUATION, TRAINING};
use crate::{Budget, Comparison, Config, Error, Monitor, Result, Run, Subject, Task, choice};

/// The episodes that tell a policy within 1% of the optimum from one that is not, where it cannot
/// be solved for.
const EPISODES_NEAR_OPTIMUM: usize = 300;

const MAX_SEEDS: usize = 10_000;
const MAX_EPISODES: usize = 100_000;
const MAX_BUDGET: u64 = 1_000_000_000_000;

/// A task, its demonstrations and the methods to compare, all checked and ready to run.
pub struct Experiment {
    config: Config,
    task: Task,
    demonstrations: Demonstrations,
    findings: Vec<Finding>,
    dimensions: Vec<Dimension>,
    learners: Factory,
    recipes: Vec<(String, Recipe)>,
    subjects: Vec<String>,
    exact: Option<Exact>,
}

impl Experiment {
    /// An experiment on a built-in task. It reads and repairs the files of `config.demo`, or records
    /// a demonstration if there are none.
    pub fn new(config: Config) -> Result<Self> {
        let (task, config) = Task::from_config(config)?;
        let (demonstrations, findings) = gather(&task, &config)?;
        Ok(Self { findings, ..Self::with(task, demonstrations, config)? })
    }

    /// An experiment on any task, with demonstrations in hand or `None`. Learner settings that `config` leaves
    /// out are chosen from the task's spec.
    pub fn with(
        task: Task,
        demonstrations: impl Into<Option<Demonstrations>>,
        config: Config,
    ) -> Result<Self> {
        let none = || Demonstrations::none(task.spec().state_dim());
        let mut demonstrations = demonstrations.into().unwrap_or_else(none);
        if let Some(steps) = config.demo.steps {
            demonstrations = demonstrations.first_steps(steps);
        }
        if config.demo.states_only == Some(true) {
            demonstrations = demonstrations.states_only();
        }
        demonstrations.check_fits(task.spec())?;
        let exact = Exact::of(&task)?;
        let defaults = Config {
            methods: Some(choice::default_methods(&demonstrations)),
            seeds: Some(10),
            seed: Some(0),
            steps: config.episodes.is_none().then_some(100_000),
            target: exact.as_ref().map(Exact::target),
            evaluation_episodes: Some(10),
            until_solved: config.has_no_budget().then_some(true),
            ..Config::default()
        };
        let mut config = config.or(defaults);
        config.learner = config.learner.completed(task.spec())?;
        check(&config)?;

        let names = config.methods.iter().flatten();
        let methods = names.map(|name| choice::method_named(name)).collect::<Result<Vec<_>>>()?;
        config.methods = Some(methods.iter().map(MethodName::to_string).collect());
        let material = Material::new(task.spec(), &demonstrations)?;
        let build = |&method| choice::recipe(method, &material, &config);
        let recipes = methods.iter().map(build).collect::<Result<Vec<_>>>()?;
        let mut experiment = Self {
            dimensions: material.spec().dimensions().into(),
            learners: config.learner.factory(),
            config,
            task,
            demonstrations,
            findings: Vec::new(),
            recipes: Vec::new(),
            subjects: Vec::new(),
            exact,
        };
        for (method, recipe) in methods.into_iter().zip(recipes) {
            experiment.add(method.name(), recipe)?;
        }
        Ok(experiment)
    }

    /// The same experiment on a learner of your own, which every method then uses.
    pub fn with_learner(mut self, learners: Factory) -> Result<Self> {
        self.learners = learners;
        for (name, recipe) in std::mem::take(&mut self.recipes) {
            self.add(&name, recipe)?;
        }
        Ok(self)
    }

    /// Adds a method of your own to those compared.
    pub fn add(&mut self, name: &str, recipe: Recipe) -> Result<()> {
        self.check_free(name)?;
        // Settings that do not suit the method are refused now, not after other methods have run.
        self.learners.check_suits(name)?;
        self.discount()?;
        recipe.agent(self.task.spec(), &self.learners, self.seeds().start)?;
        self.recipes.push((name.into(), recipe));
        Ok(())
    }

    /// Names a [`Subject`] of your own, whose runs you make with [`Self::run_subject`] and sum up
    /// with [`Comparison::new`]. Such methods are listed before the others.
    pub fn add_subject(&mut self, name: &str) -> Result<()> {
        self.check_free(name)?;
        self.subjects.push(name.into());
        Ok(())
    }

    /// Whether `method` was named to [`Self::add_subject`], and so has no recipe.
    pub fn is_subject(&self, method: &str) -> bool {
        self.subjects.iter().any(|name| name == method)
    }

    fn check_free(&self, name: &str) -> Result<()> {
        let is_free = self.methods().all(|known| known != name);
        is_free.ok_or_else(|| Error::Config(format!("the method {name} is listed twice")))
    }

    /// A new agent of one of [`Self::methods`], as the run with `seed` begins with it.
    pub fn agent(&self, method: &str, seed: u64) -> Result<Box<dyn Trainee>> {
        Ok(self.recipe(method)?.agent(self.task.spec(), &self.learners, seed)?)
    }

    /// The source of every method's learners.
    pub fn learners(&self) -> &Factory {
        &self.learners
    }

    /// The learners' discount.
    pub fn discount(&self) -> Result<Discount> {
        Ok(self.learners.make(self.task.spec(), Prior::None, 0)?.discount())
    }

    /// A method's potential, if it has one that depends on the task's state alone.
    pub fn potential(&self, method: &str) -> Result<Option<Arc<dyn Potential>>> {
        if self.is_subject(method) {
            return Ok(None);
        }
        Ok(match self.recipe(method)?.shaping(self.discount()?) {
            Shaping::Potential(potential) => Some(potential),
            _ => None,
        })
    }

    /// The settings, with every default filled in. They rerun to the same result.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The task.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// The demonstrations, as the methods get them.
    pub fn demonstrations(&self) -> &Demonstrations {
        &self.demonstrations
    }

    /// What was found, and perhaps repaired, in the demonstration files.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The task's dimensions, with missing bounds chosen from the demonstrations.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.dimensions
    }

    /// The names of the methods, in order.
    pub fn methods(&self) -> impl Iterator<Item = &str> {
        self.subjects.iter().chain(self.recipes.iter().map(|(name, _)| name)).map(String::as_str)
    }

    /// The recipe of one of [`Self::methods`].
    pub fn recipe(&self, method: &str) -> Result<&Recipe> {
        let found = self.recipes.iter().find(|(name, _)| name == method).map(|(_, recipe)| recipe);
        found.ok_or_else(|| {
            Error::unknown(
                "method in this experiment",
                method,
                &self.recipes.iter().map(|(name, _)| &**name).collect::<Vec<_>>(),
            )
        })
    }

    /// The seeds that every method runs on.
    pub fn seeds(&self) -> std::ops::Range<u64> {
        let first = self.config.seed.unwrap_or(0);
        first..first + self.config.seeds.unwrap_or(1) as u64
    }

    /// The length of each run.
    pub fn budget(&self) -> Budget {
        self.config.budget()
    }

    /// The best possible mean return, if the task is finite.
    pub fn optimum(&self) -> Option<f64> {
        self.exact.as_ref().map(|exact| exact.optimum)
    }

    /// Each method with each seed.
    pub fn jobs(&self) -> Vec<(&str, u64)> {
        self.methods().flat_map(|method| self.seeds().map(move |seed| (method, seed))).collect()
    }

    /// The runner that trains every method under `seed`.
    pub fn runner(&self, seed: u64) -> Runner<Box<dyn Environment>> {
        Runner::new(self.task.environment(), Rng::derive(seed, TRAINING))
    }

    /// Trains and evaluates one method on one seed. No run depends on another.
    pub fn run(&self, method: &str, seed: u64, monitor: &Monitor) -> Result<Run> {
        let (recipe, evaluation) = (self.recipe(method)?, Rng::derive(seed, EVALUATION));
        let exact = self.exact.as_ref().filter(|_| !recipe.reads_the_clock());
        let mut subject = Enrolled {
            method,
            agent: self.agent(method, seed)?,
            learns: recipe.learns(),
            score: self.task.score,
            training: self.runner(seed),
            evaluation: Runner::new(self.task.environment(), evaluation),
            exact: exact.map(|exact| (exact, Rng::new(evaluation))),
        };
        self.run_subject(method, seed, &mut subject, monitor)
    }

    /// Trains and evaluates `subject` as every method is, and gives the run this name and seed.
    pub fn run_subject(
        &self,
        method: &str,
        seed: u64,
        subject: &mut dyn Subject,
        monitor: &Monitor,
    ) -> Result<Run> {
        let is_stochastic = self.exact.as_ref().is_some_and(Exact::is_stochastic);
        let least = if is_stochastic { EPISODES_NEAR_OPTIMUM } else { 1 };
        let rules = Rules {
            budget: self.budget(),
            target: self.config.target,
            episodes: self.config.evaluation_episodes.unwrap_or(1).max(least),
            horizon: self.task.spec().horizon(),
            is_protocol: self.task.is_protocol,
        };
        let until_solved = self.config.until_solved == Some(true);
        let schedule = Schedule { rules, interval: self.task.evaluation_interval, until_solved };
        schedule.run(method, seed, subject, monitor)
    }

    /// Runs every job on rayon's threads. The result does not depend on their number.
    pub fn compare(&self, monitor: &Monitor) -> Result<Comparison> {
        self.compare_with(|method, seed| self.run(method, seed, monitor))
    }

    /// Like [`Self::compare`], but `run` does each job, so that it can keep finished ones.
    pub(crate) fn compare_with(
        &self,
        run: impl Fn(&str, u64) -> Result<Run> + Sync,
    ) -> Result<Comparison> {
        let runs =
            self.jobs().into_par_iter().with_max_len(1).map(|(method, seed)| run(method, seed));
        Ok(Comparison::new(self, runs.collect::<Result<_>>()?))
    }
}

fn gather(task: &Task, config: &Config) -> Result<(Demonstrations, Vec<Finding>)> {
    let (demo, mut findings) = (&config.demo, Vec::new());
    let paths = demo.paths.as_deref().unwrap_or_default();
    if let (true, Some(builtin), Some(by)) = (paths.is_empty(), task.builtin(), &demo.by) {
        let episodes = demo.episodes.unwrap_or(1);
        check_range("demo.episodes", episodes as f64, 1.0, MAX_EPISODES as f64)?;
        if demo.actions.is_some() || demo.columns.is_some() {
            return Err(Error::Config(
                "demo.actions and demo.columns describe a file, but demo.paths is empty".into(),
            ));
        }
        return Ok((
            task.record(builtin.script(by)?, episodes, config.seed.unwrap_or(0))?,
            findings,
        ));
    }
    if paths.is_empty() && task.builtin().is_none() && *demo == Default::default() {
        return Ok((Demonstrations::none(task.spec().state_dim()), findings));
    }
    if paths.is_empty() && task.builtin().is_none() {
        return Err(Error::Config(format!(
            "{} has no demonstration of its own\nhelp: name a file with --demo",
            task.spec().name()
        )));
    }
    if demo.by.is_some() || demo.episodes.is_some() {
        return Err(Error::Config(
            "demo.by and demo.episodes describe a recording, but demo.paths names files".into(),
        ));
    }
    let columns = demo.columns.as_deref().map(str::parse).transpose()?.unwrap_or_default();
    let options = Options { actions: demo.actions.clone(), columns };
    let mut parts = Vec::new();
    for path in paths {
        let inspection = inspect(path, &options, Some(&mut *task.environment_for_checks()))?;
        let place = |finding: Finding| Finding {
            message: format!("{}: {}", path.display(), finding.message),
            ..finding
        };
        findings.extend(inspection.findings.into_iter().map(place));
        parts.push(inspection.demonstrations);
    }
    Ok((Demonstrations::merge(parts)?, findings))
}

pub(crate) fn check(config: &Config) -> Result<()> {
    let whole = |value: Option<u64>| value.map(|value| value as f64);
    let count = |value: Option<usize>| value.map(|value| value as f64);
    for (key, value, least, most) in [
        ("seeds", count(config.seeds), 1.0, MAX_SEEDS as f64),
        ("seed", whole(config.seed), 0.0, 1e18),
        ("steps", whole(config.steps), 1.0, MAX_BUDGET as f64),
        ("episodes", whole(config.episodes), 1.0, MAX_BUDGET as f64),
        ("target", config.target, -1e18, 1e18),
        ("evaluation_episodes", count(config.evaluation_episodes), 1.0, MAX_EPISODES as f64),
        ("demo.steps", count(config.demo.steps), 1.0, 1e18),
        ("potential.width", config.potential.width, 1e-9, 1e9),
        ("potential.scale", config.potential.scale, 0.0, 1e12),
    ] {
        value.map_or(Ok(()), |value| check_range(key, value, least, most))?;
    }
    Ok(())
}

fn check_range(key: &str, value: f64, least: f64, most: f64) -> Result<()> {
    if (least..=most).contains(&value) {
        return Ok(());
    }
    Err(Error::Config(format!("{key} is {value}, but must be from {least} to {most}")))
}
