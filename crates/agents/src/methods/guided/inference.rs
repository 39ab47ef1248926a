//! The actions and rewards that a recording lacks, from the agent's own steps.

use demoshape_core::{Kind, Rng, Spec, Transition};
use demoshape_neural::Inputs;
use nalgebra::DMatrix;
use rustc_hash::FxHashMap;

use super::recording::{Recording, Step};
use crate::{Error, Snapshot};

/// Random waves over the state, with which the model can bend.
const WAVES: usize = 40;

/// The most terms that are linear in the state. A few hundred steps could not settle more.
const MOST_SLOPES: usize = 256;

/// The first steps cannot tell more actions apart than this.
const MOST_ACTIONS: usize = 64;

/// The penalties that the regression chooses among, for each thing that it predicts.
const RIDGES: [f64; 4] = [0.03, 1.0, 30.0, 1000.0];

/// Own steps, as rows of s, s′, r and a.
#[derive(Default)]
pub(super) struct Evidence(Vec<f64>);

impl Evidence {
    pub(super) fn push(
        &mut self,
        &Transition { state, action, reward, next, .. }: &Transition<'_>,
    ) {
        self.0.extend(state.iter().chain(next).chain(&[reward, action as f64]));
    }

    pub(super) fn len(&self, spec: &Spec) -> usize {
        self.0.len() / (2 * spec.state_dim() + 2)
    }

    /// Gives each recorded move the action that explains it best, and the reward that is to be
    /// expected. A move that the agent has itself made takes them from there.
    pub(super) fn complete(
        &self,
        recording: &Recording,
        steps: &mut [Step],
        spec: &Spec,
    ) -> Option<()> {
        let (size, actions) = (spec.state_dim(), spec.actions());
        let own: Vec<&[f64]> = self.0.chunks_exact(2 * size + 2).collect();
        (!own.is_empty() && actions <= MOST_ACTIONS).then_some(())?;
        let mut open: Vec<_> = steps
            .iter_mut()
            .filter_map(|it| Some((recording.state(it), recording.next(it)?, it)))
            .collect();
        let states = own.iter().map(|row| &row[..size]).chain(open.iter().map(|it| it.0));
        let terms = terms(Inputs::new(spec.dimensions()).fitted(states), actions);
        let columns =
            |rows: Vec<Vec<f64>>| DMatrix::from_fn(rows[0].len(), rows.len(), |i, j| rows[j][i]);
        let x = columns(
            own.iter().map(|row| terms(&row[..size], row[2 * size + 1] as usize)).collect(),
        );
        // s′ − s, and then r.
        let y = DMatrix::from_fn(size + 1, own.len(), |i, j| {
            own[j][size + i] - if i < size { own[j][i] } else { 0.0 }
        });
        let (model, variances) = regress(&x, &y)?;

        let bits = |values: &[f64]| values.iter().map(|it| it.to_bits()).collect::<Vec<_>>();
        let mut made = FxHashMap::<_, Vec<_>>::default();
        for row in &own {
            made.entry(bits(&row[..2 * size]))
                .or_default()
                .push((row[2 * size + 1] as usize, row[2 * size]));
        }
        let (least, most) = (y.row(size).min(), y.row(size).max());
        // An id is no number, so only the very same move says what led to it.
        let is_telling =
            |&i: &usize| variances[i] > 0.0 && spec.dimensions()[i].kind != Kind::Label;
        let telling: Vec<usize> = (0..size).filter(is_telling).collect();
        for chunk in open.chunks_mut(256) {
            let predicted = Vec::from_fn(actions, |a| {
                &model * columns(chunk.iter().map(|it| terms(it.0, a)).collect())
            });
            for (at, (state, next, step)) in chunk.iter_mut().enumerate() {
                let same =
                    made.get(&bits(&[*state, *next].concat())).map_or(&[][..], Vec::as_slice);
                if same.is_empty() && telling.is_empty() {
                    continue;
                }
                let misfit = |a: usize| {
                    let error = |i: usize| {
                        (predicted[a][(i, at)] - (next[i] - state[i])).powi(2) / variances[i]
                    };
                    let errors: f64 = telling.iter().copied().map(error).sum();
                    // A float that is not negative has the order of its bits.
                    (usize::MAX - same.iter().filter(|it| it.0 == a).count(), errors.to_bits())
                };
                let action = step.action.or_else(|| (0..actions).min_by_key(|&a| misfit(a)))?;
                // The last digits depend on the processor.
                let expected = f64::from(predicted[action][(size, at)] as f32).max(least).min(most);
                let reward = same.iter().find(|it| it.0 == action).map_or(expected, |it| it.1);
                (step.action, step.reward) = (Some(action), step.reward.or(Some(reward)));
            }
        }
        Some(())
    }

    pub(super) fn save(&self, snapshot: Snapshot) -> Snapshot {
        snapshot.with("guided.evidence", self.0.iter().copied())
    }

    pub(super) fn load(snapshot: &Snapshot, spec: &Spec) -> Result<Self, Error> {
        let (width, count) =
            (2 * spec.state_dim() + 2, snapshot.get::<f64>("guided.evidence")?.len());
        let rows = snapshot.finite::<f64>("guided.evidence", count / width * width)?;
        let fits = rows.chunks(width).all(|row| (row[width - 1] as usize) < spec.actions());
        fits.then(|| Self(rows.into())).ok_or(Error::Snapshot)
    }
}

/// The terms of a state and action. Their sizes say how freely the regression may use each.
fn terms(inputs: Inputs, actions: usize) -> impl Fn(&[f64], usize) -> Vec<f64> {
    let (readings, mut rng) = (Vec::from_iter(inputs.varying().take(MOST_SLOPES)), Rng::new(0));
    let most = (3.0 / readings.len() as f64).sqrt();
    let waves = Vec::from_fn(WAVES, |_| {
        (rng.uniform(0.0, 7.0), Vec::from_fn(readings.len(), |_| rng.uniform(-most, most)))
    });
    let own_slopes = if readings.len() * actions <= MOST_SLOPES { actions } else { 0 };
    move |state, action| {
        let standard: Vec<f64> =
            readings.iter().map(|&(at, centre, gain)| (state[at] - centre) * gain).collect();
        let wave = |(phase, rates): &(f64, Vec<f64>)| {
            0.3 * rates
                .iter()
                .zip(&standard)
                .fold(*phase, |sum, (rate, value)| sum + rate * value)
                .cos()
        };
        let levels = (0..actions).map(|it| 30.0 * f64::from(it == action));
        let slopes = (0..own_slopes)
            .flat_map(|it| standard.iter().map(move |z| 0.2 * z * f64::from(it == action)));
        levels.chain(standard.iter().copied()).chain(slopes).chain(waves.iter().map(wave)).collect()
    }
}

/// Ridge regression of each row of `y` on the rows of `x`, and the variance of its errors. A row's
/// penalty is that under which each half of the columns predicts the other best.
fn regress(x: &DMatrix<f64>, y: &DMatrix<f64>) -> Option<(DMatrix<f64>, Vec<f64>)> {
    let half = x.ncols() / 2;
    let halves = [0, half].map(|first| (x.columns(first, half), y.columns(first, half)));
    let [a, b] = halves.map(|(x, y)| (x * x.transpose(), x * y.transpose()));
    let (mut model, mut variances) =
        (DMatrix::zeros(y.nrows(), x.nrows()), vec![f64::INFINITY; y.nrows()]);
    for ridge in RIDGES {
        let fit = |xx: &DMatrix<f64>, xy: &DMatrix<f64>| {
            Some(
                (xx + DMatrix::identity(x.nrows(), x.nrows()) * ridge)
                    .cholesky()?
                    .solve(xy)
                    .transpose(),
            )
        };
        let errors = [
            fit(&b.0, &b.1)? * halves[0].0 - halves[0].1,
            fit(&a.0, &a.1)? * halves[1].0 - halves[1].1,
        ];
        let whole = fit(&(&a.0 + &b.0), &(&a.1 + &b.1))?;
        for (row, best) in variances.iter_mut().enumerate() {
            let error =
                errors.iter().map(|it| it.row(row).norm_squared()).sum::<f64>() / x.ncols() as f64;
            // The floor keeps a value that is predicted exactly from deciding alone.
            let variance = error + 0.001 * y.row(row).variance();
            if variance < *best {
                *best = variance;
                model.set_row(row, &whole.row(row));
            }
        }
    }
    Some((model, variances))
}
