use demoshape_core::{Dimension, Kind};

use super::{Features, strides, whole};
use crate::Error;

/// One feature for each state. A value outside its bounds counts as the nearer bound.
#[derive(Clone, Debug)]
pub struct Table {
    axes: Box<[Axis]>,
    count: u64,
}

#[derive(Clone, Copy, Debug)]
struct Axis {
    low: f64,
    last: f64,
    stride: u64,
}

impl Table {
    /// A table over states whose values are all whole numbers.
    pub fn new(dimensions: &[Dimension]) -> Result<Self, Error> {
        if let Some(real) = dimensions.iter().find(|dimension| dimension.kind == Kind::Real) {
            return Err(Error::RealDimension(real.name.clone()));
        }
        let sides: Vec<u64> =
            dimensions.iter().map(|it| (it.high - it.low + 1.0).clamp(1.0, 2e15) as u64).collect();
        let (strides, count) = strides(&sides);
        let axis = |i: usize| Axis {
            low: dimensions[i].low,
            last: (sides[i] - 1) as f64,
            stride: strides[i],
        };
        Ok(Self { axes: (0..dimensions.len()).map(axis).collect(), count })
    }
}

impl Axis {
    #[inline(always)]
    fn position(&self, value: f64) -> u64 {
        whole(value - self.low, self.last)
    }
}

impl Features for Table {
    const IS_ONE_HOT: bool = true;

    fn state_dim(&self) -> usize {
        self.axes.len()
    }

    #[inline(always)]
    fn active(&self) -> usize {
        1
    }

    fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    fn write(&self, state: &[f64], indices: &mut [u64]) {
        let term = |axis: &Axis, value: f64| axis.position(value).wrapping_mul(axis.stride);
        // A loop that is ready for any length takes longer than a grid's two terms.
        indices[0] = match (&*self.axes, state) {
            ([first, second], &[x, y]) => term(first, x).wrapping_add(term(second, y)),
            (axes, _) => axes
                .iter()
                .zip(state)
                .map(|(axis, &value)| term(axis, value))
                .fold(0, u64::wrapping_add),
        };
    }

    fn centre(&self, _slot: usize, state: &mut [f64]) {
        for (axis, value) in self.axes.iter().zip(state) {
            *value = axis.low + axis.position(*value) as f64;
        }
    }
}
