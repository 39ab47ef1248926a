//! Demonstrated states as goals, and the two methods that only add their distance to the reward.

use std::sync::Arc;

use demoshape_core::{Dimension, Episode, Kind, Spec, Status, Transition};
use demoshape_potentials::{Discount, Metric, shaping_reward};

use super::material::{Material, Parameters};
use super::shaped::{Shaped, successor};
use crate::method::MakeBonus;
use crate::{Bonus, Error, Factory, Method, Prior, Recipe, Shaping, Trainee};

/// Demonstrated states as goals that move with the clock: gₜ = demonstration\[t\].
///
/// The last state repeats once the demonstration has ended. Each episode follows the demonstration
/// that starts nearest to it, and the earliest of those, so list the best first.
#[derive(Clone, Debug)]
pub struct Goals {
    paths: Vec<Vec<f64>>,
    state_dim: usize,
    metric: Metric,
}

impl Goals {
    /// Goals along `paths`, each a demonstration's row-major states.
    ///
    /// The distance is `scale` times the Manhattan distance, in which a whole number counts in
    /// units, a real one in parts of its range, and the clock not at all.
    pub fn new(paths: Vec<Vec<f64>>, dimensions: &[Dimension], scale: f64) -> Result<Self, Error> {
        let state_dim = dimensions.len();
        if paths.is_empty() || state_dim == 0 || paths.iter().any(Vec::is_empty) {
            return Err(Error::EmptyDemonstration);
        }
        for path in &paths {
            Error::check_equal("values left over after the last state", 0, path.len() % state_dim)?;
        }
        let weight = |dimension: &Dimension| match dimension.kind {
            Kind::Integer | Kind::Label => scale,
            Kind::Real if dimension.high > dimension.low => {
                scale / (dimension.high - dimension.low)
            }
            Kind::Real | Kind::Clock => 0.0,
        };
        let metric = Metric::manhattan(&dimensions.iter().map(weight).collect::<Vec<_>>())?;
        Ok(Self { paths, state_dim, metric })
    }

    /// The better half of the demonstrations, best first: by return, then finished, then short.
    pub(super) fn of(material: &Material<'_>, scale: f64) -> Result<Arc<Self>, Error> {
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
        let mut episodes: Vec<_> = material
            .demonstrations()
            .episodes()
            .map(|episode| (rank(&episode), episode.states))
            .collect();
        episodes.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        let paths = episodes[..episodes.len().div_ceil(2)]
            .iter()
            .map(|(_, states)| states.to_vec())
            .collect();
        Ok(Arc::new(Self::new(paths, material.spec().dimensions(), scale)?))
    }

    /// The demonstration that an episode follows from `start`.
    pub fn path_from(&self, start: &[f64]) -> usize {
        let distance = |&path: &usize| self.distance(start, self.goal(path, 0));
        (0..self.paths.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
    }

    /// The goal on `path` after `time` steps.
    #[inline]
    pub fn goal(&self, path: usize, time: usize) -> &[f64] {
        let path = &self.paths[path];
        &path[(time * self.state_dim).min(path.len() - self.state_dim)..][..self.state_dim]
    }

    /// d(s, g).
    #[inline]
    pub fn distance(&self, state: &[f64], goal: &[f64]) -> f64 {
        self.metric.distance(state, goal)
    }
}

/// F = γφ(\[s′, g′\]) − φ(\[s, g\]) with φ = −d: D-Shape's shaping.
pub(super) fn goal_shaping(
    goals: &Goals,
    transition: &Transition<'_>,
    [goal, next_goal]: [&[f64]; 2],
    discount: Discount,
) -> f64 {
    let to = successor(transition.status, || -goals.distance(transition.next, next_goal));
    shaping_reward(discount, -goals.distance(transition.state, goal), to)
}

/// A bonus from the distance to a demonstration's state at the same time step.
#[derive(Clone)]
pub struct GoalBonus {
    goals: Arc<Goals>,
    is_potential: bool,
    path: usize,
}

impl GoalBonus {
    /// D-Shape's potential alone, with no goal in the state: `goal-distance`.
    pub fn potential(goals: Arc<Goals>) -> Self {
        Self { goals, is_potential: true, path: 0 }
    }

    /// −d(s′, g′): `manhattan`. It is not a potential, and can change the optimal policy.
    pub fn penalty(goals: Arc<Goals>) -> Self {
        Self { goals, is_potential: false, path: 0 }
    }
}

impl Bonus for GoalBonus {
    fn of(&mut self, transition: &Transition<'_>, discount: Discount) -> f64 {
        if transition.time == 0 {
            self.path = self.goals.path_from(transition.state);
        }
        let goals = [0, 1].map(|ahead| self.goals.goal(self.path, transition.time + ahead));
        if self.is_potential {
            goal_shaping(&self.goals, transition, goals, discount)
        } else {
            -self.goals.distance(transition.next, goals[1])
        }
    }
}

pub(super) fn potential(material: &Material<'_>, parameters: Parameters) -> Result<Recipe, Error> {
    Ok(Recipe::new(GoalBonus::potential(Goals::of(material, parameters.scale)?)))
}

pub(super) fn penalty(material: &Material<'_>, parameters: Parameters) -> Result<Recipe, Error> {
    Ok(Recipe::new(GoalBonus::penalty(Goals::of(material, parameters.scale)?)))
}

impl Method for GoalBonus {
    fn agent(&self, spec: &Spec, learners: &Factory, seed: u64) -> Result<Box<dyn Trainee>, Error> {
        Ok(Box::new(Shaped {
            learner: learners.make(spec, Prior::None, seed)?,
            bonus: self.clone(),
        }))
    }

    fn shaping(&self, _: Discount) -> Shaping {
        let copies = |bonus: Self| -> MakeBonus { Arc::new(move || Box::new(bonus.clone())) };
        let goals = self.goals.clone();
        Shaping::Timed {
            words: match self.is_potential {
                true => {
                    "uses a potential of state and time: minus the distance to the demonstration"
                }
                false => "takes the distance to the demonstration off the reward",
            },
            bonus: copies(self.clone()),
            undifferenced: self.is_potential.then(|| copies(Self::penalty(goals.clone()))),
            group: Arc::new(move |start| goals.path_from(start)),
        }
    }

    fn reads_the_clock(&self) -> bool {
        false
    }
}
