//! Where settings become a method.

use demoshape_agents::{Material, MethodName, Parameters, Recipe};
use demoshape_core::Demonstrations;
use demoshape_potentials::state_potential;

use crate::{Config, Error, Result};

/// The method that a user means by `name`.
pub fn method_named(name: &str) -> Result<MethodName> {
    let all = MethodName::ALL.iter().copied();
    let found = all.clone().find(|method| method.name().eq_ignore_ascii_case(name.trim()));
    found.ok_or_else(|| {
        Error::unknown("method", name, &all.map(MethodName::name).collect::<Vec<_>>())
    })
}

/// `guided`, the papers' method that suits these demonstrations, and the two baselines.
pub(crate) fn default_methods(demonstrations: &Demonstrations) -> Vec<String> {
    use MethodName::*;
    let paper =
        [Similarity, DShape, SimilarityState].into_iter().find(|it| it.fits(demonstrations));
    let methods = [Guided].into_iter().chain(paper).chain([Imitation, Plain]);
    methods.filter(|it| it.fits(demonstrations)).map(|it| it.name().into()).collect()
}

/// `method`, with the settings of `config`.
pub(crate) fn recipe(
    method: MethodName,
    material: &Material<'_>,
    config: &Config,
) -> Result<Recipe> {
    use MethodName::*;
    let (task, default) = (config.task.name.as_deref().unwrap_or_default(), Parameters::default());
    let scale = config.potential.scale.unwrap_or(match method {
        Similarity | SimilarityReward | SimilarityState => {
            config.potential.similarity_scale.unwrap_or(default.scale)
        }
        _ => default.scale,
    });
    if (task, method) == ("paper-gridworld", SimilarityState)
        && method.fits(material.demonstrations())
    {
        return Ok(posters_similarity(material, scale));
    }
    let width = config.potential.width.unwrap_or(default.width);
    Ok(method.build(material, Parameters { width, scale })?)
}

/// The baseline of D-Shape's poster: exp(−5 (d / n)²), with d the Manhattan distance.
fn posters_similarity(material: &Material<'_>, scale: f64) -> Recipe {
    let (states, spec) = (material.demonstrations().states().to_vec(), material.spec());
    let (state_dim, side) = (spec.state_dim(), spec.dimensions()[0].high + 1.0);
    Recipe::of_potential(state_potential(state_dim, move |state| {
        let distance = |shown: &[f64]| (state[0] - shown[0]).abs() + (state[1] - shown[1]).abs();
        let nearest = states.chunks(state_dim).map(distance).fold(f64::INFINITY, f64::min);
        scale * (-5.0 * (nearest / side).powi(2)).exp()
    }))
}
