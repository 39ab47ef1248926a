use super::iteration::{Limit, largest};
use super::table::{Table, expected_reward};
use super::{Mdp, MdpError};

/// A few are the rule. The limit only keeps rounding from going round for ever.
const MAX_CORRECTIONS: usize = 100;

/// The optimal values and actions of an [`Mdp`], with no step limit.
///
/// With γ = 1 they are those of the limit γ → 1. A value is then ±∞ where the best policy gains or
/// loses reward for ever, and actions rank first by the reward a step in the long run, then by what
/// they earn on the way.
#[derive(Clone, Debug)]
pub struct Solution {
    actions: usize,
    values: Vec<Worth>,
    action_values: Vec<Worth>,
    policy: Vec<usize>,
    tolerance: f64,
}

/// A return of `bias`, plus `gain` a step for ever.
#[derive(Clone, Copy, Debug)]
struct Worth {
    gain: f64,
    bias: f64,
}

impl Mdp {
    /// Solves the process under the discount `gamma`, from 0 to 1.
    pub fn solve(&self, gamma: f64) -> Result<Solution, MdpError> {
        self.solve_among(gamma, |_, _| true)
    }

    /// Solves it for an agent that takes only the actions that are `allowed(state, action)`. With
    /// one in each state, that evaluates a policy.
    ///
    /// # Panics
    /// If some state allows no action.
    pub fn solve_among(
        &self,
        gamma: f64,
        allowed: impl Fn(usize, usize) -> bool,
    ) -> Result<Solution, MdpError> {
        if !(0.0..=1.0).contains(&gamma) {
            return Err(MdpError::Discount(gamma));
        }
        let table = Table::with(self, |s, a| allowed(s, a).then(|| expected_reward(self, s, a)));
        assert!(table.states().all(|choices| !choices.is_empty()), "a state allows no action");
        let mut floor = None;
        for _ in 0..MAX_CORRECTIONS {
            let limit = table.settle(gamma, floor)?;
            let solution = Solution::new(self, &table, gamma, &limit);
            if gamma < 1.0 {
                return Ok(solution);
            }

            // Undiscounted, a loop that breaks even keeps whatever value it is given. The error is
            // the greatest gain that the best actions can draw from a reward of −V.
            let mut values = limit.values;
            let finite = |state: usize| if limit.gains[state] == 0.0 { values[state] } else { 0.0 };
            let best = Table::with(self, |s, a| solution.is_optimal(s, a).then(|| -finite(s)));
            let errors = best.settle(1.0, None)?;
            if largest(errors.gains.iter().copied()) <= solution.tolerance {
                return Ok(Solution {
                    policy: Solution::new(self, &best, 1.0, &errors).policy,
                    ..solution
                });
            }
            values.iter_mut().zip(&errors.gains).for_each(|(value, error)| *value += error);
            floor = Some(values);
        }
        Err(MdpError::Unsettled)
    }
}

impl Solution {
    fn new(mdp: &Mdp, table: &Table, gamma: f64, limit: &Limit) -> Self {
        let (actions, tolerance) = (mdp.actions(), limit.tolerance);
        let barred = Worth { gain: f64::NEG_INFINITY, bias: 0.0 };
        let mut action_values = vec![barred; mdp.states() * actions];
        let (mut values, mut policy) = (Vec::new(), Vec::new());
        for (row, choices) in action_values.chunks_mut(actions).zip(table.states()) {
            let mut best = choices[0].action;
            for choice in choices {
                let gain = table.expect(choice, &limit.gains);
                let bias = choice.reward - gain + gamma * table.expect(choice, &limit.values);
                row[choice.action] = Worth { gain, bias };
                if row[choice.action].excess(row[best], tolerance) > 0.0 {
                    best = choice.action;
                }
            }
            values.push(row[best]);
            policy.push(best);
        }
        Self { actions, values, action_values, policy, tolerance }
    }

    /// V*(s).
    pub fn value(&self, state: usize) -> f64 {
        self.values[state].total(self.tolerance)
    }

    /// Q*(s, a).
    pub fn action_value(&self, state: usize, action: usize) -> f64 {
        self.row(state)[action].total(self.tolerance)
    }

    /// The reward a step that the best policy earns for ever: 0 unless V*(s) is infinite.
    pub fn gain(&self, state: usize) -> f64 {
        self.values[state].gain
    }

    /// V*(s) − Q*(s, a), which keeps its meaning where both are infinite.
    pub fn regret(&self, state: usize, action: usize) -> f64 {
        self.values[state].excess(self.row(state)[action], self.tolerance)
    }

    /// Whether `action` is, or ties with, the best in `state`.
    pub fn is_optimal(&self, state: usize, action: usize) -> bool {
        self.regret(state, action) <= self.tolerance
    }

    /// An optimal action for every state. With γ = 1, it never idles where that only ties.
    pub fn policy(&self) -> &[usize] {
        &self.policy
    }

    /// The greatest difference of values that counts as a tie: about 10⁻⁹ of the largest value.
    pub fn tolerance(&self) -> f64 {
        self.tolerance
    }

    fn row(&self, state: usize) -> &[Worth] {
        &self.action_values[state * self.actions..][..self.actions]
    }
}

impl Worth {
    fn excess(self, other: Self, tolerance: f64) -> f64 {
        Self { gain: self.gain - other.gain, bias: self.bias - other.bias }.total(tolerance)
    }

    fn total(self, tolerance: f64) -> f64 {
        if self.gain.abs() > tolerance { f64::INFINITY.copysign(self.gain) } else { self.bias }
    }
}
