//! The values of one dimension, in a few classes.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::Range;

use demoshape_core::{Dimension, Kind};

use super::play::Visit;
use crate::axis::{Axis, Scale, extent, short};

/// Roughly the most bins of a number, and the most labels that get one of their own.
const MOST_BINS: f64 = 36.0;
const MOST_LABELS: usize = 7;

pub(super) struct Bins<'a> {
    /// Its place in a state.
    pub(super) index: usize,
    pub(super) dimension: &'a Dimension,
    /// The least and the greatest value seen.
    pub(super) ends: [f64; 2],
    pub(super) count: usize,
    classes: Classes,
}

enum Classes {
    /// Of a round `width`. The first starts at `first` times that.
    Even { first: f64, width: f64 },
    /// The commonest labels. A last bin holds any others.
    Labels(Vec<i64>),
}

impl<'a> Bins<'a> {
    /// Bins that hold all the `visits`, unless the dimension is a clock or never varies.
    pub(super) fn new(
        index: usize,
        dimension: &'a Dimension,
        visits: &[&[Visit<'_>]],
    ) -> Option<Self> {
        let values = || visits.iter().copied().flatten().map(|visit| visit.state[index]);
        let ends =
            extent(values()).filter(|[low, high]| low < high && dimension.kind != Kind::Clock)?;
        let (count, classes) = if dimension.kind == Kind::Label {
            let mut counts = BTreeMap::new();
            values().for_each(|label| *counts.entry(label as i64).or_insert(0) += 1);
            let mut labels: Vec<i64> = counts.keys().copied().collect();
            labels.sort_by_key(|label| Reverse(counts[label]));
            labels.truncate(MOST_LABELS);
            labels.sort_unstable();
            (counts.len().min(MOST_LABELS + 1), Classes::Labels(labels))
        } else {
            let Range { start, end } = Axis::covering("", Scale::Linear, 0.0, ends).range;
            let least = ((end - start) / MOST_BINS).max(f64::from(dimension.kind != Kind::Real));
            let power = 10f64.powf(least.log10().floor());
            let width = [1.0, 2.0, 5.0]
                .map(|it| it * power)
                .into_iter()
                .find(|&it| it >= least)
                .unwrap_or(10.0 * power);
            let first = (start / width).floor();
            (((end / width).floor() - first) as usize + 1, Classes::Even { first, width })
        };
        Some(Self { index, dimension, ends, count, classes })
    }

    /// How many of the `visits` fall in each bin.
    pub(super) fn tally<'b>(&self, visits: impl IntoIterator<Item = &'b Visit<'b>>) -> Vec<f64> {
        let mut counts = vec![0.0; self.count];
        for visit in visits {
            let value = visit.state[self.index];
            let bin = match &self.classes {
                Classes::Even { first, width } => ((value / width).floor() - first) as usize,
                Classes::Labels(labels) => {
                    labels.binary_search(&(value as i64)).unwrap_or(labels.len())
                }
            };
            counts[bin.min(self.count - 1)] += 1.0;
        }
        counts
    }

    /// Where a bin starts on the [`axis`](Self::axis).
    pub(super) fn edge(&self, bin: usize) -> f64 {
        let half = if self.dimension.kind == Kind::Real { 0.0 } else { 0.5 };
        match self.classes {
            Classes::Even { first, width } => (first + bin as f64) * width - half,
            Classes::Labels(_) => bin as f64 - half,
        }
    }

    pub(super) fn axis(&self) -> Axis {
        let scale = match &self.classes {
            Classes::Labels(labels) => Scale::Names(Vec::from_fn(self.count, |bin| {
                labels.get(bin).map_or("rest".into(), i64::to_string)
            })),
            Classes::Even { .. } if self.dimension.kind == Kind::Real => Scale::Linear,
            Classes::Even { .. } => Scale::Whole,
        };
        Axis {
            title: self.dimension.name.clone(),
            scale,
            range: self.edge(0)..self.edge(self.count),
        }
    }

    /// The runs of bins that a few words can name.
    pub(super) fn regions(&self) -> Vec<Range<usize>> {
        match &self.classes {
            Classes::Even { .. } => {
                (1..self.count).flat_map(|cut| [0..cut, cut..self.count]).collect()
            }
            Classes::Labels(labels) => Vec::from_fn(labels.len(), |bin| bin..bin + 1),
        }
    }

    /// One of the [`regions`](Self::regions), such as "velocity < 0".
    pub(super) fn describe(&self, region: &Range<usize>) -> String {
        let name = &self.dimension.name;
        match self.classes {
            Classes::Labels(ref labels) => format!("{name} = {}", labels[region.start]),
            Classes::Even { first, width } => {
                let (sign, cut) =
                    if region.start == 0 { ('<', region.end) } else { ('≥', region.start) };
                match (first + cut as f64) * width {
                    0.0 => format!("{name} {sign} 0"),
                    edge => format!("{name} {sign} {}", short(edge)),
                }
            }
        }
    }
}
