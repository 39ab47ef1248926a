#![doc = include_str!("../README.md")]

mod d_shape;
mod error;
mod features;
mod goals;
mod guided;
mod hat;
mod imitation;
mod learner;
mod shaped;

pub use d_shape::{DShape, Variant};
pub use error::Error;
pub use features::{Features, Table, Tiles, bounded};
pub use goals::Goals;
pub use guided::{Demonstrated, Guide, Guided, Part};
pub use hat::{ExtraAction, Reuse};
pub use imitation::Imitation;
pub use learner::{Learner, Prior, QLearner, Settings, Snapshot};
pub use shaped::{Bonus, GoalBonus, Shaped, StateShaping};
