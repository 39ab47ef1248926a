//! Replaying from each episode's seed, for a task whose states do not fix what follows.

use demoshape_core::{Demonstrations, Environment, Rng, Status};

use crate::dynamics::{is_near, same_reward};
use crate::rounding::rounding;
use crate::tally::Tally;

/// Replays the episodes that have actions, and a seed that gives their first state.
pub(crate) fn rerun<'a>(
    demonstrations: &'a Demonstrations,
    task: &mut dyn Environment,
) -> Tally<'a> {
    let state_dim = demonstrations.state_dim();
    let mut tolerance = rounding(task.spec(), demonstrations.states());
    tolerance.iter_mut().for_each(|error| *error *= 2.0);
    let (mut state, mut next) = (vec![0.0; state_dim], vec![0.0; state_dim]);
    let mut tally = Tally::default();
    for (index, mut episode) in demonstrations.episodes().enumerate() {
        let mut terminated = None;
        if let (Some(seed), Some(actions)) = (episode.seed, episode.actions) {
            let mut rng = Rng::new(seed);
            let mut recorded = episode.states.chunks(state_dim);
            let mut agrees =
                |state: &[f64]| recorded.next().is_none_or(|r| is_near(r, state, &tolerance));
            task.reset(&mut rng, &mut state);
            // Another first state means a seed for another generator, which proves nothing.
            let actions = if agrees(&state) { actions } else { &[] };
            tally.steps += actions.len();
            for (step, &action) in actions.iter().enumerate() {
                let result = task.step(&state, action, &mut rng, &mut next);
                std::mem::swap(&mut state, &mut next);
                if !agrees(&state) {
                    // Nothing after a wrong turn can follow.
                    (step..actions.len()).for_each(|step| tally.miss(index, step));
                    terminated = None;
                    break;
                }
                let reward = episode.rewards.map_or(result.reward, |rewards| rewards[step]);
                tally.foreign_rewards += usize::from(!same_reward(reward, result.reward));
                terminated = Some(result.status == Status::Terminated);
                if result.status.ends_episode() {
                    tally.rows_after_end += actions.len() - step - 1;
                    episode = episode.cut(step + 1, state_dim);
                    break;
                }
            }
        }
        tally.close(episode, terminated);
    }
    tally
}
