//! One suite of checks that any [`Environment`] can run.

use demoshape_core::{Environment, Kind, Model, Policy, Rng, Runner, Spec, Status, Transition};

const SEEDS: u64 = 8;
const STEPS: usize = 1_000;

/// The first rule that an environment was seen to break.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{task}, seed {seed}, step {step}: {fault}")]
pub struct Violation {
    /// The task's name.
    pub task: String,
    /// The seed of the [`Runner`].
    pub seed: u64,
    /// The steps of that run before the fault.
    pub step: usize,
    /// What was wrong.
    pub fault: String,
}

/// Plays 8,000 random steps twice over, and checks that:
///
/// - a seed fixes what happens, whatever was played before;
/// - states and rewards are finite;
/// - whole-number dimensions are whole and within their bounds, and a clock counts the steps;
/// - the model, if there is one, allows each start and step, with probabilities that sum to 1.
pub fn check(environment: &mut dyn Environment) -> Result<(), Violation> {
    let spec = environment.spec().clone();
    let mut random = Policy(|_: &[f64], rng: &mut Rng| rng.below(spec.actions()));
    for seed in 0..SEEDS {
        let violation = |step, fault| Violation { task: spec.name().into(), seed, step, fault };
        let mut runner = Runner::new(&mut *environment, seed);
        let played: Vec<_> = (0..STEPS).map(|_| Played::from(runner.step(&mut random))).collect();

        let mut runner = Runner::new(&mut *environment, seed);
        for (index, step) in played.iter().enumerate() {
            step.check_values(&spec).map_err(|fault| violation(index, fault))?;
            if let Some(model) = runner.environment().model() {
                step.check_model(model).map_err(|fault| violation(index, fault))?;
            }
            let again = Played::from(runner.step(&mut random));
            if again != *step {
                return Err(violation(index, format!("one seed gave {step:?}, then {again:?}")));
            }
        }
    }
    Ok(())
}

/// Whether `state` and `action` fit `spec`. A real value may pass its bounds.
pub(crate) fn admits(spec: &Spec, state: &[f64], action: usize) -> bool {
    action < spec.actions()
        && state.len() == spec.state_dim()
        && spec.dimensions().iter().zip(state).all(|(dimension, &value)| match dimension.kind {
            Kind::Real => value.is_finite(),
            _ => (dimension.low..=dimension.high).contains(&value) && value == value as i64 as f64,
        })
}

#[derive(Debug, PartialEq)]
struct Played {
    state: Vec<f64>,
    action: usize,
    reward: f64,
    next: Vec<f64>,
    status: Status,
    time: usize,
}

impl From<Transition<'_>> for Played {
    fn from(Transition { state, action, reward, next, status, time }: Transition<'_>) -> Self {
        Self { state: state.into(), action, reward, next: next.into(), status, time }
    }
}

impl Played {
    fn check_values(&self, spec: &Spec) -> Result<(), String> {
        for (state, time) in [(&self.state, self.time), (&self.next, self.time + 1)] {
            if !admits(spec, state, self.action) {
                return Err(format!(
                    "the state {state:?} is not finite, or not whole and in bounds where it must be"
                ));
            }
            let mut values = spec.dimensions().iter().zip(state);
            if values.any(|(each, &value)| each.kind == Kind::Clock && value != time as f64) {
                return Err(format!("the clock of {state:?} is wrong after {time} steps"));
            }
        }
        if !self.reward.is_finite() {
            return Err(format!("the reward is {}", self.reward));
        }
        Ok(())
    }

    fn check_model(&self, model: &dyn Model) -> Result<(), String> {
        if self.time == 0 {
            let listed = model.starts().is_none_or(|all| all.iter().any(|s| s.1 == self.state));
            if !listed || !model.can_start(&self.state) {
                return Err(format!("the model cannot start in {:?}", self.state));
            }
        }
        let near = |a: f64, b: f64| (a - b).abs() <= 1e-9 * (1.0 + a.abs());
        let (mut total, mut allowed) = (0.0, false);
        model.outcomes(&self.state, self.action, &mut |outcome| {
            total += outcome.probability;
            allowed |= outcome.probability > 0.0
                && outcome.next.len() == self.next.len()
                && outcome.next.iter().zip(&self.next).all(|(&a, &b)| near(a, b))
                && near(outcome.reward, self.reward)
                && outcome.terminated == (self.status == Status::Terminated);
        });
        if !allowed {
            return Err(format!("the model does not allow {self:?}"));
        }
        if !near(total, 1.0) {
            return Err(format!("the model's probabilities sum to {total} in {:?}", self.state));
        }
        Ok(())
    }
}
