//! What every reproduction needs: its runs, their progress and its files.

use std::path::PathBuf;

use rayon::prelude::*;
use serde::Serialize;

use super::Options;
use demoshape_experiments::Samples;
use demoshape_experiments::statistics::mean;
use demoshape_experiments::store::Store;
use demoshape_experiments::{Comparison, Config, Experiment, MethodName, Monitor, Result, Summary};
use demoshape_report::{Page, write_json};

/// A reproduction under way.
pub(crate) struct Suite<'a> {
    name: &'a str,
    pub(crate) options: &'a Options,
    pub(crate) monitor: &'a Monitor,
    on_stage: &'a dyn Fn(&str, u64),
    store: Option<(PathBuf, Store)>,
    stages: Vec<Stage>,
}

/// An entry of `numbers.json`.
#[derive(Serialize)]
struct Stage {
    title: String,
    #[serde(flatten)]
    summary: Summary,
    /// Each seed's steps to the target, or its whole budget, for each method in order.
    steps: Vec<Vec<f64>>,
}

/// The built-in `task` with these methods, on `seeds` seeds.
pub(crate) fn config(task: &str, methods: &[MethodName], seeds: usize) -> Config {
    let methods = Some(methods.iter().map(MethodName::to_string).collect());
    Config { methods, seeds: Some(seeds), ..Config::of_task(task) }
}

impl<'a> Suite<'a> {
    pub(crate) fn new(
        name: &'a str,
        options: &'a Options,
        monitor: &'a Monitor,
        on_stage: &'a dyn Fn(&str, u64),
    ) -> Result<Self> {
        let folder = options.out.as_ref().map(|out| out.join(name));
        let store = folder.map(|it| Store::open(&it).map(|store| (it, store))).transpose()?;
        Ok(Self { name, options, monitor, on_stage, store, stages: Vec::new() })
    }

    /// One of two choices, as this is a full run or a quick one.
    pub(crate) fn pick<T>(&self, full: T, quick: T) -> T {
        if self.options.quick { quick } else { full }
    }

    /// Announces a stage that will advance the monitor by `total`.
    pub(crate) fn begin(&self, title: &str, total: u64) {
        (self.on_stage)(&format!("{}: {title}", self.name), total);
    }

    /// Runs `experiments` as one stage, which `numbers.json` does not list.
    pub(crate) fn compare_each(
        &self,
        title: &str,
        experiments: &[Experiment],
    ) -> Result<Vec<Comparison>> {
        let total = |experiment: &Experiment| {
            let budget = experiment.budget().amount();
            budget * experiment.jobs().len() as u64
        };
        self.begin(title, experiments.iter().map(total).sum());
        let (store, monitor) = (&self.store, self.monitor);
        let parts = experiments.par_iter().with_max_len(1).map(|experiment| match store {
            Some((_, store)) => store.compare(experiment, monitor),
            None => experiment.compare(monitor),
        });
        parts.collect()
    }

    /// Runs `experiments` as one stage, and pools their runs. They are one experiment, or copies of
    /// one that differ in their seeds and demonstrations.
    pub(crate) fn compare(
        &mut self,
        title: &str,
        experiments: &[Experiment],
    ) -> Result<Comparison> {
        let parts = self.compare_each(title, experiments)?;
        let levels: Option<Vec<_>> = parts
            .iter()
            .map(|Comparison { summary, .. }| {
                summary.demonstrator_return.filter(|_| summary.demonstrations_cut == 0)
            })
            .collect();
        let runs = parts.into_iter().flat_map(|part| part.runs).collect();
        let mut comparison = Comparison::new(&experiments[0], runs);
        comparison.summary.demonstrator_return = levels.map(|mut levels| mean(&mut levels));
        let steps = experiments[0].methods().map(|it| Samples::of(it, &comparison.runs).steps);
        let summary = comparison.summary.clone();
        self.stages.push(Stage { title: title.into(), summary, steps: steps.collect() });
        Ok(comparison)
    }

    /// Writes the files, if there is a folder for them, and returns the page as text.
    pub(crate) fn finish(self, mut page: Page) -> Result<String> {
        if self.options.quick {
            page.introduction += " This is a quick run: it has too few seeds to settle a claim.";
        }
        if let Some((folder, _)) = &self.store {
            let numbers = |file: &mut dyn std::io::Write| write_json(file, &self.stages);
            page.write(folder, self.options.overwrite, &[("numbers.json", &numbers)])?;
        }
        Ok(page.to_string())
    }
}
