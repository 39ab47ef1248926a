//! The classic control tasks, with Gymnasium's dynamics.

mod acrobot;
mod cartpole;
mod mountaincar;

pub use acrobot::Acrobot;
pub use cartpole::CartPole;
pub use mountaincar::MountainCar;

/// How far a recorded first state may lie outside the range of starts.
const ROUNDING: f64 = 1e-3;

/// Implements `Default`, `Environment` and `Model` for a deterministic task from its `spec` field
/// and its methods `new`, `start`, `is_start` and `advance`.
macro_rules! deterministic_task {
    ($task:ty) => {
        impl Default for $task {
            fn default() -> Self {
                Self::new()
            }
        }

        impl demoshape_core::Environment for $task {
            fn spec(&self) -> &Spec {
                &self.spec
            }

            fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
                state.copy_from_slice(&self.start(rng));
            }

            #[inline]
            fn step(&mut self, from: &[f64], action: usize, _: &mut Rng, to: &mut [f64]) -> Step {
                let from = from.try_into().expect("the state fits the spec");
                let (next, step) = self.advance(from, action);
                to.copy_from_slice(&next);
                step
            }

            fn model(&self) -> Option<&dyn demoshape_core::Model> {
                Some(self)
            }
        }

        impl demoshape_core::Model for $task {
            fn outcomes(
                &self,
                state: &[f64],
                action: usize,
                visit: &mut dyn FnMut(demoshape_core::Outcome<'_>),
            ) {
                if crate::conformance::admits(&self.spec, state, action)
                    && let Ok(state) = state.try_into()
                {
                    let (next, Step { reward, status }) = self.advance(state, action);
                    let (next, terminated) = (&next, status.ends_episode());
                    visit(demoshape_core::Outcome { probability: 1.0, next, reward, terminated });
                }
            }

            fn can_start(&self, state: &[f64]) -> bool {
                state.try_into().is_ok_and(|state| self.is_start(state))
            }
        }
    };
}

use deterministic_task;
