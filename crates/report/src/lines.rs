//! Line charts with interval bands.

use plotters::prelude::*;

use super::axis::{Axis, Scale};
use super::canvas::{
    Area, Drawn, FAINT, Figure, Key, Pen, axes, dashes, is_baseline, label, legend,
};

/// The length of a dash and of a gap, for each level in turn.
const DASHES: [[i32; 2]; 3] = [[24, 10], [4, 8], [10, 14]];

/// An average with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The best guess.
    pub value: f64,
    /// Its 95% interval.
    pub interval: [f64; 2],
}

/// One line of a chart.
pub struct Line {
    /// What the legend calls it.
    pub name: String,
    /// Its estimates, from left to right.
    pub points: Vec<(f64, Estimate)>,
}

/// A chart of lines with their bands.
pub struct Lines {
    /// What runs across.
    pub x_title: String,
    /// The horizontal axis.
    pub x_scale: Scale,
    /// What runs upwards.
    pub y_title: String,
    /// The lines.
    pub lines: Vec<Line>,
    /// Heights to mark across the chart, each with its text for the legend.
    pub levels: Vec<(String, f64)>,
}

impl Lines {
    /// One chart or, with more lines than colours, a panel for each line beside `plain`.
    pub fn figure(&self, name: &str, caption: &str) -> Figure {
        let pens = Pen::each(self.lines.iter().map(|line| line.name.as_str()));
        let all: Vec<_> = self.lines.iter().zip(pens).collect();
        let (baseline, others): (Vec<_>, Vec<_>) =
            all.iter().copied().partition(|(line, _)| is_baseline(&line.name));
        let is_crowded = others.len() > Pen::ALL.len();
        let (panels, keyed, columns, panel_height): (Vec<_>, _, _, _) = if is_crowded {
            let panels = others.iter().map(|&own| (&*own.0.name, [&baseline[..], &[own]].concat()));
            (panels.collect(), &baseline, 3, 430)
        } else {
            (vec![("", all.iter().copied().rev().collect())], &all, 1, 760)
        };

        let points = || self.lines.iter().flat_map(|line| &line.points);
        let x = Axis::covering(&self.x_title, self.x_scale.clone(), 0.0, points().map(|it| it.0));
        let heights = points().flat_map(|(_, it)| [it.value, it.interval[0], it.interval[1]]);
        let heights = heights.chain(self.levels.iter().map(|level| level.1));
        let y = Axis::covering(&self.y_title, Scale::Linear, 0.05, heights);

        let keys = keyed.iter().map(|&(line, pen)| (label(&line.name), Key::Line(pen)));
        let levels = self.levels.iter().zip(DASHES);
        let keys: Vec<_> =
            keys.chain(levels.map(|(it, dash)| (it.0.clone(), Key::Dashes(dash)))).collect();
        let rows = panels.len().div_ceil(columns);

        Figure::draw(name, caption, rows as i32 * panel_height, |root, _| {
            let areas = legend(root, &keys)?.split_evenly((rows, columns));
            for (area, (title, lines)) in areas.iter().zip(&panels) {
                self.draw_panel(root, area, title, [&x, &y], lines)?;
            }
            Ok(())
        })
    }

    fn draw_panel(
        &self,
        root: &Area<'_>,
        area: &Area<'_>,
        title: &str,
        [x, y]: [&Axis; 2],
        lines: &[(&Line, Pen)],
    ) -> Drawn {
        let plot = axes(area, title, [x, y], 130, FAINT.into())?;
        let trace = |line: &Line, height: fn(&Estimate) -> f64| -> Vec<_> {
            line.points.iter().map(|(x, it)| plot.backend_coord(&(*x, height(it)))).collect()
        };
        for (line, pen) in lines {
            let mut band = trace(line, |it| it.interval[0]);
            band.extend(trace(line, |it| it.interval[1]).iter().rev());
            root.draw(&Polygon::new(band, pen.colour.mix(0.16)))?;
        }
        for (&(_, level), dash) in self.levels.iter().zip(DASHES) {
            root.draw(&dashes(
                [x.range.start, x.range.end].map(|x| plot.backend_coord(&(x, level))),
                dash,
            ))?;
        }
        for (index, (line, pen)) in lines.iter().enumerate() {
            let path = trace(line, |it| it.value);
            // Markers are staggered, so that lines which coincide can all be seen.
            let gap = (path.len() / 6).max(1);
            for &point in path.iter().skip(index * gap / lines.len()).step_by(gap) {
                root.draw(&pen.marker(point))?;
            }
            root.draw(&PathElement::new(path, pen.colour.stroke_width(4)))?;
        }
        Ok(())
    }
}
