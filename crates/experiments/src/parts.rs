//! The potentials, goals, trees and guides that the methods make from demonstrations.

use std::sync::Arc;

use demoshape_agents::{Demonstrated, Goals, Guide, Imitation, bounded};
use demoshape_core::{Dimension, Kind, Status};
use demoshape_demonstrations::{Demonstrations, Episode};
use demoshape_potentials::{
    self as potentials, Covariance, Discount, Potential, Similarity, state_action_potential,
    state_potential,
};

use crate::{Error, Experiment, Result};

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

fn demonstrated(demonstrations: &Demonstrations) -> Vec<Demonstrated> {
    let copy = |episode: Episode<'_>| Demonstrated {
        states: episode.states.to_vec(),
        actions: episode.actions.map(<[_]>::to_vec),
        rewards: episode.rewards.map(<[_]>::to_vec),
        terminated: episode.end == Some(Status::Terminated),
    };
    demonstrations.episodes().map(copy).collect()
}

/// The fixed form of `guided`'s potential, for a learner of your own with the discount `gamma`.
/// It is a state potential, built from the demonstrations alone, and needs no actions.
pub fn fixed_potential(
    demonstrations: &Demonstrations,
    dimensions: &[Dimension],
    gamma: f64,
) -> Result<potentials::Progress> {
    if !demonstrations.is_ordered() {
        return Err(Error::Config(
            "progress needs trajectories, but the demonstration is unordered pairs".into(),
        ));
    }
    if demonstrations.state_dim() != dimensions.len() {
        let (found, expected) = (demonstrations.state_dim(), dimensions.len());
        return Err(Error::Config(format!(
            "the demonstrated states have {found} values, but the task's have {expected}"
        )));
    }
    Ok(Demonstrated::fixed_potential(
        &demonstrated(demonstrations),
        &bounded(dimensions, demonstrations.states()),
        Discount::new(gamma)?,
    )?)
}

impl Experiment {
    pub(crate) fn guide(&self) -> Result<Guide> {
        Ok(Guide::new(demonstrated(self.demonstrations()), self.task().spec())?)
    }

    fn scale(&self) -> f64 {
        self.config().potential.scale.unwrap_or(1.0)
    }

    fn similarity_scale(&self) -> f64 {
        let task = self.config().task.name.as_deref().unwrap_or_default();
        self.config().potential.scale.unwrap_or(crate::tuning::similarity_scale(task))
    }

    /// Σ = width² I, on states scaled to \[0, 1\]. Only equal labels are alike, and the clock is left out.
    fn covariance(&self) -> Result<Covariance> {
        let width = self.config().potential.width.unwrap_or(0.2);
        let deviation = |dimension: &Dimension| match dimension.kind {
            Kind::Label => 0.1,
            Kind::Clock => 1e6 * (dimension.high + 1.0),
            _ if dimension.high > dimension.low => width * (dimension.high - dimension.low),
            _ => width,
        };
        Ok(Covariance::diagonal(
            &self.dimensions().iter().map(|it| deviation(it).powi(2)).collect::<Vec<_>>(),
        )?)
    }

    pub(crate) fn similarity(&self) -> Result<Arc<dyn Potential>> {
        let ((states, actions), spec) = (self.demonstrations().pairs(), self.task().spec());
        let similarity = Similarity::new(
            &states,
            spec.state_dim(),
            actions,
            spec.actions(),
            &self.covariance()?,
        )?;
        Ok(Arc::new(Scaled(self.similarity_scale(), similarity)))
    }

    pub(crate) fn state_similarity(&self) -> Result<Arc<dyn Potential>> {
        let (states, state_dim) = (self.demonstrations().states(), self.dimensions().len());
        if self.config().task.name.as_deref() == Some("paper-gridworld") {
            // The poster's baseline is exp(−5 (d / n)²), with d the Manhattan distance.
            let (states, side) = (states.to_vec(), self.dimensions()[0].high + 1.0);
            let similarity = move |state: &[f64]| {
                let distance =
                    |shown: &[f64]| (state[0] - shown[0]).abs() + (state[1] - shown[1]).abs();
                let nearest = states.chunks(state_dim).map(distance).fold(f64::INFINITY, f64::min);
                (-5.0 * (nearest / side).powi(2)).exp()
            };
            return Ok(Arc::new(Scaled(
                self.similarity_scale(),
                state_potential(state_dim, similarity),
            )));
        }
        Ok(Arc::new(Scaled(
            self.similarity_scale(),
            Similarity::of_states(states, state_dim, &self.covariance()?)?,
        )))
    }

    /// The better half of the demonstrations, best first: by return, then finished, then short.
    pub(crate) fn goals(&self) -> Result<Arc<Goals>> {
        let rank = |episode: &Episode<'_>| {
            let total: f64 = episode.rewards.unwrap_or_default().iter().sum();
            let is_finished = episode.end == Some(Status::Terminated);
            (
                episode.rewards.is_none(),
                -total,
                !is_finished,
                if is_finished { episode.states.len() } else { 0 },
            )
        };
        let mut episodes: Vec<_> = self
            .demonstrations()
            .episodes()
            .map(|episode| (rank(&episode), episode.states))
            .collect();
        episodes.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        let paths = episodes[..episodes.len().div_ceil(2)]
            .iter()
            .map(|(_, states)| states.to_vec())
            .collect();
        Ok(Arc::new(Goals::new(paths, self.dimensions(), self.scale())?))
    }

    pub(crate) fn tree(&self) -> Result<Imitation> {
        if let Some(tree) = self.tree.get() {
            return Ok(tree.clone());
        }
        let (states, actions) = self.demonstrations().pairs();
        let tree = Imitation::new(&states, self.dimensions().len(), actions)?;
        Ok(self.tree.get_or_init(|| tree).clone())
    }

    /// Φ = B for the tree's action, and 0 for the others.
    pub(crate) fn tree_bonus(&self) -> Result<Arc<dyn Potential>> {
        let (tree, bonus, spec) = (self.tree()?, self.scale(), self.task().spec());
        let potential =
            move |state: &[f64], action| if tree.action(state) == action { bonus } else { 0.0 };
        Ok(Arc::new(state_action_potential(spec.state_dim(), spec.actions(), potential)))
    }
}
