use std::fmt;

use demoshape_core::Status;
use serde::{Deserialize, Serialize};

use crate::statistics::{interval, mean, median};
use crate::text::{aligned, count, figure};
use crate::{Experiment, Run, Samples, Score, Verdict};

/// Every run of an experiment, and what they add up to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// The figures and the verdict.
    pub summary: Summary,
    /// Each method on each seed.
    pub runs: Vec<Run>,
}

/// The answer to "do these demonstrations help?". It holds no timings, so equal runs give equal text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The task's name.
    pub task: String,
    /// The name of the learner that the methods share, or "your own" beside a subject.
    pub learner: String,
    /// The mean return that counts as solving it.
    pub target: Option<f64>,
    /// The best possible mean return, if it is finite.
    pub optimum: Option<f64>,
    /// The mean return of the demonstrations, if they show it.
    pub demonstrator_return: Option<f64>,
    /// How many of their episodes were cut short, and count with what they had earned by then.
    pub demonstrations_cut: usize,
    /// The environment steps of training, over all runs.
    pub training_steps: u64,
    /// The environment steps of evaluation, over all runs.
    pub evaluation_steps: u64,
    /// The figures of each method.
    pub methods: Vec<MethodSummary>,
    /// How the first method that learns from the demonstrations did against `plain`, if both ran.
    pub verdict: Option<Verdict>,
}

/// One method over all seeds. Each interval is a 95% bootstrap interval.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodSummary {
    /// The method's name.
    pub name: String,
    /// How many seeds it ran on.
    pub seeds: usize,
    /// The median steps to a held target, where an unsolved seed counts as its whole budget.
    pub steps_to_target: Option<f64>,
    /// Its interval.
    pub steps_to_target_interval: Option<[f64; 2]>,
    /// How many seeds held the target.
    pub solved_seeds: usize,
    /// Whether most seeds held it from the start, so that their steps are only a floor.
    pub needed_no_training: bool,
    /// The mean return of the training episodes.
    pub mean_return: f64,
    /// Its interval.
    pub mean_return_interval: [f64; 2],
    /// The mean return at the last evaluation.
    pub final_return: f64,
    /// Its interval.
    pub final_return_interval: [f64; 2],
    /// What the method chose for itself, on the first seed.
    pub note: Option<String>,
}

impl Comparison {
    /// Sums up `runs` of `experiment`, wherever they were made.
    pub fn new(experiment: &Experiment, runs: Vec<Run>) -> Self {
        let target = experiment.config().target;
        let summarise = |name: &str| {
            let samples = Samples::of(name, &runs);
            let Samples { steps, mean_returns, final_returns, .. } = &samples;
            Some(MethodSummary {
                name: name.into(),
                note: runs.iter().find(|run| run.method == name)?.note.clone(),
                seeds: steps.len(),
                steps_to_target: target.map(|_| median(&mut steps.clone())),
                steps_to_target_interval: target.map(|_| interval(steps, median)),
                solved_seeds: samples.solved,
                needed_no_training: samples.is_most(samples.untrained),
                mean_return: mean(&mut mean_returns.clone()),
                mean_return_interval: interval(mean_returns, mean),
                final_return: mean(&mut final_returns.clone()),
                final_return_interval: interval(final_returns, mean),
            })
        };
        let methods: Vec<_> = experiment.methods().filter_map(summarise).collect();
        let names: Vec<_> = methods.iter().map(|it| &*it.name).collect();
        let (demonstrator_return, demonstrations_cut) = demonstrated(experiment);
        let summary = Summary {
            task: experiment.task().spec().name().into(),
            learner: match experiment.methods().any(|it| experiment.is_subject(it)) {
                true => "your own".into(),
                false => experiment.learners().name().into(),
            },
            target,
            optimum: experiment.optimum(),
            demonstrator_return,
            demonstrations_cut,
            training_steps: runs.iter().map(|run| run.training_steps).sum(),
            evaluation_steps: runs.iter().map(|run| run.evaluation_steps).sum(),
            verdict: Verdict::of(&names, &runs, target.is_some()),
            methods,
        };
        Self { summary, runs }
    }
}

/// The mean return of the demonstrated episodes that show one, and how many of those were cut short.
fn demonstrated(experiment: &Experiment) -> (Option<f64>, usize) {
    let (spec, score) = (experiment.task().spec(), experiment.task().score());
    let (demonstrations, mut returns, mut cut) = (experiment.demonstrations(), Vec::new(), 0);
    if !demonstrations.is_ordered() {
        return (None, 0);
    }
    for episode in demonstrations.episodes() {
        let steps = episode.steps(spec.state_dim());
        returns.push(match (score, episode.rewards) {
            (Score::Return, None) => continue,
            (Score::Return, Some(rewards)) => rewards.iter().sum(),
            (Score::Length | Score::Haste, _) => steps as f64 * score.of(0.0),
        });
        cut += usize::from(episode.end == Some(Status::Truncated) && steps < spec.horizon());
    }
    ((!returns.is_empty()).then(|| mean(&mut returns)), cut)
}

impl Summary {
    /// The table's headings, and then a row of cells for each method.
    pub fn table(&self) -> Vec<Vec<String>> {
        let with_interval = |format: fn(f64) -> String, value, [low, high]: [f64; 2]| {
            format!("{} [{}, {}]", format(value), format(low), format(high))
        };
        let mut headings = vec!["method", "mean return", "final return"];
        if self.target.is_some() {
            headings.splice(1..1, ["steps to target", "solved"]);
        }
        let row = |method: &MethodSummary| {
            let mut cells = vec![method.name.clone()];
            if let Some((steps, interval)) =
                method.steps_to_target.zip(method.steps_to_target_interval)
            {
                cells.push(if method.needed_no_training {
                    "no training".into()
                } else if method.is_solved() {
                    with_interval(count, steps, interval)
                } else {
                    format!("over {}", count(steps))
                });
                cells.push(format!("{}/{}", method.solved_seeds, method.seeds));
            }
            cells.push(with_interval(figure, method.mean_return, method.mean_return_interval));
            cells.push(with_interval(figure, method.final_return, method.final_return_interval));
            cells
        };
        [headings.into_iter().map(String::from).collect()]
            .into_iter()
            .chain(self.methods.iter().map(row))
            .collect()
    }
}

impl MethodSummary {
    /// Whether most seeds held the target. If not, `steps_to_target` is only a lower bound.
    pub fn is_solved(&self) -> bool {
        2 * self.solved_seeds > self.seeds
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels = [
            ("target", self.target),
            ("optimum", self.optimum),
            ("demonstrator", self.demonstrator_return),
        ];
        let levels: Vec<_> = levels
            .iter()
            .filter_map(|&(name, level)| Some(format!("{name} {}", figure(level?))))
            .collect();
        let cut = match self.demonstrations_cut {
            0 => String::new(),
            cut => format!(" ({cut} of its episodes cut short)"),
        };
        writeln!(
            formatter,
            "{}{}{}{cut}\n",
            self.task,
            if levels.is_empty() { "" } else { ": " },
            levels.join(", ")
        )?;
        writeln!(formatter, "{}", aligned(&self.table()))?;
        let [training, evaluation] =
            [self.training_steps, self.evaluation_steps].map(|it| count(it as f64));
        writeln!(
            formatter,
            "\nLearner: {}. In all, {training} steps of training and {evaluation} of evaluation.",
            self.learner
        )?;
        for method in &self.methods {
            if let Some(note) = &method.note {
                write!(formatter, "\n{}: {note}\n", method.name)?;
            }
        }
        match &self.verdict {
            Some(verdict) => write!(formatter, "\n{}", verdict.text),
            None => write!(
                formatter,
                "\nNo verdict: that takes plain, and a method that uses the demonstrations."
            ),
        }
    }
}
