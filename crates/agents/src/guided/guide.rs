//! From demonstrations and a survey to the values that `guided` starts from.

use std::sync::{Arc, Mutex, PoisonError};

use demoshape_core::{Dimension, Kind, Spec};
use demoshape_potentials::{Advice, Discount, Progress};
use rustc_hash::FxHashMap;

use super::demonstrated::{Demonstrated, progress, scales};
use super::inference::{Step, infer_actions};
use super::start::{Choice, Lookahead, Start};
use super::survey::{Rewards, Survey, moves};
use crate::{Error, Features, Table, bounded};

/// The weight of fitted advice, as a share of the largest value. Less is soon lost in the noise of
/// learning, and more is slow to unlearn where the demonstrator is wrong.
const FITTED_WEIGHT: f64 = 0.2;

/// The lead of a shown action on a table, as a share of the mean size of a value.
const SHOWN_GAP: f64 = 0.02;

/// Progress is used only if the state explains this share of the return to come.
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
    advice: Latest<Vec<usize>, Advice>,
}

/// The last thing built. Surveys mostly agree, and then their runs share it.
type Latest<K, V> = Mutex<Option<(K, Arc<V>)>>;

fn shared<K: PartialEq, V>(
    latest: &Latest<K, V>,
    key: K,
    build: impl FnOnce() -> Option<V>,
) -> Option<Arc<V>> {
    let mut latest = latest.lock().unwrap_or_else(PoisonError::into_inner);
    if latest.as_ref().is_none_or(|(known, _)| *known != key) {
        *latest = Some((key, Arc::new(build()?)));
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

    fn is_discrete(&self) -> bool {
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

    /// The episodes to follow, best first: the whole ones that beat random play or, failing those,
    /// the ones that were cut short and so cannot be judged.
    fn choose(&self, survey: &Survey, assumed: Rewards) -> Vec<usize> {
        let (state_dim, random) = (self.dimensions.len(), self.random_return(survey));
        // An end that random play never found is worth following, whatever it paid.
        let ends_are_rare = survey.mean_return().is_none() && assumed.step <= 0.0;
        let (mut better, mut cut) = (Vec::new(), Vec::new());
        for (number, episode) in self.episodes.iter().enumerate() {
            let steps = episode.steps(state_dim);
            let total: f64 = episode.rewards_or(assumed, state_dim).iter().sum();
            if episode.states.len() == state_dim || !episode.terminated && steps < self.horizon {
                cut.extend((steps > 0).then_some(number));
            } else if total > random
                || episode.terminated && ends_are_rare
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

    /// The values to start from, unless no episode is worth following, and what was chosen.
    pub(super) fn start(
        &self,
        survey: &Survey,
        discount: Discount,
        initial: f64,
    ) -> (Option<Start>, String) {
        let assumed = survey.rewards(initial.abs().max(1.0));
        let chosen = self.choose(survey, assumed);
        let episodes: Vec<&Demonstrated> =
            chosen.iter().map(|&number| &self.episodes[number]).collect();
        let key = (chosen.clone(), assumed, [discount.get(), initial]);
        let Some(progress) = shared(&self.progress, key, || {
            progress(&episodes, &self.dimensions, assumed, discount, initial).ok()
        }) else {
            return (None, "no demonstrated episode beats random play, so none is followed".into());
        };
        let (least, most) = progress
            .values()
            .iter()
            .fold((f64::MAX, f64::MIN), |(least, most), &it| (it.min(least), it.max(most)));
        let largest = least.abs().max(most.abs()).max(initial.abs());
        let typical = progress.values().iter().map(|value| value.abs()).sum::<f64>()
            / progress.values().len() as f64;

        let is_ordered = 2 * episodes.len() <= progress.values().len();
        let uses_progress =
            is_ordered && progress.agreement() >= LEAST_AGREEMENT && self.has(Part::Progress);
        let lookahead =
            self.lookahead(survey, &episodes, assumed, discount).filter(|_| uses_progress);
        let choice = match lookahead {
            Some(lookahead) => Some(Choice::Ahead(lookahead)),
            None if !self.has(Part::Advice) => None,
            None if self.is_discrete() => {
                self.shown(&episodes, SHOWN_GAP * typical.max(initial.abs()))
            }
            None => {
                // The best quarter is enough for a linear fit, and drives better than the rest.
                let best = if is_ordered {
                    chosen.len().div_ceil(4).max(5).min(chosen.len())
                } else {
                    chosen.len()
                };
                self.fitted(survey, &chosen[..best])
                    .map(|advice| Choice::Fitted { advice, weight: FITTED_WEIGHT * largest })
            }
        };
        let note = format!(
            "followed {} of {} episodes; {}; {}",
            chosen.len(),
            self.episodes.len(),
            if uses_progress {
                format!(
                    "progress from {least:.2} to {most:.2}, at the nearest state in units of each range"
                )
            } else {
                "no progress to measure".into()
            },
            match &choice {
                Some(Choice::Ahead(_)) => "actions valued by where they move".into(),
                Some(Choice::Shown { gap, .. }) => format!("shown actions ahead by {gap:.3}"),
                Some(Choice::Fitted { weight, .. }) =>
                    format!("fitted advice of weight {weight:.2}"),
                _ => "no advice on actions".into(),
            }
        );
        let (progress, choice) =
            (uses_progress.then_some(progress), choice.unwrap_or(Choice::Nothing));
        (
            Some(Start {
                dimensions: self.dimensions.clone(),
                actions: self.actions,
                initial,
                progress,
                choice,
            }),
            note,
        )
    }

    /// The survey's steps, and then the first of the episodes'.
    fn steps<'a>(&self, survey: &'a Survey, episodes: &[&'a Demonstrated]) -> Vec<Step<'a>> {
        let demonstrated =
            episodes.iter().flat_map(|episode| episode.transitions(self.dimensions.len()));
        survey
            .transitions()
            .map(|it| (it.state, Some(it.action), it.next))
            .chain(demonstrated.take(MOST_STEPS))
            .collect()
    }

    fn lookahead(
        &self,
        survey: &Survey,
        episodes: &[&Demonstrated],
        assumed: Rewards,
        discount: Discount,
    ) -> Option<Lookahead> {
        let state_dim = Some(self.dimensions.len())
            .filter(|&it| it <= Lookahead::MOST_DIMENSIONS && self.has(Part::Lookahead))?;
        let steps = self
            .steps(survey, episodes)
            .into_iter()
            .filter_map(|(state, action, next)| Some((state, action?, next)));
        let moves = moves(steps, &self.dimensions, self.actions)?;
        let mut goals: Vec<(Vec<f64>, f64)> = Vec::new();
        for episode in
            episodes.iter().filter(|episode| episode.terminated && self.has(Part::ShortCuts))
        {
            let goal = &episode.states[episode.steps(state_dim) * state_dim..];
            if !goal.is_empty()
                && goals.len() < Lookahead::MOST_GOALS
                && goals.iter().all(|(known, _)| known != goal)
            {
                goals.push((goal.to_vec(), *episode.rewards_or(assumed, state_dim).last()?));
            }
        }
        Some(Lookahead { moves, goals, step_reward: assumed.step, gamma: discount.get() })
    }

    /// The action taken most often in each state. Of equals, the latest: the others led back there.
    fn shown(&self, episodes: &[&Demonstrated], gap: f64) -> Option<Choice> {
        let (table, mut index) = (Table::new(&self.dimensions).ok()?, [0]);
        let (mut votes, mut actions) =
            (FxHashMap::<(u64, usize), usize>::default(), FxHashMap::default());
        for (state, action) in
            episodes.iter().rev().flat_map(|episode| episode.pairs(self.dimensions.len()))
        {
            table.write(state, &mut index);
            *votes.entry((index[0], action)).or_default() += 1;
            let leader = actions.entry(index[0]).or_insert(action);
            if votes[&(index[0], action)] >= votes[&(index[0], *leader)] {
                *leader = action;
            }
        }
        (!actions.is_empty()).then_some(Choice::Shown { table, actions, gap })
    }

    fn fitted(&self, survey: &Survey, chosen: &[usize]) -> Option<Arc<Advice>> {
        let episodes: Vec<&Demonstrated> =
            chosen.iter().map(|&number| &self.episodes[number]).collect();
        let fit = |pairs: &mut dyn Iterator<Item = (&[f64], usize)>| {
            let (states, actions): (Vec<&[f64]>, Vec<usize>) = pairs.unzip();
            Advice::new(
                &states.concat(),
                &scales(&self.dimensions, f64::INFINITY),
                &actions,
                self.actions,
            )
            .ok()
        };
        if episodes.iter().all(|episode| episode.actions.is_some()) || !self.has(Part::Inference) {
            let mut pairs =
                episodes.iter().flat_map(|episode| episode.pairs(self.dimensions.len()));
            return shared(&self.advice, chosen.to_vec(), || fit(&mut pairs));
        }
        let mut steps = self.steps(survey, &episodes);
        infer_actions(&mut steps, &self.dimensions, self.actions);
        fit(&mut steps[survey.len()..]
            .iter()
            .filter_map(|&(state, action, _)| Some((state, action?))))
        .map(Arc::new)
    }
}
