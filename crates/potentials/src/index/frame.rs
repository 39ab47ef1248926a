//! Single-precision coordinates, and how wrong distances between them can be.

use crate::Covariance;

/// The largest relative error of rounding to `f32`.
const ROUNDING: f64 = f32::EPSILON as f64 / 2.0;

/// The size given to the largest coordinate. It leaves room in an `f32` for the squares both of
/// much farther queries and of much finer detail.
const EXTENT: f64 = 1e9;

/// The length beyond which squared distances could overflow an `f32`.
const LONGEST: f64 = 1e18;

/// A distance whose square is still far above those that underflow an `f32`.
const SHORTEST: f64 = 1e-17;

/// A map from states to whitened coordinates around the middle of the data.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub(super) covariance: Covariance,
    centre: Vec<f64>,
    /// Coordinates per unit of distance: 0 if the data spans more than an `f64` holds.
    pub(super) scale: f64,
    /// The relative error of a state's coordinates.
    placing: f64,
    /// The relative error that computing a distance adds.
    summing: f64,
}

/// Distances from one query are within `absolute + relative × distance` of the truth.
#[derive(Clone, Copy)]
pub(super) struct Slack {
    absolute: f64,
    relative: f64,
}

impl Frame {
    pub(super) fn new(states: &[f64], dim: usize, covariance: &Covariance) -> Self {
        let centre: Vec<f64> = (0..dim).map(|axis| rough_median(states, dim, axis)).collect();
        let mut largest = f64::MIN_POSITIVE.sqrt().sqrt();
        for state in states.chunks(dim) {
            covariance.whiten(state, &centre, |x| {
                largest = if x.is_nan() { f64::INFINITY } else { largest.max(x.abs()) };
            });
        }
        Self {
            covariance: covariance.clone(),
            centre,
            scale: EXTENT / largest,
            placing: 1.01 * (ROUNDING + covariance.rounding()),
            summing: 1.01 * ROUNDING * (1.0 + dim as f64 / 2.0),
        }
    }

    pub(super) fn dim(&self) -> usize {
        self.centre.len()
    }

    /// Writes the coordinates of `state`. One that has none is put at the centre, with a slack
    /// that makes every point a candidate.
    #[inline(always)]
    pub(super) fn place(&self, state: &[f64], coordinates: &mut [f32]) -> Slack {
        let mut slots = coordinates.iter_mut();
        let mut squared_length = 0.0;
        self.covariance.whiten(state, &self.centre, |x| {
            let x = self.scale * x;
            squared_length += x * x;
            if let Some(slot) = slots.next() {
                *slot = x as f32;
            }
        });
        let relative = self.placing + self.summing;
        if squared_length < LONGEST * LONGEST {
            // A point is no farther from the centre than the query is, plus their distance.
            Slack { absolute: 2.0 * self.placing * squared_length.sqrt() + SHORTEST, relative }
        } else {
            coordinates.fill(0.0);
            Slack { absolute: f64::INFINITY, relative }
        }
    }
}

impl Slack {
    /// The most by which a computed squared distance differs from the true one.
    #[inline(always)]
    pub(super) fn error(self, squared_distance: f64) -> f64 {
        let distance = squared_distance.sqrt();
        let error = self.absolute + self.relative * distance;
        error * (2.0 * distance + error)
    }

    /// The largest computed squared distance of a point that may be as near as one computed at
    /// `squared_distance`. It is finite, so it never reaches padding.
    #[inline(always)]
    pub(super) fn widen(self, squared_distance: f32) -> f32 {
        // Either distance may be wrong, and this sum is rounded too.
        let (absolute, factor) = ((3.0 * self.absolute) as f32, (1.0 + 4.0 * self.relative) as f32);
        let distance = squared_distance.sqrt() * factor + absolute;
        if distance < 1e19 { distance * distance } else { f32::MAX }
    }
}

/// The median of a sample: unlike the mean, an outlier cannot drag it away from the data.
fn rough_median(states: &[f64], dim: usize, axis: usize) -> f64 {
    let step = (states.len() / dim).div_ceil(255);
    let mut sample: Vec<f64> = states[axis..].iter().step_by(step * dim).copied().collect();
    let middle = sample.len() / 2;
    *sample.select_nth_unstable_by(middle, f64::total_cmp).1
}
