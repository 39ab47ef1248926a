//! Recording any agent.

use demoshape_core::demonstrations::Flat;
use demoshape_core::{Agent, Environment, Runner, Status, Transition};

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

/// Records the next `episodes` episodes of `agent`.
pub fn record<E: Environment>(
    runner: &mut Runner<E>,
    agent: &mut dyn Agent,
    episodes: usize,
) -> Result<Demonstrations> {
    let mut recorder = Recorder::new(runner.environment().spec().state_dim());
    while recorder.flat.marks.len() < episodes {
        let seed = runner.episode_seed();
        recorder.push(&runner.step(agent), seed);
        let Flat { states, actions, rewards, .. } = &recorder.flat;
        let values = states.len() + actions.len() + rewards.len();
        crate::files::check_size(8 * values as u64, crate::MAX_BYTES)?;
    }
    recorder.finish()
}
