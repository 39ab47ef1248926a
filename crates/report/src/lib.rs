#![doc = include_str!("../README.md")]

mod axis;
mod behaviour;
mod canvas;
mod curves;
mod dots;
mod lines;
mod maps;
mod page;
mod plane;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::Path;

pub use axis::{Scale, short};
pub use curves::{Policy, curves};
pub use dots::{Measure, dots};
pub use lines::{Estimate, Line, Lines};
use page::plural;
pub use page::{Page, Section};
pub use plane::Plane;

use demoshape_experiments::text::count;
use demoshape_experiments::{
    Budget, Comparison, Experiment, MethodSummary, Result, Run, Score, Summary,
};

const CURVES: &str = "curves.csv";
const SUMMARY: &str = "summary.json";
const SETTINGS: &str = "experiment.toml";

/// The most steps of a run that are trained again.
const MOST_REPLAYED: u64 = 200_000;
/// The most findings that are listed.
const MOST_FINDINGS: usize = 20;

/// The report as one self-contained HTML document.
///
/// To see what an agent does, this trains one run again and plays it for 2,000 steps at most. For a
/// two-dimensional task it also trains each method's first seed again, to see where it went.
pub fn html(experiment: &Experiment, comparison: &Comparison) -> Result<String> {
    Ok(page(experiment, comparison)?.html())
}

/// Writes the report into `folder`, which is made if need be.
///
/// | file | holds |
/// |---|---|
/// | `report.html` | the page of [`html`] |
/// | `*.svg` | each of its figures |
/// | `curves.csv` | every evaluation of every seed |
/// | `summary.json` | the [`Summary`] |
/// | `experiment.toml` | the settings, with every default filled in |
///
/// Each file is written whole or not at all. Unless `overwrite` is set, nothing is written if one
/// of them exists with other content. The figures of a report that is replaced are removed.
pub fn write(
    experiment: &Experiment,
    comparison: &Comparison,
    folder: &Path,
    overwrite: bool,
) -> Result<()> {
    let settings = experiment.config().to_toml()?;
    page(experiment, comparison)?.write(
        folder,
        overwrite,
        &[
            (CURVES, &|file| write_curves(file, &comparison.runs)),
            (SUMMARY, &|file| write_json(file, &comparison.summary)),
            (SETTINGS, &|file| file.write_all(settings.as_bytes())),
        ],
    )
}

/// Refuses, before the work, a `folder` in which [`write()`] would replace other results.
/// `has_begun` says whether the folder keeps any run of this experiment.
pub fn check_free(experiment: &Experiment, folder: &Path, has_begun: bool) -> Result<()> {
    let names: &[_] = match has_begun {
        true if page::holds(&folder.join(SETTINGS), experiment.config().to_toml()?.as_bytes()) => {
            &[]
        }
        true => &[SETTINGS],
        false => &[page::PAGE, SUMMARY, CURVES, SETTINGS],
    };
    let taken = names.iter().map(|name| folder.join(name)).find(|path| path.exists());
    taken.map_or(Ok(()), |path| Err(demoshape_demonstrations::Error::Exists(path).into()))
}

/// Writes `value` as indented JSON.
pub fn write_json(file: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *file, value)?;
    writeln!(file)
}

fn write_curves(file: &mut dyn Write, runs: &[Run]) -> io::Result<()> {
    let mut csv = csv::WriterBuilder::new().has_headers(false).from_writer(file);
    csv.write_record(["method", "seed", "steps", "episodes", "greedy_return", "training_return"])?;
    for run in runs {
        // A spreadsheet would run a cell that starts like a formula. An apostrophe keeps it text.
        let is_formula = run.method.trim_start().starts_with(['=', '+', '-', '@']);
        let method = format!("{}{}", if is_formula { "'" } else { "" }, run.method);
        for point in &run.curve {
            csv.serialize((&method, run.seed, point))?;
        }
    }
    csv.flush()
}

fn page(experiment: &Experiment, comparison: &Comparison) -> Result<Page> {
    let mut sections = vec![results(&comparison.summary), learning(experiment, comparison)];
    sections.extend(behaviour::sections(experiment, comparison, MOST_REPLAYED)?);
    if let Some(plane) = Plane::of(experiment) {
        let potentials = plane.potentials(experiment, "potentials")?;
        let visits = plane.visited(comparison, "visits", MOST_REPLAYED)?;
        let figures: Vec<_> = potentials.into_iter().chain(visits).collect();
        if !figures.is_empty() {
            sections.push(Section { figures, ..Section::titled("Potentials and visits") });
        }
    }
    sections.push(demonstrations(experiment));
    let listing = Some(experiment.config().to_toml()?);
    sections.push(Section { listing, ..Section::titled("Settings") });

    let budget = match experiment.budget() {
        Budget::Steps(steps) => plural(steps, "step"),
        Budget::Episodes(episodes) => plural(episodes, "episode"),
    };
    let score = match experiment.task().score() {
        Score::Return => "Returns are the task's own, without shaping.",
        Score::Length => "An episode's return is its length.",
        Score::Haste => "An episode's return is minus its length.",
    };
    let seeds = plural(experiment.seeds().count() as u64, "seed");
    Ok(Page {
        title: format!("Do the demonstrations help on {}?", comparison.summary.task),
        introduction: format!("Each method ran on {seeds}, with a budget of {budget}. {score}"),
        sections,
    })
}

fn results(summary: &Summary) -> Section {
    let methods = &summary.methods;
    let steps = |it: &MethodSummary| {
        let (value, interval) = it.steps_to_target.zip(it.steps_to_target_interval)?;
        Some((Estimate { value, interval }, !it.is_solved()))
    };
    let steps = methods.iter().map(steps).collect::<Option<_>>().map(|estimates| Measure {
        title: "steps to target (fewer is better)".into(),
        scale: Scale::Log,
        estimates,
    });
    let caption = if steps.is_some() {
        "Steps are medians over seeds and returns are means, with 95% bootstrap intervals. \
         An arrow marks a method that most seeds left unsolved."
    } else {
        "Means over seeds, with 95% bootstrap intervals."
    };
    let measures: Vec<_> = steps.into_iter().chain(returns(methods.iter())).collect();
    let rows: Vec<_> = methods.iter().map(|it| ["", &it.name]).collect();
    let note = |it: &MethodSummary| Some(format!("{}: {}", it.name, it.note.as_ref()?));
    Section {
        verdict: summary.verdict.as_ref().map(|verdict| verdict.text.clone()),
        paragraphs: methods.iter().filter_map(note).collect(),
        table: summary.table(),
        figures: vec![dots("summary", caption, &rows, &measures)],
        ..Section::titled("Results")
    }
}

/// The mean return in training, and the final return.
pub fn returns<'a>(methods: impl Iterator<Item = &'a MethodSummary> + Clone) -> [Measure; 2] {
    let measure = |title: &str, of: fn(&MethodSummary) -> (f64, [f64; 2])| Measure {
        title: title.into(),
        scale: Scale::Linear,
        estimates: (methods.clone().map(of))
            .map(|(value, interval)| (Estimate { value, interval }, false))
            .collect(),
    };
    [
        measure("mean return in training", |it| (it.mean_return, it.mean_return_interval)),
        measure("final return", |it| (it.final_return, it.final_return_interval)),
    ]
}

fn learning(experiment: &Experiment, comparison: &Comparison) -> Section {
    let figures = [
        (Policy::Greedy, "curves", "The greedy policy, evaluated as it learns."),
        (Policy::Training, "training", "The training episodes, exploration included."),
    ];
    let figures = figures.into_iter().filter_map(|(policy, name, caption)| {
        let lines = curves(experiment, comparison, policy);
        lines.lines.iter().any(|it| !it.points.is_empty()).then(|| lines.figure(name, caption))
    });
    let mut text =
        "Lines are interquartile means over seeds, and bands are 95% bootstrap intervals."
            .to_owned();
    if experiment.config().until_solved == Some(true) {
        text += " A run that ended at the target keeps its last return.";
    }
    Section {
        paragraphs: vec![text],
        figures: figures.collect(),
        ..Section::titled("Learning curves")
    }
}

fn demonstrations(experiment: &Experiment) -> Section {
    let (demonstrations, demo) = (experiment.demonstrations(), &experiment.config().demo);
    let episodes = demonstrations.episodes().len() as u64;
    let size = if demonstrations.is_ordered() {
        let steps = plural(demonstrations.steps() as u64, "step");
        format!("{} with {steps} in all", plural(episodes, "episode"))
    } else {
        plural(episodes, "unordered state")
    };
    let actions = if demonstrations.has_actions() || demonstrations.action_dim().is_some() {
        "with"
    } else {
        "without"
    };
    let source = match (demo.paths.as_deref().unwrap_or_default(), &demo.by) {
        ([], Some(by)) => format!(", played by the script \"{by}\""),
        ([], None) => String::new(),
        ([path], _) => format!(", from {}", path.display()),
        (paths, _) => format!(", from {}", plural(paths.len() as u64, "file")),
    };
    let mut paragraphs = vec![format!("{size}, {actions} actions{source}.")];
    let findings = experiment.findings();
    paragraphs.extend(findings.iter().take(MOST_FINDINGS).map(ToString::to_string));
    if findings.len() > MOST_FINDINGS {
        paragraphs.push(format!("{} findings in all.", count(findings.len() as f64)));
    }
    Section { paragraphs, ..Section::titled("Demonstrations") }
}
