//! How each task looks, and what its keys do.

mod classic;
mod grids;
mod hosted;
mod platformer;
mod platformer_art;

pub(crate) use hosted::Hosted;

use super::{Button, Keyboard};

/// The action of the latest button, for a task that has one button an action, in their order.
fn action_of(keyboard: &Keyboard, buttons: &[(Button, &str)]) -> Option<usize> {
    let buttons: Vec<_> = buttons.iter().map(|&(button, _)| button).collect();
    let latest = keyboard.latest(&buttons)?;
    buttons.iter().position(|&button| button == latest)
}
