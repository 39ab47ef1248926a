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

use demoshape_core::{Agent, Rng, Status, Transition};
use demoshape_potentials::Potential;

pub use demonstrated::Demonstrated;
pub use guide::{Guide, Part};

use crate::{Error, Features, Learner, Prior, QLearner, Snapshot};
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
pub struct Guided<F> {
    learner: QLearner<F>,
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

impl<F: Features> Guided<F> {
    /// `learner`, whose own prior is not used, guided by `guide`.
    pub fn new(mut learner: QLearner<F>, guide: Arc<Guide>) -> Result<Self, Error> {
        Error::check_equal(
            "the learner's state dimension",
            guide.dimensions.len(),
            learner.state_dim(),
        )?;
        Error::check_equal("the learner's actions", guide.actions, learner.actions())?;
        if !matches!(learner.prior(), Prior::None) {
            learner.restart(Prior::None);
        }
        let survey = Survey { rows: Vec::new(), state_dim: learner.state_dim() };
        Ok(Self { learner, guide, survey, stage: Stage::Survey, episode_return: 0.0, note: None })
    }

    /// Whether it is still taking its first, random steps.
    pub fn is_surveying(&self) -> bool {
        self.stage == Stage::Survey
    }

    /// The potential that its values started from: none during the survey, or if it was dropped.
    pub fn potential(&self) -> Option<Arc<dyn Potential>> {
        match self.learner.prior() {
            Prior::Initial(potential) => Some(potential.clone()),
            _ => None,
        }
    }

    fn follow_guide(&mut self) {
        let start = self.guide.start(
            &self.survey,
            self.learner.discount(),
            self.learner.settings().initial,
        );
        let unused = "no demonstrated episode beats random play, so none is followed";
        self.note = Some(start.as_ref().map_or(unused.into(), ToString::to_string));
        // A table unlearns a bad start by itself, sooner than a trial would show it to be bad.
        let is_on_trial =
            start.is_some() && !self.guide.is_discrete() && self.guide.has(Part::Guard);
        self.stage = if is_on_trial { Stage::Trial(0) } else { Stage::Trusted };
        self.learner.restart(start.map_or(Prior::None, |start| Prior::Initial(Arc::new(start))));
    }

    /// Trusts the guide, drops it, or keeps it on trial.
    fn judge(&mut self, doubt: i32) {
        self.stage = if doubt <= -PATIENCE {
            Stage::Trusted
        } else if doubt < PATIENCE {
            Stage::Trial(doubt)
        } else {
            self.note = Some("dropped the demonstrations, as following them kept failing".into());
            self.learner.restart(Prior::None);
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

impl<F: Features> Agent for Guided<F> {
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

    fn act_greedily(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.learner.act_greedily(state, time, rng)
    }
}

impl<F: Features> Learner for Guided<F> {
    fn snapshot(&self) -> Snapshot {
        let doubt = match self.stage {
            Stage::Survey => 0,
            Stage::Trial(doubt) => doubt,
            Stage::Trusted => -PATIENCE,
            Stage::Dropped => PATIENCE,
        };
        let mut snapshot = self.learner.snapshot();
        snapshot.extra = [&[f64::from(doubt)], &self.survey.rows[..]].concat();
        snapshot
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let (&doubt, rows) = snapshot.extra.split_first().ok_or(Error::Snapshot)?;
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
            self.learner.restart(Prior::None);
        } else {
            self.follow_guide();
            self.judge(doubt as i32);
        }
        self.learner.restore(snapshot)
    }

    fn has_diverged(&self) -> bool {
        self.learner.has_diverged()
    }

    fn note(&self) -> Option<String> {
        self.note.clone()
    }
}
