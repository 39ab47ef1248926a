use demoshape_core::{Dimension, Rng, Spec, Step};

use super::{ROUNDING, deterministic_task};
use crate::{Demonstrator, Script};

const GRAVITY: f64 = 9.8;
const POLE_MASS: f64 = 0.1;
const TOTAL_MASS: f64 = 1.1;
const HALF_LENGTH: f64 = 0.5;
const FORCE: f64 = 10.0;
const TIME_STEP: f64 = 0.02;
const MAX_POSITION: f64 = 2.4;
const MAX_ANGLE: f64 = 12.0_f64.to_radians();
const PAPER_MAX_SPEED: f64 = 6.0;

/// Cart Pole: keep a pole upright by pushing the cart that it stands on.
///
/// | | [`new`](Self::new) | [`paper`](Self::paper) |
/// |---|---|---|
/// | state | position, velocity, angle, angular velocity | the same, with velocities clipped to ±6 |
/// | actions | 0 push left, 1 push right | the same |
/// | reward | 1 a step | −1 on failure, else 0 |
/// | start | each value uniform in ±0.05 | all zeros |
/// | end | fails past 2.4 m or 12°; truncated after 500 steps | truncated after 1,000 |
///
/// The bounds of the spec are the ranges worth telling apart. States may pass them.
#[derive(Clone, Debug)]
pub struct CartPole {
    spec: Spec,
    paper: bool,
}

impl CartPole {
    /// Gymnasium's `CartPole-v1`.
    pub fn new() -> Self {
        Self { spec: spec("cartpole", [MAX_POSITION, 3.0, 0.2095, 3.5], 500), paper: false }
    }

    /// The protocol of Brys et al. (2015).
    pub fn paper() -> Self {
        let bounds = [MAX_POSITION, PAPER_MAX_SPEED, MAX_ANGLE, PAPER_MAX_SPEED];
        Self { spec: spec("paper-cartpole", bounds, 1_000), paper: true }
    }

    /// A scripted player. The unfinished one stops after 20 steps, and the misleading one topples
    /// the pole.
    pub fn demonstrator(&self, kind: Demonstrator) -> Script {
        match kind {
            Demonstrator::Good => Script::new(self.spec.horizon(), balance),
            Demonstrator::Noisy => Script::noisy(&self.spec, 0.5, balance),
            Demonstrator::Unfinished => Script::new(20, balance),
            Demonstrator::Misleading => Script::new(self.spec.horizon(), |s| 1 - balance(s)),
        }
    }

    fn start_spread(&self) -> f64 {
        if self.paper { 0.0 } else { 0.05 }
    }

    fn start(&self, rng: &mut Rng) -> [f64; 4] {
        std::array::from_fn(|_| rng.uniform(-self.start_spread(), self.start_spread()))
    }

    fn is_start(&self, state: [f64; 4]) -> bool {
        state.iter().all(|value| value.abs() <= self.start_spread() + ROUNDING)
    }

    /// One Euler step of the equations of Barto, Sutton and Anderson (1983).
    #[inline]
    fn advance(&self, [x, velocity, angle, spin]: [f64; 4], action: usize) -> ([f64; 4], Step) {
        const SHARE: f64 = POLE_MASS / TOTAL_MASS;
        let (sin, cos) = sin_cos(angle);
        // The division is kept clear of the action, so that it runs while the agent chooses.
        let mobility = 1.0 / (HALF_LENGTH * 4.0 / 3.0 - HALF_LENGTH * SHARE * cos * cos);
        let push = [-FORCE / TOTAL_MASS, FORCE / TOTAL_MASS][action]
            + SHARE * HALF_LENGTH * spin * spin * sin;
        let angular_acceleration = (GRAVITY * sin - cos * push) * mobility;
        let acceleration = push - SHARE * HALF_LENGTH * cos * angular_acceleration;

        let (x, angle) = (x + TIME_STEP * velocity, angle + TIME_STEP * spin);
        let velocity = velocity + TIME_STEP * acceleration;
        let spin = spin + TIME_STEP * angular_acceleration;
        let failed = x.abs() > MAX_POSITION || angle.abs() > MAX_ANGLE;
        if self.paper {
            let clip = |speed: f64| speed.clamp(-PAPER_MAX_SPEED, PAPER_MAX_SPEED);
            let reward = if failed { -1.0 } else { 0.0 };
            ([x, clip(velocity), angle, clip(spin)], Step::new(reward, failed))
        } else {
            ([x, velocity, angle, spin], Step::new(1.0, failed))
        }
    }
}

deterministic_task!(CartPole);

fn spec(name: &str, bounds: [f64; 4], horizon: usize) -> Spec {
    let names = ["position", "velocity", "angle", "angular velocity"];
    let dimensions = names.iter().zip(bounds).map(|(&name, b)| Dimension::real(name, -b, b));
    Spec::new(name, dimensions.collect(), 2, horizon).expect("the bounds are sound")
}

/// The Taylor series is within 1e-14 wherever the pole still stands, and much quicker.
#[inline]
fn sin_cos(x: f64) -> (f64, f64) {
    if x.abs() > 0.25 {
        return x.sin_cos();
    }
    let x2 = x * x;
    let x4 = x2 * x2;
    let cubic = |c: [f64; 4]| (c[0] + c[1] * x2) + x4 * (c[2] + c[3] * x2);
    let sin = x + x * x2 * cubic([-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5_040.0, 1.0 / 362_880.0]);
    let cos = cubic([1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0, -1.0 / 3_628_800.0]);
    (sin, (1.0 - 0.5 * x2) + x4 * cos)
}

/// Leans the pole a little towards the middle of the track, and pushes the way that it falls.
fn balance(state: &[f64]) -> usize {
    let lean = (-0.03 * state[0] - 0.06 * state[1]).clamp(-0.05, 0.05);
    usize::from(state[2] - lean + 0.25 * state[3] > 0.0)
}
