//! The small neural network that the `network` learner and `guided`'s clone are made of.
//!
//! A batch lies along the lanes of the vectors: a row is one unit, and a column one example. So
//! nothing is ever summed across lanes.

mod classifier;
mod export;
mod inputs;
mod matrix;
mod perceptron;
#[cfg(test)]
mod tests;
mod training;

pub(crate) use classifier::Classifier;
pub use export::{Input, Term};
pub(crate) use inputs::{FAR, Inputs, Spread};
pub(crate) use matrix::Matrix;
pub(crate) use perceptron::{Pass, Perceptron};
pub(crate) use training::Training;
