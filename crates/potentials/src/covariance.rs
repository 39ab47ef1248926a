use nalgebra::{DMatrix, Dim, Matrix, RawStorage};

use crate::Error;

/// A symmetric positive definite Σ: how far a demonstrated state reaches, in each direction.
#[derive(Clone, Debug, PartialEq)]
pub struct Covariance(Whitening);

/// A matrix W with WᵀW = Σ⁻¹, so that xᵀ Σ⁻¹ x = |Wx|².
#[derive(Clone, Debug, PartialEq)]
enum Whitening {
    Scalar(f64),
    Diagonal(Vec<f64>),
    /// L⁻¹, where Σ = LLᵀ, in bands of rows that vectorise: each holds its columns up to the
    /// diagonal. `condition` is how much it magnifies rounding.
    Triangular {
        bands: Vec<Vec<[f64; BAND]>>,
        condition: f64,
    },
}

/// The rows of a triangular matrix that are multiplied together.
const BAND: usize = 4;

impl Covariance {
    /// Σ = σ²I, for states of any dimension.
    ///
    /// # Errors
    /// If the variance σ² is not positive and finite.
    pub fn scalar(variance: f64) -> Result<Self, Error> {
        Ok(Self(Whitening::Scalar(inverse_width(variance)?)))
    }

    /// A variance for each dimension.
    ///
    /// # Errors
    /// If there are none, or one is not positive and finite.
    pub fn diagonal(variances: &[f64]) -> Result<Self, Error> {
        if variances.is_empty() {
            return Err(Error::NoDimensions);
        }
        Ok(Self(Whitening::Diagonal(
            variances.iter().copied().map(inverse_width).collect::<Result<_, _>>()?,
        )))
    }

    /// A `dim` × `dim` matrix, row after row.
    ///
    /// # Errors
    /// If it has another size, or is not finite, symmetric and positive definite.
    pub fn full(entries: &[f64], dim: usize) -> Result<Self, Error> {
        if dim.checked_mul(dim) != Some(entries.len()) {
            return Err(Error::CovarianceSize { entries: entries.len(), dim });
        }
        Self::factor(DMatrix::from_row_slice(dim, dim, entries))
    }

    /// Any nalgebra matrix.
    ///
    /// # Errors
    /// If it is not square, finite, symmetric and positive definite.
    pub fn from_matrix<R: Dim, C: Dim>(
        matrix: &Matrix<f64, R, C, impl RawStorage<f64, R, C>>,
    ) -> Result<Self, Error> {
        match matrix.shape() {
            (rows, columns) if rows != columns => Err(Error::NotSquare { rows, columns }),
            (dim, _) => Self::factor(DMatrix::from_iterator(dim, dim, matrix.iter().copied())),
        }
    }

    fn factor(matrix: DMatrix<f64>) -> Result<Self, Error> {
        let dim = matrix.nrows();
        if dim == 0 {
            return Err(Error::NoDimensions);
        }
        check_symmetric(&matrix)?;
        let variances = matrix.diagonal();
        if matrix == DMatrix::from_diagonal(&variances) {
            return Self::diagonal(variances.as_slice()).or(Err(Error::NotPositiveDefinite));
        }
        let lower = matrix.cholesky().ok_or(Error::NotPositiveDefinite)?.unpack();
        // Rounding can leave a singular matrix with a tiny positive pivot.
        let noise = 4.0 * dim as f64 * f64::EPSILON;
        if (0..dim).any(|k| lower[(k, k)].powi(2) <= noise * variances[k]) {
            return Err(Error::NotPositiveDefinite);
        }
        let inverse = lower
            .solve_lower_triangular(&DMatrix::identity(dim, dim))
            .ok_or(Error::NotPositiveDefinite)?;
        let entry = |row, column| if row < dim { inverse[(row, column)] } else { 0.0 };
        let band = |top: usize| {
            (0..dim.min(top + BAND))
                .map(|column| std::array::from_fn(|row| entry(top + row, column)))
                .collect()
        };
        let bands = (0..dim).step_by(BAND).map(band).collect();
        let condition = (0..dim).map(|k| inverse.column(k).lp_norm(1) * variances[k].sqrt()).sum();
        Ok(Self(Whitening::Triangular { bands, condition }))
    }

    /// The dimension of the states that it fits, unless it fits all.
    pub(crate) fn dim(&self) -> Option<usize> {
        match &self.0 {
            Whitening::Scalar(_) => None,
            Whitening::Diagonal(scales) => Some(scales.len()),
            Whitening::Triangular { bands, .. } => bands.last().map(Vec::len),
        }
    }

    /// A bound on the rounding error of [`whiten`](Self::whiten), relative to the result's length.
    pub(crate) fn rounding(&self) -> f64 {
        match &self.0 {
            Whitening::Scalar(_) | Whitening::Diagonal(_) => 2.0 * f64::EPSILON,
            Whitening::Triangular { bands, condition } => {
                (BAND * bands.len() + 2) as f64 * condition * f64::EPSILON
            }
        }
    }

    /// A bound on the coordinates of Wx, if no |xₖ| is over `reaches[k]`.
    pub(crate) fn extent(&self, reaches: &[f64]) -> f64 {
        let stretch = |axis: usize| match &self.0 {
            Whitening::Scalar(scale) => *scale,
            Whitening::Diagonal(scales) => scales[axis],
            Whitening::Triangular { bands, .. } => {
                bands.iter().filter_map(|band| band.get(axis)).flatten().map(|w| w.abs()).sum()
            }
        };
        reaches.iter().enumerate().map(|(axis, reach)| stretch(axis) * reach).sum()
    }

    /// Passes each axis and coordinate of W(a − b) to `emit`.
    ///
    /// Subtracting first keeps nearby states apart, however far from the origin they are.
    #[inline(always)]
    pub(crate) fn whiten(&self, a: &[f64], b: &[f64], mut emit: impl FnMut(usize, f64)) {
        let dim = a.len();
        let differences = || a.iter().zip(&b[..dim]).map(|(a, b)| a - b);
        match &self.0 {
            Whitening::Scalar(scale) => {
                for (axis, x) in differences().enumerate() {
                    emit(axis, scale * x);
                }
            }
            Whitening::Diagonal(scales) => {
                for (axis, (x, scale)) in differences().zip(&scales[..dim]).enumerate() {
                    emit(axis, scale * x);
                }
            }
            Whitening::Triangular { bands, .. } => {
                for (top, band) in (0..dim).step_by(BAND).zip(bands) {
                    let mut sums = [0.0; BAND];
                    for (x, column) in differences().zip(band) {
                        sums = std::array::from_fn(|row| sums[row] + column[row] * x);
                    }
                    for (axis, sum) in (top..dim).zip(sums) {
                        emit(axis, sum);
                    }
                }
            }
        }
    }

    /// (a − b)ᵀ Σ⁻¹ (a − b).
    #[inline]
    pub(crate) fn squared_distance(&self, a: &[f64], b: &[f64]) -> f64 {
        let mut sum = 0.0;
        self.whiten(a, b, |_, x| sum += x * x);
        sum
    }
}

fn inverse_width(variance: f64) -> Result<f64, Error> {
    if variance > 0.0 && variance.is_finite() {
        Ok(variance.sqrt().recip())
    } else {
        Err(Error::Variance(variance))
    }
}

fn check_symmetric(matrix: &DMatrix<f64>) -> Result<(), Error> {
    // A matrix that was computed in single precision is symmetric only so far.
    const TOLERANCE: f64 = 1e-6;
    let dim = matrix.nrows();
    let cells = || (0..dim).flat_map(|row| (0..dim).map(move |column| (row, column)));
    if let Some((row, column)) = cells().find(|&cell| !matrix[cell].is_finite()) {
        return Err(Error::CovarianceNotFinite { row, column, value: matrix[(row, column)] });
    }
    let width = |k| f64::sqrt(f64::abs(matrix[(k, k)]));
    for (row, column) in cells() {
        let (value, mirrored) = (matrix[(row, column)], matrix[(column, row)]);
        if (value - mirrored).abs() > TOLERANCE * width(row) * width(column) {
            return Err(Error::NotSymmetric { row, column, value, mirrored });
        }
    }
    Ok(())
}
