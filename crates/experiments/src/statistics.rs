//! Averages over seeds, and their seeded bootstrap intervals.

use demoshape_core::Rng;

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
