//! The tasks that are played on squares.

use demoshape::Environment;
use demoshape::environments::{Cell, Cliffwalk, Gridworld};

use super::action_of;
use crate::play::picture::{DUSK, EARTH, GOAL, GRASS, NIGHT, PLAYER, STONE, scroll};
use crate::play::{Button, Color, Keyboard, Playable, Size};

/// The pixels at the top of a picture that its caption covers.
const CAPTION: i32 = 2;

impl Playable for Gridworld {
    fn speed(&self) -> f64 {
        8.0
    }

    fn takes_turns(&self) -> bool {
        true
    }

    fn buttons(&self) -> &[(Button, &str)] {
        &[
            (Button::Up, "up"),
            (Button::Down, "down"),
            (Button::Left, "left"),
            (Button::Right, "right"),
        ]
    }

    fn action(&self, _: &[f64], keyboard: &Keyboard) -> Option<usize> {
        action_of(keyboard, self.buttons())
    }

    fn paint(&self, state: &[f64], size: Size) -> impl Fn(i32, i32) -> Color {
        let (rows, columns) = (self.rows() as i32, self.columns() as i32);
        let player = (state[0] as i32, state[1] as i32);
        let height = size.height - CAPTION;
        let side = (size.width / columns).min(height / rows).clamp(2, 8);
        let top = scroll(rows * side, height, player.0 * side) - CAPTION;
        let left = scroll(columns * side, size.width, player.1 * side);
        move |x, y| {
            let (row, column) = ((y + top).div_euclid(side), (x + left).div_euclid(side));
            if !(0..rows).contains(&row) || !(0..columns).contains(&column) {
                return NIGHT;
            }
            match self.cell(row as usize, column as usize) {
                _ if (row, column) == player => PLAYER,
                Cell::Wall => Color::Indexed(103),
                Cell::Goal => GOAL,
                _ if (row + column) % 2 == 0 => DUSK,
                _ => Color::Indexed(237),
            }
        }
    }

    fn describe(&self, state: &[f64]) -> String {
        // On a large grid the goal may be off the screen.
        let mut cells =
            (0..self.rows()).flat_map(|row| (0..self.columns()).map(move |at| (row, at)));
        let goal = cells.find(|&(row, column)| self.cell(row, column) == Cell::Goal);
        let (row, column) = goal.expect("every grid has a goal");
        format!("row {}, column {}; the goal is in row {row}, column {column}", state[0], state[1])
    }
}

impl Playable for Cliffwalk {
    fn speed(&self) -> f64 {
        8.0
    }

    fn takes_turns(&self) -> bool {
        true
    }

    fn buttons(&self) -> &[(Button, &str)] {
        &[(Button::Left, "back to the start"), (Button::Right, "onward")]
    }

    fn action(&self, _: &[f64], keyboard: &Keyboard) -> Option<usize> {
        action_of(keyboard, self.buttons())
    }

    fn paint(&self, state: &[f64], size: Size) -> impl Fn(i32, i32) -> Color {
        let (count, player) = (length(self), state[0] as i32 - 1);
        let pitch = (size.width / count).clamp(3, 8);
        let left = scroll(count * pitch, size.width, player * pitch);
        move |x, y| {
            let pillar = (x + left).div_euclid(pitch);
            if !(0..count).contains(&pillar) || (x + left) % pitch == pitch - 1 {
                return NIGHT;
            }
            match y - size.height * 3 / 5 {
                depth if pillar == player && (1 - pitch..0).contains(&depth) => PLAYER,
                ..0 => NIGHT,
                0..2 if pillar == count - 1 => GOAL,
                0..2 => GRASS,
                // Every tenth pillar stands out, or a long chain would not be seen to scroll.
                _ if pillar % 10 == 9 => STONE,
                _ => EARTH,
            }
        }
    }

    fn describe(&self, state: &[f64]) -> String {
        format!("position {} of {}; at the last, ← earns 1", state[0], length(self))
    }
}

fn length(chain: &Cliffwalk) -> i32 {
    chain.spec().dimensions()[0].high as i32
}
