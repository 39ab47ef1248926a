use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use demoshape_core::demonstrations::ContinuousActions;
use demoshape_core::{Demonstrations, Dimension, Environment, Episode, Rng, Spec, Step};
use demoshape_experiments::{Config, Task};

use super::*;
use crate::tests::{compared, experiment, texts};

/// Four steps in random states. Action 1 pays where the second value is 5 or more, and 0 elsewhere.
#[derive(Clone)]
struct Quiz {
    spec: Spec,
    steps: Arc<AtomicU64>,
}

impl Environment for Quiz {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        state.fill_with(|| rng.below(10) as f64);
    }

    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        self.steps.fetch_add(1, Ordering::Relaxed);
        self.reset(rng, next);
        Step::new(f64::from((action == 1) == (state[state.len().min(2) - 1] >= 5.0)), false)
    }
}

/// A quiz with a recording that `acts` completes, and the count of its steps.
fn quiz(
    dimensions: Vec<Dimension>,
    settings: &str,
    acts: fn(Episode<'_>) -> Episode<'_>,
) -> (Experiment, Arc<AtomicU64>) {
    let dim = dimensions.len();
    let quiz = Quiz { spec: Spec::new("quiz", dimensions, 2, 4).unwrap(), steps: Arc::default() };
    let mut rng = Rng::new(1);
    let states = Vec::from_fn(100 * 4 * dim, |_| rng.below(10) as f64);
    let episodes =
        states.chunks(4 * dim).map(|states| acts(Episode { states, ..Episode::default() }));
    let recording = Demonstrations::from_episodes(dim, episodes).unwrap();
    let config = Config::from_toml(&format!("seeds = 3\nlearner.gamma = 0.1\n{settings}")).unwrap();
    let steps = quiz.steps.clone();
    (Experiment::with(Task::new(move || quiz.clone()), recording, config).unwrap(), steps)
}

fn always_0(episode: Episode<'_>) -> Episode<'_> {
    Episode { actions: Some(&[0; 4]), ..episode }
}

fn shown(experiment: &Experiment) -> Vec<Section> {
    sections(experiment, &compared(experiment), u64::MAX).unwrap()
}

fn outline(sections: &[Section]) -> Vec<&str> {
    let parts = sections
        .iter()
        .flat_map(|it| [&it.title].into_iter().chain(it.figures.iter().map(|figure| &figure.name)));
    parts.map(String::as_str).collect()
}

#[test]
fn it_names_where_the_agent_overrules_the_recording_for_the_steps_of_one_run() {
    let dimensions = vec![Dimension::integer("noise", 0, 9), Dimension::integer("cue", 0, 9)];
    let (experiment, steps) = quiz(dimensions, "methods = 'plain'\nsteps = 40000", always_0);
    let comparison = compared(&experiment);
    steps.store(0, Ordering::Relaxed);
    let sections = sections(&experiment, &comparison, u64::MAX).unwrap();
    assert_eq!(steps.load(Ordering::Relaxed), 40_000 + 10 * 4);

    let high = experiment.demonstrations().states().chunks(2).filter(|state| state[1] >= 5.0);
    let share = format!("{} of 400", high.count());
    assert_eq!(sections[1].table[1..], [["0", "1", &share, "cue ≥ 5", "100%", "0%"]]);
}

#[test]
fn an_agent_that_copies_the_recording_has_no_changes() {
    let settings = "methods = 'imitation'\nseeds = 1\nsteps = 100\ndemo.by = 'good'";
    let sections = shown(&experiment("gridworld", settings));
    assert!(sections[1].table.is_empty());
    assert!(sections[1].paragraphs[0].contains("otherwise in 0% of them"));
}

#[test]
fn labels_get_no_paths_and_the_rare_ones_share_a_bar() {
    let (experiment, _) =
        quiz(vec![Dimension::label("<id>", 500)], "methods = 'plain'\nsteps = 200", always_0);
    let sections = shown(&experiment);
    assert_eq!(outline(&sections)[1..], ["states", "What the agent does otherwise"]);
    let texts = texts(&sections[0].figures[0].svg);
    assert!(texts.contains(&"<id>".into()) && texts.contains(&"rest".into()));
}

#[test]
fn many_unbounded_dimensions_make_two_figures_and_no_actions_make_no_table() {
    let unbounded = |index| Dimension::real(format!("s{index}"), f64::NEG_INFINITY, f64::INFINITY);
    let (experiment, _) =
        quiz(Vec::from_fn(40, unbounded), "methods = 'plain'\nsteps = 200", |episode| episode);
    let sections = shown(&experiment);
    assert_eq!(outline(&sections)[1..], ["paths", "states"]);
    assert!(sections[0].figures[1].caption.contains("Of 40 that vary"));
}

#[test]
fn without_an_agent_of_ours_it_shows_the_recording_and_takes_no_steps() {
    let dimensions = vec![Dimension::real("x", 0.0, 9.0), Dimension::real("y", 0.0, f64::INFINITY)];
    let (mut experiment, steps) =
        quiz(dimensions, "methods = 'plain'\nsteps = 200", |episode| Episode {
            continuous_actions: Some(ContinuousActions { dim: 1, values: &[0.5; 4] }),
            ..episode
        });
    let mut runs = compared(&experiment).runs;
    runs.iter_mut().for_each(|run| run.method = "mine".into());
    let config = Config { methods: Some(Vec::new()), ..experiment.config().clone() };
    experiment =
        Experiment::with(experiment.task().clone(), experiment.demonstrations().clone(), config)
            .unwrap();
    experiment.add_subject("mine").unwrap();
    let comparison = Comparison::new(&experiment, runs);
    steps.store(0, Ordering::Relaxed);
    let sections = sections(&experiment, &comparison, u64::MAX).unwrap();
    assert_eq!(outline(&sections), ["Where the recording went", "paths", "states"]);
    assert!(crate::html(&experiment, &comparison).unwrap().contains("with actions"));
    assert_eq!(steps.load(Ordering::Relaxed), 0);
}

#[test]
fn the_dimensions_on_which_they_differ_most_come_first() {
    let play = |states: &[f64]| {
        Demonstrations::from_episodes(2, [Episode { states, ..Episode::default() }]).unwrap()
    };
    let plays = [play(&[0.0, 0.0, 1.0, 0.0]), play(&[0.0, 1e300, 1.0, 1e300])];
    let visits = plays.each_ref().map(sample);
    let players = [0, 1].map(|it| Player {
        name: "",
        is_recording: it == 0,
        play: &plays[it],
        visits: &visits[it],
    });
    let dimension = Dimension::real("", 0.0, f64::INFINITY);
    let bins = (0..2).filter_map(|index| Bins::new(index, &dimension, &[&visits[0], &visits[1]]));
    assert_eq!(ranked(bins, &players).iter().map(|bins| bins.index).collect::<Vec<_>>(), [1, 0]);
}
