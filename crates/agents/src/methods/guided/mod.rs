//! `guided`: learning that starts from the demonstrations' progress and advice.

mod advisor;
mod demonstrated;
mod guide;
mod inference;
mod lookahead;
mod shown;
mod start;
mod survey;

use std::sync::Arc;

use demoshape_core::{
    Agent, Demonstrations, Dimension, Environment, Rng, Runner, Spec, Status, Transition,
};
use demoshape_potentials::{Discount, Potential, Progress};

pub use demonstrated::Demonstrated;
pub use guide::{Guide, Part};

use super::material::{Material, Parameters};
use crate::{
    Error, Factory, Fault, Learner, Method, Prior, Recipe, Shaping, Snapshot, Trainee, bounded,
};
use survey::{Rewards, Survey};

/// The doubt at which a guide is dropped: three episodes no better than random play or, where the
/// task is to stay alive, twelve more falls than survivals. At minus this, it is trusted.
const PATIENCE: i32 = 12;

/// Q(λ) from values that a [`Guide`] estimates, with nothing to tune.
///
/// It first takes a few dozen random steps, to see what steps pay and what actions do. Then its
/// learner starts from the guide's values. Nothing but that start differs from plain Q(λ), so on a
/// table it converges to the optimal policy whatever the demonstrations. Tiles are slow to unlearn
/// bad advice, so there it starts again without the guide if its first episodes go badly.
pub struct Guided {
    learner: Box<dyn Learner>,
    spec: Spec,
    learners: Factory,
    seed: u64,
    potential: Option<Arc<dyn Potential>>,
    fault: Option<Fault>,
    guide: Arc<Guide>,
    survey: Survey,
    stage: Stage,
    episode_return: f64,
    note: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Survey,
    /// With this much doubt.
    Trial(i32),
    Trusted,
    Dropped,
}

impl Guided {
    /// One of `learners`, guided by `guide`.
    pub fn new(
        spec: &Spec,
        learners: &Factory,
        seed: u64,
        guide: Arc<Guide>,
    ) -> Result<Self, Error> {
        Error::check_equal(
            "the learner's state dimension",
            guide.dimensions.len(),
            spec.state_dim(),
        )?;
        Error::check_equal("the learner's actions", guide.actions, spec.actions())?;
        Ok(Self {
            learner: learners.make(spec, Prior::None, seed)?,
            spec: spec.clone(),
            learners: learners.clone(),
            seed,
            potential: None,
            fault: None,
            guide,
            survey: Survey { rows: Vec::new(), state_dim: spec.state_dim() },
            stage: Stage::Survey,
            episode_return: 0.0,
            note: None,
        })
    }

    /// Whether it is still taking its first, random steps.
    pub fn is_surveying(&self) -> bool {
        self.stage == Stage::Survey
    }

    /// The potential that its values started from: none during the survey, or if it was dropped.
    pub fn potential(&self) -> Option<Arc<dyn Potential>> {
        self.potential.clone()
    }

    /// Goes on with a fresh learner, which starts from `potential`.
    fn restart(&mut self, potential: Option<Arc<dyn Potential>>) {
        let prior = potential.clone().map_or(Prior::None, Prior::Initial);
        match self.learners.make(&self.spec, prior, self.seed) {
            Ok(learner) => (self.learner, self.potential) = (learner, potential),
            Err(error) => self.fault = Some(Fault::Other(error.to_string())),
        }
    }

    fn follow_guide(&mut self) {
        let start = self.guide.start(&self.survey, self.learner.discount(), self.learner.initial());
        let unused = "no demonstrated episode beats random play, so none is followed";
        self.note = Some(start.as_ref().map_or(unused.into(), ToString::to_string));
        // A table unlearns a bad start by itself, sooner than a trial would show it to be bad.
        let is_on_trial =
            start.is_some() && !self.guide.is_discrete() && self.guide.has(Part::Guard);
        self.stage = if is_on_trial { Stage::Trial(0) } else { Stage::Trusted };
        self.restart(start.map(|start| Arc::new(start) as _));
    }

    /// Trusts the guide, drops it, or keeps it on trial.
    fn judge(&mut self, doubt: i32) {
        self.stage = if doubt <= -PATIENCE {
            Stage::Trusted
        } else if doubt < PATIENCE {
            Stage::Trial(doubt)
        } else {
            self.note = Some("dropped the demonstrations, as following them kept failing".into());
            self.restart(None);
            Stage::Dropped
        };
    }

    /// Observes a step of the survey or of the trial.
    #[cold]
    fn appraise(&mut self, transition: &Transition<'_>) {
        self.episode_return += transition.reward;
        if let (Stage::Trial(doubt), true) = (self.stage, transition.status.ends_episode()) {
            self.judge(doubt + self.doubt_after(transition));
        } else if self.is_surveying() {
            self.survey.push(transition);
            if self.survey.len() >= self.guide.survey_length() {
                self.follow_guide();
            }
        }
        if transition.status.ends_episode() {
            self.episode_return = 0.0;
        }
    }

    /// What the episode that `last` ended adds to the doubt about the guide.
    fn doubt_after(&self, last: &Transition<'_>) -> i32 {
        let Rewards { step, end } = self.survey.rewards(1.0);
        let is_staying_alive = step >= 0.0 && end <= step;
        let has_fallen = last.status == Status::Terminated && last.reward <= step;
        let lead = self.episode_return - self.guide.random_return(&self.survey);
        match is_staying_alive {
            // Where only the fall is charged, a late one returns as much as an early one.
            true if lead >= 0.0 && has_fallen => 1,
            true if lead >= 0.0 => -1,
            false if lead > 0.0 => -2 * PATIENCE,
            _ => PATIENCE / 3,
        }
    }
}

impl Agent for Guided {
    #[inline(always)]
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        if self.is_surveying() {
            rng.below(self.guide.actions)
        } else {
            self.learner.act(state, time, rng)
        }
    }

    #[inline(always)]
    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        if !self.is_surveying() {
            self.learner.observe(transition, rng);
        }
        if matches!(self.stage, Stage::Survey | Stage::Trial(_)) {
            self.appraise(transition);
        }
    }
}

impl Trainee for Guided {
    fn act_greedily(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        self.learner.best_action(state, rng)
    }

    fn values(&mut self, state: &[f64], _time: usize) -> Option<&[f64]> {
        Some(self.learner.values(state))
    }

    fn snapshot(&self) -> Snapshot {
        let doubt = match self.stage {
            Stage::Survey => 0,
            Stage::Trial(doubt) => doubt,
            Stage::Trusted => -PATIENCE,
            Stage::Dropped => PATIENCE,
        };
        self.learner
            .snapshot()
            .with("method", [&[f64::from(doubt)], &self.survey.rows[..]].concat())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let (&doubt, rows) = snapshot.get::<f64>("method")?.split_first().ok_or(Error::Snapshot)?;
        let survey = Survey { rows: rows.to_vec(), ..self.survey };
        let fits = rows.len() == survey.len().min(self.guide.survey_length()) * survey.row_length()
            && rows.iter().all(|value| value.is_finite())
            && survey.transitions().all(|transition| transition.action < self.guide.actions);
        if !fits {
            return Err(Error::Snapshot);
        }
        (self.survey, self.episode_return, self.note, self.stage) =
            (survey, 0.0, None, Stage::Survey);
        if self.survey.len() < self.guide.survey_length() {
            self.restart(None);
        } else {
            self.follow_guide();
            self.judge(doubt as i32);
        }
        self.learner.restore(snapshot)
    }

    fn check(&self) -> Result<(), Fault> {
        self.fault.clone().map_or_else(|| self.learner.check(), Err)
    }

    fn note(&self) -> Option<String> {
        self.note.clone()
    }
}

pub(super) fn method(material: &Material<'_>, _: Parameters) -> Result<Recipe, Error> {
    Ok(Recipe::new(Arc::new(Guide::of(material)?)))
}

impl Guide {
    /// A guide from the demonstrations of `material`.
    pub fn of(material: &Material<'_>) -> Result<Self, Error> {
        Self::new(demonstrated(material.demonstrations()), material.spec())
    }
}

impl Method for Arc<Guide> {
    fn agent(&self, spec: &Spec, learners: &Factory, seed: u64) -> Result<Box<dyn Trainee>, Error> {
        Ok(Box::new(Guided::new(spec, learners, seed, self.clone())?))
    }

    /// The fixed form of its potential.
    fn shaping(&self, discount: Discount) -> Shaping {
        self.fixed_potential(discount).map_or(Shaping::None, |it| Shaping::Potential(Arc::new(it)))
    }

    /// The potential that it starts from, once it has surveyed the task.
    fn shaping_in(
        &self,
        runner: &mut Runner<Box<dyn Environment>>,
        spec: &Spec,
        learners: &Factory,
        seed: u64,
    ) -> Result<Shaping, Error> {
        let mut agent = Guided::new(spec, learners, seed, self.clone())?;
        while agent.is_surveying() {
            runner.step(&mut agent);
        }
        Ok(agent.potential().map_or(Shaping::None, Shaping::Potential))
    }

    fn reads_the_clock(&self) -> bool {
        false
    }
}

fn demonstrated(demonstrations: &Demonstrations) -> Vec<Demonstrated> {
    let copy = |episode: demoshape_core::Episode<'_>| Demonstrated {
        states: episode.states.to_vec(),
        actions: episode.actions.map(<[_]>::to_vec),
        rewards: episode.rewards.map(<[_]>::to_vec),
        terminated: episode.end == Some(Status::Terminated),
    };
    demonstrations.episodes().map(copy).collect()
}

/// The fixed form of `guided`'s potential, for a learner of your own with the discount `gamma`.
/// It is a state potential, built from the demonstrations alone, and needs no actions.
pub fn fixed_potential(
    demonstrations: &Demonstrations,
    dimensions: &[Dimension],
    gamma: f64,
) -> Result<Progress, Error> {
    if !demonstrations.is_ordered() {
        return Err(Error::Demonstrations(
            "progress needs trajectories, but the demonstration is unordered pairs".into(),
        ));
    }
    if demonstrations.state_dim() != dimensions.len() {
        let (found, expected) = (demonstrations.state_dim(), dimensions.len());
        return Err(Error::Demonstrations(format!(
            "the demonstrated states have {found} values, but the task's have {expected}"
        )));
    }
    Demonstrated::fixed_potential(
        &demonstrated(demonstrations),
        &bounded(dimensions, demonstrations.states()),
        Discount::new(gamma)?,
    )
}
