//! What a replay counts, and the findings that follow from it.

use demoshape_core::{Spec, Status};

use super::{Code, Finding};
use crate::Episode;

/// The episodes as a replay shows them to be, and what it met on the way.
#[derive(Default)]
pub(super) struct Tally<'a> {
    pub(super) episodes: Vec<Episode<'a>>,
    pub(super) steps: usize,
    /// The steps that the task cannot take, and the episode and step of the first.
    pub(super) misses: usize,
    pub(super) first_miss: Option<(usize, usize)>,
    pub(super) unmarked: usize,
    pub(super) rows_after_end: usize,
    pub(super) false_terminals: usize,
    pub(super) foreign_rewards: usize,
    /// The most that the task paid for a step that went on, and for one that ended it.
    pub(super) best_step: Option<f64>,
    pub(super) best_ending: Option<f64>,
}

impl<'a> Tally<'a> {
    pub(super) fn miss(&mut self, episode: usize, step: usize) {
        self.misses += 1;
        self.first_miss.get_or_insert((episode, step));
    }

    pub(super) fn paid(&mut self, reward: f64, terminated: bool) {
        let best = if terminated { &mut self.best_ending } else { &mut self.best_step };
        *best = Some(best.map_or(reward, |best| best.max(reward)));
    }

    /// Adds an episode whose last step is known to end the task, or known not to, or neither.
    pub(super) fn close(&mut self, episode: Episode<'a>, terminated: Option<bool>) {
        let claimed = episode.end == Some(Status::Terminated);
        self.false_terminals += usize::from(claimed && terminated == Some(false));
        let end = terminated.map(|terminated| Status::from_flags(terminated, true));
        self.episodes.push(Episode { end: end.or(episode.end), ..episode });
    }

    /// Whether enough steps follow for the task to be the recording's, and so to repair it.
    pub(super) fn is_trusted(&self) -> bool {
        20 * self.misses <= self.steps
    }

    pub(super) fn wrong_dynamics(&self, spec: &Spec) -> Option<Finding> {
        let ((episode, step), task) = (self.first_miss?, spec.name());
        let Self { misses, steps, .. } = self;
        let message = format!(
            "{misses} of {steps} steps do not follow the dynamics of {task}, \
             the first in episode {episode} at step {step}"
        );
        Some(Finding::noted(Code::WrongDynamics, message))
    }

    /// What was put right.
    pub(super) fn repairs(&self, spec: &Spec) -> impl Iterator<Item = Finding> + use<> {
        let Self { unmarked, false_terminals, foreign_rewards, .. } = *self;
        let task = spec.name();
        let repairs = [
            (
                unmarked,
                Code::UnmarkedEpisodes,
                format!("{unmarked} of the episodes began with no mark, and now stand apart"),
            ),
            (
                false_terminals,
                Code::TimeLimitAsTerminal,
                format!(
                    "{false_terminals} of the episodes were marked terminal though only cut short, \
                     and are now truncated"
                ),
            ),
            (
                foreign_rewards,
                Code::ForeignRewards,
                format!(
                    "{foreign_rewards} of the rewards are not those of {task}, so all are left out"
                ),
            ),
        ];
        let made = repairs.into_iter().filter(|(count, ..)| *count > 0);
        let made = made.map(|(_, code, message)| Finding::repaired(code, message));
        Finding::rows_after_end(self.rows_after_end).into_iter().chain(made)
    }
}
