//! A new potential, compared with ours on the same learner and seeds, and then audited.

use std::collections::HashMap;
use std::error::Error;

use demoshape::potentials::state_action_potential;
use demoshape::{Config, Demonstrations, Experiment, Monitor, Potential, Recipe};

/// Φ(s, a) = the times that a was shown in s, less those of the action shown most there.
fn votes(demonstrations: &Demonstrations) -> impl Potential + use<> {
    let cell = |state: &[f64]| [state[0] as usize, state[1] as usize];
    let (states, actions) = demonstrations.pairs();
    let mut votes: HashMap<_, [f64; 4]> = HashMap::new();
    for (state, &action) in states.chunks(2).zip(actions) {
        votes.entry(cell(state)).or_default()[action] += 1.0;
    }
    state_action_potential(2, 4, move |state, action| {
        let votes = votes.get(&cell(state)).unwrap_or(&[0.0; 4]);
        votes[action] - votes.iter().copied().fold(0.0, f64::max)
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut config = Config::of_task("gridworld");
    config.set("methods", "guided,similarity,plain")?;
    config.set("task.maze", "0")?;
    config.set("steps", "100000")?;

    let mut experiment = Experiment::new(config)?;
    experiment.add("votes", Recipe::of_potential(votes(experiment.demonstrations())))?;
    println!("{}\n", experiment.compare(&Monitor::default())?.summary);

    let audited = experiment.audit("votes")?;
    println!("{audited}");
    assert!(audited.audit.preserves_optimal_policy);
    Ok(())
}
