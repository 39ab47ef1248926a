//! Q(λ) that takes what the spec does not say from its own first steps.

use std::sync::Arc;

use demoshape_core::{
    Agent, Dimension, Environment, Rng, Runner, Score, Spec, Status, Tally, Transition,
};
use demoshape_potentials::Discount;

use crate::{Error, Factory, Fault, Learner, Prior, Settings, Snapshot, bounded};

/// The random steps of a survey.
const STEPS: usize = 200;

type Make = dyn Fn(&Spec, Prior, f64) -> Result<Box<dyn Learner>, Error> + Send + Sync;

/// A learner that is made anew after a survey of random steps, once they have shown how far the
/// unbounded values reach, and what a step pays.
struct Surveyed {
    learner: Box<dyn Learner>,
    make: Arc<Make>,
    spec: Spec,
    prior: Prior,
    /// The constant that Q starts from, if it is given.
    initial: Option<f64>,
    /// The states and the rewards of the survey.
    states: Vec<f64>,
    rewards: Vec<f64>,
    /// What it was given to remember meanwhile, as rows of s, s′, a, r, and whether it terminated.
    waiting: Vec<f64>,
    fault: Option<Fault>,
}

impl Factory {
    /// Q(λ) on `tilings` grids of `tiles` tiles across, or on a table if there are no tilings.
    ///
    /// Without `initial`, or where tiles lack a bound, it first takes 200 random steps. A missing
    /// bound is then twice as far out as they went. Q starts from what their mean reward would add up
    /// to, which makes a greedy learner explore.
    pub fn surveying(
        settings: Settings,
        initial: Option<f64>,
        tilings: usize,
        tiles: usize,
    ) -> Self {
        let fixed = move |initial| match tilings {
            0 => Self::table(Settings { initial, ..settings }),
            _ => Self::tiles(Settings { initial, ..settings }, tilings, tiles),
        };
        let make: Arc<Make> =
            Arc::new(move |spec, prior, initial| fixed(initial).make(spec, prior, 0));
        Self::boxed(fixed(0.0).name(), move |spec, prior, _| {
            let learner = make(spec, prior.clone(), initial.unwrap_or(0.0))?;
            if initial.is_some() && bounded(spec.dimensions(), &[]) == spec.dimensions() {
                return Ok(learner);
            }
            let (make, spec, [states, rewards, waiting]) =
                (make.clone(), spec.clone(), Default::default());
            Ok(Box::new(Surveyed {
                learner,
                make,
                spec,
                prior,
                initial,
                states,
                rewards,
                waiting,
                fault: None,
            }))
        })
    }
}

impl Surveyed {
    fn is_surveying(&self) -> bool {
        self.rewards.len() < STEPS
    }

    fn rebuild(&mut self) -> Result<(), Error> {
        let reach = (1.0 - self.discount().get()).recip().min(self.spec.horizon() as f64);
        let mean = self.rewards.iter().sum::<f64>() / STEPS as f64;
        // Where nothing has cost or paid, there is taken to be a prize of 1.
        let hope =
            if self.rewards.iter().all(|&it| it == 0.0) { 1.0 } else { mean.max(0.0) * reach };
        let dimensions: Vec<Dimension> = bounded(self.spec.dimensions(), &self.states);
        let spec = self.spec.seen_as(dimensions, self.spec.actions());
        self.learner = (self.make)(&spec, self.prior.clone(), self.initial.unwrap_or(hope))?;
        for row in std::mem::take(&mut self.waiting).chunks_exact(2 * spec.state_dim() + 3) {
            let (states, &[action, reward, terminated]) =
                row.split_last_chunk().ok_or(Error::Snapshot)?;
            let ((state, next), status) =
                (states.split_at(spec.state_dim()), Status::from_flags(terminated != 0.0, false));
            let action = (action as usize).min(spec.actions() - 1);
            self.learner.remember(&Transition { state, action, reward, next, status, time: 0 });
        }
        Ok(())
    }
}

impl Agent for Surveyed {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        match self.is_surveying() {
            true => rng.below(self.spec.actions()),
            false => self.learner.act(state, time, rng),
        }
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        if !self.is_surveying() {
            return self.learner.observe(transition, rng);
        }
        self.remember(transition);
        self.states.extend(transition.next);
        self.rewards.push(transition.reward);
        if !self.is_surveying() {
            self.fault = self.rebuild().err().map(|error| Fault::Other(error.to_string()));
        }
    }
}

impl Learner for Surveyed {
    fn values(&mut self, state: &[f64]) -> &[f64] {
        self.learner.values(state)
    }

    fn discount(&self) -> Discount {
        self.learner.discount()
    }

    fn remember(&mut self, transition: &Transition<'_>) {
        if !self.is_surveying() {
            return self.learner.remember(transition);
        }
        let &Transition { state, action, reward, next, status, .. } = transition;
        let rest = [action as f64, reward, f64::from(status == Status::Terminated)];
        self.waiting.extend(state.iter().chain(next).chain(&rest));
    }

    fn snapshot(&self) -> Snapshot {
        let parts = [
            ("survey.states", &self.states),
            ("survey.rewards", &self.rewards),
            ("survey.waiting", &self.waiting),
        ];
        parts
            .into_iter()
            .fold(self.learner.snapshot(), |all, (name, part)| all.with(name, part.iter().copied()))
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        self.rewards = snapshot.get::<f64>("survey.rewards")?.into();
        self.states = snapshot
            .finite::<f64>("survey.states", self.rewards.len() * self.spec.state_dim())?
            .into();
        self.waiting = snapshot.get::<f64>("survey.waiting")?.into();
        if !self.is_surveying() {
            self.rebuild()?;
        }
        self.learner.restore(snapshot)
    }

    fn check(&self) -> Result<(), Fault> {
        self.fault.clone().map_or_else(|| self.learner.check(), Err)
    }

    fn train(
        &mut self,
        runner: &mut Runner<Box<dyn Environment>>,
        score: Score,
        tally: &mut Tally,
        steps: u64,
        episodes: u64,
    ) {
        let left = (STEPS - self.rewards.len().min(STEPS)) as u64;
        runner.run(self, score, tally, steps.min(tally.steps + left), episodes);
        self.learner.train(runner, score, tally, steps, episodes);
    }
}
