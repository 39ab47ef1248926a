//! Recorded episodes in memory. `demoshape-demonstrations` reads and writes them.

mod arrays;
mod episode;
mod fit;
mod flat;
mod invalid;
mod recording;
mod version1;

pub use arrays::Arrays;
pub use episode::{ContinuousActions, Episode};
pub use flat::{Flat, Mark, first_not_finite};
pub use invalid::Invalid;
pub use recording::Demonstrations;
pub use version1::Version1;
