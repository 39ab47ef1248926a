//! A smooth estimate of the return to come, trusted as far as held-out episodes bear it out.

use nalgebra::{DMatrix, DVector};

use crate::{Discount, Error, Potential, states};

/// The most bumps. They are summed [`LANES`] at a time.
const BUMPS: usize = 128;
const LANES: usize = 8;
/// The widths of a bump to choose from, in units of the spread of the states.
const WIDTHS: [f64; 5] = [0.125, 0.25, 0.5, 1.0, 2.0];
const RIDGES: [f64; 5] = [1e-3, 1e-2, 0.1, 1.0, 10.0];
const FOLDS: usize = 5;
/// Errors are those of λ-returns. Single steps would flatten Φ, and whole returns let it jump.
const LAMBDA: f64 = 0.97;
/// The share of held-out error that Φ must explain to be used at all, and to be used in full.
const TRUSTED: [f64; 2] = [0.3, 0.5];
/// More steps than this are thinned, in stretches of [`STRETCH`].
const MOST_STEPS: usize = 10_000;
const STRETCH: usize = 500;
/// The distance between two labels, where the spread of the states is 1.
const LABELS_APART: f64 = 1e3;

/// One demonstrated episode, with its rewards.
#[derive(Clone, Copy, Debug)]
pub struct Walk<'a> {
    /// The states that were acted in, row after row, and then the last state unless the task
    /// terminated there.
    pub states: &'a [f64],
    /// The reward of each step.
    pub rewards: &'a [f64],
}

/// What one value of a state means to a [`FittedValue`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// Near values are alike.
    Amount,
    /// A whole number, which is like no other.
    Label,
    /// It is left out.
    Ignored,
}

/// The demonstrator's return still to come, as a smooth function of the state.
///
/// Φ(s) = b + Σⱼ wⱼ (1 + |s − cⱼ|² / 8ℓ²)⁻⁴, where the centres cⱼ are demonstrated states, and b,
/// the value of a state unlike them, is the least return to come that was shown. The weights
/// minimise Σₜ (Σₖ (γλ)ᵏ δₜ₊ₖ)² + α |w|², where δ = r + γΦ(s′) − Φ(s) is the shaped reward.
///
/// The width ℓ and the ridge α are those that do best on episodes held out of the fit. If even they
/// do little better than a constant, Φ is shrunk toward 0, and then shapes nothing.
#[derive(Clone, Debug)]
pub struct FittedValue {
    /// What each value of a state is multiplied by, so that ℓ is 1.
    factors: Vec<f64>,
    /// For each group of bumps, a row for each value of their centres, and a row of their weights.
    groups: Vec<[f64; LANES]>,
    base: f64,
    skill: f64,
}

impl FittedValue {
    /// The fit to `walks`, whose states have a value for each of `readings`.
    ///
    /// # Errors
    /// If there are no steps, a number is not finite, or sizes disagree.
    pub fn new(walks: &[Walk<'_>], readings: &[Reading], gamma: Discount) -> Result<Self, Error> {
        let steps = Steps::new(walks, readings.len(), gamma.get())?;
        let factors = steps.factors(readings);
        let (centres, distances) = steps.centres(&factors);
        let base = least_return(walks, readings.len(), gamma.get());

        let rewards = steps.traced(steps.column(|step| step.reward));
        let constant = steps.traced(steps.column(|step| 1.0 - step.onward));
        let level = constant.dot(&rewards) / constant.norm_squared().max(f64::MIN_POSITIVE);
        let unexplained = (&rewards - &constant * level).norm_squared();
        let flat = Self::flat(readings.len());
        if unexplained <= 1e-12 * rewards.norm_squared() {
            return Ok(flat);
        }
        let targets = rewards - constant * base;
        let fits = WIDTHS.map(|width| (width, steps.fit(&distances, width, &targets)));
        let best = fits.into_iter().filter_map(|(width, fit)| Some((width, fit?)));
        let Some((width, Fit { error, weights })) =
            best.min_by(|a, b| a.1.error.total_cmp(&b.1.error))
        else {
            return Ok(flat);
        };

        let skill = (1.0 - error / unexplained).max(0.0);
        let trust = ((skill - TRUSTED[0]) / (TRUSTED[1] - TRUSTED[0])).min(1.0);
        if trust <= 0.0 {
            return Ok(Self { skill, ..flat });
        }
        let factors: Vec<f64> = factors.iter().map(|factor| factor / width).collect();
        let mut groups = Vec::new();
        for (centres, weights) in centres.chunks(LANES).zip(weights.as_slice().chunks(LANES)) {
            groups.extend(factors.iter().enumerate().map(|(at, factor)| {
                std::array::from_fn(|lane| centres.get(lane).map_or(0.0, |it| it[at] * factor))
            }));
            groups.push(std::array::from_fn(|lane| weights.get(lane).map_or(0.0, |it| it * trust)));
        }
        Ok(Self { factors, groups, base: base * trust, skill })
    }

    /// Φ = 0, which shapes nothing.
    fn flat(state_dim: usize) -> Self {
        Self { factors: vec![0.0; state_dim], groups: Vec::new(), base: 0.0, skill: 0.0 }
    }

    /// Φ(`state`).
    pub fn at(&self, state: &[f64]) -> f64 {
        let mut sums = [0.0; LANES];
        for group in self.groups.chunks_exact(self.factors.len() + 1) {
            let mut distances = [0.0; LANES];
            for ((value, factor), centres) in state.iter().zip(&self.factors).zip(group) {
                for lane in 0..LANES {
                    distances[lane] += (value * factor - centres[lane]).powi(2);
                }
            }
            let weights = &group[self.factors.len()];
            for lane in 0..LANES {
                sums[lane] += weights[lane] * bump(distances[lane]);
            }
        }
        self.base + sums.iter().sum::<f64>()
    }

    /// The share of a constant's error that the fit explains on held-out episodes, from 0 to 1.
    pub fn skill(&self) -> f64 {
        self.skill
    }

    /// Whether Φ is 0 everywhere.
    pub fn is_flat(&self) -> bool {
        self.groups.is_empty()
    }
}

impl Potential for FittedValue {
    fn state_dim(&self) -> usize {
        self.factors.len()
    }

    fn actions(&self) -> usize {
        1
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        values[0] = self.at(state);
    }
}

/// Nearly the Gaussian exp(−d² / 2), and several times as quick.
#[inline]
fn bump(squared_distance: f64) -> f64 {
    (8.0 / (8.0 + squared_distance)).powi(4)
}

/// The least return to come, where an episode that was cut goes on at the mean reward.
fn least_return(walks: &[Walk<'_>], state_dim: usize, gamma: f64) -> f64 {
    let rewards = || walks.iter().flat_map(|walk| walk.rewards);
    let longest = walks.iter().map(|walk| walk.rewards.len()).max().unwrap_or(0);
    let mean = rewards().sum::<f64>() / rewards().count() as f64;
    let after_a_cut = mean * if gamma < 1.0 { 1.0 / (1.0 - gamma) } else { longest as f64 };
    let returns = walks.iter().flat_map(|walk| {
        let is_cut = walk.states.len() > walk.rewards.len() * state_dim;
        walk.rewards.iter().rev().scan(if is_cut { after_a_cut } else { 0.0 }, |to_come, reward| {
            *to_come = reward + gamma * *to_come;
            Some(*to_come)
        })
    });
    returns.fold(f64::INFINITY, f64::min)
}

struct Step {
    /// The row of its state. Unless it terminates, the next row is the next state.
    from: usize,
    reward: f64,
    /// γ, or 0 if it terminates.
    onward: f64,
    /// γλ, or 0 if the next step is of another stretch.
    trace: f64,
    fold: usize,
}

/// The steps that are fitted.
struct Steps<'a> {
    states: Vec<&'a [f64]>,
    steps: Vec<Step>,
}

struct Fit {
    /// The squared error on held-out steps.
    error: f64,
    weights: DVector<f64>,
}

impl<'a> Steps<'a> {
    fn new(walks: &[Walk<'a>], state_dim: usize, gamma: f64) -> Result<Self, Error> {
        for Walk { states, rewards } in walks {
            let (states, steps) = (states::count(states, state_dim)?, rewards.len());
            if !(steps..=steps + 1).contains(&states) || rewards.iter().any(|it| !it.is_finite()) {
                return Err(Error::Rewards { states, rewards: steps });
            }
        }
        let walks: Vec<_> = walks.iter().filter(|walk| !walk.rewards.is_empty()).collect();
        let total: usize = walks.iter().map(|walk| walk.rewards.len()).sum();
        if total == 0 {
            return Err(Error::Empty);
        }
        let (mut kept, mut draw) = (Self { states: Vec::new(), steps: Vec::new() }, 0.0);
        for (episode, walk) in walks.iter().enumerate() {
            for (stretch, rewards) in walk.rewards.chunks(STRETCH).enumerate() {
                // Steps of the golden ratio thin evenly, and fall in with no period of the episodes.
                let is_kept = draw * (total as f64) < MOST_STEPS as f64;
                draw = (draw + std::f64::consts::GOLDEN_RATIO).fract();
                if !is_kept {
                    continue;
                }
                let (first, start) = (kept.states.len(), stretch * STRETCH);
                let states = walk.states[start * state_dim..].chunks(state_dim);
                kept.states.extend(states.take(rewards.len() + 1));
                kept.steps.extend(rewards.iter().enumerate().map(|(time, &reward)| Step {
                    from: first + time,
                    reward,
                    onward: if first + time + 1 < kept.states.len() { gamma } else { 0.0 },
                    trace: if time + 1 < rewards.len() { gamma * LAMBDA } else { 0.0 },
                    // A lone episode can only be held out a part at a time.
                    fold: match walks.len() {
                        1 => (start + time) * 2 * FOLDS / total,
                        _ => episode,
                    } % FOLDS,
                }));
            }
        }
        Ok(kept)
    }

    /// What to multiply each value by for the states to have a spread of 1. A value counts by how
    /// well it carries over from one step to the next, so that noise does not count.
    fn factors(&self, readings: &[Reading]) -> Vec<f64> {
        let measure = |at: usize| {
            let values =
                DVector::from_iterator(self.states.len(), self.states.iter().map(|it| it[at]));
            let moves = self.steps.iter().filter(|step| step.onward > 0.0);
            let changes = moves.map(|step| (values[step.from + 1] - values[step.from]).powi(2));
            let (change, variance) =
                (changes.sum::<f64>() / self.steps.len() as f64, values.variance());
            let varies = variance.is_normal() && values.min() < values.max();
            (readings[at] == Reading::Amount && varies)
                .then(|| ((1.0 - change / (2.0 * variance)).max(0.05).powi(2), variance.sqrt()))
        };
        let measures: Vec<_> = (0..readings.len()).map(measure).collect();
        let spread = measures.iter().flatten().map(|it| it.0.powi(2)).sum::<f64>().sqrt();
        let factor = |(measure, reading): (&Option<(f64, f64)>, &Reading)| match measure {
            Some((weight, deviation)) => weight / (deviation * spread),
            None if *reading == Reading::Label => LABELS_APART,
            None => 0.0,
        };
        measures.iter().zip(readings).map(factor).collect()
    }

    /// Centres, each the state furthest from those before it, and a column for each of its squared
    /// distance from every state.
    fn centres(&self, factors: &[f64]) -> (Vec<&'a [f64]>, DMatrix<f64>) {
        let (mut centres, mut columns) = (Vec::new(), Vec::new());
        let mut nearest = DVector::repeat(self.states.len(), f64::INFINITY);
        while let (furthest, gap) = nearest.argmax()
            && gap > 0.0
            && centres.len() < BUMPS
        {
            let centre = self.states[furthest];
            let distance = |state: &&[f64]| {
                let values = state.iter().zip(centre).zip(factors);
                values.map(|((a, b), factor)| (a * factor - b * factor).powi(2)).sum::<f64>()
            };
            let column = DVector::from_iterator(nearest.len(), self.states.iter().map(distance));
            nearest = nearest.inf(&column);
            centres.push(centre);
            columns.push(column);
        }
        (centres, DMatrix::from_columns(&columns))
    }

    fn column(&self, of: impl Fn(&Step) -> f64) -> DVector<f64> {
        DVector::from_iterator(self.steps.len(), self.steps.iter().map(of))
    }

    /// Σₖ (γλ)ᵏ xₜ₊ₖ for each step t.
    fn traced(&self, mut column: DVector<f64>) -> DVector<f64> {
        let mut sum = 0.0;
        for (value, step) in column.iter_mut().zip(&self.steps).rev() {
            sum = *value + step.trace * sum;
            *value = sum;
        }
        column
    }

    /// The best ridge regression of `targets` on bumps of this `width`.
    fn fit(&self, distances: &DMatrix<f64>, width: f64, targets: &DVector<f64>) -> Option<Fit> {
        let bumps = distances.map(|distance| bump(distance / width.powi(2)));
        let falls = bumps.column_iter().map(|bump| {
            let next = |step: &Step| bump.get(step.from + 1).map_or(0.0, |it| step.onward * it);
            self.traced(self.column(|step| bump[step.from] - next(step)))
        });
        let inputs = DMatrix::from_columns(&falls.collect::<Vec<_>>());
        let folds: [_; FOLDS] = std::array::from_fn(|fold| {
            let rows: Vec<_> =
                (0..self.steps.len()).filter(|&row| self.steps[row].fold == fold).collect();
            let (inputs, targets) = (inputs.select_rows(&rows), targets.select_rows(&rows));
            (inputs.transpose() * &inputs, inputs.tr_mul(&targets), inputs, targets)
        });
        let gram: DMatrix<f64> = folds.iter().map(|fold| &fold.0).sum();
        let moments = inputs.tr_mul(targets);
        let fit = |ridge: f64| {
            let gram = &gram + DMatrix::from_diagonal_element(gram.nrows(), gram.ncols(), ridge);
            let errors = folds.iter().map(|(own_gram, own_moments, inputs, targets)| {
                let weights = (&gram - own_gram).cholesky()?.solve(&(&moments - own_moments));
                Some((targets - inputs * weights).norm_squared())
            });
            let error = errors.sum::<Option<f64>>().filter(|error| error.is_finite())?;
            Some(Fit { error, weights: gram.cholesky()?.solve(&moments) })
        };
        RIDGES.into_iter().filter_map(fit).min_by(|a, b| a.error.total_cmp(&b.error))
    }
}
