use crate::{Discount, Error, Index, Potential, states};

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
        for Trajectory { states, rewards, then } in trajectories {
            let count = states::count(states, state_dim)?;
            if rewards.len() != count || !rewards.iter().chain(then).all(|value| value.is_finite())
            {
                return Err(Error::Rewards { states: count, rewards: rewards.len() });
            }
        }
        let points: Vec<f64> =
            trajectories.iter().flat_map(|trajectory| trajectory.states).copied().collect();
        let index = Index::scaled(&points, scales)?;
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
        let values: Vec<f64> = firsts.iter().map(|&first| values[first]).collect();
        let agreement = agreement(trajectories, &values, discount);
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

    /// The squared correlation of Φ with the returns that really came, over the trajectories that
    /// terminate. Near 0, a state does not tell how far along its episode is.
    pub fn agreement(&self) -> f64 {
        self.agreement
    }
}

fn agreement(trajectories: &[Trajectory<'_>], values: &[f64], discount: Discount) -> f64 {
    let (mut values, mut pairs) = (values.iter().rev(), Vec::new());
    for trajectory in trajectories.iter().rev() {
        let mut actual = 0.0;
        for (reward, &value) in trajectory.rewards.iter().rev().zip(&mut values) {
            actual = reward + discount.get() * actual;
            pairs.extend(trajectory.then.is_none().then_some([value, actual]));
        }
    }
    let means = [0, 1].map(|i| pairs.iter().map(|pair| pair[i]).sum::<f64>() / pairs.len() as f64);
    let product = |i: usize, j: usize| {
        pairs.iter().map(|pair| (pair[i] - means[i]) * (pair[j] - means[j])).sum::<f64>()
    };
    if product(1, 1) > 0.0 {
        product(0, 1).powi(2) / (product(0, 0) * product(1, 1)).max(f64::MIN_POSITIVE)
    } else {
        1.0
    }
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
