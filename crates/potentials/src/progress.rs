use crate::{Covariance, Discount, Error, Index, Potential, states};

/// Each pass lets values cross from one trajectory to another, or go once more round a loop.
const MOST_PASSES: usize = 32;

/// One demonstrated episode, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Trajectory<'a> {
    /// The states that were acted in, row after row.
    pub states: &'a [f64],
    /// The reward for acting in each.
    pub rewards: &'a [f64],
    /// The value of what follows the last reward: `None` if the task terminated there.
    pub then: Option<f64>,
}

/// How far along the demonstrations a state is: Φ(s) is the return still to come from the nearest
/// demonstrated state.
///
/// Where a state was visited more than once, the best continuation counts. That cuts loops, and
/// joins the best parts of several trajectories.
#[derive(Clone, Debug)]
pub struct Progress {
    index: Index,
    state_dim: usize,
    values: Vec<f64>,
    agreement: f64,
    reach: f64,
    elsewhere: f64,
}

impl Progress {
    /// Progress along `trajectories`. Nearness is Euclidean, with each dimension divided by its
    /// entry in `scales`, such as its range. An infinite scale leaves the dimension out.
    ///
    /// # Errors
    /// If there are no states, a number is not finite, a scale is not positive, or sizes disagree.
    pub fn new(
        trajectories: &[Trajectory<'_>],
        scales: &[f64],
        discount: Discount,
    ) -> Result<Self, Error> {
        let state_dim = scales.len();
        let mut points = Vec::new();
        for Trajectory { states, rewards, then } in trajectories {
            let count = states::count(states, state_dim)?;
            if rewards.len() != count || !rewards.iter().chain(then).all(|value| value.is_finite())
            {
                return Err(Error::Rewards { states: count, rewards: rewards.len() });
            }
            points.extend(
                states
                    .iter()
                    .zip(scales.iter().cycle())
                    .map(|(&value, scale)| if scale.is_finite() { value } else { 0.0 }),
            );
        }
        let variances: Vec<f64> =
            scales.iter().map(|scale| (scale * scale.abs()).min(1e60)).collect();
        let index = Index::with_covariance(&points, state_dim, &Covariance::diagonal(&variances)?)?;
        // A repeated state goes by the row of its first visit.
        let firsts: Vec<usize> =
            points.chunks(state_dim).map(|point| index.nearest(point).index).collect();

        let mut values = vec![f64::NEG_INFINITY; firsts.len()];
        for _ in 0..MOST_PASSES {
            let (mut rows, mut rose) = (firsts.iter().rev(), false);
            for trajectory in trajectories.iter().rev() {
                let mut next = trajectory.then.unwrap_or(0.0);
                for (reward, &row) in trajectory.rewards.iter().rev().zip(&mut rows) {
                    let value = reward + discount.get() * next;
                    rose |= value > values[row];
                    values[row] = values[row].max(value);
                    next = values[row];
                }
            }
            if !rose {
                break;
            }
        }
        let values = firsts.iter().map(|&first| values[first]).collect();
        let agreement = agreement(trajectories, &firsts, discount);
        Ok(Self { index, state_dim, values, agreement, reach: f64::INFINITY, elsewhere: 0.0 })
    }

    /// The same potential, but `elsewhere` at states further than `reach` from every demonstrated one.
    pub fn within(self, reach: f64, elsewhere: f64) -> Self {
        Self { reach, elsewhere, ..self }
    }

    /// Φ(`state`).
    pub fn at(&self, state: &[f64]) -> f64 {
        let nearest = self.index.nearest(state);
        if nearest.squared_distance <= self.reach * self.reach {
            self.values[nearest.index]
        } else {
            self.elsewhere
        }
    }

    /// Φ at each demonstrated state, in order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The share of the variance in the return to come that the state explains, over the
    /// trajectories that terminate. Near 0, a state does not tell how far along its episode is.
    pub fn agreement(&self) -> f64 {
        self.agreement
    }
}

fn agreement(trajectories: &[Trajectory<'_>], firsts: &[usize], discount: Discount) -> f64 {
    /// A count, a sum and a sum of squares.
    type Moments = [f64; 3];
    let (mut by_state, mut overall) = (vec![Moments::default(); firsts.len()], Moments::default());
    let mut rows = firsts.iter().rev();
    for trajectory in trajectories.iter().rev() {
        let mut value = 0.0;
        for (reward, &row) in
            trajectory.rewards.iter().rev().zip(&mut rows).filter(|_| trajectory.then.is_none())
        {
            value = reward + discount.get() * value;
            for moments in [&mut by_state[row], &mut overall] {
                *moments = [moments[0] + 1.0, moments[1] + value, moments[2] + value * value];
            }
        }
    }
    let spread = |[count, sum, squares]: Moments| squares - sum * sum / count.max(1.0);
    let (within, total): (f64, f64) = (by_state.into_iter().map(spread).sum(), spread(overall));
    if total > 1e-9 * overall[2] { 1.0 - within / total } else { 1.0 }
}

impl Potential for Progress {
    fn state_dim(&self) -> usize {
        self.state_dim
    }

    fn actions(&self) -> usize {
        1
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        values[0] = self.at(state);
    }
}
