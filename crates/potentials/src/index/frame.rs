//! Single-precision coordinates, and how wrong distances between them can be.

use crate::Covariance;

/// The largest relative error of rounding to `f32`, and a margin for second-order terms.
const ROUNDING: f64 = 1.01 * f32::EPSILON as f64 / 2.0;

/// The most that a point's coordinate is. It leaves room in an `f32` for the squares both of
/// much farther queries and of much finer detail.
const EXTENT: f64 = 1e9;

/// The length beyond which squared distances could overflow an `f32`.
const LONGEST: f64 = 1e18;

/// A distance whose square is still far above those that underflow an `f32`.
const SHORTEST: f64 = 1e-17;

/// A map from states to whitened, rescaled coordinates around the middle of the data.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    pub(super) covariance: Covariance,
    centre: Vec<f64>,
    /// The distance that a coordinate of 1 stands for, and its inverse.
    /// It is infinite if the data spans more than an `f64` holds.
    unit: f64,
    scale: f64,
    /// The relative error of a state's coordinates.
    placing: f64,
    /// The relative error of a distance, apart from the error that depends on the query.
    relative: f64,
}

/// Distances from one query are within `absolute + relative × distance` of the truth.
#[derive(Clone, Copy)]
pub(crate) struct Slack {
    pub(crate) absolute: f64,
    pub(crate) relative: f64,
}

impl Frame {
    /// The frame of the row-major `states`, of which `distinct` holds each at least once.
    pub(super) fn new(
        states: &[f64],
        distinct: &[f64],
        dim: usize,
        covariance: &Covariance,
    ) -> Self {
        let centre: Vec<f64> = (0..dim).map(|axis| rough_median(states, dim, axis)).collect();
        let reaches = reaches(distinct, &centre);
        // Even if the data has no extent, the squares of small distances must not underflow.
        let largest = covariance.extent(&reaches).max(1e-100);
        let placing = ROUNDING + covariance.rounding();
        Self {
            covariance: covariance.clone(),
            centre,
            unit: largest / EXTENT,
            scale: EXTENT / largest,
            placing,
            relative: placing + ROUNDING * (1.0 + dim as f64 / 2.0),
        }
    }

    pub(super) fn dim(&self) -> usize {
        self.centre.len()
    }

    /// Writes the coordinates of `state`. One that has none is put at the centre, with a slack
    /// that makes every point a candidate.
    #[inline(always)]
    pub(super) fn place(&self, state: &[f64], coordinates: &mut [f32]) -> Slack {
        let mut squared_length = 0f64;
        self.covariance.whiten(
            &state[..coordinates.len()],
            &self.centre,
            #[inline(always)]
            |axis, x| {
                let x = self.scale * x;
                // In any order, so that it vectorises: the slack has a margin for that.
                squared_length = squared_length.algebraic_add(x * x);
                coordinates[axis] = x as f32;
            },
        );
        let absolute = if squared_length < LONGEST * LONGEST {
            // A point is no farther from the centre than the query is, plus their distance.
            (2.0 * self.placing * squared_length.sqrt() + SHORTEST) * self.unit
        } else {
            coordinates.fill(0.0);
            f64::INFINITY
        };
        Slack { absolute, relative: self.relative }
    }

    /// A squared distance between states, as one between coordinates.
    /// One that the frame cannot express is infinite.
    #[inline(always)]
    pub(super) fn encode(&self, squared_distance: f64) -> f32 {
        let encoded = (squared_distance * self.scale * self.scale) as f32;
        if encoded.is_nan() { f32::INFINITY } else { encoded }
    }

    /// A squared distance between coordinates, as one between states.
    #[inline(always)]
    pub(super) fn decode(&self, squared_distance: f32) -> f64 {
        f64::from(squared_distance) * (self.unit * self.unit)
    }
}

impl Slack {
    /// The most by which a computed squared distance differs from the true one.
    #[inline(always)]
    pub(crate) fn error(self, squared_distance: f64) -> f64 {
        let distance = squared_distance.sqrt();
        let error = self.absolute + self.relative * distance;
        error * (2.0 * distance + error)
    }

    /// More than the computed squared distance of any point that may be as near as one
    /// computed at `squared_distance`.
    pub(super) fn widen(self, squared_distance: f64) -> f64 {
        // Either distance may be wrong, and the result is rounded too.
        (squared_distance.sqrt() * (1.0 + 4.0 * self.relative) + 3.0 * self.absolute).powi(2)
    }
}

/// The median of a sample: unlike the mean, an outlier cannot drag it away from the data.
fn rough_median(states: &[f64], dim: usize, axis: usize) -> f64 {
    let step = (states.len() / dim).div_ceil(31);
    let mut sample: Vec<f64> = states[axis..].iter().step_by(step * dim).copied().collect();
    let middle = sample.len() / 2;
    *sample.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// How far from the `centre` the row-major `states` lie along each axis, at most.
fn reaches(states: &[f64], centre: &[f64]) -> Vec<f64> {
    // Taking several states as one row makes the inner loop long enough to vectorise well.
    let centres = centre.repeat(8);
    let mut reaches = vec![0.0; centres.len()];
    for row in states.chunks(centres.len()) {
        for ((reach, x), centre) in reaches.iter_mut().zip(row).zip(&centres) {
            let gap = (x - centre).abs();
            *reach = if *reach > gap { *reach } else { gap };
        }
    }
    let most = |axis| reaches[axis..].iter().step_by(centre.len()).copied().fold(0.0, f64::max);
    (0..centre.len()).map(most).collect()
}
