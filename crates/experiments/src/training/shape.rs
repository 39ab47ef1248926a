//! A task's [`Spec`], as files hold it.

use demoshape_core::{Dimension, Kind, Spec};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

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

    pub(super) fn to_spec(&self) -> Result<Spec> {
        let dimensions = self.dimensions.iter().map(|Axis(dimension)| dimension.clone()).collect();
        Spec::new(&self.name, dimensions, self.actions, self.horizon)
            .map_err(|error| Error::Config(error.to_string()))
    }
}
