//! Q-learning from replay, with a small neural network.

mod memory;
mod settings;
mod update;

use std::sync::Arc;

use demoshape_core::{Agent, Rng, Spec, Transition};
use demoshape_neural::{FAR, Inputs, Perceptron, Single, Spread, Training};
use demoshape_potentials::{Discount, Potential};

pub use settings::NetworkSettings;

use crate::learner::best_of;
use crate::{Error, Fault, Learner, Prior, Snapshot, Term};
use memory::Memory;
use update::{ADVANTAGE, Batch};

/// The random steps before the first update. Fewer give a poor idea of the sizes of things.
const WARM_UP: u64 = 300;

/// Until this step, step n gets `EARLY / n` times the updates: at first it is updates, and not
/// steps, that are lacking.
const EARLY: u64 = 3000;

/// The longest that a random action is held. Holding it n steps or more has the chance 1 / n, which
/// reaches places that dithering does not (Dabney, Ostrovski and Barreto 2021).
const LONGEST_HOLD: f64 = 30.0;

/// Q-learning from replay, with two hidden layers: for real-valued or large observations.
///
/// Q(s, a) = Φ(s, a) + scale · (V(s) + 0.2 (A(s, a) − mean A(s, ·))), with Φ the prior, if any.
/// States and returns are standardised anew as they come in, without changing Q.
pub struct Network {
    settings: NetworkSettings,
    discount: Discount,
    state_dim: usize,
    prior: Option<Arc<dyn Potential>>,
    memory: Memory,
    inputs: Inputs,
    /// The size of a return, or 0 while all have been 0.
    scale: f64,
    /// The weights that are trained and that explore; those that give the targets; and an average
    /// over the last tenth of training, which gives its values.
    online: Perceptron,
    target: Perceptron,
    average: Perceptron,
    training: Training,
    batch: Batch,
    single: Single,
    values: Vec<f64>,
    /// The entries that it was given before its first step.
    given: u64,
    /// Its own steps.
    seen: u64,
    updates: u64,
    /// A random action, and for how many more steps.
    held: (usize, usize),
    fault: Option<Fault>,
}

impl Network {
    /// A learner for the task of `spec`. Either kind of `prior` is added to what it learns.
    pub fn new(
        spec: &Spec,
        settings: NetworkSettings,
        prior: Prior,
        seed: u64,
    ) -> Result<Self, Error> {
        settings.check()?;
        let (state_dim, actions) = (spec.state_dim(), spec.actions());
        prior.check_fits(state_dim, actions)?;
        let (inputs, prior) = (Inputs::new(spec.dimensions()), prior.potential());
        let NetworkSettings { hidden, batch, replay_capacity, .. } = settings;
        let width = state_dim + if prior.is_some() { actions } else { 0 };
        let memory = [replay_capacity, 8 * width + 24];
        Error::check_memory("the replay memory", &memory, "learner.replay_capacity")?;
        let network = [inputs.count() + hidden + actions, hidden + batch, 32];
        Error::check_memory("the network", &network, "learner.hidden or learner.batch")?;

        let sizes = vec![inputs.count(), hidden, hidden, actions + 1];
        let online = Perceptron::new(sizes, &mut Rng::new(seed));
        Ok(Self {
            settings,
            discount: Discount::new(settings.gamma)?,
            state_dim,
            prior,
            memory: Memory::new(width, replay_capacity),
            inputs,
            scale: 0.0,
            target: online.clone(),
            average: online.clone(),
            training: Training::new(&online, batch),
            batch: Batch::new(&online, batch),
            single: online.single(),
            online,
            values: vec![0.0; actions],
            given: 0,
            seen: 0,
            updates: 0,
            held: (0, 0),
            fault: None,
        })
    }

    /// Q(`state`, ·), by the weights that explore or by their average.
    fn value(&mut self, state: &[f64], is_exploring: bool) -> &[f64] {
        // Before any reward, the network's own unevenness is what explores.
        let (weights, scale) = match is_exploring {
            true => (&self.online, self.unit()),
            false => (&self.average, self.scale),
        };
        let output = weights.answer(&self.inputs, state, &mut self.single);
        match &self.prior {
            Some(prior) => prior.write(state, &mut self.values),
            None => self.values.fill(0.0),
        }
        let (advantages, shared) = output.split_at(self.values.len());
        let mean = advantages.iter().sum::<f32>() / advantages.len() as f32;
        for (value, advantage) in self.values.iter_mut().zip(advantages) {
            *value += scale * f64::from(shared[0] + ADVANTAGE * (advantage - mean));
        }
        &self.values
    }

    /// What an output of 1 stands for.
    fn unit(&self) -> f64 {
        if self.scale > 0.0 { self.scale } else { 1.0 }
    }

    /// Fits the inputs and the scale to the memory, and leaves Q as it is.
    fn standardise(&mut self) {
        let inputs = self.inputs.fitted(self.memory.backwards().map(|(row, _)| row));
        let (mut returns, mut to_come) = (Spread::default(), 0.0);
        for (row, step) in self.memory.backwards() {
            to_come = step.map_or(0.0, |step| step.reward + self.settings.gamma * to_come);
            if let Some(step) = step {
                returns.add(to_come - row.get(self.state_dim + step.action).unwrap_or(&0.0));
            }
        }
        // Typical values are then near 2, and errors under 1, where the loss is still a square.
        let scale = if returns.get() > 0.0 { returns.get() / 2.0 } else { self.scale };
        for weights in [&mut self.online, &mut self.target, &mut self.average] {
            self.inputs.carry(&inputs, weights);
            if self.scale > 0.0 {
                weights.scale((self.scale / scale) as f32);
            }
        }
        (self.inputs, self.scale) = (inputs, scale);
    }
}

impl Agent for Network {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        if time == 0 || self.held.1 == 0 {
            if self.seen >= WARM_UP && !rng.chance(self.settings.epsilon) {
                self.held.1 = 0;
                return best_of(self.value(state, true), rng);
            }
            let steps = (1.0 - rng.uniform(0.0, 1.0)).recip().min(LONGEST_HOLD);
            self.held = (rng.below(self.values.len()), steps as usize);
        }
        self.held.1 -= 1;
        self.held.0
    }

    fn observe(&mut self, transition: &Transition<'_>, rng: &mut Rng) {
        if self.seen == 0 {
            self.given = self.memory.len() as u64;
        }
        self.remember(transition);
        self.seen += 1;
        if self.seen < WARM_UP || self.fault.is_some() {
            return;
        }
        let has_doubled =
            self.seen.is_multiple_of(WARM_UP) && (self.seen / WARM_UP).is_power_of_two();
        let is_large = transition.reward.abs() > 2.0 * FAR * self.scale;
        if has_doubled || is_large || self.inputs.misses(transition.next) {
            self.standardise();
        }
        let haste = (EARLY as f64 / self.seen as f64).max(1.0);
        for _ in 0..(self.settings.replay as f64 * haste + rng.uniform(0.0, 1.0)) as usize {
            self.update(rng);
        }
    }
}

impl Learner for Network {
    fn values(&mut self, state: &[f64]) -> &[f64] {
        self.value(state, false)
    }

    fn discount(&self) -> Discount {
        self.discount
    }

    fn remember(&mut self, transition: &Transition<'_>) {
        self.fault = self.fault.take().or_else(|| Fault::of(transition));
        if self.fault.is_some() {
            return;
        }
        self.memory.push(transition, |row| {
            let (state, potentials) = row.split_at_mut(self.state_dim);
            self.prior.iter().for_each(|prior| prior.write(state, potentials));
        });
    }

    fn snapshot(&self) -> Snapshot {
        (self.memory.save(Snapshot::default()))
            .with("counts", [self.given, self.seen, self.updates])
            .with("scale", [self.scale])
            .with("inputs", self.inputs.numbers())
            .with("adam", self.training.numbers())
            .with("online", self.online.numbers())
            .with("target", self.target.numbers())
            .with("average", self.average.numbers())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        [self.given, self.seen, self.updates] = snapshot.array("counts")?;
        self.scale = snapshot.finite("scale", 1)?[0];
        self.memory.load(snapshot, self.values.len())?;
        let fits = self.given <= self.memory.len() as u64;
        (fits && self.seen.max(self.updates) < u64::MAX / 2).ok_or(Error::Snapshot)?;
        snapshot.fill("inputs", self.inputs.numbers_mut())?;
        snapshot.fill("adam", self.training.numbers_mut())?;
        snapshot.fill("online", self.online.numbers_mut())?;
        snapshot.fill("target", self.target.numbers_mut())?;
        snapshot.fill("average", self.average.numbers_mut())
    }

    fn check(&self) -> Result<(), Fault> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    fn terms(&self) -> Option<Vec<Term>> {
        let mut term = Term::new(&self.inputs, &self.average, false, self.scale);
        for row in term.layers.last_mut()? {
            let value = row.pop()?;
            let mean = row.iter().sum::<f32>() / row.len() as f32;
            row.iter_mut().for_each(|weight| *weight = value + ADVANTAGE * (*weight - mean));
        }
        self.prior.is_none().then(|| vec![term])
    }
}
