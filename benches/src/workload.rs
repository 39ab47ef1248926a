//! The lookups that are timed.

use std::path::Path;

use anyhow::Context;
use demoshape_core::Rng;
use demoshape_potentials::{Covariance, Similarity};
use hashbrown::HashSet;
use nalgebra::{Cholesky, DMatrix};

use crate::demonstrations::{Pairs, cartpole, flags, walk};

/// The states that a workload looks up.
const QUERIES: usize = 4000;

/// A demonstration, a covariance and the states to look up.
pub struct Workload {
    /// Such as `walk/10000/far`.
    pub name: String,
    /// The demonstration.
    pub pairs: Pairs,
    /// Row-major states.
    pub queries: Vec<f64>,
    covariance: DMatrix<f64>,
}

/// How a workload differs from the usual one.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Variant {
    /// σ = 0.2, and queries from other episodes of the same demonstrator.
    Usual,
    /// Queries spread evenly over all states, so mostly far from the demonstration.
    Far,
    /// Neighbouring dimensions have a correlation of 0.5.
    Full,
    /// σ = 0.02, where single precision is often not accurate enough.
    Narrow,
}

type Generator = fn(usize, &mut Rng) -> Pairs;

const FAMILIES: [(&str, Generator, &[usize]); 3] = [
    ("cartpole", cartpole, &[100, 1_000, 10_000, 100_000, 1_000_000]),
    ("walk", walk, &[1_000, 10_000, 100_000]),
    ("flags", flags, &[1_000, 10_000, 100_000]),
];

impl Workload {
    /// Each family at each size, then each variant of each family at 10,000 points.
    pub fn synthetic() -> impl Iterator<Item = Self> {
        let usual = FAMILIES.into_iter().flat_map(|(name, generator, sizes)| {
            sizes.iter().map(move |&size| (name, generator, size, Variant::Usual))
        });
        let varied =
            [Variant::Far, Variant::Full, Variant::Narrow].into_iter().flat_map(|variant| {
                FAMILIES.map(|(name, generator, _)| (name, generator, 10_000, variant))
            });
        usual.chain(varied).map(|(name, generator, size, variant)| {
            let queries = generator(QUERIES, &mut Rng::new(2)).states;
            Self::new(name, generator(size, &mut Rng::new(1)), queries, variant)
        })
    }

    /// Each variant of a CSV file. Its last tenth, or the last 4,000 rows if fewer, are the queries.
    pub fn recorded(path: &Path) -> anyhow::Result<[Self; 4]> {
        let mut pairs = Pairs::read(path).with_context(|| path.display().to_string())?;
        let kept = pairs.actions.len() - QUERIES.min(pairs.actions.len() / 10);
        pairs.actions.truncate(kept);
        let queries = pairs.states.split_off(kept * pairs.dim);
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let variants = [Variant::Usual, Variant::Far, Variant::Full, Variant::Narrow];
        Ok(variants.map(|variant| Self::new(&name, pairs.clone(), queries.clone(), variant)))
    }

    fn new(family: &str, pairs: Pairs, mut queries: Vec<f64>, variant: Variant) -> Self {
        let (suffix, width, correlation) = match variant {
            Variant::Usual => ("", 0.2, 0.0),
            Variant::Far => ("/far", 0.2, 0.0),
            Variant::Full => ("/full", 0.2, 0.5),
            Variant::Narrow => ("/narrow", 0.02, 0.0),
        };
        if variant == Variant::Far {
            let mut rng = Rng::new(3);
            queries.fill_with(|| rng.uniform(0.0, 1.0));
        }
        let entry = |row: usize, column| {
            width * width * f64::powi(correlation, row.abs_diff(column) as i32)
        };
        let covariance = DMatrix::from_fn(pairs.dim, pairs.dim, entry);
        Self {
            name: format!("{family}/{}{suffix}", pairs.actions.len()),
            pairs,
            queries,
            covariance,
        }
    }

    /// The number of queries.
    pub fn query_count(&self) -> usize {
        self.queries.len() / self.pairs.dim
    }

    /// Our potential.
    pub fn similarity(&self) -> Similarity {
        let Pairs { dim, action_count, states, actions } = &self.pairs;
        Covariance::from_matrix(&self.covariance)
            .and_then(|covariance| {
                Similarity::new(states, *dim, actions, *action_count, &covariance)
            })
            .expect("a workload is valid")
    }

    /// W, with WᵀW = Σ⁻¹: the nearest state is the one nearest after multiplying by it.
    pub fn whitening(&self) -> DMatrix<f64> {
        let lower = self.covariance.clone().cholesky().map(Cholesky::unpack);
        lower.and_then(DMatrix::try_inverse).expect("a workload is valid").lower_triangle()
    }

    /// The demonstrated states of each action, row-major and without repeats.
    pub fn distinct_states(&self) -> Vec<Vec<f64>> {
        let Pairs { dim, action_count, states, actions } = &self.pairs;
        let mut groups = vec![Vec::new(); *action_count];
        let mut seen = HashSet::with_capacity(actions.len());
        for (state, &action) in states.chunks(*dim).zip(actions) {
            if seen.insert((action, bytemuck::cast_slice::<f64, u8>(state))) {
                groups[action].extend_from_slice(state);
            }
        }
        groups
    }
}
