use std::ops::Range;

use demoshape_core::{Rng, Status, Transition};

use crate::{Error, Snapshot};

/// The latest states, each with the step that led from it to the next. The oldest are forgotten.
pub(super) struct Memory {
    /// A state, and then its potentials if there is a prior, for each entry.
    rows: Vec<f64>,
    /// `None` for the last state of a stretch of steps.
    steps: Vec<Option<Step>>,
    width: usize,
    capacity: usize,
    /// The place of the newest entry.
    newest: usize,
    /// Whether its episode goes on.
    is_open: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) action: usize,
    pub(super) reward: f64,
    pub(super) terminated: bool,
}

/// A few steps in a row, as one.
#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    pub(super) from: usize,
    pub(super) action: usize,
    /// Σ γᵏ rₖ.
    pub(super) reward: f64,
    pub(super) to: usize,
    /// What the value of `to` counts for: γⁿ, or 0 at termination.
    pub(super) discount: f64,
}

impl Memory {
    pub(super) fn new(width: usize, capacity: usize) -> Self {
        Self { rows: Vec::new(), steps: Vec::new(), width, capacity, newest: 0, is_open: false }
    }

    pub(super) fn len(&self) -> usize {
        self.steps.len()
    }

    #[inline]
    pub(super) fn row(&self, place: usize) -> &[f64] {
        &self.rows[place * self.width..][..self.width]
    }

    /// The place of the entry that is `age` older than the newest.
    fn aged(&self, age: usize) -> usize {
        self.newest.checked_sub(age).unwrap_or_else(|| self.newest + self.steps.len() - age)
    }

    /// Each row with its step, the newest first.
    pub(super) fn backwards(&self) -> impl Iterator<Item = (&[f64], Option<Step>)> + Clone {
        (0..self.steps.len()).map(|age| self.aged(age)).map(|at| (self.row(at), self.steps[at]))
    }

    /// Adds a transition. `complete` writes the rest of a row after its state.
    pub(super) fn push(&mut self, transition: &Transition<'_>, complete: impl Fn(&mut [f64])) {
        let &Transition { state, action, reward, next, status, time } = transition;
        if !(self.is_open && time > 0 && self.row(self.newest).starts_with(state)) {
            self.append(state, &complete);
        }
        let terminated = status == Status::Terminated;
        self.steps[self.newest] = Some(Step { action, reward, terminated });
        self.append(next, &complete);
        self.is_open = !status.ends_episode();
    }

    fn append(&mut self, state: &[f64], complete: impl Fn(&mut [f64])) {
        if self.steps.len() < self.capacity {
            self.newest = self.steps.len();
            self.steps.push(None);
            self.rows.resize(self.steps.len() * self.width, 0.0);
        } else {
            self.newest = (self.newest + 1) % self.capacity;
            self.steps[self.newest] = None;
        }
        let row = &mut self.rows[self.newest * self.width..][..self.width];
        row[..state.len()].copy_from_slice(state);
        complete(row);
    }

    /// Up to `most` steps from a random entry of these `ages`.
    #[inline]
    pub(super) fn sample(
        &self,
        ages: Range<usize>,
        most: usize,
        gamma: f64,
        rng: &mut Rng,
    ) -> Stretch {
        let (from, action) = loop {
            let from = self.aged(ages.start + rng.below(ages.len()));
            if let Some(step) = self.steps[from] {
                break (from, step.action);
            }
        };
        let mut stretch = Stretch { from, action, reward: 0.0, to: from, discount: 1.0 };
        for _ in 0..most {
            let Some(step) = self.steps[stretch.to] else { break };
            stretch.reward += stretch.discount * step.reward;
            stretch.discount *= if step.terminated { 0.0 } else { gamma };
            stretch.to = if stretch.to + 1 < self.steps.len() { stretch.to + 1 } else { 0 };
        }
        stretch
    }

    pub(super) fn save(&self, snapshot: Snapshot) -> Snapshot {
        let code = |step: &Option<Step>| {
            step.map_or(0, |step| 2 * (step.action as u32 + 1) + u32::from(step.terminated))
        };
        snapshot
            .with("memory.rows", self.rows.iter().copied())
            .with("memory.steps", self.steps.iter().map(code))
            .with("memory.rewards", self.steps.iter().map(|it| it.map_or(0.0, |it| it.reward)))
            .with("memory.newest", [self.newest as u64])
    }

    pub(super) fn load(&mut self, snapshot: &Snapshot, actions: usize) -> Result<(), Error> {
        let codes: &[u32] = snapshot.get("memory.steps")?;
        let [newest] = snapshot.array::<u64, 1>("memory.newest")?.map(|place| place as usize);
        let fits = codes.iter().all(|&code| code as usize / 2 <= actions)
            && (codes.len() == self.capacity || newest + 1 == codes.len().max(1))
            && codes.len() <= self.capacity
            && newest < codes.len().max(1);
        fits.ok_or(Error::Snapshot)?;
        let step = |(&code, &reward): (&u32, &f64)| {
            Some(Step {
                action: (code as usize / 2).checked_sub(1)?,
                reward,
                terminated: code % 2 == 1,
            })
        };
        let rewards = snapshot.finite("memory.rewards", codes.len())?;
        self.rows = snapshot.finite::<f64>("memory.rows", codes.len() * self.width)?.into();
        self.steps = codes.iter().zip(rewards).map(step).collect();
        (self.newest, self.is_open) = (newest, false);
        Ok(())
    }
}
