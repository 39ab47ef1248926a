//! Counting the steps and returns of many episodes.

use crate::{Agent, Environment, Runner};

/// What is reported as an episode's return.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Score {
    /// The sum of the task's rewards.
    Return,
    /// The number of steps, as on `paper-cartpole`.
    Length,
    /// Minus the number of steps, as on `mountaincar-sparse`, whose reward is the same for a slow
    /// drive as for a fast one.
    Haste,
}

impl Score {
    /// What a step with this reward adds.
    #[inline]
    pub fn of(self, reward: f64) -> f64 {
        match self {
            Self::Return => reward,
            Self::Length => 1.0,
            Self::Haste => -1.0,
        }
    }

    /// The mean score of `agent` over the runner's next `episodes` episodes.
    pub fn mean<E: Environment>(
        self,
        runner: &mut Runner<E>,
        agent: &mut dyn Agent,
        episodes: usize,
    ) -> f64 {
        let (end, mut total) = (runner.episodes() + episodes as u64, 0.0);
        while runner.episodes() < end {
            total += self.of(runner.step(agent).reward);
        }
        total / episodes as f64
    }
}

/// A count of play so far.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// The steps taken.
    pub steps: u64,
    /// The episodes that have ended.
    pub episodes: u64,
    /// The sum of their returns.
    pub returns: f64,
    /// The return so far of the episode under way.
    pub current: f64,
}

impl Tally {
    /// False if its last step had a NaN or an infinity in a state or the reward, which ends a run.
    #[inline]
    pub fn is_finite(&self) -> bool {
        !self.current.is_nan()
    }
}

impl<E: Environment> Runner<E> {
    /// Steps until `tally` has `steps` steps, or `episodes` episodes.
    #[inline(always)]
    pub fn run<A: Agent + ?Sized>(
        &mut self,
        agent: &mut A,
        score: Score,
        tally: &mut Tally,
        steps: u64,
        episodes: u64,
    ) {
        let mut count = *tally;
        while count.steps < steps && count.episodes < episodes && count.is_finite() {
            let transition = self.step(agent);
            count.steps += 1;
            let first = if transition.time == 0 { transition.state } else { &[] };
            let all = transition.reward + transition.next.iter().chain(first).sum::<f64>();
            count.current += if all.is_finite() { score.of(transition.reward) } else { f64::NAN };
            if transition.status.ends_episode() && count.is_finite() {
                count.episodes += 1;
                count.returns += std::mem::take(&mut count.current);
            }
        }
        *tally = count;
    }
}
