//! What a few dozen random steps tell about a task.

use demoshape_core::{Status, Transition};

/// Transitions under random actions, flat: s, s′, a, r, and whether it terminated or was truncated.
pub(super) struct Survey {
    pub(super) rows: Vec<f64>,
    pub(super) state_dim: usize,
}

/// The rewards to assume where a demonstration has none.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rewards {
    pub(super) step: f64,
    pub(super) end: f64,
}

impl Survey {
    pub(super) fn row_length(&self) -> usize {
        2 * self.state_dim + 4
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len() / self.row_length()
    }

    pub(super) fn push(
        &mut self,
        &Transition { state, action, reward, next, status, .. }: &Transition<'_>,
    ) {
        let flags = [Status::Terminated, Status::Truncated].map(|end| f64::from(status == end));
        self.rows.extend(state.iter().chain(next).chain(&[action as f64, reward]).chain(&flags));
    }

    /// The transitions, without their times.
    pub(super) fn transitions(&self) -> impl Iterator<Item = Transition<'_>> + Clone {
        self.rows.chunks_exact(self.row_length()).map(|row| {
            let (state, rest) = row.split_at(self.state_dim);
            let (next, rest) = rest.split_at(self.state_dim);
            let status = Status::from_flags(rest[2] != 0.0, rest[3] != 0.0);
            Transition { state, action: rest[0] as usize, reward: rest[1], next, status, time: 0 }
        })
    }

    /// The usual reward of a step, and of a last step. Where nothing was ever paid, the end that a
    /// demonstrator sought is taken to be worth `prize`.
    pub(super) fn rewards(&self, prize: f64) -> Rewards {
        let median = |terminated: bool| {
            let chosen =
                self.transitions().filter(|it| (it.status == Status::Terminated) == terminated);
            let mut rewards: Vec<f64> = chosen.map(|it| it.reward).collect();
            rewards.sort_by(f64::total_cmp);
            rewards.get(rewards.len() / 2).copied().filter(|&reward| reward != 0.0)
        };
        Rewards {
            step: median(false).unwrap_or(0.0),
            end: median(true).or(median(false)).unwrap_or(prize),
        }
    }

    /// The mean return of the random episodes, if any has ended.
    pub(super) fn mean_return(&self) -> Option<f64> {
        let (mut episodes, mut ended, mut total) = (0.0, 0.0, 0.0);
        for transition in self.transitions() {
            total += transition.reward;
            if transition.status.ends_episode() {
                (episodes, ended) = (episodes + 1.0, total);
            }
        }
        (episodes > 0.0).then(|| ended / episodes)
    }
}
