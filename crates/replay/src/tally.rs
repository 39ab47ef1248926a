//! What a replay counts, and the findings that follow from it.

use demoshape_core::{Episode, Spec, Status};

use crate::finding::{Code, Finding};

/// The episodes as a replay shows them to be, and what it met on the way.
#[derive(Default)]
pub(crate) struct Tally<'a> {
    pub(crate) episodes: Vec<Episode<'a>>,
    pub(crate) steps: usize,
    /// The steps that the task cannot take, and the episode and step of the first.
    pub(crate) misses: usize,
    pub(crate) first_miss: Option<(usize, usize)>,
    /// The places in `episodes` of those with such steps.
    pub(crate) flawed: Vec<usize>,
    /// Why the recording is of another task, though its steps may follow.
    pub(crate) foreign: Option<&'static str>,
    pub(crate) shifted: bool,
    pub(crate) splits: usize,
    pub(crate) unmarked: usize,
    pub(crate) rows_after_end: usize,
    /// The episodes that claim an ending that the task does not have.
    pub(crate) false_terminals: Vec<Episode<'a>>,
    pub(crate) foreign_rewards: usize,
    /// The most that the task paid for a step that went on, and for one that ended it.
    pub(crate) best_step: Option<f64>,
    pub(crate) best_ending: Option<f64>,
}

impl<'a> Tally<'a> {
    pub(crate) fn miss(&mut self, episode: usize, step: usize) {
        self.misses += 1;
        if self.flawed.last() != Some(&self.episodes.len()) {
            self.flawed.push(self.episodes.len());
        }
        self.first_miss.get_or_insert((episode, step));
    }

    pub(crate) fn paid(&mut self, reward: f64, terminated: bool) {
        let best = if terminated { &mut self.best_ending } else { &mut self.best_step };
        *best = Some(best.map_or(reward, |best| best.max(reward)));
    }

    /// Adds an episode whose last step is known to end the task, or known not to, or neither.
    pub(crate) fn close(&mut self, episode: Episode<'a>, terminated: Option<bool>) {
        let claimed = episode.end == Some(Status::Terminated);
        self.false_terminals.extend((claimed && terminated == Some(false)).then_some(episode));
        let end = terminated.map(|terminated| Status::from_flags(terminated, true));
        self.episodes.push(Episode { end: end.or(episode.end), ..episode });
    }

    /// Whether the repaired episodes replay, but for a slip in a few, so that the repairs stand.
    pub(crate) fn is_trusted(&self) -> bool {
        let are_few = self.misses <= 1 || 2 * self.flawed.len() <= self.episodes.len();
        self.foreign.is_none() && are_few && 20 * self.misses <= self.steps
    }

    pub(crate) fn wrong_dynamics(&self, spec: &Spec) -> Option<Finding> {
        let (Self { misses, steps, .. }, task) = (self, spec.name());
        let missed = self.first_miss.map(|(episode, step)| {
            format!(
                "{misses} of {steps} steps do not follow the dynamics of {task}, \
                 the first in episode {episode} at step {step}"
            )
        });
        let mut message = missed.or(self.foreign.map(|sign| format!("in {task}, {sign}")))?;
        if !self.is_trusted() {
            message += ". The recording may be from another task, so the replay repairs nothing";
        }
        Some(Finding::noted(Code::WrongDynamics, message))
    }

    /// What was put right.
    pub(crate) fn repairs(&self, spec: &Spec) -> impl Iterator<Item = Finding> + use<> {
        let repaired = |count: usize, code, what: &str| {
            (count > 0).then(|| Finding::repaired(code, format!("{count} of the {what}")))
        };
        let split = "marks stood in the middle of an episode, and are left out";
        let cut = "episodes were marked terminal though only cut short, and are now truncated";
        let foreign = format!("rewards are not those of {}, so all are left out", spec.name());
        let repairs = [
            self.shifted.then(Finding::shifted),
            repaired(self.splits, Code::SplitEpisodes, split),
            Finding::rows_after_end(self.rows_after_end),
            Finding::parted(self.unmarked),
            repaired(self.false_terminals.len(), Code::TimeLimitAsTerminal, cut),
            repaired(self.foreign_rewards, Code::ForeignRewards, &foreign),
        ];
        repairs.into_iter().flatten()
    }
}
