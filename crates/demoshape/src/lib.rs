#![doc = include_str!("../README.md")]

pub use demoshape_agents::{self as agents, Greedy, Recipe};
pub use demoshape_audit as audit;
pub use demoshape_core::*;
pub use demoshape_demonstrations::{self as demonstrations, Demonstrations, load, record};
pub use demoshape_environments as environments;
pub use demoshape_experiments::{Config, Experiment, Monitor, Task, fixed_potential};
pub use demoshape_potentials::{self as potentials, Potential};

/// Comparisons over many seeds, and what is made of them.
pub mod experiments {
    pub use demoshape_experiments::*;
    #[cfg(feature = "report")]
    pub use {demoshape_papers as reproduce, demoshape_report as report};
}
