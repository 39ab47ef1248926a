use std::array;
use std::f64::consts::PI;

use demoshape_core::{Dimension, Rng, Spec, Step};

use super::{ROUNDING, deterministic_task};
use crate::{Demonstrator, Script};

const GRAVITY: f64 = 9.8;
const TIME_STEP: f64 = 0.2;
const MAX_SPEEDS: [f64; 2] = [4.0 * PI, 9.0 * PI];
const START_SPREAD: f64 = 0.1;

/// Acrobot: swing the tip of a two-link pendulum up, with a motor only at its elbow.
///
/// | | |
/// |---|---|
/// | state | cos θ₁, sin θ₁, cos θ₂, sin θ₂, and the angular velocities ω₁, ω₂ |
/// | actions | a torque of 0: −1, 1: none, 2: +1 |
/// | reward | −1 a step, and 0 for the step that reaches the height |
/// | start | angles and velocities uniform in ±0.1 |
/// | end | terminates with the tip a link above the pivot; truncated after 500 steps |
#[derive(Clone, Debug)]
pub struct Acrobot {
    spec: Spec,
}

impl Acrobot {
    /// Gymnasium's `Acrobot-v1`.
    pub fn new() -> Self {
        let names = ["cos 1", "sin 1", "cos 2", "sin 2", "velocity 1", "velocity 2"];
        let bounds = [1.0, 1.0, 1.0, 1.0, MAX_SPEEDS[0], MAX_SPEEDS[1]];
        let dimensions =
            array::from_fn::<_, 6, _>(|i| Dimension::real(names[i], -bounds[i], bounds[i]));
        Self { spec: Spec::new("acrobot", dimensions.into(), 3, 500).expect("it is sound") }
    }

    /// A scripted player. The misleading one damps the swing.
    pub fn demonstrator(&self, kind: Demonstrator) -> Script {
        match kind {
            Demonstrator::Good => Script::new(self.spec.horizon(), pump),
            Demonstrator::Noisy => Script::noisy(&self.spec, 0.4, pump),
            Demonstrator::Unfinished => Script::new(40, pump),
            Demonstrator::Misleading => Script::new(self.spec.horizon(), |s| torque(-s[5])),
        }
    }

    fn start(&self, rng: &mut Rng) -> [f64; 6] {
        let hanging = [1.0, 0.0, 1.0, 0.0, 0.0, 0.0];
        moved(hanging, array::from_fn(|_| rng.uniform(-START_SPREAD, START_SPREAD)), 1.0)
    }

    fn is_start(&self, [cos1, sin1, cos2, sin2, spin1, spin2]: [f64; 6]) -> bool {
        let values = [sin1.atan2(cos1), sin2.atan2(cos2), spin1, spin2];
        values.iter().all(|value| value.abs() <= START_SPREAD + ROUNDING)
    }

    /// One Runge–Kutta step.
    #[inline]
    fn advance(&self, state: [f64; 6], action: usize) -> ([f64; 6], Step) {
        let torque = [-1.0, 0.0, 1.0][action];
        let k1 = rates(state, torque);
        let k2 = rates(moved(state, k1, TIME_STEP / 2.0), torque);
        let k3 = rates(moved(state, k2, TIME_STEP / 2.0), torque);
        let k4 = rates(moved(state, k3, TIME_STEP), torque);
        let sum = array::from_fn(|i| k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        let mut next = moved(state, sum, TIME_STEP / 6.0);
        for (speed, limit) in next[4..].iter_mut().zip(MAX_SPEEDS) {
            *speed = speed.clamp(-limit, limit);
        }
        let [cos1, sin1, cos2, sin2, ..] = next;
        let high = -cos1 - (cos1 * cos2 - sin1 * sin2) > 1.0;
        (next, Step::new(if high { 0.0 } else { -1.0 }, high))
    }
}

deterministic_task!(Acrobot);

/// The rates of change of θ₁, θ₂, ω₁ and ω₂, as in Sutton and Barto (1998), for links of unit mass,
/// length and moment of inertia.
#[inline]
fn rates([cos1, sin1, cos2, sin2, spin1, spin2]: [f64; 6], torque: f64) -> [f64; 4] {
    let d1 = 3.5 + cos2;
    let d2 = 1.25 + 0.5 * cos2;
    let phi2 = 0.5 * GRAVITY * (sin1 * cos2 + cos1 * sin2);
    let phi1 = -(0.5 * spin2 + spin1) * spin2 * sin2 + 1.5 * GRAVITY * sin1 + phi2;
    let acceleration2 =
        (torque + d2 / d1 * phi1 - 0.5 * spin1 * spin1 * sin2 - phi2) / (1.25 - d2 * d2 / d1);
    [spin1, spin2, -(d2 * acceleration2 + phi1) / d1, acceleration2]
}

/// `state` after `time` at constant `rates`. Rotating the cosines and sines needs no angles, so the
/// observation is the whole state.
#[inline]
fn moved(state: [f64; 6], rates: [f64; 4], time: f64) -> [f64; 6] {
    let [(cos1, sin1), (cos2, sin2)] = array::from_fn(|link| {
        let (cos, sin) = (state[2 * link], state[2 * link + 1]);
        let (turn_sin, turn_cos) = (time * rates[link]).sin_cos();
        (cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin)
    });
    [cos1, sin1, cos2, sin2, state[4] + time * rates[2], state[5] + time * rates[3]]
}

fn torque(direction: f64) -> usize {
    if direction > 0.0 { 2 } else { 0 }
}

/// Drives the elbow along its own motion and against the upper link's, the more so when straight.
fn pump(state: &[f64]) -> usize {
    torque(state[5] - (2.0 + state[2]) * state[4])
}
