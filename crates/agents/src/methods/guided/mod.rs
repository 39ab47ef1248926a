//! `guided`: a recording is experience that was not paid for, and advice that may be outgrown.

mod inference;
mod recording;
mod trust;

use std::sync::Arc;

use demoshape_core::{Agent, Demonstrations, Rng, Spec, Transition};
use demoshape_neural::Classifier;
use demoshape_potentials::Discount;

use crate::learner::best_of;
use crate::{Error, Factory, Fault, Learner, Method, Prior, Shaping, Snapshot, Term, Trainee};
use inference::Evidence;
use recording::{Recording, Step};
use trust::{Role, Trust};

/// What a recording lacks is inferred after the first of these own steps, and at each doubling up to
/// the last. From the middle one it is sure enough to be remembered.
const INFERENCES: [usize; 3] = [200, 800, 3200];

/// The chance of a random action in an advised episode, so that the learner sees what else there is.
const EPSILON: f64 = 0.05;

/// The method `guided`, which has no settings.
///
/// Its learner remembers the recording, and learns the task's own Q. The agent acts on Q + wΦ, where
/// Φ(s, a) is the chance that the demonstrator would have meant a in s. The weight w follows the
/// results of episodes with more and less of it, and ends at 0.
#[derive(Clone)]
pub struct Guide {
    recording: Arc<Recording>,
    omitted: Option<Part>,
}

/// A part of `guided` that an ablation can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Giving the learner the recorded steps.
    Memory,
    /// Acting on the clone's advice.
    Advice,
    /// Weighing that advice by results.
    Trust,
    /// Inferring missing actions and rewards.
    Inference,
}

impl Guide {
    /// A guide to the task of `spec`, from demonstrations of any quality.
    pub fn new(spec: &Spec, demonstrations: &Demonstrations) -> Result<Self, Error> {
        demonstrations.check_fits(spec)?;
        Ok(Self { recording: Arc::new(Recording::new(spec, demonstrations)?), omitted: None })
    }

    /// The same guide without one of its parts.
    pub fn without(self, part: Part) -> Self {
        Self { omitted: Some(part), ..self }
    }

    fn has(&self, part: Part) -> bool {
        self.omitted != Some(part)
    }
}

impl Method for Guide {
    fn agent(&self, spec: &Spec, learners: &Factory, seed: u64) -> Result<Box<dyn Trainee>, Error> {
        Error::check_equal("the values in a state", self.recording.state_dim, spec.state_dim())?;
        Ok(Box::new(Guided {
            learner: learners.make(spec, Prior::None, seed)?,
            guide: self.clone(),
            spec: spec.clone(),
            seed,
            advisor: None,
            trust: Trust::new(self.recording.variance),
            role: None,
            evidence: Evidence::default(),
            due: Some(0),
            is_remembered: !self.has(Part::Memory),
            values: Vec::new(),
        }))
    }

    fn shaping(&self, _: Discount) -> Shaping {
        Shaping::None
    }

    fn reads_the_clock(&self) -> bool {
        false
    }
}

struct Guided {
    learner: Box<dyn Learner>,
    guide: Guide,
    spec: Spec,
    seed: u64,
    /// Φ. None while the recording shows no pattern, and once it is outgrown.
    advisor: Option<Classifier>,
    trust: Trust,
    /// What this episode tries, if it began with an advisor.
    role: Option<Role>,
    evidence: Evidence,
    /// The own steps at which the recording is next studied.
    due: Option<usize>,
    is_remembered: bool,
    values: Vec<f64>,
}

impl Guided {
    /// Completes the recording as far as its own steps allow, clones it, and remembers it.
    #[cold]
    fn study(&mut self, due: usize) {
        let (recording, [first, sure, last]) = (&self.guide.recording, INFERENCES);
        let mut steps = recording.steps.clone();
        let is_known = recording.is_complete() || !self.guide.has(Part::Inference);
        if !is_known {
            self.evidence.complete(recording, &mut steps, &self.spec);
        }
        if self.guide.has(Part::Advice) && (due == 0 || !recording.has_actions()) {
            let shown = |step: &Step| Some((recording.state(step), step.action?, step.weight));
            let examples: Vec<_> = steps.iter().filter_map(shown).collect();
            self.advisor = Classifier::fit(&examples, &self.spec, Rng::derive(self.seed, 0));
        }
        // Aimless play would blunt its exploring, and so waits until own steps far outnumber it.
        let is_aimless = self.advisor.is_none() && self.guide.has(Part::Advice);
        let is_due = (is_known || due >= sure) && (!is_aimless || due >= last.min(4 * steps.len()));
        if is_due && !std::mem::replace(&mut self.is_remembered, true) {
            recording.transitions(&steps).for_each(|step| self.learner.remember(&step));
        }
        let is_final = is_due && (is_known || due >= last);
        self.due = (!is_final).then_some(first.max(2 * due));
        if is_final {
            self.evidence = Evidence::default();
        }
    }

    /// The first study waits until now, so that loading a saved agent fits nothing.
    fn begin(&mut self) {
        if self.due == Some(0) {
            self.study(0);
        }
    }

    /// Q + wΦ, with w a multiple of the weight that is trusted.
    fn advised(&mut self, state: &[f64], multiple: f64) -> &[f64] {
        let values = self.learner.values(state);
        let advisor = self.advisor.as_mut().filter(|_| self.guide.recording.speaks_of(state));
        let Some(advisor) = advisor else { return values };
        let weight = multiple * self.trust.weight();
        self.values.clear();
        self.values
            .extend(values.iter().zip(advisor.chances(state)).map(|(q, phi)| q + weight * phi));
        &self.values
    }
}

impl Agent for Guided {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        if time == 0 {
            self.begin();
            self.role = self.advisor.is_some().then(|| self.trust.role());
        }
        if self.advisor.is_none() || !self.guide.recording.speaks_of(state) {
            return self.learner.act(state, time, rng);
        }
        self.trust.measure(self.learner.values(state));
        match self.role.unwrap_or(Role::Advised).multiple() {
            None => self.learner.act(state, time, rng),
            Some(_) if rng.chance(EPSILON) => rng.below(self.spec.actions()),
            Some(multiple) => best_of(self.advised(state, multiple), rng),
        }
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        self.learner.observe(transition, rng);
        if let Some(due) = self.due.filter(|_| self.learner.check().is_ok()) {
            self.evidence.push(transition);
            if self.evidence.len(&self.spec) >= due {
                self.study(due);
            }
        }
        if let Some(role) = self.role.filter(|_| self.guide.has(Part::Trust)) {
            self.trust.observe(role, transition);
            if self.trust.is_outgrown() {
                (self.advisor, self.role, self.due) = (None, None, None);
                self.evidence = Evidence::default();
            }
        }
    }
}

impl Trainee for Guided {
    fn act_greedily(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        self.begin();
        best_of(self.advised(state, 1.0), rng)
    }

    fn values(&mut self, state: &[f64], _time: usize) -> Option<&[f64]> {
        self.begin();
        Some(self.advised(state, 1.0))
    }

    fn snapshot(&self) -> Snapshot {
        let stage = [self.due.map_or(u64::MAX, |due| due as u64), self.is_remembered.into()];
        let snapshot = self.trust.save(self.learner.snapshot()).with("guided.stage", stage);
        self.evidence.save(snapshot).with_classifier(self.advisor.as_ref())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let [due, is_remembered] = snapshot.array::<u64, 2>("guided.stage")?;
        self.due = (due <= INFERENCES[2] as u64).then_some(due as usize);
        self.is_remembered = is_remembered != 0;
        self.trust = Trust::load(snapshot)?;
        self.evidence = Evidence::load(snapshot, &self.spec)?;
        self.advisor = snapshot.classifier(&self.spec)?;
        self.learner.restore(snapshot)
    }

    fn check(&self) -> Result<(), Fault> {
        self.learner.check()
    }

    fn note(&self) -> Option<String> {
        let advice = match &self.advisor {
            Some(_) => "still leans on its clone of the demonstrator".into(),
            None if self.trust.is_outgrown() => {
                format!(
                    "outgrew its clone of the demonstrator after {} episodes",
                    self.trust.episodes()
                )
            }
            None => "found no pattern in the demonstrator's choices to follow".into(),
        };
        Some(format!("{}, and {advice}", self.guide.recording))
    }

    fn terms(&self) -> Option<Vec<Term>> {
        let advice = self.advisor.iter().flat_map(|advisor| advisor.terms(self.trust.weight()));
        let is_whole = self.due != Some(0) && self.guide.recording.ids.is_none();
        is_whole.then_some(self.learner.terms()?.into_iter().chain(advice).collect())
    }
}
