//! The experiments of the D-Shape poster (Wang, Warnell and Stone 2023).

use demoshape_environments::Gridworld;

use super::suite::{Suite, config};
use demoshape_experiments::MethodName::{
    DShape, DShapeNoRelabel, GoalDistance, Manhattan, Plain, Ridm, SimilarityState,
};
use demoshape_experiments::Samples;
use demoshape_experiments::statistics::{interval, mean};
use demoshape_experiments::{Builtin, Comparison, Config, Experiment, MethodName, Result, Task};
use demoshape_report::{Page, Plane, Policy, Section, curves, short};

const METHODS: [MethodName; 7] =
    [DShape, Manhattan, SimilarityState, Ridm, DShapeNoRelabel, GoalDistance, Plain];
const POSTER: [MethodName; 5] = [DShape, Manhattan, SimilarityState, Ridm, Plain];
const ABLATION: [MethodName; 5] = [DShape, DShapeNoRelabel, GoalDistance, Ridm, Plain];
const SUBOPTIMAL: [MethodName; 3] = [DShape, Manhattan, DShapeNoRelabel];
const QUALITIES: [&str; 3] = ["good", "medium", "worst"];

#[derive(Clone, Copy)]
struct Grid {
    size: usize,
    seeds: usize,
    /// Where each suboptimal demonstration leaves the bottom row.
    columns: [usize; 3],
    /// The methods that are tried with those.
    tried: &'static [MethodName],
}

const GRIDS: [Grid; 3] = [
    Grid { size: 10, seeds: 30, columns: [7, 5, 3], tried: &SUBOPTIMAL },
    Grid { size: 20, seeds: 10, columns: [17, 15, 13], tried: &[DShape] },
    Grid { size: 30, seeds: 10, columns: [25, 21, 17], tried: &[DShape] },
];

/// An experiment that has run.
struct Ran {
    heading: String,
    experiment: Experiment,
    comparison: Comparison,
}

pub(crate) fn page(suite: &mut Suite<'_>) -> Result<Page> {
    let grids = suite.pick(GRIDS.to_vec(), vec![Grid { seeds: 5, ..GRIDS[0] }]);
    let (mut optimal, mut untimed) = (Vec::new(), Vec::new());
    for grid in &grids {
        optimal.push(grid.run(suite, "", grid.timed(&METHODS, grid.size - 1)?)?);
        untimed.push(grid.run(suite, ", no time in the state", grid.untimed()?)?);
    }
    let mut sections = vec![
        Section {
            paragraphs: vec!["Each method has one optimal demonstration, without actions.".into()],
            ..section("D-Shape against its baselines", "baselines", &POSTER, &optimal)
        },
        visits(&optimal[0])?,
        Section {
            paragraphs: vec![
                "d-shape-no-relabel drops relabelling, goal-distance also drops the goal from the \
                 state, and ridm keeps only that. With one demonstration the time step fixes the \
                 goal, so the goal in the state changes nothing unless it is relabelled."
                    .into(),
            ],
            ..section("Ablation", "ablation", &ABLATION, &optimal)
        },
    ];
    for grid in &grids {
        sections.push(grid.suboptimal(suite)?);
    }
    sections.push(Section {
        paragraphs: vec![
            "The same learner, grid and demonstration, with a state of row and column alone. The \
             step limit then truncates an episode, and evaluations are 500 steps apart."
                .into(),
        ],
        ..section("Without time in the state", "untimed", &METHODS, &untimed)
    });
    let seeds: Vec<_> = grids.iter().map(|it| format!("{} at n = {}", it.seeds, it.size)).collect();
    Ok(Page {
        title: "D-Shape on the gridworld (Wang, Warnell and Stone 2023)".into(),
        introduction: format!(
            "Mean steps to the first optimal evaluation, with 95% bootstrap intervals. An unsolved \
             seed counts as its whole budget. Seeds: {}.",
            seeds.join(", ")
        ),
        sections,
    })
}

impl Grid {
    fn config(&self, methods: &[MethodName]) -> Result<(Task, Config)> {
        let mut config = config("paper-gridworld", methods, self.seeds);
        (config.task.size, config.until_solved) = (Some(self.size), Some(true));
        Task::from_config(config)
    }

    /// The paper's task, with a demonstration that turns upwards at `column`.
    fn timed(&self, methods: &[MethodName], column: usize) -> Result<Experiment> {
        let (task, config) = self.config(methods)?;
        let script = Gridworld::paper(self.size)?.paper_demonstrator(column);
        let demonstration = task.record(script, 1, 0)?;
        Experiment::with(task, demonstration, config)
    }

    /// The paper's learner, measure and optimal demonstration, on the ordinary gridworld.
    fn untimed(&self) -> Result<Experiment> {
        let (grid, (_, config)) = (Gridworld::open(self.size)?, self.config(&METHODS)?);
        let script = grid.paper_demonstrator(self.size - 1);
        let task = Task::from(Builtin::Gridworld(grid)).evaluated_every(500);

        let demonstration = task.record(script, 1, 0)?;
        Experiment::with(task, demonstration, Config { steps: Some(2_000_000), ..config })
    }

    fn run(&self, suite: &mut Suite<'_>, detail: &str, experiment: Experiment) -> Result<Ran> {
        let heading = format!("n = {}", self.size);
        let comparison =
            suite.compare(&format!("{heading}{detail}"), std::slice::from_ref(&experiment))?;
        Ok(Ran { heading, experiment, comparison })
    }

    fn suboptimal(&self, suite: &mut Suite<'_>) -> Result<Section> {
        let mut all = Vec::new();
        for (quality, column) in QUALITIES.into_iter().zip(self.columns) {
            let detail = format!(", {quality} demonstration");
            let ran = self.run(suite, &detail, self.timed(self.tried, column)?)?;
            all.push(Ran { heading: quality.into(), ..ran });
        }
        let [good, medium, worst] = self.columns;
        let title = format!("Suboptimal demonstrations at n = {}", self.size);
        Ok(Section {
            paragraphs: vec![format!(
                "They follow the bottom row to column {good}, {medium} or {worst}, turn upwards, \
                 and never reach the goal."
            )],
            ..section(&title, &format!("suboptimal-{}", self.size), self.tried, &all)
        })
    }
}

/// A row for each method, and a column and a figure for each experiment.
fn section(title: &str, stem: &str, methods: &[MethodName], all: &[Ran]) -> Section {
    let headings = ["method".into()].into_iter().chain(all.iter().map(|it| it.heading.clone()));
    let row = |&method: &MethodName| {
        let cells = all.iter().map(|ran| mean_steps(&ran.comparison, method));
        [method.to_string()].into_iter().chain(cells).collect()
    };
    let figure = |Ran { heading, experiment, comparison }: &Ran| {
        let mut chart = curves(experiment, comparison, Policy::Greedy);
        chart.lines.retain(|line| methods.iter().any(|method| method.name() == line.name));
        let name = format!("{stem}-{}", heading.trim_start_matches("n = "));
        let caption = format!(
            "{title}, {heading}: interquartile means with 95% bootstrap intervals. \
             A run ends at the optimum, and keeps that return."
        );
        chart.figure(&name, &caption)
    };
    Section {
        table: [headings.collect()].into_iter().chain(methods.iter().map(row)).collect(),
        figures: all.iter().map(figure).collect(),
        ..Section::titled(title)
    }
}

fn mean_steps(comparison: &Comparison, method: MethodName) -> String {
    let mut steps = Samples::of(method.name(), &comparison.runs).steps;
    let [low, high] = interval(&steps, mean).map(rounded);
    let (average, seeds) = (rounded(mean(&mut steps)), steps.len());
    let runs = comparison.runs.iter().filter(|run| run.method == method.name());
    match runs.filter(|run| run.steps_to_target.is_some()).count() {
        solved if solved == seeds => format!("{average} [{low}, {high}]"),
        solved => format!("over {average} ({solved}/{seeds} solved)"),
    }
}

/// To three figures.
fn rounded(steps: f64) -> String {
    let unit = 10f64.powf(steps.log10().floor() - 2.0);
    short((steps / unit).round() * unit)
}

fn visits(Ran { heading, experiment, comparison }: &Ran) -> Result<Section> {
    let plane = Plane::of(experiment).expect("a grid has rows and columns");
    let mut shown = comparison.clone();
    shown
        .summary
        .methods
        .retain(|it| [DShape, Manhattan, Plain].map(MethodName::name).contains(&&*it.name));
    let figures = plane.visited(&shown, "visits", 1_000_000)?.into_iter().collect();
    Ok(Section { figures, ..Section::titled(format!("State visitation at {heading}")) })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tests::compared;

    const SMALL: Grid = Grid { seeds: 3, ..GRIDS[0] };

    #[test]
    fn shaping_and_the_penalty_take_the_published_steps() {
        let comparison = compared(&SMALL.timed(&[DShapeNoRelabel, Manhattan], 9).unwrap());
        for (method, published) in [(DShapeNoRelabel, 61e3), (Manhattan, 131e3)] {
            let steps = mean(&mut Samples::of(method.name(), &comparison.runs).steps);
            assert!((steps / published - 1.0).abs() < 0.2, "{method} took {steps}");
        }
    }

    #[test]
    fn a_suboptimal_demonstration_ends_at_the_top_of_its_column() {
        let experiment = SMALL.timed(&[DShape], 3).unwrap();
        assert!(!experiment.demonstrations().has_actions());
        assert!(experiment.demonstrations().states().ends_with(&[0.0, 3.0, 12.0]));
    }

    #[test]
    fn the_untimed_grid_differs_in_its_state_and_not_in_its_learner() {
        let (timed, untimed) = (SMALL.timed(&METHODS, 9).unwrap(), SMALL.untimed().unwrap());
        assert_eq!(untimed.dimensions(), &timed.dimensions()[..2]);
        assert_eq!(untimed.config().learner, timed.config().learner);
    }

    #[test]
    fn a_mean_with_unsolved_seeds_is_shown_as_a_bound() {
        let mut comparison = compared(&SMALL.timed(&[GoalDistance], 9).unwrap());
        for (run, steps) in comparison.runs.iter_mut().zip([Some(1_000), Some(2_000), None]) {
            (run.steps_to_target, run.curve.last_mut().unwrap().steps) = (steps, 700_000);
        }
        assert_eq!(mean_steps(&comparison, GoalDistance), "over 234k (2/3 solved)");
    }
}
