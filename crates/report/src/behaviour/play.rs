//! A trained agent's play, and a sample of any play.

use demoshape_agents::{Greedy, Trainee};
use demoshape_core::{Demonstrations, Episode, Rng, Tally};
use demoshape_experiments::{Comparison, Error, Experiment, Result, Run};

use crate::canvas::is_baseline;

/// The most that an agent plays, and the most states in a sample.
const MOST_EPISODES: usize = 10;
const MOST_STEPS: usize = 2_000;

/// A state that some play passed through.
pub(super) struct Visit<'a> {
    pub(super) state: &'a [f64],
    time: usize,
    /// What was done there, if that is known and discrete.
    pub(super) action: Option<usize>,
    /// What the agent would do instead, if it was asked and differs.
    pub(super) instead: Option<usize>,
}

/// States from all through the `play`.
pub(super) fn sample(play: &Demonstrations) -> Vec<Visit<'_>> {
    let visits = play.episodes().flat_map(|episode| {
        episode.states.chunks(play.state_dim()).enumerate().map(move |(time, state)| {
            let action = episode.actions.and_then(|actions| actions.get(time).copied());
            Visit { state, time, action, instead: None }
        })
    });
    // Each stands the same chance, since every nth could fall in step with the episodes.
    let (mut left, mut wanted, mut rng) = (visits.clone().count(), MOST_STEPS, Rng::new(0));
    let is_drawn = |_: &Visit<'_>| {
        let is_drawn = rng.below(left) < wanted;
        (left, wanted) = (left - 1, wanted - usize::from(is_drawn));
        is_drawn
    };
    visits.filter(is_drawn).collect()
}

/// The agent of one run, trained again.
pub(super) struct Trained<'a> {
    pub(super) run: &'a Run,
    pub(super) steps: u64,
    /// Its greedy episodes.
    pub(super) play: Demonstrations,
    agent: Box<dyn Trainee>,
}

impl<'a> Trained<'a> {
    /// That of the middle run of the method that the verdict is about, or else of the first that
    /// is ours. It trains until it met the target, for `most` steps at most.
    pub(super) fn new(
        experiment: &Experiment,
        comparison: &'a Comparison,
        most: u64,
    ) -> Result<Option<Self>> {
        let Some(run) = middle_run(experiment, comparison) else { return Ok(None) };
        let steps = run.steps_to_target.unwrap_or(u64::MAX).min(run.training_steps).min(most);
        let (mut agent, mut runner) =
            (experiment.agent(&run.method, run.seed)?, experiment.runner(run.seed));
        agent.train(&mut runner, experiment.task().score(), &mut Tally::default(), steps, u64::MAX);
        runner.abandon();

        let (mut episodes, mut left) = (Vec::new(), MOST_STEPS);
        while episodes.len() < MOST_EPISODES && left > 0 {
            let mut states = runner.state().to_vec();
            while left > 0 {
                let step = runner.step(&mut Greedy(&mut *agent));
                states.extend(step.next);
                left -= 1;
                if step.status.ends_episode() {
                    break;
                }
            }
            episodes.push(states);
        }
        let episodes = episodes.iter().map(|states| Episode { states, ..Episode::default() });
        let play = Demonstrations::from_episodes(experiment.dimensions().len(), episodes).map_err(
            |invalid| Error::Config(format!("in the play of {}, {invalid}", run.method)),
        )?;
        Ok(Some(Self { run, steps, play, agent }))
    }

    /// Notes where it would not take the recorded action.
    pub(super) fn review(&mut self, visits: &mut [Visit<'_>]) {
        let rng = &mut Rng::new(self.run.seed);
        for visit in visits {
            let Some(action) = visit.action else { continue };
            visit.instead = Some(self.agent.act_greedily(visit.state, visit.time, rng))
                .filter(|&it| it != action);
        }
    }
}

fn middle_run<'a>(experiment: &Experiment, comparison: &'a Comparison) -> Option<&'a Run> {
    let judged = comparison.summary.verdict.as_ref().map(|verdict| &verdict.method);
    let ours =
        comparison.runs.iter().map(|run| &run.method).filter(|name| !experiment.is_subject(name));
    let method = ours.min_by_key(|&name| (Some(name) != judged, is_baseline(name)))?;
    let mut runs: Vec<_> = comparison.runs.iter().filter(|run| run.method == *method).collect();
    let steps = |run: &Run| run.steps_to_target.unwrap_or(u64::MAX);
    runs.sort_by(|a, b| steps(a).cmp(&steps(b)).then(b.final_return.total_cmp(&a.final_return)));
    Some(runs[(runs.len() - 1) / 2])
}
