//! The plotting library's axes as one type, so that a figure can choose its scales as it runs.

use std::ops::Range;

use plotters::coord::combinators::{IntoLogRange, LogCoord};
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
        let is_log = scale == Scale::Log;
        let ends = extent(values).unwrap_or([1.0; 2]).map(|end| end.clamp(-1e30, 1e30));
        let [low, high] = ends.map(|end| if is_log { end.max(1.0).log10() } else { end });
        let size = low.abs().max(high.abs());
        // Values that differ by rounding alone have no spread to divide into ticks.
        let is_flat = high - low <= (1e-6 * size).max(1e-30);
        let spare = if is_flat { (0.05 * size).max(0.5) } else { margin * (high - low) };
        let [start, end] =
            [low - spare, high + spare].map(|end| if is_log { 10f64.powf(end) } else { end });
        Self { title: title.into(), range: start..end, scale }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub(crate) fn share(&self, value: f64) -> f64 {
        f64::from(self.map(&value, (0, 1 << 30))) / f64::from(1 << 30)
    }

    fn ends(&self) -> Range<f64> {
        self.range.start.min(self.range.end)..self.range.start.max(self.range.end)
    }

    fn logarithmic(&self) -> LogCoord<f64> {
        self.range().log_scale().into()
    }
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, pixels: (i32, i32)) -> i32 {
        let value = value.clamp(self.ends().start, self.ends().end);
        match self.scale {
            Scale::Log => self.logarithmic().map(&value, pixels),
            _ => RangedCoordf64::from(self.range()).map(&value, pixels),
        }
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let most = hint.max_num_points();
        let even = |most: usize| RangedCoordf64::from(self.ends()).key_points(most);
        match &self.scale {
            _ if hint.weight().allow_light_points() => Vec::new(),
            Scale::Linear => even(most),
            Scale::Whole => {
                even(most).into_iter().filter(|it| (it - it.round()).abs() < 1e-6).collect()
            }
            Scale::Names(names) => Vec::from_fn(names.len(), |index| index as f64),
            // With under ten ticks it gives only powers of ten, and a short axis may have none.
            Scale::Log => match self.logarithmic().key_points(most.min(9)) {
                powers if powers.len() < 2 => even(most.min(4)),
                powers => powers,
            },
        }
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
    use plotters::coord::ranged1d::BoldPoints;

    use super::*;

    fn labels(scale: Scale, values: &[f64]) -> String {
        let axis = Axis::covering("", scale, 0.0, values.iter().copied());
        axis.key_points(BoldPoints(6))
            .iter()
            .map(|tick| axis.format_ext(tick))
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn ticks_are_round_numbers_in_few_characters() {
        assert_eq!(labels(Scale::Log, &[100.0, 2e6]), "100 1k 10k 100k 1M");
        assert_eq!(labels(Scale::Log, &[1500.0, 20e3]), "5k 10k 15k 20k");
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
