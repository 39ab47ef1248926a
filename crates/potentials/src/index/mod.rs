use crate::{Covariance, Error, states};

/// An exact nearest-neighbour index under Euclidean distance.
#[derive(Clone, Debug)]
pub struct Index {
    points: Vec<f64>,
    dim: usize,
    covariance: Covariance,
}

/// The point nearest to a query.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Neighbour {
    /// Its row among the caller's points: the first, if several are equally near.
    pub index: usize,
    /// The square of its distance from the query.
    pub squared_distance: f64,
}

impl Index {
    /// Indexes the row-major `points`, of `dim` values each.
    ///
    /// # Errors
    /// If there are none, or they are not whole rows of finite values.
    pub fn new(points: &[f64], dim: usize) -> Result<Self, Error> {
        states::count_demonstrated(points, dim)?;
        Ok(Self::whitened(points.to_vec(), dim, &Covariance::scalar(1.0)?))
    }

    pub(crate) fn whitened(points: Vec<f64>, dim: usize, covariance: &Covariance) -> Self {
        Self { points, dim, covariance: covariance.clone() }
    }

    /// The point nearest to `query`, which has `dim` values.
    /// A query that is not finite gets point 0, infinitely far away.
    pub fn nearest(&self, query: &[f64]) -> Neighbour {
        let mut best = Neighbour { index: 0, squared_distance: f64::INFINITY };
        for (index, point) in self.points.chunks(self.dim).enumerate() {
            let squared_distance = self.covariance.squared_distance(query, point);
            if squared_distance < best.squared_distance {
                best = Neighbour { index, squared_distance };
            }
        }
        best
    }
}
