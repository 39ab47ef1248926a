//! A task with one kind of demonstration.

use demoshape_core::{Agent, Rng};
use demoshape_environments::Script;
use rayon::prelude::*;

use demoshape_experiments::config::{DemoConfig, PotentialConfig};
use demoshape_experiments::{Config, Experiment, MethodName, Result, Task};

/// Settings were developed on seeds and mazes under 1,000. These pick the rivals' settings.
pub(super) const SELECTION: u64 = 1_000;
/// Every reported figure comes from the seeds that start here.
const REPORTED: u64 = 2_000;

/// A label, and the task's settings as TOML.
pub(super) const TASKS: [(&str, &str); 10] = [
    ("grid 10", "name = 'gridworld'\nsize = 10"),
    ("maze", "name = 'gridworld'\nmaze = 0"),
    ("mountaincar", "name = 'mountaincar'"),
    ("cartpole", "name = 'cartpole'"),
    ("grid 20", "name = 'gridworld'\nsize = 20"),
    ("grid 30", "name = 'gridworld'\nsize = 30"),
    ("slippery maze", "name = 'gridworld'\nmaze = 0\nslip = 0.1"),
    ("cliffwalk", "name = 'cliffwalk'"),
    ("mountaincar-sparse", "name = 'mountaincar-sparse'"),
    ("acrobot", "name = 'acrobot'"),
];

/// A demonstrator's name, or one of these.
pub(super) const STATE_ONLY: &str = "state-only";
pub(super) const DETOUR: &str = "detour";

#[derive(Clone, Copy)]
pub(super) struct Case {
    pub(super) task: (&'static str, &'static str),
    pub(super) kind: &'static str,
}

/// A method, and its width and scale if it has them.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Setting(pub(super) MethodName, pub(super) Option<f64>, pub(super) Option<f64>);

impl Setting {
    /// The small grid from which each of the papers' methods gets its best.
    pub(super) fn grid(quick: bool) -> Vec<Self> {
        use MethodName::*;
        let some = |values: &[f64]| {
            values.iter().copied().map(Some).step_by(if quick { values.len() } else { 1 }).collect()
        };
        let mut grid = Vec::new();
        for &method in MethodName::ALL {
            let (widths, scales): (Vec<_>, Vec<_>) = match method {
                Guided | Plain | Imitation => continue,
                _ if quick && ![Similarity, HatBonus, GoalDistance].contains(&method) => continue,
                Similarity | SimilarityReward | SimilarityState => {
                    (some(&[0.1, 0.03, 0.3]), some(&[1.0, 0.1, 10.0, 100.0]))
                }
                HatBonus | GoalDistance | DShape | DShapeNoRelabel | Manhattan => {
                    (vec![None], some(&[1.0, 0.1, 10.0, 100.0]))
                }
                Ridm | HatExtraAction | HatReuse => (vec![None], vec![None]),
            };
            grid.extend(
                widths
                    .iter()
                    .flat_map(|&width| scales.iter().map(move |&scale| Self(method, width, scale))),
            );
        }
        grid
    }

    pub(super) fn apply(self, config: &mut Config) {
        config.methods = Some(vec![self.0.to_string()]);
        config.potential = PotentialConfig { width: self.1, scale: self.2, similarity_scale: None };
    }

    pub(super) fn label(self) -> String {
        let values: Vec<_> = self.1.iter().chain(&self.2).map(f64::to_string).collect();
        if values.is_empty() {
            self.0.to_string()
        } else {
            format!("{} ({})", self.0, values.join(", "))
        }
    }
}

impl Case {
    pub(super) fn title(self) -> String {
        format!("{}, {}", self.task.0, self.kind)
    }

    /// `plain` on `seed`, with that seed's own demonstration and maze, after `adjust` has had its say.
    pub(super) fn experiment(self, seed: u64, adjust: impl Fn(&mut Config)) -> Result<Experiment> {
        let mut config = Config::from_toml(&format!(
            "methods = 'plain'\nseeds = 1\nuntil_solved = true\n[task]\n{}",
            self.task.1
        ))?;
        config.seed = Some(seed);
        config.task.maze = config.task.maze.and(Some(seed));
        config.demo = match self.kind {
            STATE_ONLY => DemoConfig { states_only: Some(true), ..DemoConfig::default() },
            by => DemoConfig { by: Some(by.into()), ..DemoConfig::default() },
        };
        adjust(&mut config);
        let (task, config) = Task::from_config(config)?;
        let (DETOUR, Some(builtin)) = (self.kind, task.builtin()) else {
            return Experiment::new(config);
        };
        let [astray, home] = [builtin.script("misleading")?, builtin.script("good")?];
        let detour = Detour { astray: Some(astray.agent), home: home.agent, previous: Vec::new() };
        let demonstration =
            task.record(Script { agent: Box::new(detour), steps: home.steps }, 1, seed)?;
        Experiment::with(task, demonstration, config)
    }

    /// [`Self::experiment`] on each of the first `seeds` reported seeds.
    pub(super) fn experiments(
        self,
        seeds: u64,
        adjust: impl Fn(&mut Config) + Sync,
    ) -> Result<Vec<Experiment>> {
        (REPORTED..REPORTED + seeds)
            .into_par_iter()
            .map(|seed| self.experiment(seed, &adjust))
            .collect()
    }
}

/// Walks as far out of the way as the grid allows, and only then to the goal.
struct Detour {
    astray: Option<Box<dyn Agent + Send>>,
    home: Box<dyn Agent + Send>,
    previous: Vec<f64>,
}

impl Agent for Detour {
    fn act(&mut self, state: &[f64], time: usize, rng: &mut Rng) -> usize {
        self.astray.take_if(|_| self.previous == state);
        state.clone_into(&mut self.previous);
        self.astray.as_mut().unwrap_or(&mut self.home).act(state, time, rng)
    }
}
