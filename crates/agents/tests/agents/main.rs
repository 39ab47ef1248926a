//! The learner and the methods, against hand-worked values.

mod d_shape;
mod features;
mod guided;
mod learner;
mod network;
mod planner;
mod resume;
mod shaped;
mod survey;
mod tree;

use demoshape_agents::{Prior, QLearner, Settings, Table};
use demoshape_core::{Dimension, Spec, Status, Transition};

/// Cells 0 to 9.
fn line() -> Vec<Dimension> {
    vec![Dimension::integer("cell", 0, 9)]
}

fn spec(dimensions: &[Dimension], actions: usize) -> Spec {
    Spec::new("line", dimensions.to_vec(), actions, 50).unwrap()
}

/// Greedy, with α = 1 and γ = ½, so that a value can be read off as its target.
fn settings() -> Settings {
    Settings { alpha: 1.0, gamma: 0.5, epsilon: 0.0, ..Settings::default() }
}

fn table(settings: Settings, prior: Prior) -> QLearner<Table> {
    QLearner::new(Table::new(&line()).unwrap(), 2, settings, prior).unwrap()
}

const CELLS: [[f64; 1]; 10] = [[0.], [1.], [2.], [3.], [4.], [5.], [6.], [7.], [8.], [9.]];

/// A step from `cell` to the next cell, at time `cell`.
fn step(cell: usize, action: usize, reward: f64, status: Status) -> Transition<'static> {
    Transition { state: &CELLS[cell], action, reward, next: &CELLS[cell + 1], status, time: cell }
}
