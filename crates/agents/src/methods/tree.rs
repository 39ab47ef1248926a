//! CART (Breiman et al. 1984), with the entropy criterion.

use std::ops::Range;

/// A decision tree. Its root is the first node.
pub(super) struct Tree(Vec<Node>);

#[derive(Clone, Copy)]
enum Node {
    Leaf {
        action: usize,
    },
    /// States up to `threshold` go to the node `below`, and the others to the one after it.
    Split {
        dimension: usize,
        threshold: f64,
        below: usize,
    },
}

impl Tree {
    pub(super) fn action(&self, state: &[f64]) -> usize {
        let mut node = 0;
        loop {
            match self.0[node] {
                Node::Leaf { action } => return action,
                Node::Split { dimension, threshold, below } => {
                    node = below + usize::from(state[dimension] > threshold);
                }
            }
        }
    }
}

/// One value of one demonstrated state.
#[derive(Clone, Copy)]
struct Entry {
    value: f64,
    pair: u32,
    /// The rank of the pair's action among those shown.
    class: u32,
}

/// At least one state with its action, sorted once along each dimension.
pub(super) struct Pairs {
    columns: Vec<Vec<Entry>>,
    /// The action of each class.
    actions: Vec<usize>,
    /// n ln n, for each count. A set's entropy, times its size, is that of its size less that of each class.
    weights: Vec<f64>,
}

impl Pairs {
    pub(super) fn new(pairs: &[(&[f64], usize)]) -> Self {
        let mut actions: Vec<usize> = pairs.iter().map(|&(_, action)| action).collect();
        actions.sort_unstable();
        actions.dedup();
        let class = |&(_, action): &(_, usize)| actions.partition_point(|&it| it < action) as u32;
        let classes: Vec<u32> = pairs.iter().map(class).collect();
        let column = |dimension: usize| {
            let entry = |pair: usize| Entry {
                value: pairs[pair].0[dimension],
                pair: pair as u32,
                class: classes[pair],
            };
            let mut column = Vec::from_fn(pairs.len(), entry);
            column.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
            column
        };
        let weights = Vec::from_fn(pairs.len() + 1, |n| n as f64 * (n.max(1) as f64).ln());
        Self { columns: Vec::from_fn(pairs[0].0.len(), column), actions, weights }
    }

    /// Splits until a node is pure, or no split leaves `least_leaf` pairs on each side. A leaf has
    /// the action that most of its pairs have.
    pub(super) fn fit(&self, least_leaf: usize) -> Tree {
        // The pairs of a node lie in the same range of every column.
        let (mut columns, count) = (self.columns.clone(), self.weights.len() - 1);
        let (mut is_above, mut spare) = (vec![false; count], Vec::new());
        let mut nodes = vec![Node::Leaf { action: 0 }];
        let mut open = vec![(0, 0..count)];
        while let Some((node, range)) = open.pop() {
            let mut counts = vec![0; self.actions.len()];
            columns[0][range.clone()].iter().for_each(|entry| counts[entry.class as usize] += 1);
            let most = (0..counts.len()).rev().max_by_key(|&class| counts[class]).unwrap_or(0);
            let is_mixed = counts[most] < range.len();
            let split = is_mixed.then(|| self.best_split(&columns, &range, &counts, least_leaf));
            let Some((dimension, at)) = split.flatten() else {
                nodes[node] = Node::Leaf { action: self.actions[most] };
                continue;
            };

            let [low, high] = [at - 1, at].map(|at| columns[dimension][at].value);
            let threshold = low.midpoint(high).min(high.next_down());
            for entry in &columns[dimension][range.clone()] {
                is_above[entry.pair as usize] = entry.value > threshold;
            }
            for column in &mut columns {
                partition(&mut column[range.clone()], &is_above, &mut spare);
            }
            let below = nodes.len();
            nodes[node] = Node::Split { dimension, threshold, below };
            nodes.extend([Node::Leaf { action: 0 }; 2]);
            open.extend([(below, range.start..at), (below + 1, at..range.end)]);
        }
        Tree(nodes)
    }

    /// The dimension and position of the cut that leaves the least entropy. Equal values stay together.
    fn best_split(
        &self,
        columns: &[Vec<Entry>],
        range: &Range<usize>,
        counts: &[usize],
        least_leaf: usize,
    ) -> Option<(usize, usize)> {
        let (weight, size) = (|count: usize| self.weights[count], range.len());
        let whole: f64 = counts.iter().map(|&count| weight(count)).sum();
        let (mut best, mut least, mut below) = (None, f64::INFINITY, counts.to_vec());
        for (dimension, column) in columns.iter().enumerate() {
            below.fill(0);
            let mut of_classes = whole;
            for ([last, next], left) in column[range.clone()].array_windows().zip(1..) {
                let class = last.class as usize;
                let (under, over) = (below[class], counts[class] - below[class]);
                of_classes += weight(under + 1) - weight(under) + weight(over - 1) - weight(over);
                below[class] += 1;
                let entropy = weight(left) + weight(size - left) - of_classes;
                // Rounding must not choose between equal cuts.
                if entropy < least - 1e-9
                    && last.value < next.value
                    && left.min(size - left) >= least_leaf
                {
                    (best, least) = (Some((dimension, range.start + left)), entropy);
                }
            }
        }
        best
    }
}

/// Moves the entries that are above to the end, and keeps the order on each side.
fn partition(entries: &mut [Entry], is_above: &[bool], spare: &mut Vec<Entry>) {
    entries.clone_into(spare);
    // The side cannot be predicted, so each entry is written to both, and one of them moves on.
    let (mut below, mut above) = (0, 0);
    for at in 0..entries.len() {
        let (entry, side) = (entries[at], usize::from(is_above[entries[at].pair as usize]));
        (entries[below], spare[above]) = (entry, entry);
        (below, above) = (below + 1 - side, above + side);
    }
    entries[below..].copy_from_slice(&spare[..above]);
}
