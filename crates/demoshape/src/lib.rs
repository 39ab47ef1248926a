#![doc = include_str!("../README.md")]

pub use demoshape_agents as agents;
pub use demoshape_core::*;
pub use demoshape_demonstrations::{self as demonstrations, Demonstrations, load, record};
pub use demoshape_environments as environments;
pub use demoshape_experiments::{
    self as experiments, Config, Experiment, Monitor, Recipe, Task, fixed_potential,
};
pub use demoshape_potentials::{self as potentials, Potential};
