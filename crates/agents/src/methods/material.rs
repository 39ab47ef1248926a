use std::sync::OnceLock;

use demoshape_core::{Demonstrations, Spec};

use super::imitation::Imitation;
use crate::{Error, bounded};

/// What our methods are built from: a task's spec, and demonstrations that fit it.
pub struct Material<'a> {
    spec: Spec,
    demonstrations: &'a Demonstrations,
    /// Four methods share it.
    tree: OnceLock<Imitation>,
}

/// The settings of the papers' potentials.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Parameters {
    /// Similarity's standard deviation, on states scaled to \[0, 1\].
    pub width: f64,
    /// What similarity, goal distance or the tree's bonus is multiplied by.
    pub scale: f64,
}

impl Default for Parameters {
    fn default() -> Self {
        Self { width: 0.2, scale: 1.0 }
    }
}

impl<'a> Material<'a> {
    /// Refuses demonstrations of another task.
    pub fn new(spec: &Spec, demonstrations: &'a Demonstrations) -> Result<Self, Error> {
        demonstrations.check_fits(spec)?;
        let spec =
            spec.seen_as(bounded(spec.dimensions(), demonstrations.states()), spec.actions());
        Ok(Self { spec, demonstrations, tree: OnceLock::new() })
    }

    /// The task, with missing bounds chosen from the demonstrations.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The demonstrations.
    pub fn demonstrations(&self) -> &'a Demonstrations {
        self.demonstrations
    }

    pub(super) fn tree(&self) -> Result<Imitation, Error> {
        if let Some(tree) = self.tree.get() {
            return Ok(tree.clone());
        }
        let (states, actions) = self.demonstrations.pairs();
        let tree = Imitation::new(&states, self.spec.state_dim(), actions)?;
        Ok(self.tree.get_or_init(|| tree).clone())
    }
}
