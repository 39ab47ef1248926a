//! What a program that embeds the command provides, so that it takes that program's tasks.

use demoshape::experiments::{Result, TaskSource};
use demoshape::{Config, Environment};

/// A source of tasks that can also draw them. An environment that fails unwinds the command.
pub trait Host: TaskSource {
    /// An environment of the task that `config` names, to play or to watch.
    fn rendered(&self, config: &Config) -> Result<Box<dyn Rendered>>;
}

/// An environment that draws itself.
pub trait Rendered: Environment {
    /// Its usual steps a second.
    fn speed(&self) -> f64;

    /// How it looks now.
    fn frame(&self) -> Frame;
}

/// A picture.
pub struct Frame {
    /// The pixels in a row.
    pub width: usize,
    /// Red, green and blue, row after row.
    pub pixels: Vec<[u8; 3]>,
}
