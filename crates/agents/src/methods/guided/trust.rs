//! How much the advice counts, judged by results.

use demoshape_core::Transition;

use crate::{Error, Snapshot};

/// The weight of advice, in typical leads of the learner's best action: at first, at most, and when
/// it is dropped.
const FIRST: f64 = 8.0;
const MOST: f64 = 60.0;
const LEAST: f64 = 0.2;

/// After this many episodes, the most falls as 1 / episodes. So advice ends, whatever it seems worth.
const PATIENCE: f64 = 40.0;

/// What the weight's logarithm loses for each deviation by which less advice did better, and for
/// doing just as well.
const RESPONSE: f64 = 0.7;
const DRIFT: f64 = 0.2;

/// What an episode tries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// The agent as it stands.
    Advised,
    /// The same with a fifth of the advice.
    Bolder,
    /// The learner alone, which also explores.
    Free,
}

impl Role {
    /// Its multiple of the advice, unless the learner acts alone.
    pub(super) fn multiple(self) -> Option<f64> {
        match self {
            Self::Advised => Some(1.0),
            Self::Bolder => Some(0.2),
            Self::Free => None,
        }
    }
}

pub(super) struct Trust {
    level: f64,
    /// About the median lead of the learner's best action over its second, or 0 before it has one.
    lead: f64,
    episodes: f64,
    /// The recent mean and variance of the returns of advised episodes.
    usual: f64,
    variance: f64,
    /// The return so far.
    total: f64,
}

impl Trust {
    /// `variance` is that of the recorded returns, which stands in until there are own ones.
    pub(super) fn new(variance: f64) -> Self {
        Self { level: FIRST, lead: 0.0, episodes: 0.0, usual: 0.0, variance, total: 0.0 }
    }

    pub(super) fn episodes(&self) -> f64 {
        self.episodes
    }

    pub(super) fn role(&self) -> Role {
        [Role::Advised, Role::Free, Role::Bolder, Role::Free][self.episodes as usize % 4]
    }

    /// w, in the units of Q.
    pub(super) fn weight(&self) -> f64 {
        self.level * if self.lead > 0.0 { self.lead } else { 1.0 }
    }

    pub(super) fn is_outgrown(&self) -> bool {
        self.level < LEAST
    }

    /// Takes note of the learner's values in one state.
    pub(super) fn measure(&mut self, values: &[f64]) {
        let top =
            |[best, second]: [f64; 2], &value: &f64| [best.max(value), second.max(best.min(value))];
        let [best, second] = values.iter().fold([f64::NEG_INFINITY; 2], top);
        match best - second {
            lead if !lead.is_normal() => {}
            lead if self.lead == 0.0 => self.lead = lead,
            lead => self.lead *= if lead > self.lead { 1.03 } else { 1.0 / 1.03 },
        }
    }

    pub(super) fn observe(&mut self, role: Role, transition: &Transition<'_>) {
        self.total += transition.reward;
        if !transition.status.ends_episode() {
            return;
        }
        let (gain, rounds) = (std::mem::take(&mut self.total) - self.usual, self.episodes / 4.0);
        // One disaster says little about the next episode, but a far better return shows a better way.
        let deviations = match self.variance {
            _ if gain == 0.0 => 0.0,
            0.0 => gain.signum(),
            variance => (gain / variance.sqrt()).clamp(-1.0, 3.0),
        };
        match role {
            Role::Advised if rounds == 0.0 => self.usual = gain,
            Role::Advised => {
                self.usual += gain / 2.0;
                self.variance += (gain * gain - self.variance) / (rounds + 1.0).min(8.0);
            }
            Role::Bolder => self.level *= (-RESPONSE * deviations - DRIFT).exp(),
            // Exploring costs it something, so only its wins count.
            Role::Free => self.level *= (-RESPONSE * deviations.max(0.0)).exp(),
        }
        self.episodes += 1.0;
        self.level = self.level.min(MOST * (PATIENCE / self.episodes).min(1.0));
    }

    pub(super) fn save(&self, snapshot: Snapshot) -> Snapshot {
        snapshot
            .with("guided.trust", [self.level, self.lead, self.episodes, self.usual, self.variance])
    }

    pub(super) fn load(snapshot: &Snapshot) -> Result<Self, Error> {
        snapshot.finite::<f64>("guided.trust", 5)?;
        let [level, lead, episodes, usual, variance] = snapshot.array("guided.trust")?;
        Ok(Self { level, lead, episodes, usual, variance, total: 0.0 })
    }
}

#[cfg(test)]
mod tests {
    use demoshape_core::Status;

    use super::*;

    /// The trust after episodes of two steps with these returns.
    fn after(variance: f64, returns: impl IntoIterator<Item = f64>) -> Trust {
        let mut trust = Trust::new(variance);
        for total in returns {
            for (reward, status) in [(1.0, Status::Running), (total - 1.0, Status::Truncated)] {
                let step = Transition { state: &[], action: 0, reward, next: &[], status, time: 0 };
                trust.observe(trust.role(), &step);
            }
        }
        trust
    }

    #[test]
    fn the_weight_follows_by_how_many_deviations_less_advice_did_better() {
        // The returns are of an advised episode, a free one and a bolder one, and so on.
        for (variance, returns, logarithm) in [
            (4.0, &[10.0, 10.0, 10.0][..], -0.2),
            (4.0, &[10.0, 11.0], -0.35),
            (4.0, &[10.0, 99.0], -2.1),
            (4.0, &[10.0, -99.0, -99.0], 0.5),
            (0.0, &[10.0, 10.1], -0.7),
            // The usual return becomes 14, and its variance (8 + 8²) / 2.
            (8.0, &[10.0, 10.0, 10.0, 10.0, 18.0, 17.0], -0.55),
        ] {
            let found = (after(variance, returns.iter().copied()).weight() / FIRST).ln();
            assert!((found - logarithm).abs() < 1e-9, "{found} after {returns:?}");
        }
    }

    #[test]
    fn advice_that_always_wins_still_ends() {
        let winning =
            |episodes| after(1.0, [9.0, 0.0, 0.0, 0.0].into_iter().cycle().take(episodes));
        assert_eq!([39, 79].map(|n| (winning(n).weight() * n.max(40) as f64).round()), [2400.0; 2]);
        assert!(!winning(11_900).is_outgrown() && winning(12_100).is_outgrown());
    }

    #[test]
    fn the_weight_is_in_units_of_the_median_lead() {
        let mut trust = Trust::new(1.0);
        for lead in [0.0, 50.0, 0.1, 2.0, 2.0, 2.0].repeat(100) {
            trust.measure(&[7.0, -4.0, 7.0 + lead]);
        }
        assert!((trust.weight() / FIRST - 2.0).abs() < 0.13, "{}", trust.weight());
    }
}
