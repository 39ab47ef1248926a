use crate::{Error, Metric, Potential, states};

/// D-Shape's state potential φ(\[s, g\]) = −d(s, g), on a state followed by its goal
/// (Wang, Warnell and Stone 2023).
#[derive(Clone, Debug, PartialEq)]
pub struct GoalDistance {
    metric: Metric,
    goal_dim: usize,
}

impl GoalDistance {
    /// The potential for states and goals of `goal_dim` values each, so twice that in all.
    ///
    /// # Errors
    /// If the metric has another dimension.
    pub fn new(metric: Metric, goal_dim: usize) -> Result<Self, Error> {
        states::check_fit("metric", metric.dim(), goal_dim)?;
        Ok(Self { metric, goal_dim })
    }
}

impl Potential for GoalDistance {
    fn state_dim(&self) -> usize {
        2 * self.goal_dim
    }

    fn actions(&self) -> usize {
        1
    }

    #[inline]
    fn write(&self, state: &[f64], values: &mut [f64]) {
        let (state, goal) = state.split_at(self.goal_dim);
        values[0] = -self.metric.distance(state, goal);
    }
}
