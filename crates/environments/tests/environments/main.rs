//! The tasks, their demonstrators and the exact solver, through the public API.

mod classic;
mod conformance;
mod demonstrators;
mod gridworld;
mod mdp;
mod solver;

use demoshape_core::Model;

/// The probability, next state, reward and termination of everything that can follow an action.
fn outcomes(model: &dyn Model, state: &[f64], action: usize) -> Vec<(f64, Vec<f64>, f64, bool)> {
    let mut all = Vec::new();
    model.outcomes(state, action, &mut |each| {
        all.push((each.probability, each.next.to_vec(), each.reward, each.terminated));
    });
    all
}
