//! Coordinates as they are kept while the trees are built.

use super::frame::Frame;

/// Four coordinates, which any processor handles as one.
pub(super) type Quad = [f32; 4];

/// Row after row, each filled up to whole quads with zeros.
pub(super) struct Points {
    pub(super) dim: usize,
    values: Vec<Quad>,
}

impl Points {
    /// The coordinates of the row-major `states`.
    #[inline(always)]
    pub(super) fn new(states: &[f64], dim: usize, frame: &Frame) -> Self {
        let mut values = vec![[0.0; 4]; states.len() / dim * dim.div_ceil(4)];
        for (state, row) in states.chunks_exact(dim).zip(values.chunks_exact_mut(dim.div_ceil(4))) {
            frame.place(state, &mut row.as_flattened_mut()[..dim]);
        }
        Self { dim, values }
    }

    /// How many a row has.
    pub(super) fn quads(&self) -> usize {
        self.dim.div_ceil(4)
    }

    pub(super) fn quad(&self, row: u32, quad: usize) -> Quad {
        self.values[row as usize * self.quads() + quad]
    }

    /// One coordinate of any row.
    pub(super) fn axis(&self, axis: usize) -> impl Fn(u32) -> f32 {
        let (values, stride) = (&self.values.as_flattened()[axis..], 4 * self.quads());
        move |row| values[row as usize * stride]
    }
}
