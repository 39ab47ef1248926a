//! Planning in a model of the states that have been seen.

mod model;

use std::collections::VecDeque;
use std::sync::Arc;

use demoshape_core::{Agent, Rng, Spec, Status, Transition};
use demoshape_potentials::{Discount, Potential};

use crate::error::MEMORY_LIMIT;
use crate::learner::best_of;
use crate::{Error, Fault, Features, Learner, Prior, Snapshot, Table};
use model::{END, Model, Outcome};

/// The actions, outcomes and links that planning may look at in a step, however many states there are.
const WORK: i64 = 1000;

/// A value that changes by less than this share is not passed on.
const TOLERANCE: f64 = 1e-6;

/// The two readings of the model: with the unknown at its best, and at its worst.
const HOPEFUL: usize = 0;
const WARY: usize = 1;

/// Learns how often each action leads where, and solves that model: for ids and small finite tasks.
///
/// Q(s, a) = (1 − ν) · mean(r + γV(s′)) + ν · U, with ν the chance that the next try shows an
/// outcome not seen yet, and U the value of the unknown. It explores with U at its best, and gives
/// its values with U at its worst. ν falls to 0 with the tries, so both tend to the optimum.
pub struct Planner {
    discount: Discount,
    epsilon: f64,
    /// How many steps' rewards a value adds up.
    reach: f64,
    table: Table,
    prior: Option<Arc<dyn Potential>>,
    model: Model,
    /// What the prior adds to U, for each pair.
    priors: Vec<f64>,
    /// V of each state, in both readings.
    worth: Vec<[f64; 2]>,
    /// The states whose values may be out of date, oldest first, and whether each is among them.
    stale: VecDeque<u32>,
    is_stale: Vec<bool>,
    tally: Tally,
    /// The next state to be refreshed in turn, and the work that is owed or overdrawn.
    turn: usize,
    credit: i64,
    values: Vec<f64>,
    fault: Option<Fault>,
}

/// What U is judged from.
#[derive(Clone, Copy, Default)]
struct Tally {
    /// Of its own steps: their number, their mean reward, and the best.
    steps: f64,
    mean: f64,
    best: f64,
    /// The best wary value in the last round over the states, and in this one so far.
    peak: f64,
    rising: f64,
}

impl Planner {
    /// A learner for the task of `spec`, whose states are whole numbers. It takes a random action
    /// with the chance `epsilon`. Either kind of `prior` is added to the value of the unknown.
    pub fn new(spec: &Spec, gamma: f64, epsilon: f64, prior: Prior) -> Result<Self, Error> {
        for (name, value) in [("gamma", gamma), ("epsilon", epsilon)] {
            Error::check_setting(name, value, (0.0..=1.0).contains(&value), "from 0 to 1")?;
        }
        prior.check_fits(spec.state_dim(), spec.actions())?;
        Ok(Self {
            discount: Discount::new(gamma)?,
            epsilon,
            reach: (1.0 - gamma).recip().min(10.0 * spec.horizon() as f64),
            table: Table::new(spec.dimensions())?,
            prior: prior.potential(),
            model: Model::new(spec.actions()),
            priors: Vec::new(),
            worth: Vec::new(),
            stale: VecDeque::new(),
            is_stale: Vec::new(),
            tally: Tally::default(),
            turn: 0,
            credit: 0,
            values: vec![0.0; spec.actions()],
            fault: None,
        })
    }

    /// U. At best it is the best that has been found or, where nothing has cost or paid, a prize of
    /// 1. At worst the usual cost goes on for ever.
    #[inline]
    fn unknown(&self) -> [f64; 2] {
        let Tally { mean, best, peak, rising, .. } = self.tally;
        let found = best.max(peak).max(rising);
        [if found == 0.0 && mean == 0.0 { 1.0 } else { found }, mean.min(0.0) * self.reach]
    }

    /// Q in both readings, and the work that it took.
    #[inline]
    fn quality(&self, pair: usize, unknown: [f64; 2]) -> ([f64; 2], i64) {
        let (mut sums, mut tries, mut work) = ([0.0; 2], 0.0, 1);
        for &Outcome { next, weight, reward, .. } in self.model.outcomes(pair) {
            let worth = if next == END { [0.0; 2] } else { self.worth[next as usize] };
            sums = [0, 1].map(|at| sums[at] + weight * (reward + self.discount.get() * worth[at]));
            (tries, work) = (tries + weight, work + 1);
        }
        let novelty = if tries > 0.0 { self.model.novelty(tries) } else { 1.0 };
        let known = if tries > 0.0 { (1.0 - novelty) / tries } else { 0.0 };
        ([0, 1].map(|at| known * sums[at] + novelty * (unknown[at] + self.priors[pair])), work)
    }

    /// V(s) ← maxₐ Q(s, a). If that is news, the states that lead here are stale.
    fn refresh(&mut self, state: u32) {
        let (state, actions, unknown) = (state as usize, self.model.actions, self.unknown());
        let mut best = [f64::MIN; 2];
        for pair in state * actions..(state + 1) * actions {
            let (quality, work) = self.quality(pair, unknown);
            best = [0, 1].map(|at| best[at].max(quality[at]));
            self.credit -= work;
        }
        let old = std::mem::replace(&mut self.worth[state], best);
        if (0..2).any(|at| (best[at] - old[at]).abs() > TOLERANCE * best[at].abs()) {
            self.credit -= self.model.sources[state].len() as i64;
            for &source in &self.model.sources[state] {
                if !std::mem::replace(&mut self.is_stale[source as usize], true) {
                    self.stale.push_back(source);
                }
            }
        }
        if !best.iter().all(|value| value.abs() < 1e18) {
            self.fault = Some(Fault::Diverged);
        }
    }

    /// Spends a step's work on the stale states. Two others get their turn, as U and ν drift.
    fn plan(&mut self) {
        self.credit = self.credit.min(0) + WORK;
        for _ in 0..2 {
            self.turn = (self.turn + 1) % self.model.states();
            if self.turn == 0 {
                self.tally.peak = std::mem::take(&mut self.tally.rising);
            }
            self.refresh(self.turn as u32);
            // A prior is no finding.
            let priors = &self.priors[self.turn * self.model.actions..][..self.model.actions];
            let promised = priors.iter().copied().fold(0.0, f64::max);
            self.tally.rising = self.tally.rising.max(self.worth[self.turn][WARY] - promised);
        }
        while self.credit > 0
            && let Some(state) = self.stale.pop_front()
        {
            self.is_stale[state as usize] = false;
            self.refresh(state);
        }
    }

    fn key(&self, state: &[f64]) -> u64 {
        let mut key = [0];
        self.table.write(state, &mut key);
        key[0]
    }

    fn write_prior(&mut self, state: &[f64]) {
        match &self.prior {
            Some(prior) => prior.write(state, &mut self.values),
            None => self.values.fill(0.0),
        }
    }

    fn meet(&mut self, state: &[f64]) -> u32 {
        let key = self.key(state);
        self.model.find(key).unwrap_or_else(|| {
            self.write_prior(state);
            self.priors.extend(&self.values);
            self.worth.push([0.0; 2]);
            self.is_stale.push(false);
            let number = self.model.add_state(key);
            self.refresh(number);
            number
        })
    }

    /// Q(`state`, ·) in one reading.
    fn read(&mut self, state: &[f64], reading: usize) -> &[f64] {
        let (number, unknown) = (self.model.find(self.key(state)), self.unknown());
        if number.is_none() {
            self.write_prior(state);
        }
        for action in 0..self.values.len() {
            self.values[action] = match number {
                Some(number) => {
                    self.quality(number as usize * self.values.len() + action, unknown).0[reading]
                }
                None => self.values[action] + unknown[reading],
            };
        }
        &self.values
    }

    fn learn(&mut self, transition: &Transition<'_>, is_borrowed: bool) {
        let is_full = self.model.bytes() as u128 > MEMORY_LIMIT;
        let full = is_full.then_some(Fault::Full { what: "the planner's model" });
        self.fault = self.fault.take().or_else(|| Fault::of(transition)).or(full);
        if self.fault.is_some() {
            return;
        }
        let &Transition { state, action, reward, next, status, .. } = transition;
        // Until it has steps of its own, a recording says what a step costs.
        if !is_borrowed || self.tally.steps == 0.0 {
            self.tally.steps += f64::from(!is_borrowed);
            self.tally.mean += (reward - self.tally.mean) / self.tally.steps.max(1.0);
        }
        if !is_borrowed {
            self.tally.best = self.tally.best.max(reward);
        }
        let state = self.meet(state);
        let next = if status == Status::Terminated { END } else { self.meet(next) };
        let pair = state * self.model.actions as u32 + action as u32;
        self.model.count(Outcome { pair, next, weight: 1.0, reward, is_borrowed });
        self.refresh(state);
        self.plan();
    }
}

impl Agent for Planner {
    fn act(&mut self, state: &[f64], _time: usize, rng: &mut Rng) -> usize {
        match rng.chance(self.epsilon) {
            true => rng.below(self.model.actions),
            false => best_of(self.read(state, HOPEFUL), rng),
        }
    }

    fn observe(&mut self, transition: &Transition<'_>, _: &mut Rng) {
        self.learn(transition, false);
    }
}

impl Learner for Planner {
    fn values(&mut self, state: &[f64]) -> &[f64] {
        self.read(state, WARY)
    }

    fn discount(&self) -> Discount {
        self.discount
    }

    fn remember(&mut self, transition: &Transition<'_>) {
        self.learn(transition, true);
    }

    fn snapshot(&self) -> Snapshot {
        let Tally { steps, mean, best, peak, rising } = self.tally;
        self.model
            .save(Snapshot::default())
            .with("priors", self.priors.iter().copied())
            .with("worth", self.worth.as_flattened().iter().copied())
            .with("stale", self.stale.iter().copied())
            .with("tally", [steps, mean, best, peak, rising, self.turn as f64, self.credit as f64])
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let model = Model::load(snapshot, self.model.actions)?;
        let states = model.states();
        let &[steps, mean, best, peak, rising, turn, credit] =
            snapshot.finite::<f64>("tally", 7)?
        else {
            return Err(Error::Snapshot);
        };
        let (stale, mut is_stale) = (snapshot.get::<u32>("stale")?, vec![false; states]);
        for &state in stale {
            *is_stale.get_mut(state as usize).ok_or(Error::Snapshot)? = true;
        }
        self.priors = snapshot.finite::<f64>("priors", states * model.actions)?.into();
        self.worth = snapshot.finite::<f64>("worth", 2 * states)?.as_chunks().0.into();
        (self.model, self.stale, self.is_stale) = (model, stale.to_vec().into(), is_stale);
        self.tally = Tally { steps, mean, best, peak, rising };
        (self.turn, self.credit) = ((turn as usize).min(states), i64::from(credit as i32));
        Ok(())
    }

    fn check(&self) -> Result<(), Fault> {
        self.fault.clone().map_or(Ok(()), Err)
    }
}
