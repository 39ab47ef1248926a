//! Default settings. A task's learner settings are the best that we found for `plain`, apart from
//! the papers' protocols, which fix their own.

use demoshape_agents::{Settings, bounded};
use demoshape_core::{Kind, Spec, Status};
use demoshape_demonstrations::Demonstrations;
use demoshape_environments::Cell;

use crate::config::{DemoConfig, LearnerConfig, PotentialConfig};
use crate::{Builtin, Config, Task};

const TABLE: (usize, usize) = (0, 8);

fn learner(settings: Settings, (tilings, tiles): (usize, usize)) -> LearnerConfig {
    LearnerConfig {
        alpha: Some(settings.alpha),
        alpha_decay: Some(settings.alpha_decay),
        gamma: Some(settings.gamma),
        lambda: Some(settings.lambda),
        epsilon: Some(settings.epsilon),
        initial: Some(settings.initial),
        sharing: Some(settings.sharing),
        replay: Some(settings.replay),
        replay_capacity: Some(settings.replay_capacity),
        replay_only: Some(settings.replay_only),
        tilings: Some(tilings),
        tiles: Some(tiles),
    }
}

impl LearnerConfig {
    /// These settings, with any that are left out at [`Settings::default`].
    pub fn settings(&self) -> Settings {
        let default = Settings::default();
        Settings {
            alpha: self.alpha.unwrap_or(default.alpha),
            alpha_decay: self.alpha_decay.unwrap_or(default.alpha_decay),
            gamma: self.gamma.unwrap_or(default.gamma),
            lambda: self.lambda.unwrap_or(default.lambda),
            epsilon: self.epsilon.unwrap_or(default.epsilon),
            initial: self.initial.unwrap_or(default.initial),
            sharing: self.sharing.unwrap_or(default.sharing),
            replay: self.replay.unwrap_or(default.replay),
            replay_capacity: self.replay_capacity.unwrap_or(default.replay_capacity),
            replay_only: self.replay_only.unwrap_or(default.replay_only),
        }
    }
}

/// The defaults of the built-in task `name`.
pub(crate) fn of_builtin(name: &str, task: &Task, slips: bool) -> Config {
    let side = task.spec().dimensions().iter().take(2).map(|it| it.high + 1.0).fold(0.0, f64::max);
    let has_walls = matches!(task.builtin(), Some(Builtin::Gridworld(grid))
        if (0..grid.rows()).any(|row| (0..grid.columns()).any(|column| grid.cell(row, column) == Cell::Wall)));
    // 0.99, and nearer to 1 where routes are long.
    let far = 1.0 - 5.0 / task.spec().horizon().max(500) as f64;
    #[rustfmt::skip]
    let ([alpha, alpha_decay, gamma, lambda, epsilon, initial, sharing], features, width) = match name {
        //                          α     decay γ     λ     ε      Q₀               sharing
        "cliffwalk"              => ([1.0,  0.0,  far,  0.5,  0.001, 1.0,             0.0], TABLE,   0.01),
        "gridworld" if slips     => ([1.0,  0.05, 1.0,  0.8,  0.3,   -1.5 * side,     0.0], TABLE,   0.05),
        "gridworld" if has_walls => ([1.0,  0.0,  far,  0.5,  0.1,   -0.75 * side,    0.0], TABLE,   0.05),
        "gridworld"              => ([1.0,  0.0,  far,  0.8,  0.03,  -side.min(10.0), 0.0], TABLE,   0.05),
        "cartpole"               => ([0.6,  0.0,  0.99, 0.6,  0.03,  100.0,           0.8], (16, 8), 0.02),
        "mountaincar"            => ([1.0,  0.0,  1.0,  0.95, 0.01,  -20.0,           0.9], (16, 8), 0.02),
        "mountaincar-sparse"     => ([1.0,  0.0,  0.99, 0.95, 0.01,  0.7,             0.9], (16, 8), 0.02),
        "acrobot"                => ([0.4,  0.0,  1.0,  0.9,  0.0,   -50.0,           0.5], (16, 6), 0.02),
        "platformer"             => ([0.4,  0.02, 0.95, 0.5,  0.02,  5.0,             0.0], TABLE,   0.5),
        "paper-gridworld"        => ([0.1,  0.0,  1.0,  0.0,  0.2,   0.0,             0.0], TABLE,   0.2),
        "paper-cartpole"         => ([0.25, 0.0,  1.0,  0.25, 0.05,  0.0,             0.0], (16, 8), 0.2),
        _                        => ([0.01, 0.0,  0.9,  0.5,  0.05,  0.0,             0.0], TABLE,   0.2),
    };
    let mut settings = Settings {
        alpha,
        alpha_decay,
        gamma,
        lambda,
        epsilon,
        initial,
        sharing,
        ..Settings::default()
    };
    if name == "paper-gridworld" {
        (settings.replay, settings.replay_only) = (20, true);
    }
    let learner = learner(settings, features);
    let (steps, episodes, target) = match name {
        "cliffwalk" | "gridworld" => {
            (Some(if side < 30.0 { 400_000 } else { 1_000_000 }), None, None)
        }
        "paper-gridworld" => (Some(if side < 20.0 { 2_000_000 } else { 10_000_000 }), None, None),
        "cartpole" => (Some(100_000), None, Some(475.0)),
        "mountaincar" | "mountaincar-sparse" => (Some(100_000), None, Some(-130.0)),
        "acrobot" => (Some(300_000), None, Some(-100.0)),
        _ => (None, Some(1_000), None),
    };
    let demo = |by: &str, episodes| DemoConfig {
        by: Some(by.into()),
        episodes: Some(episodes),
        ..Default::default()
    };
    let demo = match name {
        "paper-gridworld" => DemoConfig { states_only: Some(true), ..demo("good", 1) },
        "paper-cartpole" => DemoConfig { steps: Some(20), ..demo("good", 1) },
        _ => demo("noisy", 5),
    };
    let potential = PotentialConfig { width: Some(width), scale: None };
    Config { steps, episodes, target, demo, learner, potential, ..Config::default() }
}

/// What similarity is multiplied by on the built-in task `name`, unless `potential.scale` is set.
pub(crate) fn similarity_scale(name: &str) -> f64 {
    match name {
        "mountaincar" => 50.0,
        "mountaincar-sparse" => 0.3,
        "platformer" => 0.1,
        _ => 1.0,
    }
}

/// Learner settings for a task that we have never seen.
pub(crate) fn of_custom(
    spec: &Spec,
    demonstrations: &Demonstrations,
    gamma: Option<f64>,
) -> LearnerConfig {
    let gamma = gamma.unwrap_or(if spec.is_discrete() { 0.99 } else { 0.995 });
    let initial = optimistic_value(demonstrations, gamma, spec.horizon());
    if spec.is_discrete() {
        let settings = Settings {
            alpha: 1.0,
            alpha_decay: 0.05,
            gamma,
            lambda: 0.5,
            epsilon: 0.05,
            // A table must wear its optimism down entry by entry, and half is enough to explore.
            initial: initial / 2.0,
            ..Settings::default()
        };
        return learner(settings, TABLE);
    }
    // Bounds that we choose span twice the demonstrated range, and need twice the tiles.
    let most = if bounded(spec.dimensions(), &[]) == spec.dimensions() { 8 } else { 16 };
    // About fifty thousand tiles to a tiling, however many dimensions share them.
    let tiles = (5e4f64.powf(1.0 / spec.state_dim() as f64) as usize).clamp(2, most);
    let slack = slack(spec, demonstrations);
    let settings = Settings {
        alpha: 0.6,
        gamma,
        lambda: 0.85,
        epsilon: 0.01,
        // Tiles that are cut finer wear their optimism down as slowly as a table.
        initial: if slack > 1 { initial / 2.0 } else { initial },
        sharing: 0.6,
        ..Settings::default()
    };
    learner(settings, (16, tiles * slack))
}

/// How many times too wide the bounds of most dimensions are, if twice the demonstrated range would
/// do. Tiles across such bounds could not tell the states apart.
fn slack(spec: &Spec, demonstrations: &Demonstrations) -> usize {
    // A demonstrator that never got to an end may just have been stuck in a corner.
    if !demonstrations.episodes().any(|episode| episode.end == Some(Status::Terminated)) {
        return 1;
    }
    let states = demonstrations.states();
    let mut slacks = Vec::new();
    for (index, dimension) in bounded(spec.dimensions(), states).iter().enumerate() {
        let values = || states.iter().skip(index).step_by(spec.state_dim()).copied();
        let range = values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min);
        if dimension.kind == Kind::Real && range > 0.0 {
            slacks.push(((dimension.high - dimension.low) / (2.0 * range)) as usize);
        }
    }
    slacks.sort_unstable();
    slacks.get(slacks.len().saturating_sub(1) / 2).map_or(1, |&slack| slack.clamp(1, 1000))
}

/// The highest return to come that the demonstrations show, and at least 0: a start from which a
/// greedy learner explores. An episode that was cut short is taken to go on at its mean reward.
/// If they show no reward at all, the task is taken to have a prize of 1 that they missed.
fn optimistic_value(demonstrations: &Demonstrations, gamma: f64, horizon: usize) -> f64 {
    let mut rewards = demonstrations.episodes().flat_map(|episode| episode.rewards).flatten();
    let mut best = if rewards.all(|&reward| reward == 0.0) { 1.0 } else { 0f64 };
    for episode in demonstrations.episodes() {
        let Some(rewards) = episode.rewards.filter(|rewards| !rewards.is_empty()) else { continue };
        let goes_on =
            episode.end != Some(Status::Terminated) || rewards.iter().all(|&reward| reward > 0.0);
        let mean = rewards.iter().sum::<f64>() / rewards.len() as f64;
        let mut value =
            if goes_on { mean * (1.0 / (1.0 - gamma)).min(horizon as f64) } else { 0.0 };
        for reward in rewards.iter().rev() {
            value = reward + gamma * value;
            best = best.max(value);
        }
    }
    best
}
