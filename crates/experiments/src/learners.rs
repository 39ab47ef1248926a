//! The one rule that chooses a learner and its settings. It reads the task's spec, and never its
//! name or a recording.

use demoshape_agents::{Factory, NetworkSettings, Settings};
use demoshape_core::{Kind, Spec};
use toml::Table;

use crate::config::{LearnerConfig, LearnerKind};
use crate::{Error, Result};

/// The planner must try everything everywhere, which pays up to this many states.
const FEW_STATES: f64 = 1000.0;

/// With two values in a state, as on a map, a network has little to generalise over. Then it pays up
/// to this many.
const MANY_STATES: f64 = 1e6;

/// The most bytes that the network's memory takes unless it is told otherwise.
const MEMORY: usize = 256 << 20;

impl LearnerKind {
    fn of(spec: &Spec) -> Self {
        let dimensions = || spec.dimensions().iter().filter(|it| it.kind != Kind::Clock);
        let states: f64 = dimensions().map(|it| it.high - it.low + 1.0).product();
        let most = match dimensions().count() {
            1 if dimensions().all(|it| it.kind == Kind::Label) => f64::INFINITY,
            ..=2 => MANY_STATES,
            _ => FEW_STATES,
        };
        if spec.is_discrete() && states <= most { Self::Planner } else { Self::Network }
    }

    fn has(self, key: &str) -> bool {
        match key {
            "kind" | "gamma" | "epsilon" => true,
            "replay" | "replay_capacity" => self != Self::Planner,
            "hidden" | "batch" | "rate" => self == Self::Network,
            _ => matches!(self, Self::Table | Self::Tiles),
        }
    }
}

impl LearnerConfig {
    /// The first key that is set, and that `kind` does not have.
    fn foreign_key(&self, kind: LearnerKind) -> Result<Option<String>> {
        let set = Table::try_from(self).map_err(|error| Error::Config(error.to_string()))?;
        Ok(set.into_iter().map(|(key, _)| key).find(|key| !kind.has(key)))
    }

    /// Whether nothing here asks for another learner than Q(λ).
    pub(crate) fn suits_q_learning(&self) -> Result<bool> {
        Ok(self.kind.is_none_or(|it| it.has("alpha"))
            && self.foreign_key(LearnerKind::Table)?.is_none())
    }

    /// `kind` if that is set. Else the learner that suits the task, unless it lacks a key that is set.
    fn choose(&self, spec: &Spec) -> Result<LearnerKind> {
        use LearnerKind::*;
        let has_tiles = self.tilings.map_or(!spec.is_discrete(), |tilings| tilings > 0);
        let q_learning = if has_tiles { Tiles } else { Table };
        let kinds = match self.kind {
            Some(Table) if self.tilings > Some(0) => {
                return Err(Error::Config("learner.tilings does not apply to the table".into()));
            }
            Some(Tiles) if self.tilings == Some(0) => {
                return Err(Error::Config(
                    "learner.tilings is 0, but tiles need 1 at least".into(),
                ));
            }
            Some(kind) => vec![kind],
            None if self.replay == Some(0) => vec![q_learning],
            None => vec![LearnerKind::of(spec), q_learning, Network],
        };
        let mut lacks = Vec::new();
        for kind in kinds {
            let Some(key) = self.foreign_key(kind)? else { return Ok(kind) };
            lacks.push(format!("the {} has no learner.{key}", format!("{kind:?}").to_lowercase()));
        }
        lacks.sort();
        lacks.dedup();
        Err(Error::Config(format!(
            "{}\nhelp: leave that out, or set another learner.kind",
            lacks.join(", and ")
        )))
    }

    /// These settings, with the learner chosen and its defaults filled in.
    pub(crate) fn completed(self, spec: &Spec) -> Result<Self> {
        let kind = self.choose(spec)?;
        // 0.99, and nearer to 1 where routes can be long.
        let gamma = 1.0 - 5.0 / spec.horizon().max(500) as f64;
        let defaults = match kind {
            LearnerKind::Planner => {
                Self { gamma: Some(gamma), epsilon: Some(0.01), ..Self::default() }
            }
            LearnerKind::Network => {
                let default = NetworkSettings::default();
                Self {
                    hidden: Some(default.hidden),
                    batch: Some(default.batch),
                    rate: Some(default.rate),
                    gamma: Some(default.gamma),
                    epsilon: Some(default.epsilon),
                    replay: Some(default.replay),
                    replay_capacity: Some(
                        default
                            .replay_capacity
                            .min(MEMORY / 8 / (spec.state_dim() + spec.actions())),
                    ),
                    ..Self::default()
                }
            }
            LearnerKind::Table => {
                let settings = Settings {
                    alpha: 1.0,
                    alpha_decay: 0.05,
                    gamma,
                    lambda: 0.5,
                    epsilon: 0.05,
                    ..Settings::default()
                };
                Self::of_q_learning(settings, 0, 8)
            }
            LearnerKind::Tiles => {
                let settings = Settings {
                    alpha: 0.6,
                    gamma: 0.995,
                    lambda: 0.85,
                    epsilon: 0.01,
                    sharing: 0.6,
                    ..Settings::default()
                };
                // About fifty thousand tiles to a tiling, however many dimensions share them.
                let tiles = 5e4f64.powf(1.0 / spec.state_dim() as f64) as usize;
                Self::of_q_learning(settings, 16, tiles.clamp(2, 8))
            }
        };
        Ok(Self { kind: Some(kind), ..self.or(defaults) })
    }

    /// Q(λ) with all of `settings` but `initial`, which is left to its first steps.
    pub(crate) fn of_q_learning(settings: Settings, tilings: usize, tiles: usize) -> Self {
        Self {
            alpha: Some(settings.alpha),
            alpha_decay: Some(settings.alpha_decay),
            gamma: Some(settings.gamma),
            lambda: Some(settings.lambda),
            epsilon: Some(settings.epsilon),
            sharing: Some(settings.sharing),
            replay: Some(settings.replay),
            replay_capacity: Some(settings.replay_capacity),
            replay_only: Some(settings.replay_only),
            tilings: Some(tilings),
            tiles: Some(tiles),
            ..Self::default()
        }
    }

    /// The settings of Q(λ), with any that are left out at [`Settings::default`].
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

    /// The learners that these settings describe, once an experiment has filled them in.
    pub fn factory(&self) -> Factory {
        let (settings @ Settings { gamma, epsilon, replay, replay_capacity, .. }, default) =
            (self.settings(), NetworkSettings::default());
        match self.kind {
            Some(LearnerKind::Planner) => Factory::planner(gamma, epsilon),
            Some(LearnerKind::Network) => Factory::network(NetworkSettings {
                hidden: self.hidden.unwrap_or(default.hidden),
                batch: self.batch.unwrap_or(default.batch),
                rate: self.rate.unwrap_or(default.rate),
                gamma,
                epsilon,
                replay,
                replay_capacity,
            }),
            _ => Factory::surveying(
                settings,
                self.initial,
                self.tilings.unwrap_or(0),
                self.tiles.unwrap_or(8),
            ),
        }
    }
}
