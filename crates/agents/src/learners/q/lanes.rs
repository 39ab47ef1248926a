//! Action values in groups of four, so that sums over features become vector instructions.

pub(super) const WIDTH: usize = 4;

/// The values of four actions. Lanes past the last action hold −∞, so no maximum picks them.
pub(super) type Lanes = [f64; WIDTH];

/// `sum + factor · term` in each lane.
#[inline(always)]
pub(super) fn add_scaled(sum: Lanes, factor: f64, term: Lanes) -> Lanes {
    std::array::from_fn(|lane| sum[lane] + factor * term[lane])
}

#[inline(always)]
pub(super) fn largest(values: &[Lanes]) -> f64 {
    // Unlike `f64::max`, this is one instruction.
    let max = |a: f64, b: f64| if a > b { a } else { b };
    let within = |&[a, b, c, d]: &Lanes| max(max(a, c), max(b, d));
    values[1..].iter().map(within).fold(within(&values[0]), max)
}
