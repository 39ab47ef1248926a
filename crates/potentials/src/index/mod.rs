//! Exact nearest neighbours, found in single precision and confirmed in double.
//!
//! A [`frame`] turns states into `f32` coordinates with a known rounding error, and a [`tree`] of
//! boxes holds them. A [`search`] estimates the least distance. Where that is not enough, the
//! [`forest`] has it [`gather`] the few points that could be the nearest, and measures them in `f64`.

mod distinct;
mod forest;
mod frame;
mod gather;
mod measure;
mod points;
mod search;
mod split;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use forest::Forest;

use crate::{Covariance, Error, states};

/// An exact nearest-neighbour index under Euclidean distance.
#[derive(Clone, Debug)]
pub struct Index {
    forest: Forest,
}

/// The point nearest to a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its row among the caller's points: the first, if several are equally near.
    pub index: usize,
    /// The square of its distance from the query.
    pub squared_distance: f64,
}

impl Neighbour {
    const NONE: Self = Self { index: 0, squared_distance: f64::INFINITY };
}

impl Index {
    /// Indexes the row-major `points`, of `dim` values each.
    ///
    /// # Errors
    /// If there are none, or they are not whole rows of finite values.
    pub fn new(points: &[f64], dim: usize) -> Result<Self, Error> {
        Self::scaled(points, &vec![1.0; dim])
    }

    /// The index in which each dimension is divided by its entry in `scales`. An infinite scale
    /// leaves the dimension out.
    ///
    /// # Errors
    /// As [`Self::new`], or if a scale is not positive.
    pub fn scaled(points: &[f64], scales: &[f64]) -> Result<Self, Error> {
        let rows = (0..states::count_demonstrated(points, scales.len())? as u32).collect();
        // Zeroing what is left out makes repeats of the points that differ only there.
        let kept = |(&value, scale): (&f64, &f64)| if scale.is_finite() { value } else { 0.0 };
        let points: Vec<f64> = points.iter().zip(scales.iter().cycle()).map(kept).collect();
        let variances: Vec<f64> = scales
            .iter()
            .map(|&scale| if scale == f64::INFINITY { 1e200 } else { scale * scale.abs() })
            .collect();
        Ok(Self {
            forest: Forest::new(&points, scales.len(), &[rows], &Covariance::diagonal(&variances)?),
        })
    }

    /// The point nearest to `query`, found without allocating.
    /// A query that is not finite gets point 0, infinitely far away.
    ///
    /// # Panics
    /// If the query has another dimension than the points.
    pub fn nearest(&self, query: &[f64]) -> Neighbour {
        let mut estimate = [0.0];
        self.forest.estimate(query, f64::INFINITY, &mut estimate);
        self.forest.nearest(query, 0, estimate[0])
    }
}
