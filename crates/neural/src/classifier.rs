//! Which action goes with a state, from examples of which some are random.

use demoshape_core::{Rng, Spec};

use crate::{Inputs, Perceptron, Single, Term, Training};

/// Each member leaves out another part of the steps, on which it is tested.
const MEMBERS: usize = 4;
const HIDDEN: usize = 32;
const BATCH: usize = 64;

/// Training goes on to the next of these updates while the left-out steps are predicted better.
const UPDATES: [usize; 3] = [100, 200, 400];

/// The share of actions that training takes to be random.
const SLIPS: f32 = 0.3;

/// The log-likelihood by which left-out actions must be predicted better than by chance.
const EVIDENCE: f64 = 2.0;

/// The chance that a is meant in s, as the mean of a few small networks.
pub struct Classifier {
    /// What every member reads.
    pub inputs: Inputs,
    /// The networks.
    pub members: Vec<Perceptron>,
    single: Single,
    chances: Vec<f32>,
    mean: Vec<f64>,
}

/// A state, the action shown there, and its weight.
type Example<'a> = (&'a [f64], usize, f64);

impl Classifier {
    /// One that knows nothing.
    pub fn new(spec: &Spec, rng: &mut Rng) -> Self {
        let (inputs, actions) = (Inputs::new(spec.dimensions()), spec.actions());
        let sizes = vec![inputs.count(), HIDDEN, HIDDEN, actions];
        let members = Vec::from_fn(MEMBERS, |_| Perceptron::new(sizes.clone(), rng));
        let single = members[0].single();
        Self { inputs, members, single, chances: vec![0.0; actions], mean: vec![0.0; actions] }
    }

    /// The fit to states, the actions shown in them and their weights. `None` if they look random.
    pub fn fit(examples: &[Example<'_>], spec: &Spec, seed: u64) -> Option<Self> {
        let rng = &mut Rng::new(seed);
        let mut classifier = (examples.len() >= MEMBERS).then(|| Self::new(spec, rng))?;
        classifier.inputs = classifier.inputs.fitted(examples.iter().map(|example| example.0));
        let pupil = |member: &Perceptron| (member.clone(), Training::new(member, BATCH));
        let mut pupils: Vec<_> = classifier.members.iter().map(pupil).collect();
        let (mut best, mut done) = ((f64::MIN, Vec::new()), 0);
        for updates in UPDATES {
            let mut chances = Vec::new();
            for (member, pupil) in pupils.iter_mut().enumerate() {
                let (mut seen, mut total) = (Vec::new(), 0.0);
                for (_, &(state, action, weight)) in
                    examples.iter().enumerate().filter(|it| it.0 % MEMBERS != member)
                {
                    total += weight;
                    seen.push((state, action, total));
                }
                classifier.train(member, pupil, &seen, updates - done, rng);
                for &(state, action, _) in examples.iter().skip(member).step_by(MEMBERS) {
                    chances.push(
                        f64::from(classifier.ask(member, state)[action]) * spec.actions() as f64,
                    );
                }
            }
            // The log-likelihood, beside that of random play, at the share of slips that fits best.
            let likelihood =
                |slips: f64| chances.iter().map(|it| ((1.0 - slips) * it + slips).ln()).sum();
            let evidence =
                (1..20).map(|step| likelihood(f64::from(step) / 20.0)).fold(f64::MIN, f64::max);
            if evidence <= best.0 {
                break;
            }
            (best, done) = ((evidence, classifier.members.clone()), updates);
        }
        (best.0 > EVIDENCE).then_some(Self { members: best.1, ..classifier })
    }

    /// Lowers −log((1 − `SLIPS`) π(a | s) + `SLIPS` / actions). The member is the pupil's recent mean.
    /// Each weight in `examples` is the sum of those so far.
    fn train(
        &mut self,
        member: usize,
        (pupil, training): &mut (Perceptron, Training),
        examples: &[Example<'_>],
        updates: usize,
        rng: &mut Rng,
    ) {
        let (mut pass, total) = (pupil.pass(BATCH), examples[examples.len() - 1].2);
        for _ in 0..updates {
            let batch: [Example<'_>; BATCH] = std::array::from_fn(|_| {
                let drawn = rng.uniform(0.0, total);
                examples[examples.partition_point(|example| example.2 < drawn)]
            });
            self.inputs.write(batch.iter().map(|example| example.0), &mut pass);
            pupil.forward(&mut pass);
            for (column, &(_, shown, _)) in batch.iter().enumerate() {
                let output = pass.output();
                softmax((0..output.rows).map(|action| output[action][column]), &mut self.chances);
                let meant = (1.0 - SLIPS) * self.chances[shown];
                let meant = meant / (meant + SLIPS / self.chances.len() as f32);
                for (action, chance) in self.chances.iter().enumerate() {
                    training.slope()[action][column] =
                        meant * (chance - f32::from(action == shown)) / BATCH as f32;
                }
            }
            training.step(pupil, &pass, 0.01, 0.1);
            self.members[member].follow(pupil, 0.04);
        }
    }

    fn ask(&mut self, member: usize, state: &[f64]) -> &[f32] {
        let logits = self.members[member].answer(&self.inputs, state, &mut self.single);
        softmax(logits.iter().copied(), &mut self.chances);
        &self.chances
    }

    /// The chance of each action in `state`.
    pub fn chances(&mut self, state: &[f64]) -> &[f64] {
        self.mean.fill(0.0);
        for member in 0..MEMBERS {
            self.ask(member, state);
            for (mean, &chance) in self.mean.iter_mut().zip(&self.chances) {
                *mean += f64::from(chance) / MEMBERS as f64;
            }
        }
        &self.mean
    }

    /// Its members, whose sum is `weight` times the chances.
    pub fn terms(&self, weight: f64) -> impl Iterator<Item = Term> {
        self.members
            .iter()
            .map(move |it| Term::new(&self.inputs, it, true, weight / MEMBERS as f64))
    }
}

fn softmax(logits: impl Iterator<Item = f32> + Clone, chances: &mut [f32]) {
    let most = logits.clone().fold(f32::MIN, f32::max);
    // The floor keeps a chance from the slow subnormal numbers.
    chances
        .iter_mut()
        .zip(logits)
        .for_each(|(chance, logit)| *chance = (logit - most).max(-30.0).exp());
    let total: f32 = chances.iter().sum();
    chances.iter_mut().for_each(|chance| *chance /= total);
}
