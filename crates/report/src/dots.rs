//! Dot plots: a row for each method, with its average and interval on each measure.

use plotters::prelude::*;

use super::axis::{Axis, Scale};
use super::canvas::{FAINT, Figure, MUTED, Pen, WIDTH, axes, font, label, width_of};
use super::lines::Estimate;

/// One panel of a dot plot.
pub struct Measure {
    /// Its title.
    pub title: String,
    /// Its axis.
    pub scale: Scale,
    /// For each row, its estimate and whether that is only a lower bound.
    pub estimates: Vec<(Estimate, bool)>,
}

/// Each of `rows` is the name of a group, which may be empty, and of a method.
pub fn dots(name: &str, caption: &str, rows: &[[&str; 2]], measures: &[Measure]) -> Figure {
    let pens = Pen::each(rows.iter().map(|[_, method]| *method));
    let names: Vec<_> = rows.iter().map(|[_, method]| label(method)).collect();
    let widest =
        |part: usize| rows.iter().map(|row| width_of(&label(row[part]))).max().unwrap_or(0);
    let left = widest(0) + widest(1) + 60;
    let side = |names| Axis {
        title: String::new(),
        scale: Scale::Names(names),
        range: rows.len() as f64 - 0.4..-0.6,
    };

    Figure::draw(name, caption, 120 + 46 * rows.len() as i32, |root, _| {
        let width = (WIDTH - left) / measures.len() as i32;
        let edges: Vec<_> = (1..measures.len() as i32).map(|index| left + index * width).collect();
        let areas = root.split_by_breakpoints(edges, [0; 0]);
        for (index, (area, measure)) in areas.iter().zip(measures).enumerate() {
            let ends = measure.estimates.iter().flat_map(|(it, _)| it.interval);
            let x = Axis::covering(&measure.title, measure.scale.clone(), 0.1, ends);
            let (y, left) = match index {
                0 => (side(names.clone()), left),
                _ => (side(vec![String::new(); rows.len()]), 10),
            };
            let plot = axes(area, "", [&x, &y], left, FAINT.into())?;
            for (row, (&(estimate, is_bound), pen)) in
                measure.estimates.iter().zip(&pens).enumerate()
            {
                let place = |value| plot.backend_coord(&(value, row as f64));
                let (x, y) = place(estimate.value);
                root.draw(&PathElement::new(
                    estimate.interval.map(place),
                    pen.colour.stroke_width(5),
                ))?;
                root.draw(&pen.marker((x, y)))?;
                if is_bound {
                    let arrow =
                        [(x + 14, y), (x + 38, y), (x + 29, y - 8), (x + 38, y), (x + 29, y + 8)];
                    root.draw(&PathElement::new(arrow, pen.colour.stroke_width(3)))?;
                }
                let group = rows[row][0];
                if index == 0 && !group.is_empty() && (row == 0 || rows[row - 1][0] != group) {
                    root.draw_text(&label(group), &font().color(&MUTED), (8, y))?;
                    root.draw(&PathElement::new([(0, y - 23), (WIDTH - 40, y - 23)], MUTED))?;
                }
            }
        }
        Ok(())
    })
}
