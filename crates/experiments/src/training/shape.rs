//! A task's [`Spec`], as files hold it.

use demoshape_core::{Dimension, Environment, Kind, Rng, Spec, Step};
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Task};

#[derive(Serialize, Deserialize)]
pub(crate) struct Shape {
    name: String,
    dimensions: Vec<Axis>,
    actions: usize,
    horizon: usize,
}

#[derive(Serialize, Deserialize)]
struct Axis(#[serde(with = "StoredDimension")] Dimension);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Dimension")]
struct StoredDimension {
    name: String,
    #[serde(with = "StoredKind")]
    kind: Kind,
    low: f64,
    high: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Kind")]
enum StoredKind {
    Real,
    Integer,
    Label,
    Clock,
}

impl Shape {
    pub(crate) fn of(spec: &Spec) -> Self {
        Self {
            name: spec.name().into(),
            dimensions: spec.dimensions().iter().cloned().map(Axis).collect(),
            actions: spec.actions(),
            horizon: spec.horizon(),
        }
    }

    /// A task of this shape in which nothing happens. Building an agent takes no more than that.
    pub(super) fn into_task(self) -> Result<Task> {
        let dimensions = self.dimensions.into_iter().map(|Axis(dimension)| dimension).collect();
        let spec = Spec::new(self.name, dimensions, self.actions, self.horizon)
            .map_err(|error| Error::Config(error.to_string()))?;
        Ok(Task::new(move || Still(spec.clone())))
    }
}

struct Still(Spec);

impl Environment for Still {
    fn spec(&self) -> &Spec {
        &self.0
    }

    fn reset(&mut self, _: &mut Rng, _: &mut [f64]) {}

    fn step(&mut self, _: &[f64], _: usize, _: &mut Rng, _: &mut [f64]) -> Step {
        Step::new(0.0, true)
    }
}
