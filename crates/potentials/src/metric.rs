use crate::{Covariance, Error};

/// A distance between states.
#[derive(Clone, Debug, PartialEq)]
pub struct Metric(Form);

#[derive(Clone, Debug, PartialEq)]
enum Form {
    Manhattan(Vec<f64>),
    Euclidean,
    Mahalanobis(Covariance),
}

impl Metric {
    /// d(a, b) = Σ wₖ |aₖ − bₖ|. A weight of 0 leaves its dimension out.
    ///
    /// # Errors
    /// If a weight is negative or not finite.
    pub fn manhattan(weights: &[f64]) -> Result<Self, Error> {
        match weights.iter().position(|weight| !(0.0..f64::INFINITY).contains(weight)) {
            Some(dimension) => Err(Error::Weight { dimension, value: weights[dimension] }),
            None => Ok(Self(Form::Manhattan(weights.to_vec()))),
        }
    }

    /// d(a, b) = |a − b|.
    pub fn euclidean() -> Self {
        Self(Form::Euclidean)
    }

    /// d(a, b) = √((a − b)ᵀ Σ⁻¹ (a − b)).
    pub fn mahalanobis(covariance: &Covariance) -> Self {
        Self(Form::Mahalanobis(covariance.clone()))
    }

    /// d(a, b), for two states of the metric's dimension.
    #[inline]
    pub fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let differences = a.iter().zip(b).map(|(a, b)| a - b);
        match &self.0 {
            Form::Manhattan(weights) => {
                // A dimension that is left out may hold anything, and 0 × ∞ is NaN.
                differences
                    .zip(weights)
                    .map(|(x, &weight)| if weight > 0.0 { weight * x.abs() } else { 0.0 })
                    .sum()
            }
            Form::Euclidean => differences.map(|x| x * x).sum::<f64>().sqrt(),
            Form::Mahalanobis(covariance) => covariance.squared_distance(a, b).sqrt(),
        }
    }

    /// The dimension of the states that it fits, unless it fits all.
    pub(crate) fn dim(&self) -> Option<usize> {
        match &self.0 {
            Form::Manhattan(weights) => Some(weights.len()),
            Form::Euclidean => None,
            Form::Mahalanobis(covariance) => covariance.dim(),
        }
    }
}
