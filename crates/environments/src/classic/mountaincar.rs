use demoshape_core::{Dimension, Rng, Spec, Step};

use super::{ROUNDING, deterministic_task};
use crate::{Demonstrator, Script};

const MIN_POSITION: f64 = -1.2;
const MAX_POSITION: f64 = 0.6;
const MAX_SPEED: f64 = 0.07;
const GOAL: f64 = 0.5;
const FORCE: f64 = 0.001;
const GRAVITY: f64 = 0.0025;
const LEFT: usize = 0;
const RIGHT: usize = 2;

/// Mountain Car: swing a weak car out of a valley.
///
/// | | |
/// |---|---|
/// | state | position, velocity |
/// | actions | 0 push left, 1 coast, 2 push right |
/// | reward | −1 a step; or, if [`sparse`](Self::sparse), 1 at the goal and else 0 |
/// | start | at rest, uniform from −0.6 to −0.4 |
/// | end | terminates at position 0.5; truncated after 200 steps |
#[derive(Clone, Debug)]
pub struct MountainCar {
    spec: Spec,
    step_reward: f64,
    goal_reward: f64,
}

impl MountainCar {
    /// Gymnasium's `MountainCar-v0`.
    pub fn new() -> Self {
        Self { spec: spec("mountaincar"), step_reward: -1.0, goal_reward: -1.0 }
    }

    /// The same car, rewarded only at the goal.
    pub fn sparse() -> Self {
        Self { spec: spec("mountaincar-sparse"), step_reward: 0.0, goal_reward: 1.0 }
    }

    /// A scripted player. The misleading one brakes every swing.
    pub fn demonstrator(&self, kind: Demonstrator) -> Script {
        match kind {
            Demonstrator::Good => Script::new(self.spec.horizon(), swing),
            Demonstrator::Noisy => Script::noisy(&self.spec, 0.3, swing),
            Demonstrator::Unfinished => Script::new(55, swing),
            Demonstrator::Misleading => {
                Script::new(self.spec.horizon(), |state| if state[1] > 0.0 { LEFT } else { RIGHT })
            }
        }
    }

    fn start(&self, rng: &mut Rng) -> [f64; 2] {
        [rng.uniform(-0.6, -0.4), 0.0]
    }

    fn is_start(&self, [position, velocity]: [f64; 2]) -> bool {
        // Speeds are small, so they get a finer allowance.
        (position + 0.5).abs() <= 0.1 + ROUNDING && velocity.abs() <= ROUNDING * FORCE
    }

    #[inline]
    fn advance(&self, [position, velocity]: [f64; 2], action: usize) -> ([f64; 2], Step) {
        let acceleration = [-FORCE, 0.0, FORCE][action] - GRAVITY * (3.0 * position).cos();
        let velocity = (velocity + acceleration).clamp(-MAX_SPEED, MAX_SPEED);
        let position = (position + velocity).clamp(MIN_POSITION, MAX_POSITION);
        let velocity = if position == MIN_POSITION && velocity < 0.0 { 0.0 } else { velocity };
        let arrived = position >= GOAL && velocity >= 0.0;
        let reward = if arrived { self.goal_reward } else { self.step_reward };
        ([position, velocity], Step::new(reward, arrived))
    }
}

deterministic_task!(MountainCar);

fn spec(name: &str) -> Spec {
    let position = Dimension::real("position", MIN_POSITION, MAX_POSITION);
    let velocity = Dimension::real("velocity", -MAX_SPEED, MAX_SPEED);
    Spec::new(name, vec![position, velocity], 3, 200).expect("the bounds are sound")
}

/// Pushes along the motion, but turns for the goal as soon as it has energy to spare.
fn swing(state: &[f64]) -> usize {
    // Pushing right conserves this energy. The crest is where the push just balances gravity.
    let energy = |x: f64, v: f64| v * v / 2.0 + GRAVITY / 3.0 * (3.0 * x).sin() - FORCE * x;
    let crest = energy((FORCE / GRAVITY).acos() / 3.0, 0.04);
    let (position, velocity) = (state[0], state[1]);
    let rightwards = if velocity == 0.0 { position < -0.48 } else { velocity > 0.0 };
    if rightwards || energy(position, velocity) > crest { RIGHT } else { LEFT }
}
