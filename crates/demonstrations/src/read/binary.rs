//! Arrays of machine numbers, as NumPy and HDF5 store them.

use demoshape_core::Spec;

use crate::table::{Budget, Column};
use crate::{Error, Result};

/// Appends the numbers that some bytes hold.
pub(super) type Decode = fn(&[u8], &mut Vec<f64>);

/// The decoder for a NumPy type code and size, if that is a real number.
pub(super) fn decoder(code: char, size: usize, big_endian: bool) -> Option<Decode> {
    macro_rules! of {
        ($type:ty, $widen:expr) => {
            if big_endian {
                |bytes, values| {
                    let numbers = bytes.as_chunks().0.iter().map(|n| <$type>::from_be_bytes(*n));
                    values.extend(numbers.map($widen));
                }
            } else {
                |bytes, values| {
                    let numbers = bytes.as_chunks().0.iter().map(|n| <$type>::from_le_bytes(*n));
                    values.extend(numbers.map($widen));
                }
            }
        };
    }
    Some(match (code, size) {
        ('b' | 'u', 1) => of!(u8, f64::from),
        ('u', 2) => of!(u16, f64::from),
        ('u', 4) => of!(u32, f64::from),
        ('u', 8) => of!(u64, |number| number as f64),
        ('i', 1) => of!(i8, f64::from),
        ('i', 2) => of!(i16, f64::from),
        ('i', 4) => of!(i32, f64::from),
        ('i', 8) => of!(i64, |number| number as f64),
        ('f', 2) => of!(u16, half),
        ('f', 4) => of!(f32, f64::from),
        ('f', 8) => of!(f64, f64::from),
        _ => return None,
    })
}

/// An IEEE 754 number of 16 bits.
fn half(bits: u16) -> f64 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
    let size = match exponent {
        0 => fraction * 2f64.powi(-14),
        31 => f64::NAN,
        _ => (1.0 + fraction) * 2f64.powi(exponent - 15),
    };
    if bits >> 15 == 1 { -size } else { size }
}

/// An empty column with room for an array of this shape, or a flawed one if that holds images.
pub(super) fn reserve(name: &str, shape: &[u64], budget: &Budget) -> Result<Column> {
    let shape: Vec<_> = shape.iter().map(|&side| side.try_into().unwrap_or(usize::MAX)).collect();
    let from = |axis| shape.iter().skip(axis).fold(1, |all: usize, &side| all.saturating_mul(side));
    if shape.len() > 3 && from(1) > Spec::MAX_DIMENSIONS {
        let cause = format!("it holds images, or other states of {} values", from(1));
        return Ok(Column::unusable(name, cause, None));
    }
    let mut column = Column::new(name);
    let count = budget.claim(&shape)?;
    column.values.try_reserve_exact(count).map_err(Error::invalid)?;
    column.rows = if count == 0 { 0 } else { shape.first().copied().unwrap_or(1) };
    column.inner = (shape.len() > 2 && count > 0).then(|| from(2));
    Ok(column)
}
