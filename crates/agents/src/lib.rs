#![doc = include_str!("../README.md")]

mod error;
mod learner;
mod learners;
mod method;
mod methods;
mod snapshot;
mod trainee;

pub use demoshape_neural::{Input, Term};
pub use error::{Error, Fault};
pub use learner::{Factory, Learner, Prior};
pub use learners::*;
pub use method::{Bonus, Method, Recipe, Shaping};
pub use methods::*;
pub use snapshot::{Element, Snapshot};
pub use trainee::{Greedy, Trainee};
