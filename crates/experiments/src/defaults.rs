//! What a built-in task brings: a budget, a target and a demonstration. Only the papers' protocols
//! also fix the learner.

use demoshape_agents::Settings;
use demoshape_core::Spec;

use crate::Config;
use crate::config::{DemoConfig, LearnerConfig};

pub(crate) fn of_builtin(name: &str, spec: &Spec) -> Config {
    let side = spec.dimensions().iter().take(2).map(|it| it.high + 1.0).fold(0.0, f64::max);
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
    let protocol = |[alpha, gamma, lambda, epsilon]: [f64; 4], replay, tilings| {
        let settings = Settings {
            alpha,
            gamma,
            lambda,
            epsilon,
            replay,
            replay_only: replay > 0,
            ..Settings::default()
        };
        LearnerConfig { initial: Some(0.0), ..LearnerConfig::of_q_learning(settings, tilings, 8) }
    };
    let (demo, learner) = match name {
        "paper-gridworld" => (
            DemoConfig { states_only: Some(true), ..demo("good", 1) },
            protocol([0.1, 1.0, 0.0, 0.2], 20, 0),
        ),
        "paper-cartpole" => (
            DemoConfig { steps: Some(20), ..demo("good", 1) },
            protocol([0.25, 1.0, 0.25, 0.05], 0, 16),
        ),
        "paper-platformer" => (demo("noisy", 5), protocol([0.01, 0.9, 0.5, 0.05], 0, 0)),
        _ => (demo("noisy", 5), LearnerConfig::default()),
    };
    Config { steps, episodes, target, demo, learner, ..Config::default() }
}
