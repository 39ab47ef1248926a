//! What a method is.

use std::ops::Deref;
use std::sync::Arc;

use demoshape_core::{Spec, Transition};
use demoshape_potentials::{Discount, Potential};

use crate::{Error, Factory, Trainee};

/// A way to learn from demonstrations. It is built once, shared by every seed, and knows no
/// particular learner.
pub trait Method: Send + Sync {
    /// A new agent for the run with this `seed`. It may keep `learners`, to make more of them later.
    fn agent(&self, spec: &Spec, learners: &Factory, seed: u64) -> Result<Box<dyn Trainee>, Error>;

    /// What it does to the reward of a learner with this `discount`.
    fn shaping(&self, _discount: Discount) -> Shaping {
        Shaping::Unknown
    }

    /// Whether its greedy action may depend on the time step as well as on the state. If not, a
    /// finite task's policy can be evaluated exactly.
    fn reads_the_clock(&self) -> bool {
        true
    }

    /// Whether training can change its greedy action.
    fn learns(&self) -> bool {
        true
    }
}

/// What a [`Method`] does to the reward, so that it can be audited.
#[derive(Clone)]
pub enum Shaping {
    /// It does not say.
    Unknown,
    /// Nothing.
    None,
    /// It uses this potential: of the state, or of state and action.
    Potential(Arc<dyn Potential>),
    /// It adds a bonus that depends on the time, and on the state that the episode began in.
    Timed {
        /// What it does, in words that follow its name.
        words: &'static str,
        /// A new copy of the bonus that it trains with.
        bonus: MakeBonus,
        /// If the bonus is a difference of potentials, the potential of the next state alone.
        undifferenced: Option<MakeBonus>,
        /// First states with the same number have the same bonus.
        group: OfState,
    },
    /// It never learns, and takes this action whatever the reward.
    Forces(OfState),
}

pub(crate) type MakeBonus = Arc<dyn Fn() -> Box<dyn Bonus> + Send + Sync>;
type OfState = Arc<dyn Fn(&[f64]) -> usize + Send + Sync>;

/// Something added to the task's reward. It sees an episode's transitions in order.
pub trait Bonus: Send {
    /// The bonus for `transition`, under the learner's `discount`.
    fn of(&mut self, transition: &Transition<'_>, discount: Discount) -> f64;
}

/// Any [`Method`], behind a pointer that runs can share.
#[derive(Clone)]
pub struct Recipe(Arc<dyn Method>);

impl Recipe {
    /// A method of any kind.
    pub fn new(method: impl Method + 'static) -> Self {
        Self(Arc::new(method))
    }
}

impl Deref for Recipe {
    type Target = dyn Method;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}
