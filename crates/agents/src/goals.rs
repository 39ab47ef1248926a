use demoshape_core::{Dimension, Kind};
use demoshape_potentials::Metric;

use crate::Error;

/// Demonstrated states as goals that move with the clock: gₜ = demonstration\[t\].
///
/// The last state repeats once the demonstration has ended. Each episode follows the demonstration
/// that starts nearest to it, and the earliest of those, so list the best first.
#[derive(Clone, Debug)]
pub struct Goals {
    paths: Vec<Vec<f64>>,
    state_dim: usize,
    metric: Metric,
}

impl Goals {
    /// Goals along `paths`, each a demonstration's row-major states.
    ///
    /// The distance is `scale` times the Manhattan distance, in which a whole number counts in
    /// units, a real one in parts of its range, and the clock not at all.
    pub fn new(paths: Vec<Vec<f64>>, dimensions: &[Dimension], scale: f64) -> Result<Self, Error> {
        let state_dim = dimensions.len();
        if paths.is_empty() || state_dim == 0 || paths.iter().any(Vec::is_empty) {
            return Err(Error::EmptyDemonstration);
        }
        for path in &paths {
            Error::check_equal("values left over after the last state", 0, path.len() % state_dim)?;
        }
        let weight = |dimension: &Dimension| match dimension.kind {
            Kind::Integer | Kind::Label => scale,
            Kind::Real if dimension.high > dimension.low => {
                scale / (dimension.high - dimension.low)
            }
            Kind::Real | Kind::Clock => 0.0,
        };
        let metric = Metric::manhattan(&dimensions.iter().map(weight).collect::<Vec<_>>())?;
        Ok(Self { paths, state_dim, metric })
    }

    /// The demonstration that an episode follows from `start`.
    pub fn path_from(&self, start: &[f64]) -> usize {
        let distance = |&path: &usize| self.distance(start, self.goal(path, 0));
        (0..self.paths.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }

    /// The goal on `path` after `time` steps.
    #[inline]
    pub fn goal(&self, path: usize, time: usize) -> &[f64] {
        let path = &self.paths[path];
        &path[(time * self.state_dim).min(path.len() - self.state_dim)..][..self.state_dim]
    }

    /// d(s, g).
    #[inline]
    pub fn distance(&self, state: &[f64], goal: &[f64]) -> f64 {
        self.metric.distance(state, goal)
    }
}
