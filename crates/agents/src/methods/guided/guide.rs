//! From demonstrations and a survey to the values that `guided` starts from.

use std::sync::{Arc, Mutex, PoisonError};

use demoshape_core::{Dimension, Kind, Spec};
use demoshape_potentials::{Discount, Potential, Progress};

use super::advisor::Advisor;
use super::demonstrated::{Demonstrated, pairs, progress};
use super::inference::{Step, infer_actions};
use super::lookahead::{Lookahead, Moves};
use super::shown::Shown;
use super::start::{Choice, Start};
use super::survey::{Rewards, Survey};
use crate::{Error, bounded};

/// The weight of fitted advice, as a share of the mean size of a value. Less is soon lost in the
/// noise of learning, and more is slow to unlearn where the demonstrator is wrong.
const FITTED_WEIGHT: f64 = 0.25;

/// The lead of a shown action on a table, as a share of the mean size of a value.
const SHOWN_WEIGHT: f64 = 0.02;

/// Progress is used only if it explains this share of the return to come.
const LEAST_AGREEMENT: f64 = 0.5;

/// The most demonstrated steps that are looked at to learn what actions do.
const MOST_STEPS: usize = 4096;

/// A part of `guided` that an ablation can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The return to come along the demonstrations.
    Progress,
    /// The preference for the demonstrator's actions.
    Advice,
    /// On tiles, the nearest demonstrated action in place of a linear fit.
    Nearest,
    /// Looking one move ahead, where actions are steady moves.
    Lookahead,
    /// The hope of a straight line to the goal.
    ShortCuts,
    /// Inferring the actions of a state-only demonstration.
    Inference,
    /// Dropping what does no better than random play.
    Guard,
}

/// The demonstrations that [`Guided`](crate::Guided) learns from. Any number of runs can share one.
pub struct Guide {
    episodes: Vec<Demonstrated>,
    pub(super) dimensions: Vec<Dimension>,
    pub(super) actions: usize,
    horizon: usize,
    pub(super) omitted: Option<Part>,
    progress: Latest<(Vec<usize>, Rewards, [f64; 2]), Progress>,
    advice: Latest<Vec<usize>, dyn Potential>,
}

/// The last thing built. Surveys mostly agree, and then their runs share it.
type Latest<K, V> = Mutex<Option<(K, Arc<V>)>>;

fn shared<K: PartialEq, V: ?Sized>(
    latest: &Latest<K, V>,
    key: K,
    build: impl FnOnce() -> Option<Arc<V>>,
) -> Option<Arc<V>> {
    let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
    if latest.as_ref().is_none_or(|(known, _)| *known != key) {
        *latest = Some((key, build()?));
    }
    latest.as_ref().map(|(_, built)| built.clone())
}

impl Guide {
    /// A guide to the task of `spec`, from `episodes` of any quality.
    pub fn new(episodes: Vec<Demonstrated>, spec: &Spec) -> Result<Self, Error> {
        episodes.iter().try_for_each(|episode| episode.check(spec.state_dim(), spec.actions()))?;
        if episodes.iter().all(|episode| episode.steps(spec.state_dim()) == 0) {
            return Err(Error::EmptyDemonstration);
        }
        let states: Vec<f64> =
            episodes.iter().flat_map(|episode| &episode.states).copied().collect();
        Ok(Self {
            dimensions: bounded(spec.dimensions(), &states),
            episodes,
            actions: spec.actions(),
            horizon: spec.horizon(),
            omitted: None,
            progress: Latest::default(),
            advice: Latest::default(),
        })
    }

    /// The same guide without one of its parts.
    pub fn without(self, part: Part) -> Self {
        Self { omitted: Some(part), ..self }
    }

    /// [`Demonstrated::fixed_potential`] of its episodes.
    pub fn fixed_potential(&self, discount: Discount) -> Result<Progress, Error> {
        Demonstrated::fixed_potential(&self.episodes, &self.dimensions, discount)
    }

    pub(super) fn has(&self, part: Part) -> bool {
        self.omitted != Some(part)
    }

    pub(super) fn is_discrete(&self) -> bool {
        self.dimensions.iter().all(|dimension| dimension.kind != Kind::Real)
    }

    /// Twenty steps for each action, and more if they must also reveal the dynamics.
    pub(super) fn survey_length(&self) -> usize {
        let must_infer =
            !self.is_discrete() && self.episodes.iter().any(|episode| episode.actions.is_none());
        let each = if must_infer { 10 * self.dimensions.len().max(2) } else { 20 };
        (each * self.actions).clamp(80, 1000)
    }

    /// The return to beat: that of random play, which runs to the horizon if it never ended.
    pub(super) fn random_return(&self, survey: &Survey) -> f64 {
        let step = survey.rewards(0.0).step;
        survey
            .mean_return()
            .unwrap_or(step * if step > 0.0 { survey.len() } else { self.horizon } as f64)
    }

    /// Whether `episode` shows its whole return.
    fn is_whole(&self, episode: &Demonstrated, assumed: Rewards) -> bool {
        let is_scored = episode.rewards.is_some() || assumed.step != 0.0;
        episode.terminated || is_scored && episode.steps(self.dimensions.len()) >= self.horizon
    }

    /// The episodes to follow, best first: those that beat random play or, failing them, those
    /// that cannot be judged, such as most that were cut short.
    fn choose(&self, survey: &Survey, assumed: Rewards) -> Vec<usize> {
        let (state_dim, random) = (self.dimensions.len(), self.random_return(survey));
        // An end that random play never found is worth following, unless it is a penalty.
        let ends_are_rare = survey.mean_return().is_none() && assumed.step <= 0.0;
        let (mut better, mut cut) = (Vec::new(), Vec::new());
        for (number, episode) in self.episodes.iter().enumerate() {
            let steps = episode.steps(state_dim);
            let rewards = episode.rewards_or(assumed, state_dim);
            let total: f64 = rewards.iter().sum();
            // Where steps pay, an episode that was cut short would have earned still more.
            let is_proven = assumed.step > 0.0 && total > random;
            if episode.states.len() == state_dim || !(self.is_whole(episode, assumed) || is_proven)
            {
                cut.extend((steps > 0).then_some(number));
            } else if total > random
                || episode.terminated && ends_are_rare && rewards.last() >= Some(&assumed.step)
                || !self.has(Part::Guard)
            {
                better.push((total, steps, number));
            }
        }
        better.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        if better.is_empty() {
            cut
        } else {
            better.into_iter().map(|(.., number)| number).collect()
        }
    }

    /// The values to start from, unless no episode is worth following.
    pub(super) fn start(&self, survey: &Survey, discount: Discount, initial: f64) -> Option<Start> {
        let assumed = survey.rewards(initial.abs().max(1.0));
        let chosen = self.choose(survey, assumed);
        let episodes: Vec<&Demonstrated> =
            chosen.iter().map(|&number| &self.episodes[number]).collect();
        let build =
            || progress(&episodes, &self.dimensions, assumed, discount, initial).ok().map(Arc::new);
        let progress =
            shared(&self.progress, (chosen.clone(), assumed, [discount.get(), initial]), build)?;

        let values = progress.values();
        let is_ordered = 2 * episodes.len() <= values.len();
        // Where steps are free, the values along an unfinished episode only discount a guess.
        let is_grounded =
            assumed.step != 0.0 || episodes.iter().any(|episode| self.is_whole(episode, assumed));
        let is_telling = is_ordered && is_grounded && progress.agreement() >= LEAST_AGREEMENT;
        let has_progress = is_telling && self.has(Part::Progress);
        let mean = values.iter().map(|value| value.abs()).sum::<f64>() / values.len() as f64;
        let size = initial.abs().max(if is_telling || !self.is_discrete() { mean } else { 0.0 });
        let size = if size > 0.0 { size } else { 1.0 };
        let choice = if self.is_discrete() {
            let mut steps = steps(survey, &episodes);
            let moves = Moves::of(&steps, &self.dimensions, self.actions);
            let lookahead = has_progress && self.has(Part::Lookahead);
            let goals = episodes.iter().filter(|_| self.has(Part::ShortCuts)).copied();
            if let Some(lookahead) =
                lookahead.then(|| Lookahead::new(&moves, goals, assumed, discount)).flatten()
            {
                Some(Choice::Ahead(lookahead))
            } else {
                steps.drain(..survey.len());
                steps.retain(|step| step.1.is_none() && self.has(Part::Inference));
                let inferred = steps.iter().filter_map(|&(state, _, next)| {
                    Some((state, moves.action_between(state, next)?))
                });
                let shown = Shown::new(
                    inferred.chain(pairs(&episodes, self.dimensions.len())),
                    &self.dimensions,
                    self.actions,
                );
                shown.map(|shown| Choice::Advised(Arc::new(shown), SHOWN_WEIGHT * size))
            }
        } else {
            // The best quarter is enough to advise, and plays better than the rest.
            let best = if is_ordered { chosen.len().div_ceil(4).max(5) } else { usize::MAX };
            let advice = self.fitted(survey, &chosen[..best.min(chosen.len())]);
            advice.map(|advice| Choice::Advised(advice, FITTED_WEIGHT * size))
        };
        Some(Start {
            state_dim: self.dimensions.len(),
            actions: self.actions,
            initial,
            episodes: [chosen.len(), self.episodes.len()],
            choice: choice
                .filter(|choice| self.has(Part::Advice) || matches!(choice, Choice::Ahead(_))),
            progress: has_progress.then_some(progress),
        })
    }

    fn fitted(&self, survey: &Survey, chosen: &[usize]) -> Option<Arc<dyn Potential>> {
        let episodes: Vec<&Demonstrated> =
            chosen.iter().map(|&number| &self.episodes[number]).collect();
        let advisor = Advisor { dimensions: &self.dimensions, actions: self.actions };
        if episodes.iter().all(|episode| episode.actions.is_some()) || !self.has(Part::Inference) {
            return shared(&self.advice, chosen.to_vec(), || {
                let nearest = self.has(Part::Nearest).then(|| advisor.nearest(&episodes));
                nearest
                    .flatten()
                    .or_else(|| advisor.linear(pairs(&episodes, self.dimensions.len())))
            });
        }
        let mut steps = steps(survey, &episodes);
        infer_actions(&mut steps, &self.dimensions, self.actions);
        let labelled = steps[survey.len()..].iter();
        advisor.linear(labelled.filter_map(|&(state, action, _)| Some((state, action?))))
    }
}

/// The survey's steps, and then the first of the episodes'.
fn steps<'a>(survey: &'a Survey, episodes: &[&'a Demonstrated]) -> Vec<Step<'a>> {
    let demonstrated = episodes.iter().flat_map(|episode| episode.transitions(survey.state_dim));
    let random = survey.transitions().map(|it| (it.state, Some(it.action), it.next));
    random.chain(demonstrated.take(MOST_STEPS)).collect()
}
