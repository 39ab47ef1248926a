//! Averages over seeds, their seeded bootstrap intervals, and the test of a verdict.

use demoshape_core::Rng;
use distrs::StudentsT;

const RESAMPLES: usize = 1000;

/// An average of values, which it may reorder. All are NaN for no values.
pub type Average = fn(&mut [f64]) -> f64;

/// The mean.
pub fn mean(values: &mut [f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The median.
pub fn median(values: &mut [f64]) -> f64 {
    trimmed_mean(values, values.len().saturating_sub(1) / 2)
}

/// The mean of the middle half.
pub fn interquartile_mean(values: &mut [f64]) -> f64 {
    trimmed_mean(values, values.len() / 4)
}

fn trimmed_mean(values: &mut [f64], cut: usize) -> f64 {
    if cut == 0 {
        return mean(values);
    }
    let upper = values.select_nth_unstable_by(cut - 1, f64::total_cmp).2;
    mean(upper.select_nth_unstable_by(upper.len() - cut, f64::total_cmp).0)
}

/// The 95% percentile-bootstrap interval of `average`.
pub fn interval(values: &[f64], average: Average) -> [f64; 2] {
    contrast_interval([values], average, |[value]| value)
}

/// The 95% interval of some `contrast` between the averages of independent samples.
pub fn contrast_interval<const N: usize>(
    samples: [&[f64]; N],
    average: Average,
    contrast: impl Fn([f64; N]) -> f64,
) -> [f64; 2] {
    let (mut rng, mut resample) = (Rng::new(0), Vec::new());
    let mut draw = |values: &[f64]| {
        resample.clear();
        resample.extend((0..values.len()).map(|_| values[rng.below(values.len())]));
        average(&mut resample)
    };
    let mut contrasts: Vec<f64> =
        (0..RESAMPLES).map(|_| contrast(samples.map(&mut draw))).collect();
    contrasts.sort_unstable_by(f64::total_cmp);
    [contrasts[RESAMPLES / 40], contrasts[RESAMPLES - 1 - RESAMPLES / 40]]
}

/// The confidence of [`difference`], in percent. Steps to a target are skewed and fall on a grid, so
/// it is above 95 to keep false claims under 5% whatever their shape.
pub const CONFIDENCE: u32 = 97;

/// How far `ours` lie above `theirs`, and the interval of that, by Yuen's test: Welch's, on means
/// without the highest and lowest eighth. Each side needs two values.
///
/// A bootstrap is far too sure of itself on a few seeds. Values that were rounded to multiples of
/// `grain` are taken to be uncertain by that much, however well they agree.
pub fn difference(ours: &[f64], theirs: &[f64], grain: f64) -> (f64, [f64; 2]) {
    let [ours, theirs] = [ours, theirs].map(|values| {
        let (mut values, count) = (values.to_vec(), values.len());
        values.sort_unstable_by(f64::total_cmp);
        let (cut, kept) = (count / 8, (count - 2 * (count / 8)) as f64);
        let mut clamped: Vec<f64> =
            values.iter().map(|it| it.max(values[cut]).min(values[count - 1 - cut])).collect();
        let centre = mean(&mut clamped);
        let squares: f64 = clamped.iter().map(|it| (it - centre).powi(2)).sum();
        let variance = (squares / (kept - 1.0) + grain * grain / 12.0) / kept;
        (trimmed_mean(&mut values, cut), variance, variance * variance / (kept - 1.0))
    });
    let (lead, variance) = (ours.0 - theirs.0, ours.1 + theirs.1);
    let freedom = (variance * variance / (ours.2 + theirs.2)).max(1.0);
    let margin = StudentsT::ppf(0.5 + f64::from(CONFIDENCE) / 200.0, freedom) * variance.sqrt();
    (lead, [lead - margin, lead + margin])
}
