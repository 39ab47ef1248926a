//! The platformer's graphics: small grids of letters, each letter a colour.

use demoshape::environments::platformer::{Figure, Mode, Platformer, Side, Sprite, Tile};

use crate::play::Color;
use crate::play::picture::{DANGER, EARTH, GOAL, GRASS, NIGHT, PLAYER, STONE, WHITE};

/// The side of a tile, and the width of a figure, in pixels.
pub(super) const TILE: i32 = 4;

const SKY: Color = Color::Indexed(17);

type Art = &'static [&'static [u8; TILE as usize]];

fn color(letter: u8) -> Option<Color> {
    Some(match letter {
        b'p' => PLAYER,
        b'w' => WHITE,
        b'k' => NIGHT,
        b'y' => GOAL,
        b'r' => DANGER,
        b'g' => GRASS,
        b'e' => EARTH,
        b's' => STONE,
        b'd' => Color::Indexed(239),
        b'h' => Color::Indexed(23),
        b'b' => Color::Indexed(131),
        b'm' => Color::Indexed(95),
        b'o' => Color::Indexed(208),
        b'v' => Color::Indexed(213),
        b't' => Color::Indexed(103),
        b'u' => Color::Indexed(60),
        _ => return None,
    })
}

/// The colour of the level at a pixel, and whether it hides a plant or an item that is inside it.
pub(super) fn scenery(game: &Platformer, x: i32, y: i32) -> (Color, bool) {
    let (column, row) = (x / TILE, y / TILE);
    let tile = game.tile(column, row);
    let art: Art = match tile {
        Tile::Sky if column == Platformer::COLUMNS - 1 => &[b"wwkk", b"wwkk", b"kkww", b"kkww"],
        Tile::Sky => &[b"    "],
        Tile::Ground if game.tile(column, row - 1) == tile => &[b"eeee"],
        Tile::Ground => &[b"gggg", b"eege", b"eeee", b"eeee"],
        Tile::Hill => &[b"hhhh"],
        Tile::Platform => &[b"gggg", b"hhhh", b"hhhh", b"hhhh"],
        Tile::Pipe if game.tile(column - 1, row) == tile => &[b"tuuu"],
        Tile::Pipe => &[b"uttt"],
        Tile::Coin => &[b"    ", b" yy ", b" yy ", b"    "],
        Tile::Brick(_) => &[b"bbbm", b"bbbm", b"bbbm", b"mmmm"],
        Tile::Bonus(_) => &[b"yyyo", b"ywyo", b"yyyo", b"oooo"],
        Tile::Spent => &[b"sssd", b"sssd", b"sssd", b"dddd"],
    };
    let letter = art[(y % TILE) as usize % art.len()][(x % TILE) as usize];
    (color(letter).unwrap_or(SKY), matches!(tile, Tile::Pipe | Tile::Spent))
}

/// The colour of a sprite, so many pixels right of its middle and below its feet.
pub(super) fn figure(sprite: &Sprite, right: i32, down: i32) -> Option<Color> {
    let art: Art = match sprite.figure {
        Figure::Hero { .. } if sprite.height < Platformer::TILE => &[b"pppp", b"ppww", b"p  p"],
        Figure::Hero { .. } => &[b"pppp", b"ppww", b" pp ", b"pppp", b"pppp", b"p  p"],
        Figure::Walker => &[b" rr ", b"wrrw", b"rrrr"],
        Figure::Plant => &[b"v  v", b"vwwv", b" vv ", b" gg "],
        Figure::Mushroom => &[b"pppp", b" ww ", b" ww "],
        Figure::Flower => &[b" oo ", b"owwo", b" oo ", b" gg "],
        Figure::Fireball => &[b" oy ", b" yo "],
    };
    let mirrored = matches!(sprite.figure, Figure::Hero { facing: Side::Left, .. });
    let column = if mirrored { TILE / 2 - 1 - right } else { TILE / 2 + right };
    let letter = *art.get((art.len() as i32 - 1 + down) as usize)?.get(column as usize)?;
    color(match (letter, sprite.figure) {
        (b'p', Figure::Hero { immune: true, .. }) => b's',
        (b'w', Figure::Hero { mode: Mode::Fire, .. }) => b'o',
        _ => letter,
    })
}
