//! The recorded actions that an agent replaces, and where.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::bins::Bins;
use super::play::Visit;

const MOST_ROWS: usize = 8;

/// A region is named if it explains this share of the variance, with at least this χ² and this many changes.
const LEAST_EXPLAINED: f64 = 0.1;
const LEAST_CHI_SQUARED: f64 = 20.0;
const LEAST_CHANGES: f64 = 5.0;

pub(super) fn percent(part: f64, whole: f64) -> String {
    format!("{:.0}%", 100.0 * part / whole)
}

/// The headings, and a row for each of the commonest changes. It is empty if there is none.
pub(super) fn table(visits: &[Visit<'_>], dimensions: &[Bins<'_>]) -> Vec<Vec<String>> {
    let mut counts = BTreeMap::new();
    for change in visits.iter().filter_map(|visit| visit.action.zip(visit.instead)) {
        *counts.entry(change).or_insert(0) += 1;
    }
    let mut changes = Vec::from_iter(counts);
    changes.sort_by_key(|&(_, count)| Reverse(count));
    let row = |&((action, instead), count): &((usize, usize), usize)| {
        let all: Vec<_> = visits.iter().filter(|visit| visit.action == Some(action)).collect();
        let often = [action.to_string(), instead.to_string(), format!("{count} of {}", all.len())];
        let place = place(&all, instead, dimensions)
            .unwrap_or(["no clear place", "", ""].map(String::from));
        [often, place].concat()
    };
    let headings =
        ["recorded action", "the agent's", "states", "most often where", "there", "elsewhere"];
    let headings = (!changes.is_empty()).then(|| headings.map(String::from).into());
    headings.into_iter().chain(changes.iter().take(MOST_ROWS).map(row)).collect()
}

/// The region of one dimension that best tells where the agent takes the action `instead`, and how
/// often it does so inside and outside it.
fn place(visits: &[&Visit<'_>], instead: usize, dimensions: &[Bins<'_>]) -> Option<[String; 3]> {
    let changed = || visits.iter().copied().filter(|visit| visit.instead == Some(instead));
    let (n, k) = (visits.len() as f64, changed().count() as f64);
    let (mut best, mut most) = (None, LEAST_EXPLAINED.max(LEAST_CHI_SQUARED / n));
    for bins in dimensions {
        let tallies = [bins.tally(visits.iter().copied()), bins.tally(changed())];
        for region in bins.regions() {
            let [n_in, k_in] =
                tallies.each_ref().map(|tally| tally[region.clone()].iter().sum::<f64>());
            // Pearson's φ between lying inside and being changed. It is NaN if either never varies.
            let phi = (n * k_in - n_in * k) / (n_in * (n - n_in) * k * (n - k)).sqrt();
            if phi * phi.abs() > most && k_in >= LEAST_CHANGES {
                most = phi * phi;
                best = Some([
                    bins.describe(&region),
                    percent(k_in, n_in),
                    percent(k - k_in, n - n_in),
                ]);
            }
        }
    }
    best
}
