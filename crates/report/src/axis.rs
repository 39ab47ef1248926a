//! One kind of axis for every figure, so that the plotting library is compiled once.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

/// How values are spread along an axis, and where its ticks go.
#[derive(Clone, Debug, PartialEq)]
pub enum Scale {
    /// Equal steps for equal differences.
    Linear,
    /// Linear, with ticks at whole numbers only.
    Whole,
    /// Equal steps for equal ratios.
    Log,
    /// A name at each whole number from 0.
    Names(Vec<String>),
}

#[derive(Clone, Debug)]
pub(crate) struct Axis {
    pub(crate) title: String,
    pub(crate) scale: Scale,
    /// From the left or the bottom. It may run downwards.
    pub(crate) range: Range<f64>,
}

impl Scale {
    fn apply(&self, value: f64) -> f64 {
        if *self == Self::Log { value.max(f64::MIN_POSITIVE).log10() } else { value }
    }

    fn undo(&self, value: f64) -> f64 {
        if *self == Self::Log { 10f64.powf(value) } else { value }
    }
}

/// The least and the greatest of the finite `values`.
pub(crate) fn extent(values: impl IntoIterator<Item = f64>) -> Option<[f64; 2]> {
    let finite = values.into_iter().filter(|value| value.is_finite());
    finite.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

impl Axis {
    /// An axis that covers `values`, with a share `margin` of their spread to spare at each end.
    pub(crate) fn covering(
        title: &str,
        scale: Scale,
        margin: f64,
        values: impl IntoIterator<Item = f64>,
    ) -> Self {
        let ends = extent(values).unwrap_or([1.0; 2]);
        let [low, high] = ends.map(|value| scale.apply(value).clamp(-1e30, 1e30));
        let size = low.abs().max(high.abs());
        // Values that differ by rounding alone have no spread to divide into ticks.
        let is_flat = high - low <= (1e-6 * size).max(1e-30);
        let spare = if is_flat { (0.05 * size).max(0.5) } else { margin * (high - low) };
        Self {
            title: title.into(),
            range: scale.undo(low - spare)..scale.undo(high + spare),
            scale,
        }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(crate) fn share(&self, value: f64) -> f64 {
        let [start, end, value] =
            [self.range.start, self.range.end, value].map(|it| self.scale.apply(it));
        ((value - start) / (end - start)).clamp(0.0, 1.0)
    }

    /// The value that lies a `share` of the way along.
    pub(crate) fn at(&self, share: f64) -> f64 {
        let [start, end] = [self.range.start, self.range.end].map(|it| self.scale.apply(it));
        self.scale.undo(start + share * (end - start))
    }

    fn ticks(&self, most: usize) -> Vec<f64> {
        let Range { start, end } = self.range;
        let (low, high) = (start.min(end), start.max(end));
        let even = || RangedCoordf64::from(low..high).key_points(most);
        match &self.scale {
            Scale::Linear => even(),
            Scale::Whole => {
                even().into_iter().filter(|it| (it - it.round()).abs() < 1e-6).collect()
            }
            Scale::Names(names) => (0..names.len()).map(|index| index as f64).collect(),
            Scale::Log => {
                let multiples = |of: &[f64]| -> Vec<f64> {
                    let decades = (low.log10().floor() as i32..=high.log10() as i32 + 1)
                        .flat_map(|power| of.iter().map(move |digit| digit * 10f64.powi(power)));
                    decades.filter(|tick| (0.999 * low..1.001 * high).contains(tick)).collect()
                };
                let choices = [&[1.0, 2.0, 5.0][..], &[1.0, 3.0], &[1.0]].map(multiples);
                match choices.iter().find(|ticks| ticks.len() <= most).unwrap_or(&choices[2]) {
                    ticks if ticks.len() < 2 => even(),
                    ticks => ticks.iter().copied().step_by(ticks.len().div_ceil(most)).collect(),
                }
            }
        }
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.share(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let is_fine_mesh = hint.weight().allow_light_points();
        if is_fine_mesh { Vec::new() } else { self.ticks(hint.max_num_points()) }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        let size = self.range.start.abs().max(self.range.end.abs());
        match &self.scale {
            Scale::Names(names) => names[*value as usize].clone(),
            Scale::Log => short(*value),
            // A tick at zero is reached by adding steps, and may miss it by a rounding error.
            _ if value.abs() < 1e-9 * size => "0".into(),
            _ if size < 1e4 => digits(*value),
            _ => short(*value),
        }
    }
}

/// A number in few characters, such as 0.25, 500, 20k or 1.5M.
pub fn short(value: f64) -> String {
    match value.abs() {
        1e9.. => digits(value),
        1e6.. => digits(value / 1e6) + "M",
        1e3.. => digits(value / 1e3) + "k",
        _ => digits(value),
    }
}

/// Single precision drops the digits that only rounding put there.
fn digits(value: f64) -> String {
    let is_moderate = (1e-4..1e4).contains(&value.abs());
    let text =
        if is_moderate { format!("{}", value as f32) } else { format!("{:e}", value as f32) };
    text.replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(scale: Scale, values: &[f64]) -> String {
        let axis = Axis::covering("", scale, 0.0, values.iter().copied());
        axis.ticks(6).iter().map(|tick| axis.format_ext(tick)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn ticks_are_round_numbers_in_few_characters() {
        assert_eq!(labels(Scale::Log, &[100.0, 2e6]), "100 1k 10k 100k 1M");
        assert_eq!(labels(Scale::Log, &[1500.0, 20e3]), "2k 5k 10k 20k");
        assert_eq!(labels(Scale::Linear, &[-0.21, 0.31]), "−0.2 −0.1 0 0.1 0.2 0.3");
        assert_eq!(labels(Scale::Whole, &[-0.5, 1.5]), "0 1");
    }

    #[test]
    fn values_with_no_spread_or_an_extreme_one_still_get_ticks() {
        let extremes: [&[f64]; 6] = [
            &[],
            &[f64::NAN],
            &[0.0],
            &[-17.0, -17.0 + 1e-14],
            &[1e-200, 2e-200],
            &[-1e308, 1e308],
        ];
        for values in extremes {
            assert!(!labels(Scale::Linear, values).is_empty(), "{values:?}");
        }
    }
}
