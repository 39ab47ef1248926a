//! A task that draws itself, and has a number key for each action.

use demoshape::{Environment, Rng, Spec, Step};

use super::action_of;
use crate::play::picture::NIGHT;
use crate::play::{Button, Color, Error, Keyboard, Playable, Size};
use crate::{Frame, Rendered};

pub(crate) struct Hosted {
    environment: Box<dyn Rendered>,
    buttons: Vec<(Button, &'static str)>,
}

impl Hosted {
    pub(crate) fn new(environment: Box<dyn Rendered>) -> Self {
        let numbers = (0..10).take(environment.spec().actions());
        Self { buttons: numbers.map(|number| (Button::Number(number), "")).collect(), environment }
    }
}

impl Environment for Hosted {
    fn spec(&self) -> &Spec {
        self.environment.spec()
    }

    fn reset(&mut self, rng: &mut Rng, state: &mut [f64]) {
        self.environment.reset(rng, state);
    }

    fn step(&mut self, state: &[f64], action: usize, rng: &mut Rng, next: &mut [f64]) -> Step {
        self.environment.step(state, action, rng, next)
    }
}

impl Playable for Hosted {
    fn speed(&self) -> f64 {
        self.environment.speed()
    }

    fn takes_turns(&self) -> bool {
        self.spec().is_discrete()
    }

    fn buttons(&self) -> &[(Button, &str)] {
        &self.buttons
    }

    fn check_keys(&self) -> Result<(), Error> {
        let actions = self.spec().actions();
        (actions == self.buttons.len()).ok_or(Error::TooManyActions(actions))
    }

    fn action(&self, _: &[f64], keyboard: &Keyboard) -> Option<usize> {
        action_of(keyboard, &self.buttons).or((!self.takes_turns()).then_some(0))
    }

    fn paint(&self, _: &[f64], size: Size) -> impl Fn(i32, i32) -> Color {
        let frame = self.environment.frame();
        move |x, y| shrunk(&frame, size, x, y)
    }

    fn describe(&self, _: &[f64]) -> String {
        "each number key is that action".into()
    }
}

/// A pixel of `frame`, when that is fitted into the middle of a picture.
fn shrunk(frame: &Frame, size: Size, x: i32, y: i32) -> Color {
    let (width, height) = (frame.width, frame.pixels.len() / frame.width.max(1));
    let scale = (width as f64 / f64::from(size.width)).max(height as f64 / f64::from(size.height));
    let covered = |at: i32, shown: i32, length: usize| {
        let start = (f64::from(at) - f64::from(shown) / 2.0) * scale + length as f64 / 2.0;
        start.round() as usize..((start + scale.max(1.0)).round() as usize).min(length)
    };
    let (columns, rows) = (covered(x, size.width, width), covered(y, size.height, height));
    let count = columns.len() * rows.len();
    if count == 0 {
        return NIGHT;
    }
    let mut sums = [0; 3];
    for pixel in rows.flat_map(|row| &frame.pixels[row * width..][columns.clone()]) {
        sums.iter_mut().zip(pixel).for_each(|(sum, &value)| *sum += usize::from(value));
    }
    // The palette's colour cube has the levels 0, 95, 135, 175, 215 and 255.
    let level = |sum: usize| match sum / count {
        ..48 => 0,
        value => ((value - 35) / 40).max(1) as u8,
    };
    let [red, green, blue] = sums.map(level);
    Color::Indexed(16 + 36 * red + 6 * green + blue)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_averaged_and_keeps_its_shape() {
        let (red, white, black) = ([255, 0, 0], [255; 3], [0; 3]);
        let pixels = vec![red, red, white, black, red, red, black, white];
        let (frame, size) = (Frame { width: 4, pixels }, Size { width: 2, height: 3 });
        let row = |y| [0, 1].map(|x| shrunk(&frame, size, x, y));
        assert_eq!([row(0), row(2)], [[NIGHT; 2]; 2]);
        assert_eq!(row(1), [196, 102].map(Color::Indexed));
    }
}
