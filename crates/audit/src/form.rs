//! Is a bonus γΦ(s′) − Φ(s) for some Φ? If not, would it be but for a usual mistake?

use std::collections::{HashMap, VecDeque};

use super::Mistake;
use super::report::rounded;

/// A potential fits if it misses no bonus by more than this share of the largest.
pub(super) const FIT: f64 = 1e-6;

/// The bonus of one move, between numbered nodes.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) terminated: bool,
    pub(super) bonus: f64,
}

pub(super) struct Form {
    pub(super) potential_based: bool,
    pub(super) mistakes: Vec<Mistake>,
}

/// The simplest account that fits `edges`, which are listed from the start onwards.
pub(super) fn diagnose(edges: &[Edge], gamma: f64) -> Form {
    let nodes = edges.iter().map(|edge| edge.from.max(edge.to) + 1).max().unwrap_or(0);
    // One more node stands for the end of an episode.
    let redirect =
        |edge: &Edge| Edge { to: if edge.terminated { nodes } else { edge.to }, ..*edge };
    let ended: Vec<_> = edges.iter().map(redirect).collect();

    let others = std::iter::once_with(|| estimate_discount(edges, nodes)).flatten();
    let mut discounts = [gamma].into_iter().chain((gamma < 1.0).then_some(1.0)).chain(others);
    let account = discounts.find_map(|used| {
        let is_left_in = fit(&ended, nodes, used).is_none();
        let mistakes =
            [Mistake::of_discount(used, gamma), is_left_in.then_some(Mistake::TerminalPotential)];
        let fits = !is_left_in || fit(edges, nodes, used).is_some();
        fits.then(|| mistakes.into_iter().flatten().collect::<Vec<_>>())
    });
    let potential_based = account.as_ref().is_some_and(Vec::is_empty);
    Form { potential_based, mistakes: account.unwrap_or_default() }
}

/// Splits the bonus into u(s′) − Φ(s), and finds the slope of u against Φ.
fn estimate_discount(edges: &[Edge], nodes: usize) -> Option<f64> {
    let onward = edges.iter().filter(|edge| !edge.terminated);
    let split: Vec<_> = onward.map(|edge| Edge { to: nodes + edge.to, ..*edge }).collect();
    let fitted = fit(&split, 2 * nodes, 1.0)?;
    // Each group has a constant of its own, so only states that share both groups compare.
    let mut firsts = HashMap::new();
    let differences = (0..nodes).filter_map(|state| {
        let (phi, u) = (fitted[state]?, fitted[nodes + state]?);
        let first = firsts.entry((phi.group, u.group)).or_insert((phi.value, u.value));
        Some((phi.value - first.0, u.value - first.1))
    });
    let (run, rise) = differences.max_by(|a, b| a.0.abs().total_cmp(&b.0.abs()))?;
    Some(rounded(rise / run)).filter(|&slope| slope > 0.0 && slope < 1.0)
}

/// A potential, `value + slope × x`, where x is one unknown for each group of connected nodes.
#[derive(Clone, Copy)]
struct Node {
    value: f64,
    slope: f64,
    group: usize,
}

/// A potential with bonus = γΦ(to) − Φ(from) on every edge and Φ(`end`) = 0, if there is one.
fn fit(edges: &[Edge], end: usize, gamma: f64) -> Option<Vec<Option<Node>>> {
    let nodes = spread(edges, end, gamma);
    // Each edge is off by `miss + pull × x`.
    let misses = edges.iter().filter_map(|edge| {
        let (from, to) = (nodes[edge.from]?, nodes[edge.to]?);
        let pull = gamma * to.slope - from.slope;
        let pull = if pull.abs() > 1e-12 * from.slope.abs() { pull } else { 0.0 };
        Some((from.group, gamma * to.value - from.value - edge.bonus, pull))
    });
    let mut sums = vec![(0.0, 0.0); end + 1];
    for (group, miss, pull) in misses.clone() {
        sums[group].0 += pull * miss;
        sums[group].1 += pull * pull;
    }
    let least_squares =
        |(product, square): (f64, f64)| if square > 0.0 { -product / square } else { 0.0 };
    let tolerance = FIT * edges.iter().fold(0.0, |largest, edge| edge.bonus.abs().max(largest));
    let fits = misses
        .clone()
        .all(|(group, miss, pull)| (miss + pull * least_squares(sums[group])).abs() <= tolerance);
    fits.then_some(nodes)
}

/// Gives every node the potential that some path of edges implies for it.
fn spread(edges: &[Edge], end: usize, gamma: f64) -> Vec<Option<Node>> {
    let mut touching = vec![Vec::new(); end + 1];
    for edge in edges {
        touching[edge.from].push(edge);
        touching[edge.to].push(edge);
    }
    let mut nodes = vec![None; end + 1];
    // Going against an edge shrinks rounding by γ and going along it swells it, so the search starts
    // late in the episode, and goes backwards while it can.
    let (mut backwards, mut forwards) = (VecDeque::new(), VecDeque::new());
    for root in [end].into_iter().chain(edges.iter().rev().map(|edge| edge.to)) {
        backwards.push_back((root, 0.0, f64::from(root != end)));
        while let Some((at, value, slope)) = backwards.pop_front().or_else(|| forwards.pop_front())
        {
            if nodes[at].is_some() {
                continue;
            }
            nodes[at] = Some(Node { value, slope, group: root });
            for edge in &touching[at] {
                if nodes[edge.from].is_none() {
                    backwards.push_back((edge.from, gamma * value - edge.bonus, gamma * slope));
                } else if nodes[edge.to].is_none() {
                    forwards.push_back((edge.to, (value + edge.bonus) / gamma, slope / gamma));
                }
            }
        }
    }
    nodes
}
