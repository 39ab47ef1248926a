//! Replaying whole episodes through a task's model, row by row.

use std::ops::Range;

use demoshape_core::demonstrations::{Flat, Invalid};
use demoshape_core::{Demonstrations, Episode, Spec};

use crate::dynamics::{Dynamics, Link};
use crate::tally::Tally;

/// Replays `demonstrations` as they are or, if `shifted`, with each action moved up a row.
pub(crate) fn walk<'a>(
    demonstrations: &'a Demonstrations,
    dynamics: &Dynamics<'_>,
    spec: &Spec,
    shifted: bool,
) -> Tally<'a> {
    let mut tally = Tally { shifted, ..Tally::default() };
    for (index, episode) in demonstrations.episodes().enumerate() {
        let episode = if shifted { realigned(episode, spec.state_dim()) } else { episode };
        Walk { episode, index, dynamics, spec, shifted }.run(&mut tally);
    }
    // Time runs out wherever it finds the player. Endings that share a state are another goal.
    let width = spec.state_dim();
    let at_one_goal = |[a, b]: &[Episode<'_>; 2]| {
        a.states.rchunks(width).next() == b.states.rchunks(width).next()
            && a.steps(width) < spec.horizon()
    };
    let endings = &tally.false_terminals;
    let starts_elsewhere = || {
        let mut firsts = demonstrations.episodes().map(|episode| &episode.states[..width]);
        demonstrations.is_ordered() && !firsts.any(|state| dynamics.may_be_first(state))
    };
    if endings.len() > 1 && endings.array_windows().all(at_one_goal) {
        tally.foreign = Some("no episode ends where these all do");
    } else if tally.misses + endings.len() + tally.foreign_rewards > 0 && starts_elsewhere() {
        tally.foreign = Some("no episode begins where these do");
    }
    tally
}

/// The demonstrations without the marks that the task steps right across, if there are any: the
/// end of a file, or a flag that came a row late.
pub(crate) fn rejoin(
    all: &Demonstrations,
    dynamics: &Dynamics<'_>,
    spec: &Spec,
) -> Result<Option<Demonstrations>, Invalid> {
    let width = spec.state_dim();
    let mut began = false;
    let runs_on = |(before, after): (Episode<'_>, Episode<'_>)| {
        let (rows, next) = (before.states.len() / width, &after.states[..width]);
        let state = &before.states[(rows - 1) * width..];
        let action = before.actions.and_then(|actions| actions.last().copied());
        let kinds = |it: Episode<'_>| (it.action_count().is_some(), it.rewards.is_some());
        let lacks_final = before.action_count().or(before.rewards.map(<[_]>::len)) == Some(rows);
        let begins = dynamics.model.can_start(&before.states[..width]);
        began |= begins;
        began &= lacks_final
            && kinds(before) == kinds(after)
            && !(begins && rows == spec.horizon())
            && !dynamics.model.can_start(next)
            && dynamics.replay(Link { state, action, next: Some(next), reward: None }).follows();
        began
    };
    let joins = Vec::from_iter(all.episodes().zip(all.episodes().skip(1)).map(runs_on));
    if !all.is_ordered() || !joins.contains(&true) {
        return Ok(None);
    }
    let mut flat = Flat::new(width);
    for (episode, &joins) in all.episodes().zip([false].iter().chain(&joins)) {
        let seed = flat.marks.pop_if(|_| joins).map_or(episode.seed, |mark| mark.seed);
        flat.push(Episode { seed, ..episode })?;
    }
    Ok(Some(flat.try_into()?))
}

/// Whether the actions fit far better when each is taken as the one that led to its row.
pub(crate) fn looks_shifted(demonstrations: &Demonstrations, dynamics: &Dynamics<'_>) -> bool {
    const SAMPLE: usize = 20_000;
    /// A step that cannot happen counts as this likely, so that one slip does not decide.
    const SLIP: f64 = 1e-6;
    const ODDS: f64 = 1e5;
    let state_dim = demonstrations.state_dim();
    let pairs = demonstrations.episodes().flat_map(|episode| {
        let states = episode.states.windows(2 * state_dim).step_by(state_dim);
        states.zip(episode.actions.unwrap_or_default().windows(2))
    });
    let log_odds = pairs.filter(|(_, actions)| actions[0] != actions[1]).take(SAMPLE).map(
        |(states, actions)| {
            let (state, next) = states.split_at(state_dim);
            let link =
                |action| Link { state, action: Some(action), next: Some(next), reward: None };
            let likelihood = |action| dynamics.replay(link(action)).probability.max(SLIP);
            (likelihood(actions[1]) / likelihood(actions[0])).ln()
        },
    );
    log_odds.sum::<f64>() > ODDS.ln()
}

/// The episode whose rows each held the step that led to them. Its first step has no state to
/// begin in, and is lost.
fn realigned(episode: Episode<'_>, state_dim: usize) -> Episode<'_> {
    let Some(actions) = episode.actions else { return episode };
    let states = &episode.states[..actions.len() * state_dim];
    Episode {
        states,
        actions: Some(&actions[1..]),
        rewards: episode.rewards.map(|rewards| &rewards[1..]),
        end: episode.end.filter(|_| states.len() == episode.states.len()),
        ..episode
    }
}

/// One episode as the file has it, which may turn out to be several.
struct Walk<'a, 'b> {
    episode: Episode<'a>,
    index: usize,
    dynamics: &'b Dynamics<'b>,
    spec: &'b Spec,
    shifted: bool,
}

impl<'a> Walk<'a, '_> {
    fn run(&self, tally: &mut Tally<'a>) {
        let (rows, steps) = (self.rows(), self.episode.steps(self.spec.state_dim()));
        // Rows that repeat to the end are padding, and begin no episode.
        let last_change = (1..rows).rfind(|&row| self.state(row) != self.state(row - 1));
        let (mut start, mut row) = (0, 0);
        while row < steps {
            let link = self.link(row);
            let mut verdict = self.dynamics.replay(link);
            if verdict.follows() && (verdict.can_end || !verdict.reward_fits) {
                verdict = self.dynamics.replay_warily(link);
            }
            tally.steps += 1;

            let mut next = row + 1;
            let restarts = if verdict.follows() {
                // A step may lead back to a first state, but not past the time limit.
                let is_last = next - start == self.spec.horizon() + usize::from(self.shifted);
                is_last && next < steps && self.dynamics.model.can_start(self.state(next))
            } else {
                link.next.is_some() && self.restarts(start, row)
            };
            if restarts {
                tally.unmarked += 1;
                self.close(tally, start..next, if self.shifted { row } else { next });
                start = next;
            } else if !verdict.follows() {
                tally.miss(self.index, row);
            } else {
                tally.foreign_rewards += usize::from(!verdict.reward_fits);
                tally.paid(verdict.reward, verdict.can_end);
                if verdict.must_end() && next < steps {
                    let after = next;
                    let resumed =
                        (after..last_change.unwrap_or(0)).find(|&row| self.resumes(row, after));
                    next = resumed.unwrap_or(rows);
                    tally.unmarked += usize::from(resumed.is_some());
                    let is_dummy = next == after + 1 && !self.shifted && link.action.is_some();
                    tally.rows_after_end += next.saturating_sub(after + 1) + usize::from(is_dummy);
                    tally.close(self.piece(start..after + 1, after), Some(true));
                    start = next;
                }
            }
            row = next;
        }
        if start < rows {
            self.close(tally, start..rows, steps);
        }
    }

    /// Adds the episode of `rows`, whose steps stop at `stop`, and settles how it ended.
    fn close(&self, tally: &mut Tally<'a>, rows: Range<usize>, mut stop: usize) {
        if stop == rows.end && rows.len() - 1 == self.spec.horizon() {
            // The task stopped before this action, so it is a stand-in beside the final state.
            stop -= 1;
            tally.rows_after_end += usize::from(self.episode.actions.is_some());
        }
        let piece = self.piece(rows.clone(), stop);
        let is_pair = rows.len() == 1 && self.rows() == 1 && piece.end.is_none();
        let terminated =
            stop.checked_sub(1).filter(|&last| last >= rows.start && !is_pair).and_then(|last| {
                let mut link = self.link(last);
                link.next = link.next.filter(|_| stop < rows.end);
                let mut verdict = self.dynamics.replay_warily(link);
                if link.action.is_none() && !verdict.can_end {
                    // Without actions, the final state may be there or not.
                    let unseen =
                        Link { state: self.state(stop), action: None, next: None, reward: None };
                    verdict.can_end =
                        piece.end.is_none_or(|end| end == demoshape_core::Status::Terminated)
                            && self.dynamics.replay_warily(unseen).can_end;
                }
                if verdict.can_end {
                    tally.paid(verdict.reward, true);
                }
                (verdict.follows() && verdict.can_end != verdict.can_go_on)
                    .then_some(verdict.can_end)
            });
        tally.close(piece, terminated);
    }

    /// Whether a new episode explains the row after `row` better than the one since `start` does.
    fn restarts(&self, start: usize, row: usize) -> bool {
        let link = self.link(row);
        let ended = || !self.shifted && self.dynamics.replay(Link { next: None, ..link }).can_end;
        let length = row - start + usize::from(!self.shifted);
        let timed_out = (self.spec.horizon()..=self.spec.horizon() + 1).contains(&length);
        // If another action leads there, it is the action that is wrong.
        let jumped = || {
            row > start
                && link.next != Some(link.state)
                && !self.dynamics.replay(Link { action: None, ..link }).follows()
                && self.dynamics.may_be_first(self.state(row + 1))
        };
        self.begins(row + 1) && (timed_out || ended() || jumped())
    }

    /// Whether an episode begins at `row`, once the one before has ended at the row `after`.
    fn resumes(&self, row: usize, after: usize) -> bool {
        let goes_on = || self.dynamics.replay(self.link(row)).follows();
        let jumped = || row > after && !self.dynamics.replay(self.link(row - 1)).follows();
        let model = self.dynamics.model;
        if model.can_start(self.state(row)) { goes_on() } else { self.begins(row) && jumped() }
    }

    /// Whether an episode can begin at `row`. A recording that left out its first state once may
    /// do so again, and then any state will do that the task goes on from.
    fn begins(&self, row: usize) -> bool {
        let model = self.dynamics.model;
        model.can_start(self.state(row))
            || row + 1 < self.rows()
                && !model.can_start(self.state(0))
                && self.dynamics.replay(self.link(row)).can_go_on
    }

    fn rows(&self) -> usize {
        self.episode.states.len() / self.spec.state_dim()
    }

    fn state(&self, row: usize) -> &'a [f64] {
        &self.episode.states[row * self.spec.state_dim()..][..self.spec.state_dim()]
    }

    fn link(&self, row: usize) -> Link<'a> {
        let state_dim = self.spec.state_dim();
        Link {
            state: self.state(row),
            action: self.episode.actions.and_then(|actions| actions.get(row).copied()),
            next: self.episode.states.get((row + 1) * state_dim..(row + 2) * state_dim),
            reward: self.episode.rewards.and_then(|rewards| rewards.get(row).copied()),
        }
    }

    /// The episode of `rows`, whose steps stop at `stop`.
    fn piece(&self, rows: Range<usize>, stop: usize) -> Episode<'a> {
        let width = self.spec.state_dim();
        let is_whole = stop == self.episode.steps(width) && rows.end == self.rows();
        let piece = self.episode.part(rows.clone(), rows.start..stop.max(rows.start), width);
        // Without actions, there may be a reward for the last state too.
        let rewards = self.episode.rewards.filter(|_| is_whole).map(|all| &all[rows.start..]);
        Episode { rewards: rewards.or(piece.rewards), ..piece }
    }
}
