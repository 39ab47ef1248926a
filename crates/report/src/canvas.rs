//! What all figures share: the SVG around them, their type, their axes and their colours.

use std::f64::consts::TAU;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{PreEscaped, html};
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use demoshape_experiments::MethodName;

/// The library draws on whole units, so a figure has two to a pixel, which keeps its lines smooth.
pub(crate) const WIDTH: i32 = 1920;
pub(crate) const INK: RGBColor = RGBColor(0x22, 0x26, 0x2b);
pub(crate) const FAINT: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
pub(crate) const MUTED: RGBColor = RGBColor(0x6a, 0x72, 0x7c);
/// About the width of a character.
pub(crate) const LETTER: i32 = 14;

pub(crate) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(crate) type Plot<'a, 'b> = ChartContext<'a, SVGBackend<'b>, Cartesian2d<Axis, Axis>>;
pub(crate) type Drawn<T = ()> = Result<T, DrawingAreaErrorKind<std::io::Error>>;

/// A finished figure.
pub struct Figure {
    /// Its file's name, less `.svg`. It never holds a user's text.
    pub(crate) name: String,
    pub(crate) caption: String,
    pub(crate) svg: String,
}

/// A PNG image that lies under what is drawn.
pub(crate) struct Raster {
    pub(crate) corner: (i32, i32),
    pub(crate) size: (i32, i32),
    pub(crate) png: Vec<u8>,
}

impl Figure {
    pub(crate) fn draw(
        name: &str,
        caption: &str,
        height: i32,
        draw: impl FnOnce(&Area<'_>, &mut Vec<Raster>) -> Drawn,
    ) -> Self {
        let (mut drawing, mut rasters) = (String::new(), Vec::new());
        let backend = SVGBackend::with_string(&mut drawing, (WIDTH as u32, height as u32));
        draw(&backend.into_drawing_area(), &mut rasters).expect("a string takes any drawing");
        let svg = html! {
            svg xmlns="http://www.w3.org/2000/svg" width=(WIDTH / 2) height=(height / 2)
                viewBox={ "0 0 " (WIDTH) " " (height) } role="img" aria-label=(printable(caption))
                stroke-linejoin="round" {
                rect width="100%" height="100%" fill="#fff" {}
                @for Raster { corner, size, png } in rasters {
                    image x=(corner.0) y=(corner.1) width=(size.0) height=(size.1)
                        preserveAspectRatio="none"
                        href={ "data:image/png;base64," (BASE64_STANDARD.encode(png)) } {}
                }
                (PreEscaped(drawing))
            }
        };
        Self { name: name.into(), caption: caption.into(), svg: svg.into_string() }
    }
}

/// XML has no way to write most control characters.
fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() || matches!(it, '\u{fffe}' | '\u{ffff}'), "\u{fffd}")
}

/// A name as a figure shows it. The table has it in full.
pub(crate) fn label(name: &str) -> String {
    const MOST: usize = 36;
    match name.char_indices().nth(MOST) {
        Some((cut, _)) => printable(&name[..cut]) + "…",
        None => printable(name),
    }
}

pub(crate) fn width_of(text: &str) -> i32 {
    text.chars().map(|it| if it < '\u{2e80}' { LETTER } else { 2 * LETTER }).sum()
}

/// Text that starts at, and is level with, the point where it is drawn.
pub(crate) fn font() -> TextStyle<'static> {
    ("sans-serif", 31).into_font().color(&INK).pos(Pos::new(HPos::Left, VPos::Center))
}

/// Draws a pair of axes, with `left` units for the labels of the second, under a title if any.
pub(crate) fn axes<'a, 'b>(
    area: &'a Area<'b>,
    title: &str,
    [x, y]: [&Axis; 2],
    left: i32,
    mesh: RGBAColor,
) -> Drawn<Plot<'a, 'b>> {
    let mut plot = ChartBuilder::on(area)
        .margin_top(if title.is_empty() { 16 } else { 60 })
        .margin_right(40)
        .x_label_area_size(80)
        .y_label_area_size(left)
        .build_cartesian_2d(x.clone(), y.clone())?;
    let (width, height) = plot.plotting_area().dim_in_pixel();
    plot.configure_mesh()
        .x_labels((width as usize / 85).clamp(3, 12))
        .y_labels((height as usize / 45).clamp(3, 9))
        .x_desc(label(&x.title))
        .y_desc(label(&y.title))
        .label_style(("sans-serif", 29).into_font().color(&INK))
        .axis_style(MUTED.stroke_width(2))
        .bold_line_style(mesh.stroke_width(2))
        .set_all_tick_mark_size(8)
        .draw()?;
    if !title.is_empty() {
        let bold = ("sans-serif", 31, FontStyle::Bold).into_font();
        area.draw_text(&label(title), &TextStyle { font: bold, ..font() }, (left, 32))?;
    }
    Ok(plot)
}

/// A colour and a marker, so that colour alone never has to tell two series apart.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub(crate) colour: RGBColor,
    corners: u32,
    turn: f64,
}

impl Pen {
    /// The colours are those of Okabe and Ito, which colour-blind readers can tell apart.
    pub(crate) const ALL: [Self; 6] = [
        Self { colour: RGBColor(0x00, 0x72, 0xb2), corners: 12, turn: 0.0 },
        Self { colour: RGBColor(0xd5, 0x5e, 0x00), corners: 3, turn: 0.5 },
        Self { colour: RGBColor(0x00, 0x9e, 0x73), corners: 4, turn: 0.0 },
        Self { colour: RGBColor(0xcc, 0x79, 0xa7), corners: 3, turn: 0.0 },
        Self { colour: RGBColor(0xe6, 0x9f, 0x00), corners: 5, turn: 0.5 },
        Self { colour: RGBColor(0x56, 0xb4, 0xe9), corners: 3, turn: 0.25 },
    ];
    const BASELINE: Self = Self { colour: RGBColor(0x44, 0x48, 0x4e), corners: 4, turn: 0.125 };

    /// A pen for each name. `plain` is always grey, and too many others share one colour.
    pub(crate) fn each<'a>(names: impl Iterator<Item = &'a str> + Clone) -> Vec<Self> {
        let mut others: Vec<_> = Vec::new();
        for name in names.clone().filter(|name| !is_baseline(name)) {
            if !others.contains(&name) {
                others.push(name);
            }
        }
        let pen = |name| match others.iter().position(|&other| other == name) {
            None => Self::BASELINE,
            Some(index) => Self::ALL[if others.len() > Self::ALL.len() { 0 } else { index }],
        };
        names.map(pen).collect()
    }

    /// Its marker, around a point of the area that it is drawn on.
    pub(crate) fn marker(self, (x, y): (i32, i32)) -> Polygon<(i32, i32)> {
        let radius = 7.0 + 18.0 / f64::from(self.corners);
        let corner = |index| {
            let (sin, cos) =
                (TAU * (self.turn + f64::from(index) / f64::from(self.corners))).sin_cos();
            (x + (radius * sin).round() as i32, y + (radius * cos).round() as i32)
        };
        Polygon::new((0..self.corners).map(corner).collect::<Vec<_>>(), self.colour)
    }
}

pub(crate) fn is_baseline(name: &str) -> bool {
    name == MethodName::Plain.name()
}
