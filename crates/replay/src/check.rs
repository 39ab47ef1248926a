//! Finding what is silently wrong with a recording, and repairing what a replay proves.

use demoshape_core::demonstrations::Invalid;
use demoshape_core::{Demonstrations, Environment, Episode, Rng, Status};

use crate::dynamics::Dynamics;
use crate::finding::{Code, Finding};
use crate::tally::Tally;
use crate::{one_hot, seeds, signs, space, walk};

/// Checks and repairs demonstrations. It returns how they were replayed, or why they were not.
pub fn check(
    all: &mut Demonstrations,
    task: Option<&mut dyn Environment>,
    findings: &mut Vec<Finding>,
) -> Result<String, Invalid> {
    let spec = task.as_ref().map(|task| task.spec().clone());
    let (replayed, replay) = match task {
        Some(task) => {
            findings.extend(one_hot::decode(all, task.spec())?);
            all.check_fits(task.spec())?;
            replay(all, task, findings)?
        }
        None => (false, "not replayed, since no task was given".into()),
    };
    if !replayed && all.episodes().all(|episode| episode.seed.is_none()) {
        let keeps_time = spec.as_ref().is_some_and(|spec| signs::keeps_time(all, spec));
        if !keeps_time && signs::could_be_pairs(all, spec.as_ref()) && signs::looks_shuffled(all) {
            *all = signs::as_pairs(all)?;
        }
        findings.extend(signs::unmarked_episodes(all, spec.as_ref()));
        findings.extend(signs::time_limits(all, spec.as_ref()));
    }
    if !all.is_ordered() {
        let message =
            "the rows are no trajectory, so only methods that use single pairs can use them";
        findings.push(Finding::noted(Code::UnorderedPairs, message));
    }
    Ok(replay)
}

/// Replays and repairs. It returns whether the task could replay anything, and how.
fn replay(
    all: &mut Demonstrations,
    task: &mut dyn Environment,
    findings: &mut Vec<Finding>,
) -> Result<(bool, String), Invalid> {
    let spec = task.spec().clone();
    let name = spec.name();
    let joined;
    let (tally, how) = if let Some(model) = task.model() {
        let dynamics = Dynamics::new(model, &spec, all.states());
        joined = walk::rejoin(all, &dynamics, &spec)?;
        let whole = joined.as_ref().unwrap_or(all);
        let as_is = walk::walk(whole, &dynamics, &spec, false);
        let moved = walk::looks_shifted(whole, &dynamics)
            .then(|| walk::walk(whole, &dynamics, &spec, true))
            .filter(|moved| moved.is_trusted() && moved.misses <= as_is.misses);
        let splits = all.episodes().len() - whole.episodes().len();
        (Tally { splits, ..moved.unwrap_or(as_is) }, format!("replayed row by row in {name}"))
    } else {
        (seeds::rerun(all, task), format!("replayed from each episode's seed in {name}"))
    };
    if tally.steps == 0 && task.model().is_none() {
        findings.extend(space::foreign_states(all, task));
        let why = format!(
            "cannot be replayed: {name} cannot be set to a given state, \
             and no episode has actions and a seed that gives its first state"
        );
        return Ok((false, why));
    }

    if !tally.is_trusted() {
        if signs::looks_shuffled(all) || signs::looks_sorted(all) {
            *all = signs::as_pairs(all)?;
        } else {
            findings.extend(tally.wrong_dynamics(&spec));
            findings.extend(space::foreign_states(all, task));
        }
        return Ok((true, how));
    }
    findings.extend(tally.repairs(&spec));
    findings.extend(tally.wrong_dynamics(&spec));
    if all.is_ordered() && never_succeeds(&tally, task) {
        let message = format!("no episode reaches the goal of {name}");
        findings.push(Finding::noted(Code::NeverSucceeds, message));
    }
    let is_foreign = tally.foreign_rewards > 0;
    let episodes = tally.episodes.into_iter();
    *all = all.with_episodes(
        episodes.map(|it| Episode { rewards: it.rewards.filter(|_| !is_foreign), ..it }),
    )?;
    Ok((true, how))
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
