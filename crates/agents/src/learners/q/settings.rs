use serde::{Deserialize, Serialize};

use crate::Error;

/// How a [`QLearner`](crate::QLearner) learns.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The step size α, divided among the active features.
    pub alpha: f64,
    /// How fast α falls: after n visits it is α / (1 + `alpha_decay` · n)^¾. 0 keeps it constant,
    /// which never settles on a stochastic task.
    pub alpha_decay: f64,
    /// The discount γ, which shaping also takes.
    pub gamma: f64,
    /// The trace decay λ.
    pub lambda: f64,
    /// The chance ε of a random action.
    pub epsilon: f64,
    /// The constant that Q starts from.
    pub initial: f64,
    /// The share of each update that the other actions also take. It speeds up tiles, where a
    /// state's value matters more than the gaps between its actions.
    pub sharing: f64,
    /// One-step updates from remembered transitions, each step.
    pub replay: usize,
    /// How many transitions are remembered.
    pub replay_capacity: usize,
    /// Learn as D-Shape's authors do: fill the memory by a random walk, and update from it alone.
    pub replay_only: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            alpha: 0.5,
            alpha_decay: 0.0,
            gamma: 0.99,
            lambda: 0.0,
            epsilon: 0.1,
            initial: 0.0,
            sharing: 0.0,
            replay: 0,
            replay_capacity: 5_000,
            replay_only: false,
        }
    }
}

impl Settings {
    /// Names the first setting that is out of its range.
    pub fn check(&self) -> Result<(), Error> {
        let check = Error::check_setting;
        check("alpha", self.alpha, self.alpha > 0.0 && self.alpha <= 1.0, "over 0 and at most 1")?;
        for (name, value) in [
            ("alpha_decay", self.alpha_decay),
            ("gamma", self.gamma),
            ("lambda", self.lambda),
            ("epsilon", self.epsilon),
        ] {
            check(name, value, (0.0..=1.0).contains(&value), "from 0 to 1")?;
        }
        check(
            "sharing",
            self.sharing,
            (0.0..1.0).contains(&self.sharing),
            "at least 0 and under 1",
        )?;
        check("initial", self.initial, self.initial.abs() <= 1e12, "within ±1e12")?;
        check("replay", self.replay as f64, self.replay <= 10_000, "at most 10000")?;
        check(
            "replay",
            0.0,
            self.replay > 0 || !self.replay_only,
            "at least 1 with learner.replay_only",
        )?;
        check("replay_capacity", 0.0, self.replay_capacity > 0, "at least 1")
    }
}
