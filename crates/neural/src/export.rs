//! Networks as plain numbers, so that an agent can act without demoshape.

use serde::Serialize;

use crate::inputs::{FAR, LABEL, Reading};
use crate::perceptron::EPSILON;
use crate::{Inputs, Perceptron};

/// One network. An agent's values are the sum of its terms.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Term {
    /// How each value of a state becomes inputs, in order.
    pub inputs: Vec<Input>,
    /// Each layer's weights: a row for each input, and then a row of biases. All layers but the last
    /// are followed by layer normalisation, with no weights of its own, and then ReLU.
    pub layers: Vec<Vec<Vec<f32>>>,
    /// What layer normalisation adds to the variance.
    pub epsilon: f32,
    /// Whether the last layer is followed by a softmax.
    pub softmax: bool,
    /// What the result is multiplied by.
    pub factor: f64,
}

/// What a network makes of one value x of a state.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase", tag = "kind")]
#[allow(missing_docs, reason = "each variant's formula names its fields")]
pub enum Input {
    /// One input: (x − centre) · gain, cut off at ±limit.
    Number { centre: f64, gain: f64, limit: f64 },
    /// `count` inputs: `on` at (x − first) mod count, and 0 elsewhere.
    Label { first: f64, count: usize, on: f32 },
}

impl Term {
    /// `factor` times what `perceptron` makes of `inputs`.
    pub fn new(inputs: &Inputs, perceptron: &Perceptron, softmax: bool, factor: f64) -> Self {
        let input = |&Reading { labels, centre, gain, .. }| match labels {
            None => Input::Number { centre, gain, limit: FAR },
            Some(count) => Input::Label { first: centre, count, on: LABEL },
        };
        let layers = perceptron.layers.iter().zip(&perceptron.sizes[1..]);
        Self {
            inputs: inputs.readings.iter().map(input).collect(),
            layers: layers
                .map(|(layer, &units)| Vec::from_fn(layer.rows, |row| layer[row][..units].to_vec()))
                .collect(),
            epsilon: EPSILON,
            softmax,
            factor,
        }
    }
}
