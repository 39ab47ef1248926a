//! Heat maps of potentials and of visits, with the demonstrations on top.

use demoshape_environments::Cell;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{Axis, Scale, extent};
use super::canvas::{Area, Drawn, Figure, INK, Pen, Plot, Raster, WIDTH, axes, font};
use super::plane::Plane;
use demoshape_experiments::text::count;
use demoshape_experiments::{Comparison, Experiment, Result};

const WALL: [u8; 3] = [0x30, 0x33, 0x38];
pub(crate) const EMPTY: [u8; 3] = [0xff; 3];
const LEFT: i32 = 120;
const BAR: i32 = 140;

/// A value for each cell of the plane. Those that are not finite are left blank.
struct Map {
    title: String,
    values: Vec<f64>,
    colours: Axis,
}

impl Plane<'_> {
    /// The potential of each method that has one, unless it is the same everywhere.
    pub fn potentials(&self, experiment: &Experiment, name: &str) -> Result<Option<Figure>> {
        let (mut maps, terrain) = (Vec::new(), self.terrain());
        for method in experiment.methods() {
            let Some(potential) = experiment.potential(method)? else { continue };
            let values = self.potential(&*potential)?;
            let open = values.iter().zip(&terrain).filter(|(_, cell)| **cell != Cell::Wall);
            if let Some(ends) = extent(open.map(|it| *it.0)).filter(|[low, high]| low < high) {
                let colours =
                    Axis::covering("potential of the best action", Scale::Linear, 0.0, ends);
                maps.push(Map { title: method.into(), values, colours });
            }
        }
        let caption = "Each method's potential Φ, for the action where it is highest.";
        Ok(self.figure(name, caption, &maps))
    }

    /// Where each method went on its first seed until it met the target, in `most` steps at most.
    pub fn visited(
        &self,
        comparison: &Comparison,
        name: &str,
        most: u64,
    ) -> Result<Option<Figure>> {
        let mut counts = Vec::new();
        for method in &comparison.summary.methods {
            let Some(run) = comparison.runs.iter().find(|run| run.method == method.name) else {
                continue;
            };
            if self.experiment.is_subject(&run.method) || run.training_steps == 0 {
                continue;
            }
            let steps = run.steps_to_target.unwrap_or(run.training_steps).min(most);
            counts.push((&method.name, steps, self.visits(run, steps)?));
        }
        let visited = counts.iter().flat_map(|it| &it.2).copied().filter(|&it| it > 0.0);
        let [least, most_visits] = extent(visited).unwrap_or([1.0; 2]);
        let map = |(method, steps, visits): (&String, u64, Vec<f64>)| Map {
            title: method.clone(),
            values: visits.into_iter().map(|it| if it > 0.0 { it } else { f64::NAN }).collect(),
            colours: Axis {
                title: format!("visits in {} steps", count(steps as f64)),
                scale: Scale::Log,
                range: least..most_visits.max(10.0 * least),
            },
        };
        let caption = format!(
            "Where each method went while it trained on the first seed, until it met the target \
             or for {} steps at most. White was never visited.",
            count(most as f64)
        );
        Ok(self.figure(name, &caption, &counts.into_iter().map(map).collect::<Vec<_>>()))
    }

    fn figure(&self, name: &str, caption: &str, maps: &[Map]) -> Option<Figure> {
        let columns = if matches!(maps.len(), 1 | 2 | 4) { 2 } else { 3 };
        let (rows, paths) =
            (maps.len().div_ceil(columns), self.paths(self.experiment.demonstrations()));
        let height = self.height(columns) + BAR;
        let mut caption = caption.to_owned();
        if !paths.is_empty() {
            caption += " Orange is the recording, or a sample if it is long.";
        }
        let draw = |root: &Area<'_>, rasters: &mut Vec<Raster>| {
            for (area, map) in root.split_evenly((rows, columns)).iter().zip(maps) {
                let (upper, lower) = area.split_vertically(height - BAR);
                let colour = |cell: usize| match map.values[cell] {
                    value if value.is_finite() => shade(map.colours.share(value)),
                    _ => EMPTY,
                };
                self.draw(&upper, rasters, &map.title, &colour, &paths, Pen::RECORDING)?;

                let blank =
                    Axis { title: String::new(), scale: Scale::Names(Vec::new()), range: 0.0..1.0 };
                let bar = lower.margin(0, 24, 0, 0);
                let bar = axes(&bar, "", [&map.colours, &blank], LEFT, TRANSPARENT)?;
                let shades: Vec<_> = (0..64).map(|step| shade(f64::from(step) / 63.0)).collect();
                rasters.push(raster(bar.plotting_area().get_pixel_range(), shades.len(), &shades));
            }
            Ok(())
        };
        (rows > 0).then(|| Figure::draw(name, &caption, rows as i32 * height, draw))
    }

    /// That of a panel, in a figure of this many columns.
    pub(crate) fn height(&self, columns: usize) -> i32 {
        let aspect = (self.y.cells as f64 / self.x.cells as f64).clamp(0.3, 1.5);
        (aspect * f64::from(WIDTH / columns as i32 - LEFT - 40)) as i32 + 140
    }

    /// Draws the terrain, with a `colour` for each open cell, and `paths` on it.
    pub(crate) fn draw<'a, 'b>(
        &self,
        area: &'a Area<'b>,
        rasters: &mut Vec<Raster>,
        title: &str,
        colour: &dyn Fn(usize) -> [u8; 3],
        paths: &[Vec<(f64, f64)>],
        pen: Pen,
    ) -> Drawn<Plot<'a, 'b>> {
        let (plot, terrain) =
            (axes(area, title, [&self.x.axis, &self.y.axis], LEFT, TRANSPARENT)?, self.terrain());
        let area = plot.plotting_area();
        let pixels = Vec::from_fn(terrain.len(), |cell| {
            if terrain[cell] == Cell::Wall { WALL } else { colour(cell) }
        });
        rasters.push(raster(area.get_pixel_range(), self.x.cells, &pixels));
        // A white edge keeps a path visible on every shade.
        for (colour, width) in [(WHITE, 6), (pen.colour, 3)] {
            for path in paths {
                match path[..] {
                    [point] => area.draw(&Circle::new(point, width + 1, colour.filled()))?,
                    _ => area.draw(&PathElement::new(path.clone(), colour.stroke_width(width)))?,
                }
            }
        }
        for (cell, kind) in terrain.iter().enumerate() {
            let letter = match kind {
                Cell::Start => "S",
                Cell::Goal => "G",
                Cell::Floor | Cell::Wall => continue,
            };
            let badge = EmptyElement::at(self.point(&self.centre(cell)))
                + Circle::new((0, 0), 17, WHITE.filled())
                + Circle::new((0, 0), 17, INK.stroke_width(2))
                + Text::new(letter, (0, 2), font().pos(Pos::new(HPos::Center, VPos::Center)));
            area.draw(&badge)?;
        }
        Ok(plot)
    }
}

/// Yellow to blue, and darker all the way, so that it reads the same without colour.
fn shade(share: f64) -> [u8; 3] {
    colorous::YELLOW_GREEN_BLUE.eval_continuous(0.12 + 0.66 * share).into_array()
}

/// An image of `pixels` that fills a rectangle. Few pixels are repeated, since viewers blur them.
fn raster(
    (across, down): (std::ops::Range<i32>, std::ops::Range<i32>),
    width: usize,
    pixels: &[[u8; 3]],
) -> Raster {
    let height = pixels.len() / width;
    let [wider, taller] =
        [(&across, width), (&down, height)].map(|(side, cells)| (side.len() / cells).max(1));
    let widen = |row: &[[u8; 3]]| row.iter().flat_map(|it| it.repeat(wider)).collect::<Vec<_>>();
    let bytes: Vec<u8> = pixels.chunks(width).flat_map(|row| widen(row).repeat(taller)).collect();

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, (width * wider) as u32, (height * taller) as u32);
    encoder.set_color(png::ColorType::Rgb);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(&bytes));
    written.expect("the image is whole, and a vector takes it");
    Raster {
        corner: (across.start, down.start),
        size: (across.len() as i32, down.len() as i32),
        png,
    }
}
