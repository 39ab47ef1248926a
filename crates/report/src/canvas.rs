//! What all figures share: the SVG around them, their type, their axes and their colours.

use std::f64::consts::TAU;

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Html, html};
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::Axis;
use demoshape_experiments::MethodName;

/// The library draws on whole units, so a figure has two to a pixel, which keeps its lines smooth.
pub(crate) const WIDTH: i32 = 1920;
pub(crate) const INK: RGBColor = RGBColor(0x22, 0x26, 0x2b);
pub(crate) const FAINT: RGBColor = RGBColor(0xe4, 0xe7, 0xeb);
pub(crate) const MUTED: RGBColor = RGBColor(0x6a, 0x72, 0x7c);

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
                (Html::from_already_escaped(drawing))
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
    font().font.box_size(text).map_or(0, |(width, _)| width as i32)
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
        .margin_left(12)
        .margin_right(28)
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
        area.draw_text(&label(title), &TextStyle { font: bold, ..font() }, (left + 12, 32))?;
    }
    Ok(plot)
}

/// What stands for something in a legend.
#[derive(Clone, Copy)]
pub(crate) enum Key {
    Line(Pen),
    /// The length of a dash and of a gap.
    Dashes([i32; 2]),
    Patch(RGBAColor),
}

/// Draws a legend down the right of `area`, and returns the rest of it.
pub(crate) fn legend<'a>(area: &Area<'a>, keys: &[(String, Key)]) -> Drawn<Area<'a>> {
    const SWATCH: i32 = 56;
    let width = keys.iter().map(|(text, _)| SWATCH + 60 + width_of(text)).max().unwrap_or(0);
    let (rest, side) = area.split_horizontally(WIDTH - width);
    let mut chart = ChartBuilder::on(&side).build_cartesian_2d(0..1, 0..1)?;
    for (text, key) in keys {
        let series = chart.draw_series(None::<Pixel<(i32, i32)>>)?.label(text);
        match *key {
            Key::Line(pen) => series.legend(move |at| {
                let line = PathElement::new([(0, 0), (SWATCH, 0)], pen.colour.stroke_width(4));
                EmptyElement::at(at) + line + pen.marker((SWATCH / 2, 0))
            }),
            Key::Dashes(dash) => {
                series.legend(move |(x, y)| dashes([(x, y), (x + SWATCH, y)], dash))
            }
            Key::Patch(colour) => series.legend(move |(x, y)| {
                Rectangle::new([(x, y - 12), (x + SWATCH, y + 12)], colour.filled())
            }),
        };
    }
    let mut legend = chart.configure_series_labels();
    legend.position(SeriesLabelPosition::UpperLeft).legend_area_size(SWATCH + 12);
    legend.label_font(font().font.color(&INK)).draw()?;
    Ok(rest)
}

type Ends = [(i32, i32); 2];

pub(crate) fn dashes(
    ends: Ends,
    [dash, gap]: [i32; 2],
) -> DashedPathElement<<Ends as IntoIterator>::IntoIter, i32> {
    DashedPathElement::new(ends, dash, gap, MUTED.stroke_width(3))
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
    pub(crate) const AGENT: Self = Self::ALL[0];
    pub(crate) const RECORDING: Self = Self::ALL[1];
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
