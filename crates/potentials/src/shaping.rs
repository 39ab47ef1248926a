use crate::Error;

/// The discount γ, from 0 to 1. Shaping keeps the optimal policy only with the learner's own γ.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Discount(f64);

impl Discount {
    /// # Errors
    /// If `gamma` is not from 0 to 1.
    pub fn new(gamma: f64) -> Result<Self, Error> {
        if (0.0..=1.0).contains(&gamma) { Ok(Self(gamma)) } else { Err(Error::Discount(gamma)) }
    }

    /// γ.
    #[inline]
    pub fn get(self) -> f64 {
        self.0
    }
}

/// Where a step led.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Successor {
    /// The task ended. An episode that a time limit cuts short has not: it keeps its potential.
    Terminal,
    /// A state with this potential.
    Potential(f64),
}

/// The shaping reward F = γΦ(s′) − Φ(s) of Ng, Harada and Russell (1999).
///
/// A terminal state has no potential. Otherwise the bonuses of an episode would
/// depend on where it ends, and could change the optimal policy.
#[inline]
pub fn shaping_reward(discount: Discount, from: f64, to: Successor) -> f64 {
    match to {
        Successor::Terminal => -from,
        Successor::Potential(to) => discount.get() * to - from,
    }
}

/// The shaping reward F = γΦ(s′, a′) − Φ(s, a) of Wiewiora, Cottrell and Elkan (2003).
///
/// `from` is Φ(s, ·) and a. `to` is Φ(s′, ·) and a′, or `None` if s′ is terminal.
/// The learner must choose its actions, a′ among them, with [`greedy_action`].
///
/// # Panics
/// If an action is out of range.
#[inline]
pub fn action_shaping_reward(
    discount: Discount,
    from: (&[f64], usize),
    to: Option<(&[f64], usize)>,
) -> f64 {
    let potential = |(potentials, action): (&[f64], usize)| potentials[action];
    shaping_reward(
        discount,
        potential(from),
        to.map(potential).map_or(Successor::Terminal, Successor::Potential),
    )
}

/// The first action with the largest Q̂(s, a) + Φ(s, a).
///
/// Under [`action_shaping_reward`] the learned Q̂ tends to Q* − Φ, so acting on Q̂ alone
/// would punish the very actions that the potential advises.
pub fn greedy_action(learned: &[f64], potentials: &[f64]) -> usize {
    let values = learned.iter().zip(potentials).map(|(learned, potential)| learned + potential);
    values
        .enumerate()
        .fold((0, f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
        .0
}
