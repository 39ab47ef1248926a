use rustc_hash::FxHashMap;

/// Where each feature's weights are kept. A feature has none until it is first active.
pub(super) enum Rows {
    Dense(Box<[u32]>),
    Sparse(FxHashMap<u64, u32>),
}

/// No feature's row is here, so that zeroed memory reads as "no row".
pub(super) const UNUSED: u32 = 0;

impl Rows {
    pub(super) fn new(dense: Option<usize>) -> Self {
        match dense {
            Some(features) => Self::Dense(vec![UNUSED; features].into()),
            None => Self::Sparse(FxHashMap::default()),
        }
    }

    #[inline(always)]
    pub(super) fn get(&self, feature: u64) -> Option<u32> {
        match self {
            Self::Dense(rows) => Some(rows[feature as usize]).filter(|&row| row != UNUSED),
            Self::Sparse(rows) => rows.get(&feature).copied(),
        }
    }

    pub(super) fn insert(&mut self, feature: u64, row: u32) {
        match self {
            Self::Dense(rows) => rows[feature as usize] = row,
            Self::Sparse(rows) => drop(rows.insert(feature, row)),
        }
    }

    /// The features that have rows, in the order that they got them.
    pub(super) fn features(&self) -> Vec<u64> {
        let mut pairs: Vec<(u32, u64)> = match self {
            Self::Dense(rows) => {
                rows.iter().copied().zip(0..).filter(|&(row, _)| row != UNUSED).collect()
            }
            Self::Sparse(rows) => rows.iter().map(|(&feature, &row)| (row, feature)).collect(),
        };
        pairs.sort_unstable();
        pairs.into_iter().map(|(_, feature)| feature).collect()
    }
}
