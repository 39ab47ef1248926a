/// What a step has to do. The step is inlined with it, so where it is a constant, its tests and its
/// loops over groups vanish.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Mode {
    /// The groups of lanes that the actions take.
    pub(super) groups: usize,
    pub(super) has_traces: bool,
    pub(super) has_replay: bool,
    /// Whether a potential is added to the values.
    pub(super) has_added: bool,
}

impl Mode {
    /// One-step Q-learning among at most four actions.
    pub(super) const ONE_STEP: Self =
        Self { groups: 1, has_traces: false, has_replay: false, has_added: false };
    /// The same with traces.
    pub(super) const TRACED: Self = Self { has_traces: true, ..Self::ONE_STEP };
}
