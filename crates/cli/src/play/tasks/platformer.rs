//! The platformer's keys and camera.

use demoshape::environments::platformer::{Controls, Figure, Mode, Platformer, Side, Sprite};

use super::platformer_art::{self as art, TILE};
use crate::play::picture::{NIGHT, scroll};
use crate::play::{Button, Color, Keyboard, Playable, Size};

/// For how many ticks a jump waits for the ground.
const JUMP_PATIENCE: usize = 4;

impl Playable for Platformer {
    fn speed(&self) -> f64 {
        24.0
    }

    fn takes_turns(&self) -> bool {
        false
    }

    fn buttons(&self) -> &[(Button, &str)] {
        &[
            (Button::Left, "left"),
            (Button::Right, "right"),
            (Button::Down, "stop"),
            (Button::Up, "jump"),
            (Button::Hop, "hop"),
            (Button::Run, "run"),
            (Button::Fire, "fire"),
        ]
    }

    fn action(&self, state: &[f64], keyboard: &Keyboard) -> Option<usize> {
        let direction = match keyboard.latest(&[Button::Left, Button::Right, Button::Down]) {
            Some(Button::Left) => Some(Side::Left),
            Some(Button::Right) => Some(Side::Right),
            _ => None,
        };
        let (may_jump, rising) = (state[0] == 1.0, state[4] == 0.0);
        let takes_off = |button| may_jump && keyboard.pressed_within(button, JUMP_PATIENCE);
        let held = keyboard.latest(&[Button::Up, Button::Hop]) == Some(Button::Up);
        // A jump lets go at its top, since only a fresh press jumps again.
        let jump = takes_off(Button::Up) || takes_off(Button::Hop) || held && rising;
        // A fireball needs a fresh press of run, so a runner lets go of it for a tick.
        let run = keyboard.is_on(Button::Run) ^ keyboard.pressed_within(Button::Fire, 1);
        Some(Controls { direction, jump, run }.action())
    }

    fn paint(&self, _: &[f64], size: Size) -> impl Fn(i32, i32) -> Color {
        let (view, height) = (pixels(Self::VIEW), Self::ROWS * TILE);
        let zoom = (size.width / view).min(size.height / height).max(1);
        let sprites: Vec<_> = self.sprites().collect();
        let (hero, camera) = (hero(self), pixels(self.camera()));
        let left = camera + scroll(view, size.width / zoom, pixels(hero.x) - camera);
        // A low window keeps to the ground, and rises only to keep the hero's head in sight, once
        // the hero has dropped in.
        let dropping_in = self.ticks_left() > Self::TIME_LIMIT - 12;
        let feet = if dropping_in { height } else { pixels(hero.y) };
        let window = size.height / zoom;
        let top = scroll(height, window, feet + window / 2 - 3 * TILE);
        move |x, y| {
            let (x, y) = (left + x / zoom, top + y / zoom);
            if !(camera..camera + view).contains(&x) || !(0..height).contains(&y) {
                return NIGHT;
            }
            let (scenery, in_front) = art::scenery(self, x, y);
            let figure = |sprite: &Sprite| {
                let hidden = in_front && !matches!(sprite.figure, Figure::Hero { .. });
                art::figure(sprite, x - pixels(sprite.x), y - pixels(sprite.y)).filter(|_| !hidden)
            };
            sprites.iter().rev().find_map(figure).unwrap_or(scenery)
        }
    }

    fn describe(&self, state: &[f64]) -> String {
        let Sprite { figure, x, .. } = hero(self);
        let mode = match figure {
            Figure::Hero { mode: Mode::Fire, .. } => "fire",
            Figure::Hero { mode: Mode::Large, .. } => "large",
            _ => "small",
        };
        let gait = if state[2] == 1.0 { "walking" } else { "running" };
        let progress = 100.0 * x / (f64::from(Self::COLUMNS - 1) * Self::TILE);
        format!("{mode}, {gait}; {progress:.0}% of the way; {} ticks left", self.ticks_left())
    }
}

fn hero(game: &Platformer) -> Sprite {
    game.sprites().last().expect("the hero is always drawn")
}

/// A length of the game, in pixels of the picture.
fn pixels(length: f64) -> i32 {
    (length / Platformer::TILE * f64::from(TILE)).floor() as i32
}

#[cfg(test)]
mod tests {
    use demoshape::{Policy, Rng, Runner};
    use ratatui::crossterm::event::KeyEventKind::{self, Press, Release};

    use super::*;

    /// Plays from a standstill, with keys at the given ticks, and gives the greatest rise.
    fn rise(keys: &[(usize, Button, KeyEventKind)]) -> f64 {
        let mut runner = Runner::new(Platformer::new(), 0);
        let mut keyboard = Keyboard::default();
        let mut heights = Vec::new();
        for tick in 0..50 {
            for &(_, button, kind) in keys.iter().filter(|key| key.0 + 30 == tick) {
                keyboard.note(button, kind);
            }
            let state = runner.state().to_vec();
            let action = runner.environment().action(&state, &keyboard).unwrap();
            runner.step(&mut Policy(|_: &[f64], _: &mut Rng| action));
            keyboard.step();
            heights.push(hero(runner.environment()).y);
        }
        (heights[29] - heights[29..].iter().copied().fold(f64::INFINITY, f64::min)).floor()
    }

    #[test]
    fn without_releases_one_key_jumps_high_and_another_low() {
        assert_eq!(rise(&[(0, Button::Up, Press)]), 66.0);
        assert_eq!(rise(&[(0, Button::Hop, Press)]), 26.0);
        assert_eq!(rise(&[(0, Button::Up, Press), (2, Button::Hop, Press)]), 39.0);
    }

    #[test]
    fn with_releases_a_jump_is_as_high_as_it_is_held() {
        assert_eq!(rise(&[(0, Button::Up, Press), (0, Button::Up, Release)]), 26.0);
        assert_eq!(rise(&[(0, Button::Up, Press), (4, Button::Up, Release)]), 53.0);
    }
}
