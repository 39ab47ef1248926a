//! How much a recording's values may have lost on their way to the file.

use demoshape_core::{Kind, Spec};

/// How many states are looked at.
const SAMPLE: usize = 1000;

/// For each dimension, how far a value may be from the true one. `states` lie row after row.
pub(crate) fn rounding(spec: &Spec, states: &[f64]) -> Vec<f64> {
    let stride = (states.len() / spec.state_dim() / SAMPLE).max(1) * spec.state_dim();
    let of = |at: usize| {
        let values = states.iter().skip(at).step_by(stride).copied();
        let values: Vec<_> = values.filter(|value| value.is_normal()).collect();
        let all = states.iter().skip(at).step_by(spec.state_dim()).filter(|v| v.is_finite());
        let largest = all.fold(0.0, |largest, value| value.abs().max(largest));
        if values.is_empty() {
            return f64::from(f32::EPSILON);
        }
        let written: Vec<_> = values.iter().map(|&value| decimal(value)).collect();
        let digits = written.iter().map(|(digits, _)| *digits).max().unwrap_or(1);
        let finest = written.iter().map(|(digits, exponent)| exponent - digits + 1).min();
        // Whether it kept so many decimals or so many digits, this is its coarsest last place.
        let place = finest.unwrap_or(0).max(decimal(largest).1 - digits + 1);
        // Many simulators compute in 32 bits, whatever they store. A few files have only 16.
        let is_half = values.iter().all(|value| value.to_bits().trailing_zeros() >= 42);
        let binary = largest * if is_half { 2f64.powi(-11) } else { 2f64.powi(-22) };
        binary.max(0.5 * 10f64.powi(place))
    };
    let dimensions = spec.dimensions().iter().enumerate();
    dimensions
        .map(|(at, dimension)| if dimension.kind == Kind::Real { of(at) } else { 0.0 })
        .collect()
}

/// How far each value of one state may be from the true one, by the digits of that state alone.
pub(crate) fn own_rounding(state: &[f64]) -> Vec<f64> {
    let written =
        Vec::from_iter(state.iter().map(|&value| value.is_normal().then(|| decimal(value))));
    let digits = written.iter().flatten().map(|(digits, _)| *digits).max().unwrap_or(0);
    let finest = written.iter().flatten().map(|(digits, power)| power - digits + 1).min();
    let error = |own: &Option<(i32, i32)>| {
        let place = finest.max(own.map(|(_, power)| power - digits + 1));
        // Values such as −0.5 and 0 are round by nature.
        place.filter(|_| digits >= 3).map_or(0.0, |place| 0.5 * 10f64.powi(place))
    };
    written.iter().map(error).collect()
}

/// The number of digits in the shortest way to write `value`, and its power of ten.
fn decimal(value: f64) -> (i32, i32) {
    let single = value as f32;
    let text =
        if f64::from(single) == value { format!("{single:e}") } else { format!("{value:e}") };
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    (digits.bytes().filter(u8::is_ascii_digit).count() as i32, exponent.parse().unwrap_or(0))
}
