//! The recording beside the agent's play: as paths, and one dimension at a time.

use demoshape_core::Demonstrations;
use plotters::prelude::*;

use super::bins::Bins;
use super::play::Visit;
use crate::axis::{Axis, Scale};
use crate::canvas::{FAINT, Figure, INK, Key, Pen, axes, label, legend};
use crate::maps::EMPTY;
use crate::plane::Plane;

const MOST_CROSSES: usize = 150;

/// The recording, or an agent's play.
pub(super) struct Player<'a> {
    pub(super) name: &'a str,
    pub(super) is_recording: bool,
    pub(super) play: &'a Demonstrations,
    pub(super) visits: &'a [Visit<'a>],
}

impl Player<'_> {
    fn changed(&self) -> impl Iterator<Item = &Visit<'_>> + Clone {
        self.visits.iter().filter(|visit| visit.instead.is_some())
    }

    /// The percentage of all its visits that those `among` them put in each bin.
    pub(super) fn shares<'a>(
        &self,
        bins: &Bins<'_>,
        among: impl IntoIterator<Item = &'a Visit<'a>>,
    ) -> Vec<f64> {
        bins.tally(among).iter().map(|count| 100.0 * count / self.visits.len() as f64).collect()
    }
}

pub(super) fn paths(plane: &Plane<'_>, players: &[Player<'_>]) -> Figure {
    let mut caption = "A few episodes, or a sample of their states.".to_owned();
    if players.iter().any(|player| player.changed().next().is_some()) {
        caption +=
            " Crosses mark recorded states in which the agent overrules the recorded action.";
    }
    Figure::draw("paths", &caption, plane.height(2), |root, rasters| {
        for (area, player) in root.split_evenly((1, 2)).iter().zip(players) {
            let pen = if player.is_recording { Pen::RECORDING } else { Pen::AGENT };
            let mut plot = plane.draw(
                area,
                rasters,
                player.name,
                &|_| EMPTY,
                &plane.paths(player.play),
                pen,
            )?;
            let gap = player.changed().count().div_ceil(MOST_CROSSES).max(1);
            let cross =
                |visit: &Visit<'_>| Cross::new(plane.point(visit.state), 6, INK.stroke_width(2));
            plot.draw_series(player.changed().step_by(gap).map(cross))?;
        }
        Ok(())
    })
}

/// A histogram of each of the `dimensions`: bars for the recording, and a line for the agent.
pub(super) fn spread(dimensions: &[Bins<'_>], players: &[Player<'_>], caption: &str) -> Figure {
    let [pale, dark] = [0.35, 1.0].map(|opacity| Pen::RECORDING.colour.mix(opacity));
    let mut keys = Vec::new();
    for player in players {
        let key = if player.is_recording { Key::Patch(pale) } else { Key::Line(Pen::AGENT) };
        keys.push((label(player.name), key));
        keys.extend(
            player.changed().next().map(|_| ("of which overruled".into(), Key::Patch(dark))),
        );
    }
    let columns = dimensions.len().min(2);
    let rows = dimensions.len().div_ceil(columns);
    Figure::draw("states", caption, 380 * rows as i32, |root, _| {
        for (area, bins) in
            legend(root, &keys)?.split_evenly((rows, columns)).iter().zip(dimensions)
        {
            let all = players.iter().flat_map(|player| player.shares(bins, player.visits));
            let y = Axis::covering(
                "% of states",
                Scale::Linear,
                0.0,
                [0.0, 1.05 * all.fold(0.0, f64::max)],
            );
            let mut plot = axes(area, "", [&bins.axis(), &y], 110, FAINT.into())?;
            let tops = |shares: Vec<f64>| {
                (0..)
                    .zip(shares)
                    .map(|(bin, share)| [bin, bin + 1].map(|it| (bins.edge(it), share)))
            };
            for player in players {
                let shares = player.shares(bins, player.visits);
                if !player.is_recording {
                    let outline: Vec<_> = tops(shares).flatten().collect();
                    plot.draw_series([PathElement::new(
                        outline,
                        Pen::AGENT.colour.stroke_width(4),
                    )])?;
                    continue;
                }
                for (shares, colour) in
                    [(shares, pale), (player.shares(bins, player.changed()), dark)]
                {
                    let bars = tops(shares).filter(|[(_, share), _]| *share > 0.0);
                    plot.draw_series(bars.map(|[(left, _), top]| {
                        Rectangle::new([(left, 0.0), top], colour.filled())
                    }))?;
                }
            }
        }
        Ok(())
    })
}
