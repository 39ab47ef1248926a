//! Mazes by recursive division. Walls lie on odd lines and doors on even ones, so that no wall
//! blocks a door.

use std::ops::Range;

use demoshape_core::Rng;

use super::{Cell, Layout};

/// A room is left whole once neither side is longer than this.
const ROOM: usize = 5;
/// Many small mazes can be crossed without turning back, so the most winding of several is kept.
const CANDIDATES: usize = 8;

pub(super) fn generate(size: usize, rng: &mut Rng) -> Layout {
    let candidates = (0..CANDIDATES).map(|_| {
        let mut cells = vec![Cell::Floor; size * size];
        divide(&mut cells, [(0..size, size), (0..size, 1)], rng);
        Layout::square(size, cells)
    });
    candidates.max_by_key(Layout::route).expect("there are candidates")
}

/// Splits a room, given as each axis's range and stride, with a wall across its longer side.
fn divide(cells: &mut [Cell], mut room: [(Range<usize>, usize); 2], rng: &mut Rng) {
    let is_outermost = room[0].0.len() * room[1].0.len() == cells.len();
    if rng.chance(0.5) {
        room.reverse();
    }
    room.sort_by_key(|(range, _)| range.len());
    let [(along, along_stride), (across, across_stride)] = room;
    if across.len() <= ROOM || along.len() < 2 {
        return;
    }

    let wall = across.start + 1 + 2 * rng.below((across.len() - 1) / 2);
    let places = along.len().div_ceil(2);
    let door = rng.below(places);
    // A second door makes a loop, and with it a longer and a shorter way round.
    let has_loop = places > 2 && (is_outermost || rng.chance(0.4));
    let second = has_loop.then(|| (door + places / 2) % places);
    for (offset, place) in along.clone().enumerate() {
        if offset != 2 * door && Some(offset) != second.map(|door| 2 * door) {
            cells[wall * across_stride + place * along_stride] = Cell::Wall;
        }
    }
    for side in [across.start..wall, wall + 1..across.end] {
        divide(cells, [(along.clone(), along_stride), (side, across_stride)], rng);
    }
}
