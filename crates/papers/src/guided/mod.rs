//! The suite that `guided` is judged on.

mod case;

use demoshape_agents::{Guide, Part};
use rayon::prelude::*;

use super::platformer::add_control;
use super::suite::Suite;
use case::{Case, DETOUR, SELECTION, STATE_ONLY, Setting, TASKS};
use demoshape_experiments::statistics::mean;
use demoshape_experiments::text::{count, figure};
use demoshape_experiments::{Comparison, Config, MethodName, MethodSummary, Recipe, Result};
use demoshape_report::{Page, Section};

/// A rival that needs no more steps than this is to be matched, and stays out of the mean.
const INSTANT: f64 = 1_000.0;

const PARTS: [(&str, Part); 4] = [
    ("memory", Part::Memory),
    ("advice", Part::Advice),
    ("trust", Part::Trust),
    ("inference", Part::Inference),
];

pub(super) fn page(suite: &mut Suite<'_>) -> Result<Page> {
    let tasks = suite.pick(&TASKS[..], &TASKS[..3]);
    let cases = |kinds: &'static [&str]| -> Vec<Case> {
        tasks.iter().flat_map(|&task| kinds.iter().map(move |&kind| Case { task, kind })).collect()
    };
    let (useful, poor) =
        (cases(&["good", "noisy", STATE_ONLY]), cases(&["unfinished", "misleading"]));
    let ablated = [
        cases(&["noisy", STATE_ONLY, "misleading"]),
        vec![Case { task: TASKS[1], kind: DETOUR }, Case { task: TASKS[2], kind: "good" }],
    ]
    .concat();
    let mut sections = vec![
        against_rivals(suite, &useful)?,
        against_plain(suite, &poor)?,
        ablation(suite, &ablated)?,
    ];
    if !suite.options.quick {
        sections.push(platformer(suite)?);
    }
    let introduction = "Median steps to a held target. Each seed has its own five demonstrated episodes, and its own \
         maze. State-only demonstrations are the noisy ones without actions or rewards. All methods share the \
         default learner. A figure after \"over\" is a budget that most seeds did not meet.";
    Ok(Page {
        title: "guided, beside every other method".into(),
        introduction: introduction.into(),
        sections,
    })
}

fn with(methods: &[MethodName]) -> impl Fn(&mut Config) + Sync {
    |config| config.methods = Some(methods.iter().map(MethodName::to_string).collect())
}

fn steps(method: &MethodSummary) -> f64 {
    method.steps_to_target.unwrap_or(f64::NAN)
}

fn cell(method: &MethodSummary) -> String {
    format!("{}{}", if method.is_solved() { "" } else { "over " }, count(steps(method)))
}

fn headings(names: &[&str]) -> Vec<Vec<String>> {
    vec![names.iter().map(|&name| name.into()).collect()]
}

fn listed(cases: &[String]) -> String {
    if cases.is_empty() { "none".into() } else { cases.join("; ") }
}

fn geometric_mean(values: impl Iterator<Item = f64>) -> f64 {
    mean(&mut values.map(f64::ln).collect::<Vec<_>>()).exp()
}

/// The settings of the papers' methods that do best on seeds of their own, within `budget` steps.
fn select(suite: &Suite<'_>, case: Case, budget: u64) -> Result<Vec<Setting>> {
    let (shown, seeds) = (case.experiment(SELECTION, |_| ())?, suite.pick(2, 1));
    let mut grid = Setting::grid(suite.options.quick);
    grid.retain(|setting| setting.0.fits(shown.demonstrations()));
    let experiment = |setting: &Setting| {
        case.experiment(SELECTION, |config| {
            setting.apply(config);
            (config.seeds, config.steps) = (Some(seeds), Some(budget));
        })
    };
    let experiments = grid.par_iter().map(experiment).collect::<Result<Vec<_>>>()?;
    let cost = |comparison: &Comparison| {
        geometric_mean(
            comparison.runs.iter().map(|run| run.steps_to_target.unwrap_or(2 * budget) as f64),
        )
    };
    let comparisons =
        suite.compare_each(&format!("{}: choosing rivals", case.title()), &experiments)?;
    let mut ranked: Vec<_> = comparisons.iter().map(cost).zip(grid).collect();
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    Ok(ranked.into_iter().take(suite.pick(2, 1)).map(|(_, setting)| setting).collect())
}

fn against_rivals(suite: &mut Suite<'_>, cases: &[Case]) -> Result<Section> {
    let seeds = suite.pick(10, 2);
    let mut table = headings(&["case", "guided", "plain", "best rival", "its steps", "imitation"]);
    let (mut not_halved, mut behind, mut ratios) = (Vec::new(), Vec::new(), Vec::new());
    for &case in cases {
        let methods = [MethodName::Guided, MethodName::Plain, MethodName::Imitation];
        let methods = &methods[..if case.kind == STATE_ONLY { 2 } else { 3 }];
        let ours =
            suite.compare(&case.title(), &case.experiments(seeds, with(methods))?)?.summary.methods;
        let (guided, plain) = (&ours[0], &ours[1]);

        let mut rival = (MethodName::Plain.to_string(), plain.clone());
        let allowed = (2.0 * steps(plain)) as u64 + 6_000;
        for setting in select(suite, case, allowed)? {
            let title = format!("{}: {}", case.title(), setting.label());
            let summary = suite
                .compare(
                    &title,
                    &case.experiments(seeds, |config| {
                        setting.apply(config);
                        config.steps = Some(allowed);
                    })?,
                )?
                .summary;
            if steps(&summary.methods[0]) < steps(&rival.1) {
                rival = (setting.label(), summary.methods[0].clone());
            }
        }
        let ratio = steps(guided) / steps(&rival.1);
        not_halved.extend((steps(guided) > steps(plain) / 2.0).then(|| case.title()));
        behind.extend((ratio > 1.25).then(|| case.title()));
        ratios.extend((steps(&rival.1) > INSTANT).then_some(ratio));
        table.push(vec![
            case.title(),
            cell(guided),
            cell(plain),
            rival.0,
            cell(&rival.1),
            ours.get(2).map_or("".into(), cell),
        ]);
    }
    let verdict = format!(
        "Over the {} cases in which the best rival needs more than {} steps, guided needs {:.2} of them in the \
         geometric mean. Cases with over half of plain's steps: {}. Cases with over 1.25 times the best rival's: {}.",
        ratios.len(),
        count(INSTANT),
        geometric_mean(ratios.iter().copied()),
        listed(&not_halved),
        listed(&behind)
    );
    let method = format!(
        "{seeds} seeds. Each of the papers' methods is tried over a grid of widths and scales on other seeds. The \
         best settings then run on these, and the best of those, or plain, is the rival: its width and scale are in brackets."
    );
    Ok(Section {
        verdict: Some(verdict),
        paragraphs: vec![method],
        table,
        ..Section::titled("Useful demonstrations")
    })
}

fn against_plain(suite: &mut Suite<'_>, cases: &[Case]) -> Result<Section> {
    let seeds = suite.pick(20, 2);
    let mut table = headings(&["case", "guided", "plain", "ratio", "final return", "plain's"]);
    let steps_allowed = suite.pick(50_000, 12_000);
    let (mut slower, mut lower) = (Vec::new(), Vec::new());
    for &case in cases {
        let experiments = case.experiments(seeds, |config| {
            with(&[MethodName::Guided, MethodName::Plain])(config);
            (config.until_solved, config.steps) = (Some(false), Some(steps_allowed));
        })?;
        let methods = suite.compare(&case.title(), &experiments)?.summary.methods;
        let (guided, plain) = (&methods[0], &methods[1]);
        let ratio = steps(guided) / steps(plain);
        slower.extend((ratio > 1.25).then(|| case.title()));
        lower.extend(
            (guided.final_return_interval[1] < plain.final_return_interval[0])
                .then(|| case.title()),
        );
        let finals = [guided, plain].map(|method| figure(method.final_return));
        table.push(
            [case.title(), cell(guided), cell(plain), format!("{ratio:.2}")]
                .into_iter()
                .chain(finals)
                .collect(),
        );
    }
    let verdict = format!(
        "On {seeds} seeds, cases with over 1.25 times plain's steps: {}. Cases with a final return under plain's, beyond the intervals: {}.",
        listed(&slower),
        listed(&lower)
    );
    Ok(Section { verdict: Some(verdict), table, ..Section::titled("Poor demonstrations") })
}

fn ablation(suite: &mut Suite<'_>, cases: &[Case]) -> Result<Section> {
    let (seeds, mut results) = (suite.pick(10, 2), Vec::new());
    let steps_allowed = suite.pick(50_000, 8_000);
    for &case in cases {
        let mut experiments = case.experiments(seeds, |config| {
            with(&[MethodName::Guided])(config);
            config.steps = Some(steps_allowed);
        })?;
        for experiment in &mut experiments {
            for (name, part) in PARTS {
                let guide = Guide::new(experiment.task().spec(), experiment.demonstrations())?;
                let recipe = Recipe::new(guide.without(part));
                experiment.add(&format!("without {name}"), recipe)?;
            }
        }
        results.push((
            case,
            suite.compare(&format!("{}: ablation", case.title()), &experiments)?.summary.methods,
        ));
    }
    let mut table = headings(&[
        "without",
        "steps, as a multiple",
        "case that suffers most",
        "guided",
        "without it",
    ]);
    for (index, (name, _)) in PARTS.into_iter().enumerate() {
        let ratio = |methods: &[MethodSummary]| steps(&methods[index + 1]) / steps(&methods[0]);
        let overall = geometric_mean(results.iter().map(|(_, methods)| ratio(methods)));
        if let Some((case, methods)) =
            results.iter().max_by(|a, b| ratio(&a.1).total_cmp(&ratio(&b.1)))
        {
            table.push(vec![
                name.into(),
                format!("{overall:.2}"),
                case.title(),
                cell(&methods[0]),
                cell(&methods[index + 1]),
            ]);
        }
    }
    let method = format!(
        "{seeds} seeds. The multiple is a geometric mean over noisy, state-only and misleading demonstrations of each \
         task, a good one of Mountain Car, and one that takes a long detour through the maze."
    );
    Ok(Section { paragraphs: vec![method], table, ..Section::titled("What each part is worth") })
}

fn platformer(suite: &mut Suite<'_>) -> Result<Section> {
    const SEEDS: u64 = 10;
    let mut table = headings(&["demonstration", "method", "mean score", "final score"]);
    for kind in ["none", "good", "noisy", STATE_ONLY, "unfinished", "misleading"] {
        let methods: &[MethodName] = match kind {
            "none" => &[MethodName::Plain],
            "good" | "noisy" => &[
                MethodName::Guided,
                MethodName::Similarity,
                MethodName::HatBonus,
                MethodName::Imitation,
            ],
            _ => &[MethodName::Guided],
        };
        let case = Case {
            task: ("platformer", "name = 'platformer'"),
            kind: if kind == "none" { "good" } else { kind },
        };
        let mut experiments = case.experiments(SEEDS, with(methods))?;
        experiments.iter_mut().filter(|_| kind == "none").try_for_each(add_control)?;
        let summary = suite.compare(&format!("platformer, {kind}"), &experiments)?.summary;
        let level = summary.demonstrator_return.filter(|_| kind != "none");
        let mut heading =
            level.map_or(kind.into(), |level| format!("{kind} (scores {})", figure(level)));
        table.extend(
            summary
                .table()
                .into_iter()
                .skip(1)
                .map(|row| [vec![std::mem::take(&mut heading)], row].concat()),
        );
    }
    let method =
        format!("Means over {SEEDS} seeds of 1,000 episodes, with 95% bootstrap intervals.");
    Ok(Section { paragraphs: vec![method], table, ..Section::titled("The platformer") })
}
