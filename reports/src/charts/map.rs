//! The winner over two parameters, as a grid of tiles.

use std::mem::swap;

use plotters::prelude::*;

use super::Colour;
use super::canvas::{Area, Drawn, Label};
use crate::units::{Unit, times};

const TILE_HEIGHT: i32 = 42;
const LEFT: i32 = 46;
const TOP: i32 = 22;
const BOTTOM: i32 = 42;

/// A win by this factor gets the full colour.
const STRONGEST: f64 = 4.0;

/// More columns than this cut names short, so a wider map is turned if that makes it narrower.
const MAX_COLUMNS: usize = 6;

/// The most tiles along either side.
const MAX_SIDE: usize = 16;

pub struct Map {
    x: Side,
    y: Side,
    tiles: Vec<Tile>,
}

pub struct Side {
    pub title: String,
    /// Rising.
    pub values: Vec<u64>,
}

pub struct Tile {
    pub x: u64,
    pub y: u64,
    /// The winner's name, or why there is none.
    pub label: String,
    /// The winner's ratio.
    pub ratio: Option<f64>,
    pub colour: Colour,
}

impl Map {
    /// Turns the map on its side if it is too wide. `None` without tiles, or with too many.
    pub fn new(mut x: Side, mut y: Side, mut tiles: Vec<Tile>) -> Option<Self> {
        if x.values.len() > MAX_COLUMNS.max(y.values.len()) {
            swap(&mut x, &mut y);
            tiles.iter_mut().for_each(|tile| swap(&mut tile.x, &mut tile.y));
        }
        let fits = x.values.len().max(y.values.len()) <= MAX_SIDE;
        (fits && !tiles.is_empty()).then_some(Self { x, y, tiles })
    }

    pub(super) fn height(&self) -> i32 {
        TOP + TILE_HEIGHT * self.y.values.len() as i32 + BOTTOM
    }

    pub(super) fn draw(&self, area: &Area) -> Drawn {
        let room = area.dim_in_pixel().0 as i32 - LEFT;
        let width = room / self.x.values.len() as i32;
        let bottom = self.height() - BOTTOM;
        let index = |values: &[u64], value| values.partition_point(|other| *other < value) as i32;
        let centre_x = |x| LEFT + index(&self.x.values, x) * width + width / 2;
        let centre_y = |y| bottom - index(&self.y.values, y) * TILE_HEIGHT - TILE_HEIGHT / 2;
        let tick = |value: u64| Label::new(&Unit::Count.tick(value as f64)).muted();

        Label::new(&self.y.title).muted().draw(area, (1, 9))?;
        Label::new(&self.x.title).muted().centred().draw(area, (LEFT + room / 2, bottom + 32))?;
        for &x in &self.x.values {
            tick(x).centred().within(width).draw(area, (centre_x(x), bottom + 12))?;
        }
        for &y in &self.y.values {
            tick(y).right().within(LEFT - 6).draw(area, (LEFT - 6, centre_y(y)))?;
        }
        for tile in &self.tiles {
            let (x, y) = (centre_x(tile.x), centre_y(tile.y));
            let (dx, dy) = (width / 2 - 1, TILE_HEIGHT / 2 - 1);
            let strength = tile.ratio.map_or(0.0, |ratio| ratio.log(STRONGEST).min(1.0));
            let fill = tile.colour.0.mix((25.0 + 40.0 * strength).round() / 100.0).filled();
            area.draw(&Rectangle::new([(x - dx, y - dy), (x + dx, y + dy)], fill))?;
            match tile.ratio {
                Some(ratio) => {
                    Label::new(&tile.label).centred().within(width).draw(area, (x, y - 8))?;
                    Label::new(&times(ratio))
                        .bold()
                        .centred()
                        .within(width)
                        .draw(area, (x, y + 8))?;
                }
                None => Label::new(&tile.label).centred().within(width).draw(area, (x, y))?,
            }
        }
        Ok(())
    }
}
