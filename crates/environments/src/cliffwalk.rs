use demoshape_core::{Dimension, Environment, Model, Outcome, Rng, Spec, Step};

use crate::error::check_size;
use crate::{Demonstrator, Script, TaskError};

const LEFT: usize = 0;
const RIGHT: usize = 1;

/// Blind Cliffwalk: a chain in which one wrong action undoes all progress.
///
/// | | |
/// |---|---|
/// | state | the position, 1 to n |
/// | actions | 0 left, 1 right. Right leads on, except at n; every other action leads back to 1 |
/// | reward | 1 for left at n, else 0 |
/// | start | 1 |
/// | end | truncated after 4n steps, so the best return is 4 |
#[derive(Clone, Debug)]
pub struct Cliffwalk {
    spec: Spec,
    last: f64,
}

impl Cliffwalk {
    /// The longest chain.
    pub const MAX_SIZE: usize = 10_000;

    /// A chain of `size` states, from 2 to [`MAX_SIZE`](Self::MAX_SIZE).
    pub fn new(size: usize) -> Result<Self, TaskError> {
        check_size("a cliffwalk", size, 2..=Self::MAX_SIZE)?;
        let position = Dimension::integer("position", 1, size as i64);
        let spec = Spec::new("cliffwalk", vec![position], 2, 4 * size).expect("the size is sound");
        Ok(Self { spec, last: size as f64 })
    }

    /// A scripted player. The noisy one falls on half of its attempts, however long the chain, and
    /// the misleading one at every step.
    pub fn demonstrator(&self, kind: Demonstrator) -> Script {
        let last = self.last;
        let good = move |state: &[f64]| if state[0] == last { LEFT } else { RIGHT };
        match kind {
            Demonstrator::Good => Script::new(self.spec.horizon(), good),
            // Half of the random actions are wrong, and (1 − noise/2)ⁿ = ½.
            Demonstrator::Noisy => {
                Script::noisy(&self.spec, 2.0 * (1.0 - 0.5_f64.powf(1.0 / last)), good)
            }
            Demonstrator::Unfinished => Script::new(last as usize / 2, good),
            Demonstrator::Misleading => Script::new(last as usize, move |state| 1 - good(state)),
        }
    }

    /// The next position and the reward.
    #[inline]
    fn advance(&self, position: f64, action: usize) -> (f64, f64) {
        let at_end = position == self.last;
        let next = if action == RIGHT && !at_end { position + 1.0 } else { 1.0 };
        (next, f64::from(action == LEFT && at_end))
    }
}

impl Environment for Cliffwalk {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn reset(&mut self, _: &mut Rng, state: &mut [f64]) {
        state[0] = 1.0;
    }

    #[inline]
    fn step(&mut self, state: &[f64], action: usize, _: &mut Rng, next: &mut [f64]) -> Step {
        let reward;
        (next[0], reward) = self.advance(state[0], action);
        Step::new(reward, false)
    }

    fn model(&self) -> Option<&dyn Model> {
        Some(self)
    }
}

impl Model for Cliffwalk {
    fn outcomes(&self, state: &[f64], action: usize, visit: &mut dyn FnMut(Outcome<'_>)) {
        if crate::conformance::admits(&self.spec, state, action) {
            let (next, reward) = self.advance(state[0], action);
            visit(Outcome { probability: 1.0, next: &[next], reward, terminated: false });
        }
    }

    fn can_start(&self, state: &[f64]) -> bool {
        state == [1.0]
    }

    fn starts(&self) -> Option<Vec<(f64, Vec<f64>)>> {
        Some(vec![(1.0, vec![1.0])])
    }
}
