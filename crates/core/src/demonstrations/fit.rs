//! Whether demonstrations can belong to a task.

use super::invalid::{Result, invalid};
use super::recording::Demonstrations;
use crate::{Dimension, Kind, Spec};

impl Demonstrations {
    /// Checks the size of the states, the actions, and the values that must be whole.
    ///
    /// A real value may lie outside its bounds: episodes often end that way.
    pub fn check_fits(&self, spec: &Spec) -> Result<()> {
        let (task, ours, theirs) = (spec.name(), self.state_dim(), spec.state_dim());
        if ours != theirs {
            let error = invalid!("the state has {ours} values, but {task} has {theirs}")
                .help("check the task, or name the state columns with --columns");
            return Err(self.place(error, 0, None));
        }
        let whole = spec.dimensions().iter().enumerate();
        let whole: Vec<_> = whole.filter(|(_, dimension)| dimension.kind != Kind::Real).collect();
        for (index, episode) in self.episodes().enumerate() {
            let actions = episode.actions.unwrap_or_default();
            if let Some(step) = actions.iter().position(|&action| action >= spec.actions()) {
                let (action, last) = (actions[step], spec.actions() - 1);
                let error = invalid!("the action is {action}, but {task} has actions 0 to {last}");
                return Err(self.place(error, index, Some(step)));
            }
            for (step, state) in episode.states.chunks_exact(ours).enumerate() {
                for &(at, dimension @ Dimension { name, low, high, .. }) in &whole {
                    let value = state[at];
                    if !dimension.admits(value) {
                        let error = invalid!(
                            "{name} is {value}, but in {task} it is a whole number from {low} to {high}"
                        );
                        return Err(self.place(error, index, Some(step)));
                    }
                }
            }
        }
        Ok(())
    }
}

impl Dimension {
    /// Whether a recording may hold `value` here: a whole number within bounds, or any if real.
    pub fn admits(&self, value: f64) -> bool {
        self.kind == Kind::Real || value.fract() == 0.0 && (self.low..=self.high).contains(&value)
    }
}
