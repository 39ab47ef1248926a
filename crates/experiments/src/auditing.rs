//! Auditing the shaping that a method gives its learner.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use demoshape_agents::{Bonus, Shaping as Applied, StateShaping};
use demoshape_audit::{Advice, Audit, Move, Shaping, audit};
use demoshape_core::{Environment, Status, Transition};
use demoshape_environments::Mdp;
use demoshape_potentials::{Discount, Potential};
use serde::Serialize;

use crate::{Error, Experiment, Result};

const TERMINAL_POTENTIAL: &str = "terminal-potential";
const WRONG_GAMMA: &str = "wrong-gamma";
const ACT_ON_LEARNED: &str = "act-on-learned";
const PLAIN_BONUS: &str = "plain-bonus";

/// The usual ways to get potential-based shaping wrong, which an audit can put in to show their cost.
///
/// A terminal state keeps its potential; the bonus leaves γ out or, if that is 1, uses 0.9; the
/// agent acts on Q̂ and not on Q̂ + Φ; Φ itself is added to the reward.
pub const MISTAKES: [&str; 4] = [TERMINAL_POTENTIAL, WRONG_GAMMA, ACT_ON_LEARNED, PLAIN_BONUS];

/// The audit of one method. `Display` tells it in words.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MethodAudit {
    /// The method's name.
    pub method: String,
    /// The mistake that was put in on purpose.
    pub mistake: Option<&'static str>,
    /// What the method does to the reward, and so what was audited.
    pub shaping: &'static str,
    /// What was found.
    #[serde(flatten)]
    pub audit: Audit,
}

impl fmt::Display for MethodAudit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{} {}.", self.method, self.shaping)?;
        if let Some(name) = self.mistake {
            writeln!(
                formatter,
                "This audit adds the mistake {name}, which the method does not make."
            )?;
        }
        write!(formatter, "\n{}", self.audit)
    }
}

impl Experiment {
    /// Whether one of [`Self::methods`] keeps the optimal policy of this task, which must be finite.
    pub fn audit(&self, method: &str) -> Result<MethodAudit> {
        self.audit_with(method, None)
    }

    /// Like [`Self::audit`], with one of [`MISTAKES`] in the use of the method's potential.
    pub fn audit_with(&self, method: &str, mistake: Option<&str>) -> Result<MethodAudit> {
        let known = |name| {
            let found = MISTAKES.into_iter().find(|&known| known == name);
            found.ok_or_else(|| Error::unknown("mistake", name, &MISTAKES))
        };
        let (recipe, mistake) = (self.recipe(method)?, mistake.map(known).transpose()?);
        let mdp = &Mdp::of(&*self.task().environment())?;
        let auditor = Auditor { mdp, gamma: self.discount()?.get(), mistake };
        let refuse =
            |what| Err(Error::Config(format!("{method} has no {what} to make that mistake with")));

        let (shaping, audit) = match recipe.shaping(self.discount()?) {
            Applied::Unknown => {
                return Err(Error::Config(format!(
                    "{method} does not say what shaping it applies\n\
                     help: implement Method::shaping, or pass its bonus to audit::audit"
                )));
            }
            Applied::Potential(potential) if potential.actions() > 1 => {
                ("uses a potential of state and action", auditor.advice(&*potential))
            }
            _ if mistake == Some(ACT_ON_LEARNED) => return refuse("potential of state and action"),
            Applied::Potential(potential) => {
                ("uses a potential of the state", auditor.states(potential))
            }
            Applied::Timed { words, bonus, undifferenced: Some(plain), group } => {
                let bonus = if mistake == Some(PLAIN_BONUS) { plain } else { bonus };
                (words, auditor.timed(&*bonus, &*group))
            }
            _ if mistake.is_some() => return refuse("potential"),
            Applied::Timed { words, bonus, group, .. } => (words, auditor.timed(&*bonus, &*group)),
            Applied::Forces(action) => (
                "never learns, so it is audited as a shaping that forces the tree's action",
                auditor.forcing(&*action),
            ),
            Applied::None => ("leaves the reward alone", auditor.steps(&|_| 0.0)),
        };
        Ok(MethodAudit { method: method.into(), mistake, shaping, audit: audit? })
    }
}

struct Auditor<'a> {
    mdp: &'a Mdp,
    gamma: f64,
    mistake: Option<&'static str>,
}

impl Auditor<'_> {
    /// The γ in the bonus.
    fn bonus_gamma(&self) -> f64 {
        match self.mistake {
            Some(WRONG_GAMMA) if self.gamma == 1.0 => 0.9,
            Some(WRONG_GAMMA) => 1.0,
            _ => self.gamma,
        }
    }

    fn steps(&self, bonus: &dyn Fn(Move) -> f64) -> Result<Audit> {
        Ok(audit(self.mdp, self.gamma, Shaping::Step(bonus))?)
    }

    /// Asks the learner's own `bonus`, so that the audit is of the code that trains.
    fn asking(&self, bonus: Box<dyn Bonus>) -> Result<impl Fn(Move, usize) -> f64> {
        let (bonus, discount) = (RefCell::new(bonus), Discount::new(self.bonus_gamma())?);
        let zero_at_termination = self.mistake != Some(TERMINAL_POTENTIAL);
        Ok(move |Move { state, action, next, terminated }, time| {
            let (state, next) = (self.mdp.state(state), self.mdp.state(next));
            let status = Status::from_flags(terminated && zero_at_termination, false);
            let transition = Transition { state, action, reward: 0.0, next, status, time };
            bonus.borrow_mut().of(&transition, discount)
        })
    }

    /// Φ for each state and action, row after row.
    fn table(&self, potential: &dyn Potential) -> Result<Vec<f64>> {
        let states = (0..self.mdp.states()).flat_map(|state| self.mdp.state(state));
        Ok(potential.lookup_batch(&states.copied().collect::<Vec<_>>())?)
    }

    fn advice(&self, potential: &dyn Potential) -> Result<Audit> {
        let table = self.table(potential)?;
        let potential = &|state: usize, action: usize| table[state * self.mdp.actions() + action];
        if self.mistake == Some(PLAIN_BONUS) {
            return self.steps(&|step| potential(step.state, step.action));
        }
        let advice = Advice {
            potential,
            gamma: self.bonus_gamma(),
            acts_with_potential: self.mistake != Some(ACT_ON_LEARNED),
            zero_at_termination: self.mistake != Some(TERMINAL_POTENTIAL),
        };
        Ok(audit(self.mdp, self.gamma, Shaping::Advice(advice))?)
    }

    fn states(&self, potential: Arc<dyn Potential>) -> Result<Audit> {
        if self.mistake == Some(PLAIN_BONUS) {
            let table = self.table(&*potential)?;
            return self.steps(&|step| table[step.next]);
        }
        let bonus = self.asking(Box::new(StateShaping::new(potential)?))?;
        self.steps(&|step| bonus(step, 0))
    }

    /// Audits each demonstration that an episode can follow, up to the first that does harm.
    fn timed(
        &self,
        make: &dyn Fn() -> Box<dyn Bonus>,
        group: &dyn Fn(&[f64]) -> usize,
    ) -> Result<Audit> {
        let starts = self.mdp.starts().iter();
        let paths: BTreeMap<_, _> =
            starts.map(|&(_, start)| (group(self.mdp.state(start)), start)).collect();
        let mut audits = paths.into_values().map(|start| {
            let bonus = &self.asking(make())?;
            // A bonus picks its demonstration on an episode's first step, and the solver goes backwards.
            bonus(Move { state: start, action: 0, next: start, terminated: false }, 0);
            let horizon = self.mdp.spec().horizon();
            Ok(audit(self.mdp, self.gamma, Shaping::Timed { horizon, bonus })?)
        });
        let first = audits.next().expect("a task has a first state");
        audits.try_fold(
            first?,
            |so_far: Audit, next: Result<Audit>| {
                if so_far.preserves_optimal_policy { next } else { Ok(so_far) }
            },
        )
    }

    /// The task's reward is cancelled, and any action but the forced one costs 1.
    fn forcing(&self, forced: &dyn Fn(&[f64]) -> usize) -> Result<Audit> {
        self.steps(&|Move { state, action, .. }| {
            let branches = self.mdp.branches(state, action).iter();
            let reward: f64 = branches.map(|branch| branch.probability * branch.reward).sum();
            -reward - f64::from(action != forced(self.mdp.state(state)))
        })
    }
}
