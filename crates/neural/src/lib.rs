#![doc = include_str!("../README.md")]

mod classifier;
mod export;
mod inputs;
mod matrix;
mod perceptron;
#[cfg(test)]
mod tests;
mod training;

pub use classifier::Classifier;
pub use export::{Input, Term};
pub use inputs::{FAR, Inputs, Spread};
pub use matrix::Matrix;
pub use perceptron::{Pass, Perceptron, Single};
pub use training::Training;
