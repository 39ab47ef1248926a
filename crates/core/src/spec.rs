/// What the values of one state dimension mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Any number. Near values are alike.
    Real,
    /// A whole number. Near values are alike.
    Integer,
    /// A whole number that only names something, so nearness means nothing.
    Label,
    /// The steps taken in this episode. Distances and goals leave it out.
    Clock,
}

/// One value of a state.
#[derive(Clone, Debug, PartialEq)]
pub struct Dimension {
    /// What to call it in messages and figures.
    pub name: String,
    /// What its values mean.
    pub kind: Kind,
    /// Its least value, which may be −∞ if it is real.
    pub low: f64,
    /// Its greatest value, which may be ∞ if it is real.
    pub high: f64,
}

impl Dimension {
    /// Any number from `low` to `high`.
    pub fn real(name: impl Into<String>, low: f64, high: f64) -> Self {
        Self { name: name.into(), kind: Kind::Real, low, high }
    }

    /// A whole number from `low` to `high`, both included.
    pub fn integer(name: impl Into<String>, low: i64, high: i64) -> Self {
        Self { name: name.into(), kind: Kind::Integer, low: low as f64, high: high as f64 }
    }

    /// One of `count` ids, from 0.
    pub fn label(name: impl Into<String>, count: usize) -> Self {
        Self { name: name.into(), kind: Kind::Label, low: 0.0, high: count as f64 - 1.0 }
    }

    /// The time step, from 0 to `horizon`.
    pub fn clock(horizon: usize) -> Self {
        Self { name: "time".into(), kind: Kind::Clock, low: 0.0, high: horizon as f64 }
    }

    fn is_sound(&self) -> bool {
        let whole = |bound: f64| bound.fract() == 0.0;
        self.low <= self.high && (self.kind == Kind::Real || whole(self.low) && whole(self.high))
    }
}

/// What a learner may know of a task: its states, its actions and its step limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Spec {
    name: String,
    dimensions: Vec<Dimension>,
    actions: usize,
    horizon: usize,
}

impl Spec {
    /// The most values that a state may have.
    pub const MAX_DIMENSIONS: usize = 4096;
    /// The most actions that a task may have.
    pub const MAX_ACTIONS: usize = 4096;

    /// A task whose episodes are truncated after `horizon` steps.
    pub fn new(
        name: impl Into<String>,
        dimensions: Vec<Dimension>,
        actions: usize,
        horizon: usize,
    ) -> Result<Self, SpecError> {
        if !(1..=Self::MAX_DIMENSIONS).contains(&dimensions.len()) {
            return Err(SpecError::Dimensions(dimensions.len()));
        }
        if !(1..=Self::MAX_ACTIONS).contains(&actions) {
            return Err(SpecError::Actions(actions));
        }
        if horizon == 0 {
            return Err(SpecError::Horizon);
        }
        if let Some(unsound) = dimensions.iter().find(|dimension| !dimension.is_sound()) {
            return Err(SpecError::Bounds(unsound.clone()));
        }
        Ok(Self { name: name.into(), dimensions, actions, horizon })
    }

    /// The same task as a learner is to see it, with other `dimensions` and `actions`. A method
    /// may add to either, so they are not held to the limits of a task.
    pub fn seen_as(&self, dimensions: Vec<Dimension>, actions: usize) -> Self {
        Self { name: self.name.clone(), dimensions, actions, horizon: self.horizon }
    }

    /// What to call the task in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The values of a state, in order.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.dimensions
    }

    /// The number of values in a state.
    pub fn state_dim(&self) -> usize {
        self.dimensions.len()
    }

    /// The number of actions.
    pub fn actions(&self) -> usize {
        self.actions
    }

    /// The most steps in an episode.
    pub fn horizon(&self) -> usize {
        self.horizon
    }

    /// Whether every value of a state is a whole number, so that a table can hold the task.
    pub fn is_discrete(&self) -> bool {
        self.dimensions.iter().all(|dimension| dimension.kind != Kind::Real)
    }
}

/// Why a [`Spec`] cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum SpecError {
    /// Too few or too many dimensions.
    #[error("a state must have 1 to {max} values, but this one has {0}", max = Spec::MAX_DIMENSIONS)]
    Dimensions(usize),
    /// Too few or too many actions.
    #[error("a task must have 1 to {max} actions, but this one has {0}", max = Spec::MAX_ACTIONS)]
    Actions(usize),
    /// A horizon of zero.
    #[error("the horizon must be at least 1 step")]
    Horizon,
    /// Bounds out of order, or not whole where the values are.
    #[error(
        "dimension {} runs from {} to {}: bounds must be in order, and whole unless it is real",
        .0.name, .0.low, .0.high
    )]
    Bounds(Dimension),
}
