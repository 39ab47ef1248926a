//! Auditing the shaping that a method gives its learner.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use demoshape_agents::{
    Bonus, GoalBonus, Goals, Guide, Guided, Imitation, Prior, QLearner, StateShaping, Table,
    Variant,
};
use demoshape_core::{Environment, Status, Transition};
use demoshape_environments::Mdp;
use demoshape_potentials::{Discount, Potential};
use serde::Serialize;

use crate::audit::{Advice, Audit, Move, Shaping, audit};
use crate::{Error, Experiment, Recipe, Result};

/// A usual way to get potential-based shaping wrong. No method makes one, but an audit can show
/// what it would cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mistake {
    /// A terminal state keeps its potential.
    TerminalPotential,
    /// The bonus leaves γ out or, if the learner's γ is 1, uses 0.9.
    WrongGamma,
    /// The agent acts on Q̂, and not on Q̂ + Φ.
    ActOnLearned,
    /// Φ itself is added to the reward.
    PlainBonus,
}

impl Mistake {
    /// The names that users type, in the order of the variants.
    pub const NAMES: [&str; 4] =
        ["terminal-potential", "wrong-gamma", "act-on-learned", "plain-bonus"];
}

impl FromStr for Mistake {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = [Self::TerminalPotential, Self::WrongGamma, Self::ActOnLearned, Self::PlainBonus];
        let found = all.into_iter().find(|&it| Self::NAMES[it as usize] == name);
        found.ok_or_else(|| Error::unknown("mistake", name, &Self::NAMES))
    }
}

/// The audit of one method. `Display` tells it in words.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct MethodAudit {
    /// The method's name.
    pub method: String,
    /// The mistake that was put in on purpose.
    pub mistake: Option<Mistake>,
    /// What the method does to the reward, and so what was audited.
    pub shaping: &'static str,
    /// What was found.
    #[serde(flatten)]
    pub audit: Audit,
}

impl fmt::Display for MethodAudit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(formatter, "{} {}.", self.method, self.shaping)?;
        if let Some(mistake) = self.mistake {
            let name = Mistake::NAMES[mistake as usize];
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

    /// The potential that `guided` starts from on the first seed, once it has surveyed the task.
    fn surveyed_potential(&self, guide: &Arc<Guide>) -> Result<Option<Arc<dyn Potential>>> {
        let (table, settings) = (Table::new(self.dimensions())?, self.config().learner.settings());
        let learner = QLearner::new(table, self.task().spec().actions(), settings, Prior::None)?;
        let (mut agent, mut runner) =
            (Guided::new(learner, guide.clone())?, self.runner(self.seeds().start));
        while agent.is_surveying() {
            runner.step(&mut agent);
        }
        Ok(agent.potential())
    }

    /// Like [`Self::audit`], with a `mistake` in the use of the method's potential.
    pub fn audit_with(&self, method: &str, mistake: Option<Mistake>) -> Result<MethodAudit> {
        let recipe = self.recipe(method)?;
        let mdp = &Mdp::of(&*self.task().environment())?;
        let auditor = Auditor { mdp, gamma: self.config().learner.settings().gamma, mistake };
        let refuse =
            |what| Err(Error::Config(format!("{method} has no {what} to make that mistake with")));
        let is_mistaken = mistake.is_some();

        let potential = match recipe {
            Recipe::Guided(guide, _) => self.surveyed_potential(guide)?,
            _ => recipe.potential(),
        };
        let (shaping, audit) = match (recipe, potential) {
            (Recipe::Custom(_), _) => {
                return Err(Error::Config(format!(
                    "{method} is an agent of your own, so its shaping is not known\n\
                     help: pass its bonus to audit::audit"
                )));
            }
            (_, Some(potential)) if potential.actions() > 1 => {
                ("uses a potential of state and action", auditor.advice(&*potential))
            }
            _ if mistake == Some(Mistake::ActOnLearned) => {
                return refuse("potential of state and action");
            }
            (_, Some(potential)) => ("uses a potential of the state", auditor.states(potential)),
            (
                Recipe::GoalDistance(goals)
                | Recipe::DShape(goals, Variant::Shaped | Variant::Relabelled),
                _,
            ) => (
                "uses a potential of state and time: minus the distance to the demonstration",
                auditor.goals(goals, mistake != Some(Mistake::PlainBonus)),
            ),
            _ if is_mistaken => return refuse("potential"),
            (Recipe::Manhattan(goals), _) => (
                "takes the distance to the demonstration off the reward",
                auditor.goals(goals, false),
            ),
            (Recipe::Imitation(tree), _) => (
                "never learns, so it is audited as a shaping that forces the tree's action",
                auditor.forcing(tree),
            ),
            (Recipe::ExtraAction(_) | Recipe::Reuse(_), _) => (
                "leaves the reward alone: the tree only steers which actions are tried",
                auditor.steps(&|_| 0.0),
            ),
            _ => ("leaves the reward alone", auditor.steps(&|_| 0.0)),
        };
        Ok(MethodAudit { method: method.into(), mistake, shaping, audit: audit? })
    }
}

struct Auditor<'a> {
    mdp: &'a Mdp,
    gamma: f64,
    mistake: Option<Mistake>,
}

impl Auditor<'_> {
    /// The γ in the bonus.
    fn bonus_gamma(&self) -> f64 {
        match self.mistake {
            Some(Mistake::WrongGamma) if self.gamma == 1.0 => 0.9,
            Some(Mistake::WrongGamma) => 1.0,
            _ => self.gamma,
        }
    }

    fn steps(&self, bonus: &dyn Fn(Move) -> f64) -> Result<Audit> {
        Ok(audit(self.mdp, self.gamma, Shaping::Step(bonus))?)
    }

    /// Asks the learner's own `bonus`, so that the audit is of the code that trains.
    fn asking(&self, bonus: impl Bonus) -> Result<impl Fn(Move, usize) -> f64> {
        let (bonus, discount) = (RefCell::new(bonus), Discount::new(self.bonus_gamma())?);
        let zero_at_termination = self.mistake != Some(Mistake::TerminalPotential);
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
        if self.mistake == Some(Mistake::PlainBonus) {
            return self.steps(&|step| potential(step.state, step.action));
        }
        let advice = Advice {
            potential,
            gamma: self.bonus_gamma(),
            acts_with_potential: self.mistake != Some(Mistake::ActOnLearned),
            zero_at_termination: self.mistake != Some(Mistake::TerminalPotential),
        };
        Ok(audit(self.mdp, self.gamma, Shaping::Advice(advice))?)
    }

    fn states(&self, potential: Arc<dyn Potential>) -> Result<Audit> {
        if self.mistake == Some(Mistake::PlainBonus) {
            let table = self.table(&*potential)?;
            return self.steps(&|step| table[step.next]);
        }
        let bonus = self.asking(StateShaping::new(potential)?)?;
        self.steps(&|step| bonus(step, 0))
    }

    /// Audits each demonstration that an episode can follow, up to the first that does harm.
    fn goals(&self, goals: &Arc<Goals>, is_potential: bool) -> Result<Audit> {
        let starts = self.mdp.starts().iter();
        let paths: BTreeMap<_, _> =
            starts.map(|&(_, start)| (goals.path_from(self.mdp.state(start)), start)).collect();
        let make = if is_potential { GoalBonus::potential } else { GoalBonus::penalty };
        let mut audits = paths.into_values().map(|start| {
            let bonus = &self.asking(make(goals.clone()))?;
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

    /// The task's reward is cancelled, and any action but the tree's costs 1.
    fn forcing(&self, tree: &Imitation) -> Result<Audit> {
        self.steps(&|Move { state, action, .. }| {
            let branches = self.mdp.branches(state, action).iter();
            let reward: f64 = branches.map(|branch| branch.probability * branch.reward).sum();
            -reward - f64::from(action != tree.action(self.mdp.state(state)))
        })
    }
}
