use crate::Run;

/// One figure for each of a method's seeds.
pub struct Samples {
    /// The steps to the target, where an unsolved seed counts as its whole budget.
    pub steps: Vec<f64>,
    /// The mean return in training.
    pub mean_returns: Vec<f64>,
    /// The return at the last evaluation.
    pub final_returns: Vec<f64>,
    /// The return at the first.
    pub first_returns: Vec<f64>,
    /// How many seeds held the target.
    pub solved: usize,
    /// How many of those needed no training.
    pub untrained: usize,
}

impl Samples {
    /// Those of `method` among `runs`.
    pub fn of(method: &str, runs: &[Run]) -> Self {
        // Under a budget of episodes a method that fails at once takes few steps, which must not
        // pass for speed. So an unsolved seed counts as the longest run of any method.
        let longest = runs.iter().filter_map(|run| Some(run.curve.last()?.steps)).max();
        let own = || runs.iter().filter(|run| run.method == method);
        let each = |figure: &dyn Fn(&Run) -> f64| own().map(figure).collect();
        Self {
            steps: each(&|run| run.steps_to_target.or(longest).unwrap_or(0) as f64),
            mean_returns: each(&|run| run.mean_return),
            final_returns: each(&|run| run.final_return),
            first_returns: each(&|run| run.curve.first().map_or(f64::NAN, |it| it.greedy_return)),
            solved: own().filter(|run| run.steps_to_target.is_some()).count(),
            untrained: own().filter(|run| run.needed_no_training()).count(),
        }
    }

    pub(crate) fn is_most(&self, seeds: usize) -> bool {
        2 * seeds > self.steps.len()
    }
}
