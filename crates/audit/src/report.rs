use std::fmt::{self, Display, Formatter};

use serde::Serialize;

/// What an [`audit`](super::audit) found. `Display` tells it in words.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Audit {
    /// Whether every action that is best under the shaping is best for the task.
    pub preserves_optimal_policy: bool,
    /// Whether the bonus is γΦ′ − Φ for some potential Φ that is 0 at termination.
    pub potential_based: bool,
    /// The usual mistakes that fit the bonus. They may do no harm on this task.
    pub mistakes: Vec<Mistake>,
    /// The discount of both problems.
    pub gamma: f64,
    /// Whether the shaping depends on time, so that the counts are of pairs of state and time.
    pub timed: bool,
    /// The states in which an agent can have to act.
    pub states: usize,
    /// Those of them in which the shaping favours an action that is not optimal.
    pub changed_states: usize,
    /// One such state, if there is any.
    pub witness: Option<Witness>,
}

/// A state in which the shaping leads an agent astray.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Witness {
    /// The state's vector.
    pub state: Vec<f64>,
    /// The steps before it, if the shaping depends on time.
    pub time: Option<usize>,
    /// The action that is best under the shaping.
    pub action: usize,
    /// An action that is best for the task.
    pub optimal_action: usize,
    /// Whether `action` only ties with an optimal one.
    pub tie: bool,
    /// The task's discounted return that the shaped policy loses from here. With γ = 1 it can be
    /// infinite, which JSON writes as null.
    pub return_lost: f64,
    /// Whether the shaped policy gets here from the start. If not, exploration can.
    pub on_path: bool,
    /// The loop that the shaped policy most likely ends up in from here, if there is one.
    #[serde(rename = "loop")]
    pub cycle: Option<Cycle>,
    /// The task's undiscounted return of an episode under the shaped policy.
    pub episode_return: f64,
    /// The best that an episode can return.
    pub best_episode_return: f64,
}

/// A loop, and what a lap of it pays.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Cycle {
    /// Its states' vectors, in order.
    pub states: Vec<Vec<f64>>,
    /// The action taken from each.
    pub actions: Vec<usize>,
    /// The sum of the task's rewards.
    pub task_reward: f64,
    /// The sum of the bonuses.
    pub bonus: f64,
}

/// A usual mistake in writing a potential-based reward.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum Mistake {
    /// The bonus is Φ′ − Φ, though the learner discounts.
    GammaLeftOut,
    /// The bonus uses another discount than the learner's.
    WrongGamma {
        /// The discount in the bonus.
        gamma: f64,
    },
    /// Terminal states have a potential.
    TerminalPotential,
    /// The agent acts on Q̂, which tends to Q* − Φ.
    ActOnLearned,
}

impl Mistake {
    /// The mistake of shaping with the discount `used`, where the learner's is `gamma`.
    pub(super) fn of_discount(used: f64, gamma: f64) -> Option<Self> {
        let mistake =
            if used == 1.0 { Self::GammaLeftOut } else { Self::WrongGamma { gamma: used } };
        (used != gamma).then_some(mistake)
    }
}

impl Display for Audit {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let Self { states, changed_states, gamma, .. } = self;
        let unit = if self.timed { "pairs of state and time" } else { "states" };
        match &self.witness {
            None => writeln!(
                out,
                "The shaping keeps the optimal policy in all {states} {unit} (γ = {gamma})."
            )?,
            Some(witness) => {
                write!(
                    out,
                    "The shaping changes the optimal policy in {changed_states} of {states} "
                )?;
                writeln!(out, "{unit} (γ = {gamma}).\n\n{witness}\n")?;
            }
        }
        let is_unexplained = self.witness.is_some() && self.mistakes.is_empty() && *gamma == 1.0;
        out.write_str(match (self.potential_based, self.preserves_optimal_policy) {
            (true, _) if is_unexplained => {
                "It is potential-based, but with γ = 1 that is no guarantee where a loop costs \
                 nothing. Use a γ below 1."
            }
            (true, _) => "It is potential-based.",
            (false, true) => "It is not potential-based, so it may do harm on another task.",
            (false, false) => "It is not potential-based.",
        })?;
        self.mistakes.iter().try_for_each(|mistake| write!(out, "\n{mistake}"))
    }
}

impl Display for Witness {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        write!(out, "In state {}", State(&self.state))?;
        if let Some(time) = self.time {
            write!(out, " after {time} steps")?;
        }
        if !self.on_path {
            write!(out, ", off the shaped policy's own path")?;
        }
        let ranks = if self.tie { "now ties with" } else { "is now preferred to" };
        writeln!(
            out,
            ", action {} {ranks} the optimal action {}.",
            self.action, self.optimal_action
        )?;
        if self.return_lost.is_finite() {
            writeln!(
                out,
                "From there, that loses {} of the task's return.",
                rounded(self.return_lost)
            )?;
        } else {
            writeln!(out, "From there, the task's return that it loses has no bound.")?;
        }
        if let Some(cycle) = &self.cycle {
            writeln!(out, "{cycle}")?;
        }
        let (shaped, best) = (rounded(self.episode_return), rounded(self.best_episode_return));
        write!(out, "An episode from the start returns {shaped}, where the best is {best}.")
    }
}

impl Display for Cycle {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        write!(out, "The agent ends up in the loop ")?;
        self.states.iter().take(SHOWN).try_for_each(|state| write!(out, "{} → ", State(state)))?;
        if self.states.len() > SHOWN {
            write!(out, "{} more → ", self.states.len() - SHOWN)?;
        }
        self.states.iter().take(1).try_for_each(|first| write!(out, "{}", State(first)))?;
        let (reward, bonus) = (rounded(self.task_reward), rounded(self.bonus));
        write!(out, ". A lap earns {reward} from the task and {bonus} in bonuses.")
    }
}

impl Display for Mistake {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::GammaLeftOut => {
                write!(out, "It fits a potential with γ left out: use γΦ(s′) − Φ(s).")
            }
            Self::WrongGamma { gamma } => {
                write!(out, "It fits a potential discounted by {gamma}: use the learner's γ.")
            }
            Self::TerminalPotential => {
                write!(out, "It fits a potential left in at termination: use Φ = 0 there.")
            }
            Self::ActOnLearned => {
                write!(out, "The agent acts on Q̂, which learns Q* − Φ: act on Q̂ + Φ.")
            }
        }
    }
}

struct State<'a>(&'a [f64]);

impl Display for State<'_> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let values: Vec<_> = self.0.iter().map(f64::to_string).collect();
        match &values[..] {
            [only] => out.write_str(only),
            _ => write!(out, "({})", values.join(", ")),
        }
    }
}

/// `value` to six significant digits, and with no sign if it is zero.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value) + 0.0
}
