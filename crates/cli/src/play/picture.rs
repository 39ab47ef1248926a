//! Pictures in the terminal, at two square pixels to a character.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
pub(crate) use ratatui::style::Color;

// Colours come from the fixed part of the 256-colour palette, which no theme changes.
pub(super) const NIGHT: Color = Color::Indexed(233);
pub(super) const DUSK: Color = Color::Indexed(235);
pub(super) const STONE: Color = Color::Indexed(243);
pub(super) const WHITE: Color = Color::Indexed(255);
pub(super) const PLAYER: Color = Color::Indexed(45);
pub(super) const GOAL: Color = Color::Indexed(220);
pub(super) const DANGER: Color = Color::Indexed(203);
pub(super) const GRASS: Color = Color::Indexed(71);
pub(super) const EARTH: Color = Color::Indexed(58);

/// The size of a picture, in pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Size {
    /// Across.
    pub width: i32,
    /// Down.
    pub height: i32,
}

impl Size {
    pub(super) fn of(area: Rect) -> Self {
        Self { width: area.width.into(), height: 2 * i32::from(area.height) }
    }
}

pub(super) fn render(paint: impl Fn(i32, i32) -> Color, area: Rect, buffer: &mut Buffer) {
    for position in area.positions() {
        let (x, y) = (i32::from(position.x - area.x), 2 * i32::from(position.y - area.y));
        let (upper, lower) = (paint(x, y), paint(x, y + 1));
        // A space fills its cell even in fonts whose half block leaves a seam.
        buffer[position]
            .set_char(if upper == lower { ' ' } else { '▄' })
            .set_bg(upper)
            .set_fg(lower);
    }
}

/// Where a `window` begins along something `length` long: centred on `focus` as far as the ends
/// allow, or on the whole if that fits.
pub(super) fn scroll(length: i32, window: i32, focus: i32) -> i32 {
    let slack = length - window;
    if slack <= 0 { slack / 2 } else { (focus - window / 2).clamp(0, slack) }
}

/// A point of a [`Plane`]: across, and up.
pub(super) type Point = [f64; 2];

/// A task's own coordinates, laid over a picture.
#[derive(Clone, Copy)]
pub(super) struct Plane {
    size: Size,
    centre: Point,
    /// The side of a pixel.
    pub(super) pixel: f64,
}

impl Plane {
    /// The closest view of `centre` that takes in `extent`.
    pub(super) fn new(size: Size, centre: Point, extent: Point) -> Self {
        let pixel = (extent[0] / f64::from(size.width)).max(extent[1] / f64::from(size.height));
        Self { size, centre, pixel }
    }

    pub(super) fn point(self, x: i32, y: i32) -> Point {
        let offset = |at, length| (f64::from(at - length / 2) + 0.5) * self.pixel;
        [self.centre[0] + offset(x, self.size.width), self.centre[1] - offset(y, self.size.height)]
    }

    /// The colour of a white rod at `point`. Its soft edges show a tilt of less than a pixel.
    pub(super) fn rod(self, point: Point, from: Point, to: Point, radius: f64) -> Option<Color> {
        let along = [to[0] - from[0], to[1] - from[1]];
        let reach = (point[0] - from[0]) * along[0] + (point[1] - from[1]) * along[1];
        let share = (reach / distance(from, to).powi(2)).clamp(0.0, 1.0);
        let nearest = [from[0] + share * along[0], from[1] + share * along[1]];
        let cover = (radius - distance(point, nearest)) / self.pixel + 0.5;
        // The palette ends in a ramp of greys from `NIGHT` to `WHITE`.
        (cover > 0.0).then(|| Color::Indexed(233 + (22.0 * cover.min(1.0)) as u8))
    }
}

pub(super) fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_window_follows_its_focus_and_stops_at_the_ends() {
        assert_eq!([0, 50, 99].map(|focus| scroll(100, 20, focus)), [0, 40, 80]);
        assert_eq!(scroll(10, 20, 9), -5);
    }
}
