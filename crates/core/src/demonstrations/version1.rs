use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::flat::Flat;
use super::recording::Demonstrations;

/// Demonstrations as version 1 of our files lays them out, which is without continuous actions.
#[derive(Clone, Debug)]
pub struct Version1(pub Demonstrations);

impl Serialize for Version1 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Flat { state_dim, states, actions, rewards, marks, .. } = &self.0.flat;
        let mut marks = marks.clone();
        marks.iter_mut().for_each(|mark| mark.actions = mark.actions.min(actions.len()));
        (state_dim, states, actions, rewards, marks).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Version1 {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (state_dim, states, actions, rewards, marks) = Deserialize::deserialize(deserializer)?;
        let flat = Flat { states, actions, rewards, marks, ..Flat::new(state_dim) };
        flat.try_into().map(Self).map_err(D::Error::custom)
    }
}
