//! The similarity potential, computed by brute force and with kiddo.

use demoshape_potentials::Potential;
use kiddo::{Eytzinger, FlatVec, KdTree, SquaredEuclidean, VecOfArenas};
use nalgebra::{DMatrix, DMatrixView, SMatrix, SVector};

use crate::workload::Workload;

/// Measures every distinct state in double precision.
pub struct BruteForce {
    whitening: DMatrix<f64>,
    /// The whitened states of each action, row-major.
    pub groups: Vec<Vec<f64>>,
}

impl BruteForce {
    /// The potential of a workload.
    pub fn new(workload: &Workload) -> Self {
        let mut potential = Self { whitening: workload.whitening(), groups: Vec::new() };
        potential.groups =
            workload.distinct_states().iter().map(|states| potential.whiten(states)).collect();
        potential
    }

    /// Row-major states, whitened.
    pub fn whiten(&self, states: &[f64]) -> Vec<f64> {
        let dim = self.state_dim();
        (&self.whitening * DMatrixView::from_slice(states, dim, states.len() / dim)).data.into()
    }
}

impl Potential for BruteForce {
    fn state_dim(&self) -> usize {
        self.whitening.nrows()
    }

    fn actions(&self) -> usize {
        self.groups.len()
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        let query = self.whiten(state);
        let squared_distance =
            |point: &[f64]| point.iter().zip(&query).map(|(a, b)| (a - b).powi(2)).sum();
        for (points, value) in self.groups.iter().zip(values) {
            *value = (-0.5
                * points.chunks(query.len()).map(squared_distance).fold(f64::INFINITY, f64::min))
            .exp();
        }
    }
}

/// One of kiddo's settings.
pub struct Setting {
    /// Its leaf layout and size.
    pub name: &'static str,
    /// Makes the potential of a workload.
    pub build: fn(&Workload) -> Box<dyn Potential>,
}

/// A tree for each action that was shown. They are in single precision, which is kiddo's fastest,
/// though it is not accurate on all data.
struct Kiddo<Tree, Search, const DIM: usize> {
    whitening: Whitening<DIM>,
    trees: Vec<Option<Tree>>,
    search: Search,
}

impl<Tree, Search, const DIM: usize> Kiddo<Tree, Search, DIM>
where
    Search: Fn(&Tree, &[f32; DIM]) -> f32,
{
    fn new(workload: &Workload, plant: impl Fn(&[[f32; DIM]]) -> Tree, search: Search) -> Self {
        let whitening = Whitening::new(&workload.whitening());
        let tree = |states: Vec<f64>| {
            let points: Vec<_> = states.chunks(DIM).map(|state| whitening.apply(state)).collect();
            (!points.is_empty()).then(|| plant(&points))
        };
        let trees = workload.distinct_states().into_iter().map(tree).collect();
        Self { whitening, trees, search }
    }
}

impl<Tree: Send + Sync, Search, const DIM: usize> Potential for Kiddo<Tree, Search, DIM>
where
    Search: Fn(&Tree, &[f32; DIM]) -> f32 + Send + Sync,
{
    fn state_dim(&self) -> usize {
        DIM
    }

    fn actions(&self) -> usize {
        self.trees.len()
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        let query = self.whitening.apply(state);
        for (tree, value) in self.trees.iter().zip(values) {
            *value = tree
                .as_ref()
                .map_or(0.0, |tree| (-0.5 * f64::from((self.search)(tree, &query))).exp());
        }
    }
}

enum Whitening<const DIM: usize> {
    Diagonal(SVector<f64, DIM>),
    Full(SMatrix<f64, DIM, DIM>),
}

impl<const DIM: usize> Whitening<DIM> {
    fn new(matrix: &DMatrix<f64>) -> Self {
        let matrix = SMatrix::<f64, DIM, DIM>::from_column_slice(matrix.as_slice());
        let diagonal = matrix.diagonal();
        if matrix == SMatrix::from_diagonal(&diagonal) {
            Self::Diagonal(diagonal)
        } else {
            Self::Full(matrix)
        }
    }

    #[inline]
    fn apply(&self, state: &[f64]) -> [f32; DIM] {
        let state = SVector::<f64, DIM>::from_column_slice(state);
        let whitened = match self {
            Self::Diagonal(scales) => scales.component_mul(&state),
            Self::Full(matrix) => matrix * state,
        };
        whitened.data.0[0].map(|x| x as f32)
    }
}

macro_rules! settings {
    ($dim:literal: $($layout:ident $size:literal),*) => {
        vec![$(Setting {
            name: concat!(stringify!($layout), " ", $size),
            build: |workload| {
                type Tree = KdTree<f32, u32, Eytzinger, $layout<f32, u32, $dim, $size>, $dim, $size>;
                Box::new(Kiddo::new(
                    workload,
                    |points| Tree::new_from_slice(points).expect("an immutable tree takes any points"),
                    |tree, query| tree.query(query).nearest_one::<SquaredEuclidean<f32>>().without_items().execute().distance,
                ))
            },
        }),*]
    };
    ($dim:literal) => {
        settings!($dim: VecOfArenas 16, VecOfArenas 32, FlatVec 16, FlatVec 32, FlatVec 64, FlatVec 128, FlatVec 256, FlatVec 512)
    };
}

/// The settings among which kiddo's fastest lies. Its dimension is fixed when it is compiled, so
/// other dimensions than these have none.
pub fn kiddo_settings(dim: usize) -> Vec<Setting> {
    match dim {
        2 => settings!(2),
        4 => settings!(4),
        6 => settings!(6),
        8 => settings!(8),
        27 => settings!(27),
        _ => Vec::new(),
    }
}
