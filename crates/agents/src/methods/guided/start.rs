use std::fmt;
use std::sync::Arc;

use demoshape_potentials::{Potential, Progress};

use super::lookahead::Lookahead;

/// The values that `guided` starts from, less the learner's own initial value.
pub(super) struct Start {
    pub(super) state_dim: usize,
    pub(super) actions: usize,
    pub(super) initial: f64,
    /// How many episodes it comes from, and how many there were.
    pub(super) episodes: [usize; 2],
    pub(super) progress: Option<Arc<Progress>>,
    pub(super) choice: Option<Choice>,
}

/// What sets the actions of a state apart.
pub(super) enum Choice {
    /// Q₀(s, a) = V(s) + weight · advice(s, a).
    Advised(Arc<dyn Potential>, f64),
    /// Q₀(s, a) = r + γV(s + move(a)).
    Ahead(Lookahead),
}

impl Potential for Start {
    fn state_dim(&self) -> usize {
        self.state_dim
    }

    fn actions(&self) -> usize {
        self.actions
    }

    fn write(&self, state: &[f64], values: &mut [f64]) {
        let value = |state: &[f64]| self.progress.as_ref().map_or(self.initial, |it| it.at(state));
        match &self.choice {
            None => values.fill(value(state)),
            Some(Choice::Advised(advice, weight)) => {
                advice.write(state, values);
                let base = value(state);
                values.iter_mut().for_each(|advice| *advice = base + weight * *advice);
            }
            Some(Choice::Ahead(lookahead)) => lookahead.write(state, value, values),
        }
        values.iter_mut().for_each(|value| *value -= self.initial);
    }
}

impl fmt::Display for Start {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "followed {} of {} episodes; ", self.episodes[0], self.episodes[1])?;
        match &self.progress {
            Some(progress) => {
                let [least, most] = [f64::min, f64::max]
                    .map(|pick| progress.values().iter().copied().fold(f64::NAN, pick));
                write!(
                    formatter,
                    "progress from {least:.2} to {most:.2}, with distance scaled by each range; "
                )?;
            }
            None => write!(formatter, "no progress to measure; ")?,
        }
        match &self.choice {
            None => write!(formatter, "no advice on actions"),
            Some(Choice::Advised(_, weight)) => write!(formatter, "advice of weight {weight:.2}"),
            Some(Choice::Ahead(_)) => write!(formatter, "actions valued by where they move"),
        }
    }
}
