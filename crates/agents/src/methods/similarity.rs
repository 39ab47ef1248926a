//! Gaussian similarity to the demonstrations (Brys et al. 2015).

use std::sync::Arc;

use demoshape_core::{Dimension, Kind};
use demoshape_potentials::{Covariance, Potential, Similarity};

use super::material::{Material, Parameters};
use crate::{Error, Prior, Recipe};

pub(super) fn initial(material: &Material<'_>, parameters: Parameters) -> Result<Recipe, Error> {
    Ok(Recipe::new(Prior::Initial(of_pairs(material, parameters)?)))
}

pub(super) fn added(material: &Material<'_>, parameters: Parameters) -> Result<Recipe, Error> {
    Ok(Recipe::new(Prior::Added(of_pairs(material, parameters)?)))
}

pub(super) fn of_states(material: &Material<'_>, parameters: Parameters) -> Result<Recipe, Error> {
    let (states, spec) = (material.demonstrations().states(), material.spec());
    let covariance = covariance(spec.dimensions(), parameters.width)?;
    let similarity = Similarity::of_states(states, spec.state_dim(), &covariance)?;
    Ok(Recipe::of_potential(Scaled(parameters.scale, similarity)))
}

fn of_pairs(material: &Material<'_>, parameters: Parameters) -> Result<Arc<dyn Potential>, Error> {
    let ((states, actions), spec) = (material.demonstrations().pairs(), material.spec());
    let covariance = covariance(spec.dimensions(), parameters.width)?;
    let similarity =
        Similarity::new(&states, spec.state_dim(), actions, spec.actions(), &covariance)?;
    Ok(Arc::new(Scaled(parameters.scale, similarity)))
}

/// Σ = width² I, on states scaled to \[0, 1\]. Only equal labels are alike, and the clock is left out.
fn covariance(dimensions: &[Dimension], width: f64) -> Result<Covariance, Error> {
    let deviation = |dimension: &Dimension| match dimension.kind {
        Kind::Label => 0.1,
        Kind::Clock => 1e6 * (dimension.high + 1.0),
        _ if dimension.high > dimension.low => width * (dimension.high - dimension.low),
        _ => width,
    };
    let variances: Vec<f64> = dimensions.iter().map(|it| deviation(it).powi(2)).collect();
    Ok(Covariance::diagonal(&variances)?)
}

/// `scale` times a potential.
struct Scaled<P>(f64, P);

impl<P: Potential> Potential for Scaled<P> {
    fn state_dim(&self) -> usize {
        self.1.state_dim()
    }

    fn actions(&self) -> usize {
        self.1.actions()
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        self.1.write(state, values);
        values.iter_mut().for_each(|value| *value *= self.0);
    }
}
