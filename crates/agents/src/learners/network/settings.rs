use crate::Error;

/// How a [`Network`](crate::Network) learns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NetworkSettings {
    /// The units in each of its two hidden layers.
    pub hidden: usize,
    /// The transitions in one update.
    pub batch: usize,
    /// Adam's step size.
    pub rate: f64,
    /// The discount γ, which shaping also takes.
    pub gamma: f64,
    /// The chance ε of beginning to hold a random action.
    pub epsilon: f64,
    /// Updates a step. The first 3,000 steps get more.
    pub replay: usize,
    /// How many states are remembered.
    pub replay_capacity: usize,
}

impl Default for NetworkSettings {
    fn default() -> Self {
        Self {
            hidden: 64,
            batch: 64,
            rate: 0.0015,
            gamma: 0.99,
            epsilon: 0.05,
            replay: 1,
            replay_capacity: 100_000,
        }
    }
}

impl NetworkSettings {
    /// Names the first setting that is out of its range.
    pub fn check(&self) -> Result<(), Error> {
        for (name, value, range, words) in [
            ("hidden", self.hidden as f64, 4.0..=4096.0, "from 4 to 4096"),
            ("batch", self.batch as f64, 1.0..=4096.0, "from 1 to 4096"),
            ("rate", self.rate, 1e-9..=1.0, "from 1e-9 to 1"),
            ("gamma", self.gamma, 0.0..=1.0, "from 0 to 1"),
            ("epsilon", self.epsilon, 0.0..=1.0, "from 0 to 1"),
            ("replay", self.replay as f64, 1.0..=1e4, "from 1 to 10000 for the network"),
            ("replay_capacity", self.replay_capacity as f64, 2.0..=1e12, "from 2 to 1e12"),
        ] {
            Error::check_setting(name, value, range.contains(&value), words)?;
        }
        Ok(())
    }
}
