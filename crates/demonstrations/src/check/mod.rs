//! Finding what is silently wrong with a recording, and repairing what a replay proves.

mod dynamics;
mod finding;
mod rounding;
mod seeds;
mod signs;
mod tally;
mod walk;

use demoshape_core::{Environment, Rng, Status};

pub(crate) use self::dynamics::{Dynamics, Link};
pub use self::finding::{Code, Finding};
use self::tally::Tally;
use crate::{Demonstrations, Episode, Inspection, Result};

/// Checks and repairs demonstrations that fit `task`.
pub(crate) fn check(inspection: &mut Inspection, task: Option<&mut dyn Environment>) -> Result<()> {
    let Inspection { demonstrations, findings, replay, .. } = inspection;
    let spec = task.as_ref().map(|task| task.spec().clone());
    let replayed = match task {
        Some(task) => repair(demonstrations, task, findings, replay)?,
        None => {
            *replay = "not replayed, since no task was given".into();
            false
        }
    };
    if !replayed && demonstrations.episodes().all(|episode| episode.seed.is_none()) {
        if signs::could_be_pairs(demonstrations, spec.as_ref())
            && signs::looks_shuffled(demonstrations)
        {
            *demonstrations = signs::as_pairs(demonstrations)?;
        }
        findings.extend(signs::unmarked_episodes(demonstrations, spec.as_ref()));
        findings.extend(signs::time_limits(demonstrations, spec.as_ref()));
    }
    if !demonstrations.is_ordered() {
        let message =
            "the rows are no trajectory, so only methods that use single pairs can use them";
        findings.push(Finding::noted(Code::UnorderedPairs, message));
    }
    Ok(())
}

/// Replays and repairs. It returns whether the task could replay anything, and says how in `replay`.
fn repair(
    demonstrations: &mut Demonstrations,
    task: &mut dyn Environment,
    findings: &mut Vec<Finding>,
    replay: &mut String,
) -> Result<bool> {
    let spec = task.spec().clone();
    let name = spec.name();
    let mut shifted = false;
    let tally = if let Some(model) = task.model() {
        *replay = format!("replayed row by row in {name}");
        let dynamics = Dynamics::new(model, &spec, demonstrations.states());
        let as_is = walk::walk(demonstrations, &dynamics, &spec, false);
        let moved = walk::looks_shifted(demonstrations, &dynamics)
            .then(|| walk::walk(demonstrations, &dynamics, &spec, true))
            .filter(|moved| moved.is_trusted() && moved.misses <= as_is.misses);
        shifted = moved.is_some();
        moved.unwrap_or(as_is)
    } else {
        let tally = seeds::rerun(demonstrations, task);
        if tally.steps == 0 {
            *replay = format!(
                "cannot be replayed: a state of {name} does not fix what follows, \
                 and no episode has actions and a seed that gives its first state"
            );
            return Ok(false);
        }
        *replay = format!("replayed from each episode's seed in {name}");
        tally
    };

    if !tally.is_trusted() {
        if signs::looks_shuffled(demonstrations) || signs::looks_sorted(demonstrations) {
            *demonstrations = signs::as_pairs(demonstrations)?;
        } else {
            findings.extend(tally.wrong_dynamics(&spec));
        }
        return Ok(true);
    }
    findings.extend(shifted.then(Finding::shifted));
    findings.extend(tally.repairs(&spec));
    findings.extend(tally.wrong_dynamics(&spec));
    if demonstrations.is_ordered() && never_succeeds(&tally, task) {
        let message = format!("no episode reaches the goal of {name}");
        findings.push(Finding::noted(Code::NeverSucceeds, message));
    }
    let is_foreign = tally.foreign_rewards > 0;
    let episodes = tally.episodes.into_iter();
    *demonstrations =
        demonstrations.with_episodes(episodes.map(|episode| Episode {
            rewards: episode.rewards.filter(|_| !is_foreign),
            ..episode
        }))?;
    Ok(true)
}

/// Whether the task is one of reaching a goal, and no episode does. A task names no goal, so its
/// rewards tell: where steps pay nothing, a goal is an ending that is better than going on.
fn never_succeeds(tally: &Tally<'_>, task: &mut dyn Environment) -> bool {
    match (tally.best_step, tally.best_ending) {
        (Some(step), ending) if step < 0.0 => ending.is_none_or(|ending| ending < step),
        (Some(0.0), ending) => ending.is_none_or(|ending| ending == 0.0) && !punishes_endings(task),
        _ => false,
    }
}

/// Whether random play soon ends at a cost, so that the aim is to last.
fn punishes_endings(task: &mut dyn Environment) -> bool {
    let mut rng = Rng::new(0);
    let mut state = vec![0.0; task.spec().state_dim()];
    let mut next = state.clone();
    task.reset(&mut rng, &mut state);
    for _ in 0..task.spec().horizon().min(10_000) {
        let action = rng.below(task.spec().actions());
        let step = task.step(&state, action, &mut rng, &mut next);
        if step.status != Status::Running {
            return step.reward < 0.0;
        }
        std::mem::swap(&mut state, &mut next);
    }
    false
}
