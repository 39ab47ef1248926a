//! Matrices of `f32`, and their product on vector instructions.
//!
//! Every sum runs in one order, within one lane, so each vector width gives the same bits.

use std::ops::{Index, IndexMut};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::f32x16;
use fearless_simd::prelude::*;

/// The columns in a [`Group`].
pub(crate) const LANES: usize = 16;

/// Neighbouring columns of one row: a cache line, and the widest vector.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Group([f32; LANES]);

impl Group {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: f32x16<S>) {
        value.store_array(&mut self.0);
    }
}

/// Row after row, each padded to whole groups.
#[derive(Clone)]
pub struct Matrix {
    /// The number of rows.
    pub rows: usize,
    pub(crate) columns: usize,
    /// The groups in a row.
    pub(crate) width: usize,
    pub(crate) groups: Vec<Group>,
}

impl Matrix {
    /// A matrix of this shape.
    pub fn zeros(rows: usize, columns: usize) -> Self {
        let width = columns.div_ceil(LANES);
        Self { rows, columns, width, groups: vec![Group::zeroed(); rows * width] }
    }

    #[inline(always)]
    pub(crate) fn values(&self) -> &[f32] {
        cast_slice(&self.groups)
    }

    #[inline(always)]
    pub(crate) fn values_mut(&mut self) -> &mut [f32] {
        cast_slice_mut(&mut self.groups)
    }

    /// Row after row, without the padding.
    pub(crate) fn numbers(&self) -> impl Iterator<Item = f32> {
        (0..self.rows).flat_map(|row| &self[row][..self.columns]).copied()
    }

    pub(crate) fn numbers_mut(&mut self) -> impl Iterator<Item = &mut f32> {
        let (stride, columns) = (self.width * LANES, self.columns);
        self.values_mut().chunks_exact_mut(stride).flat_map(move |row| &mut row[..columns])
    }

    /// All rows but the last, and the last.
    pub fn split_last(&mut self) -> (impl Iterator<Item = &mut [f32]>, &mut [f32]) {
        let (rest, last) = self.groups.split_at_mut((self.rows - 1) * self.width);
        (rest.chunks_exact_mut(self.width).map(cast_slice_mut), cast_slice_mut(last))
    }

    /// The `group`th group of each row.
    #[inline(always)]
    pub(crate) fn column(&self, group: usize) -> impl Iterator<Item = &Group> {
        self.groups.chunks_exact(self.width).map(move |row| &row[group])
    }

    #[inline(always)]
    pub(crate) fn column_mut(&mut self, group: usize) -> impl Iterator<Item = &mut Group> {
        self.groups.chunks_exact_mut(self.width).map(move |row| &mut row[group])
    }

    /// self ← A B in its first `rows` rows, over the first `depth` rows of B. A is `a`, or its
    /// transpose if `TRANSPOSED`.
    #[inline(always)]
    pub(crate) fn multiply<S: Simd, const TRANSPOSED: bool>(
        &mut self,
        simd: S,
        a: &Self,
        b: &Self,
        [rows, depth]: [usize; 2],
    ) {
        let mut group = 0;
        // Only the widest processors have the registers for several rows of four sums.
        while (S::f32s::LEN == LANES || rows == 1) && group + 4 <= self.width {
            self.strip::<S, TRANSPOSED, 4>(simd, a, b, [rows, depth], group);
            group += 4;
        }
        for group in group..self.width {
            self.strip::<S, TRANSPOSED, 1>(simd, a, b, [rows, depth], group);
        }
    }

    #[inline(always)]
    fn strip<S: Simd, const TRANSPOSED: bool, const WIDTH: usize>(
        &mut self,
        simd: S,
        a: &Self,
        b: &Self,
        [rows, depth]: [usize; 2],
        group: usize,
    ) {
        let mut row = 0;
        // Few sums at a time would wait on each other, so the rows that are left over go together.
        while row < rows {
            let at = [row, group];
            row += match rows - row {
                1 => self.block::<S, TRANSPOSED, 1, WIDTH>(simd, a, b, depth, at),
                2 => self.block::<S, TRANSPOSED, 2, WIDTH>(simd, a, b, depth, at),
                3 | 6 | 7 => self.block::<S, TRANSPOSED, 3, WIDTH>(simd, a, b, depth, at),
                4 | 8 => self.block::<S, TRANSPOSED, 4, WIDTH>(simd, a, b, depth, at),
                _ => self.block::<S, TRANSPOSED, 5, WIDTH>(simd, a, b, depth, at),
            };
        }
    }

    /// One block of the product, whose sums stay in registers. Returns its rows.
    #[inline(always)]
    fn block<S: Simd, const TRANSPOSED: bool, const ROWS: usize, const WIDTH: usize>(
        &mut self,
        simd: S,
        a: &Self,
        b: &Self,
        depth: usize,
        [row, group]: [usize; 2],
    ) -> usize {
        let mut sums = [[f32x16::splat(simd, 0.0); WIDTH]; ROWS];
        let (values, stride) = (a.values(), a.width * LANES);
        let lines: [&[f32]; ROWS] = std::array::from_fn(|i| match TRANSPOSED {
            true => values,
            false => &values[(row + i) * stride..][..depth],
        });
        for (k, terms) in (0..depth).zip(b.groups.chunks_exact(b.width)) {
            let terms = &terms[group..group + WIDTH];
            let column = if TRANSPOSED { &values[k * stride + row..][..ROWS] } else { values };
            for i in 0..ROWS {
                let factor = f32x16::splat(simd, if TRANSPOSED { column[i] } else { lines[i][k] });
                for j in 0..WIDTH {
                    sums[i][j] = factor.mul_add_precise(terms[j].load(simd), sums[i][j]);
                }
            }
        }
        for (i, sums) in sums.iter().enumerate() {
            let groups = &mut self.groups[(row + i) * self.width + group..][..WIDTH];
            groups.iter_mut().zip(sums).for_each(|(group, &sum)| group.store(sum));
        }
        ROWS
    }

    /// self ← `other`ᵀ. The rows of both are whole groups.
    #[inline(always)]
    pub(crate) fn transpose<S: Simd>(&mut self, simd: S, other: &Self) {
        for across in 0..self.width {
            for down in 0..other.width {
                let mut square = [f32x16::splat(simd, 0.0); LANES];
                for (i, row) in square.iter_mut().enumerate() {
                    *row = other.groups[(across * LANES + i) * other.width + down].load(simd);
                }
                // Four perfect shuffles transpose sixteen rows.
                for _ in 0..4 {
                    let old = square;
                    for i in 0..LANES / 2 {
                        (square[2 * i], square[2 * i + 1]) = old[i].interleave(old[i + LANES / 2]);
                    }
                }
                for (i, &row) in square.iter().enumerate() {
                    self.groups[(down * LANES + i) * self.width + across].store(row);
                }
            }
        }
    }
}

impl Index<usize> for Matrix {
    type Output = [f32];

    #[inline(always)]
    fn index(&self, row: usize) -> &[f32] {
        cast_slice(&self.groups[row * self.width..][..self.width])
    }
}

impl IndexMut<usize> for Matrix {
    #[inline(always)]
    fn index_mut(&mut self, row: usize) -> &mut [f32] {
        cast_slice_mut(&mut self.groups[row * self.width..][..self.width])
    }
}
