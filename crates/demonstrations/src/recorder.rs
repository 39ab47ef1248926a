//! Recording any agent.

use demoshape_core::demonstrations::Flat;
use demoshape_core::{Agent, Environment, Runner, Status, Transition};

use crate::error::invalid;
use crate::{Demonstrations, Result};

/// Collects transitions into demonstrations.
#[derive(Clone, Debug)]
pub struct Recorder {
    flat: Flat,
    /// The seed of the episode under way, if there is one. An episode that is joined after its
    /// first step does not replay from its seed, and so has none.
    under_way: Option<Option<u64>>,
}

impl Recorder {
    /// An empty recording of states with `state_dim` values.
    pub fn new(state_dim: usize) -> Self {
        Self { flat: Flat::new(state_dim), under_way: None }
    }

    /// Adds a step. `episode_seed` is [`Runner::episode_seed`], asked before the step was taken.
    pub fn push(&mut self, transition: &Transition<'_>, episode_seed: u64) {
        if transition.time == 0 {
            self.close(Status::Truncated);
        }
        if self.under_way.is_none() {
            self.under_way = Some((transition.time == 0).then_some(episode_seed));
            self.flat.states.extend_from_slice(transition.state);
        }
        self.flat.states.extend_from_slice(transition.next);
        self.flat.actions.push(transition.action);
        self.flat.rewards.push(transition.reward);
        if transition.status.ends_episode() {
            self.close(transition.status);
        }
    }

    /// What was recorded. An unfinished episode is kept as truncated.
    pub fn finish(mut self) -> Result<Demonstrations> {
        self.close(Status::Truncated);
        Ok(self.flat.try_into()?)
    }

    fn close(&mut self, end: Status) {
        if let Some(seed) = self.under_way.take() {
            self.flat.close(Some(end), seed);
        }
    }
}

/// The most bytes of numbers in a recording. As CSV they take up to four times as many.
const MOST_BYTES: usize = 1_000_000_000;
/// So many episodes show how large the rest will be.
const FORECAST: usize = 200;

/// Records the next `episodes` episodes of `agent`. If they would take over 1 GB, it stops as soon
/// as the first of them show that.
pub fn record<E: Environment>(
    runner: &mut Runner<E>,
    agent: &mut dyn Agent,
    episodes: usize,
) -> Result<Demonstrations> {
    let mut recorder = Recorder::new(runner.environment().spec().state_dim());
    while recorder.flat.marks.len() < episodes {
        let seed = runner.episode_seed();
        recorder.push(&runner.step(agent), seed);
        let Flat { states, actions, rewards, marks, .. } = &recorder.flat;
        let bytes = 8 * (states.len() + actions.len() + rewards.len());
        let each = bytes / (marks.len() + 1);
        let is_foreseen = marks.len() == FORECAST && each.saturating_mul(episodes) > MOST_BYTES;
        if is_foreseen || bytes > MOST_BYTES {
            return Err(invalid!("{episodes} episodes would take over the limit of 1 GB")
                .help(format!("record fewer: about {} fit", MOST_BYTES / each / 10 * 9)));
        }
    }
    recorder.finish()
}
