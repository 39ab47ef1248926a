use demoshape_core::{Dimension, Kind};

use super::{Features, bounded, strides, whole};
use crate::Error;

/// Taking this off before rounding rounds down, and leaves a whole number as it is.
const JUST_UNDER_HALF: f64 = 0.5 - 1e-9;

/// Tile coding: several grids over the state space, with one active tile in each.
///
/// Tiling j is offset by j(2i + 1) / tilings of a tile in dimension i. A value outside its bounds
/// counts as the nearer bound. A label, or an integer with few values, gets a tile for each value.
#[derive(Clone, Debug)]
pub struct Tiles {
    axes: Box<[Axis]>,
    /// Each tiling's first index.
    firsts: Box<[u64]>,
    count: u64,
}

#[derive(Clone, Debug)]
struct Axis {
    low: f64,
    /// There are as many parts to a tile as tilings.
    parts_per_unit: f64,
    last_part: f64,
    /// 2⁶³ / parts, rounded up.
    reciprocal: u64,
    stride: u64,
    /// Each tiling's offset, in parts.
    offsets: Box<[usize]>,
    /// By part and tiling: `stride` where the offset carries the part into the next tile, else 0.
    carries: Box<[u64]>,
}

impl Tiles {
    /// `tilings` grids, each with `tiles` tiles across the bounds of a dimension.
    ///
    /// Missing bounds are chosen by [`bounded`], which chooses better if it is shown some states.
    pub fn new(dimensions: &[Dimension], tilings: usize, tiles: usize) -> Result<Self, Error> {
        Error::check_setting(
            "tilings",
            tilings as f64,
            (1..=1024).contains(&tilings),
            "from 1 to 1024",
        )?;
        Error::check_setting(
            "tiles",
            tiles as f64,
            (1..=65_536).contains(&tiles),
            "from 1 to 65536",
        )?;
        Error::check_memory(
            "the tilings",
            &[dimensions.len(), tilings, tilings, 8],
            "learner.tilings",
        )?;

        let dimensions = bounded(dimensions, &[]);
        let values = |it: &Dimension| {
            let values = it.high - it.low + 1.0;
            (it.kind == Kind::Label || it.kind != Kind::Real && values <= tiles as f64)
                .then_some(values)
        };
        let side = |it| values(it).map_or(tiles as u64 + 1, |values| values as u64);
        let sides: Vec<u64> = dimensions.iter().map(side).chain([tilings as u64]).collect();
        let (strides, count) = strides(&sides);

        let axis = |(i, dimension): (usize, &Dimension)| {
            let (low, span, stride) = (dimension.low, dimension.high - dimension.low, strides[i]);
            let (low, span, tiles, shift) = match values(dimension) {
                Some(values) => (low - 0.5, values, values, 0),
                None => (low, if span > 0.0 { span } else { 1.0 }, tiles as f64, 2 * i + 1),
            };
            let offsets: Box<[usize]> = (0..tilings).map(|j| j * shift % tilings).collect();
            let carry = |part| {
                offsets.iter().map(move |offset| u64::from(part + offset >= tilings) * stride)
            };
            let carries = (0..tilings).flat_map(carry).collect();
            Axis {
                low,
                parts_per_unit: tiles * tilings as f64 / span,
                last_part: (tiles * tilings as f64).min(2e15) - 1.0,
                reciprocal: (1u64 << 63).div_ceil(tilings as u64),
                stride,
                offsets,
                carries,
            }
        };
        Ok(Self {
            axes: dimensions.iter().enumerate().map(axis).collect(),
            firsts: (0..tilings as u64)
                .map(|j| j.wrapping_mul(strides[dimensions.len()]))
                .collect(),
            count,
        })
    }
}

impl Axis {
    /// The tile of the first tiling that holds `value`, and the part of that tile.
    #[inline(always)]
    fn locate(&self, value: f64) -> (u64, usize) {
        let parts = self.offsets.len() as u64;
        let part =
            whole((value - self.low) * self.parts_per_unit - JUST_UNDER_HALF, self.last_part);
        // A multiplication in place of a division, which is exact for any part under 2⁵¹.
        let tile = ((u128::from(part * 2) * u128::from(self.reciprocal)) >> 64) as u64;
        (tile, (part - tile * parts) as usize)
    }
}

impl Features for Tiles {
    fn state_dim(&self) -> usize {
        self.axes.len()
    }

    #[inline(always)]
    fn active(&self) -> usize {
        self.firsts.len()
    }

    fn count(&self) -> u64 {
        self.count
    }

    #[inline(always)]
    fn write(&self, state: &[f64], indices: &mut [u64]) {
        let mut base = 0u64;
        indices.copy_from_slice(&self.firsts);
        for (axis, &value) in self.axes.iter().zip(state) {
            let (tile, part) = axis.locate(value);
            base = base.wrapping_add(tile.wrapping_mul(axis.stride));
            let carries = &axis.carries[part * self.active()..][..indices.len()];
            for (index, carry) in indices.iter_mut().zip(carries) {
                *index = index.wrapping_add(*carry);
            }
        }
        indices.iter_mut().for_each(|index| *index = index.wrapping_add(base));
    }

    fn centre(&self, slot: usize, state: &mut [f64]) {
        for (axis, value) in self.axes.iter().zip(state) {
            let (tile, part) = axis.locate(*value);
            let tile = tile + u64::from(part + axis.offsets[slot] >= self.active());
            let middle = tile as f64 + 0.5 - axis.offsets[slot] as f64 / self.active() as f64;
            *value = axis.low + middle * self.active() as f64 / axis.parts_per_unit;
        }
    }
}
