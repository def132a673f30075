//! Time against a parameter: a line for each contender, under a strip that shows who wins where.

use std::ops::Range;

use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::Colour;
use super::axis::Axis;
use super::canvas::{Area, Drawn, INK, Label, line, marker};
use super::frame::{Frame, Margins};
use crate::Estimate;
use crate::units::Unit;

const LABEL_HEIGHT: i32 = 16;
const LONGEST_NAME: i32 = 120;
const STRIP: Range<i32> = 22..42;

pub struct Lines {
    pub x_title: String,
    pub y_title: String,
    /// The parameter's values, rising.
    pub settings: Vec<u64>,
    /// At most [`Self::MAX_SERIES`], none of them empty.
    pub series: Vec<Series>,
    pub spans: Vec<Span>,
    /// The settings that bound the range of each crossover.
    pub crossover_bounds: Vec<u64>,
}

pub struct Series {
    pub name: String,
    pub colour: Colour,
    pub bold: bool,
    pub points: Vec<(u64, Estimate)>,
}

/// A range of the parameter with one outcome.
pub struct Span {
    pub from: u64,
    pub to: u64,
    pub label: String,
    pub colour: Colour,
}

impl Lines {
    pub const MAX_SERIES: usize = 10;
    pub(super) const HEIGHT: i32 = 310;

    pub(super) fn draw(&self, area: &Area) -> Drawn {
        let name =
            |series: &Series| Label::new(&series.name).bold_if(series.bold).within(LONGEST_NAME);
        let names = self.series.iter().map(|series| name(series).width()).max().unwrap_or(0);
        let top = if self.spans.is_empty() { STRIP.start + 8 } else { STRIP.end + 8 };
        let margins = Margins { left: 56, top, right: names + 24 };
        let times: Vec<_> =
            self.series.iter().flat_map(|it| &it.points).map(|(_, it)| it.value).collect();
        let y = Axis::fitting(&times, Unit::Nanoseconds);
        Label::new(&y.caption(&self.y_title)).muted().draw(area, (1, 9))?;
        let frame = Frame::draw(area, &margins, Axis::settings(&self.settings), y, &self.x_title)?;
        let (right, bottom) =
            (area.dim_in_pixel().0 as i32 - margins.right, Self::HEIGHT - Frame::BOTTOM);
        self.draw_strip(area, &frame, margins.left..right, bottom)?;

        let mut ends = Vec::new();
        for (index, series) in self.series.iter().enumerate().rev() {
            let colour = series.colour.0;
            let path: Vec<_> =
                series.points.iter().map(|(x, y)| frame.at(*x as f64, y.value)).collect();
            area.draw(&PathElement::new(
                path.clone(),
                colour.stroke_width(if series.bold { 2 } else { 1 }),
            ))?;
            for ((x, time), point) in series.points.iter().zip(&path) {
                let [low, high] = [time.low, time.high].map(|y| frame.at(*x as f64, y));
                // A shorter interval is hidden behind its marker.
                if low.1 - high.1 > 8 {
                    line(area, low, high, colour.mix(0.6))?;
                }
                match series.bold {
                    true => marker(area, index, *point, colour)?,
                    false => area.draw(&Circle::new(*point, 2, colour.filled()))?,
                }
            }
            ends.extend(path.last().map(|end| (end.1, index)));
        }

        ends.sort_unstable();
        let heights = spread(ends.iter().map(|(y, _)| *y).collect(), bottom - 6);
        for ((_, index), y) in ends.into_iter().zip(heights) {
            let series = &self.series[index];
            match series.bold {
                true => marker(area, index, (right + 11, y), series.colour.0)?,
                false => {
                    line(area, (right + 6, y), (right + 16, y), series.colour.0.stroke_width(2))?
                }
            }
            name(series).draw(area, (right + 21, y))?;
        }
        Ok(())
    }

    /// Neighbouring spans meet halfway between their points, since the truth lies somewhere there.
    fn draw_strip(&self, area: &Area, frame: &Frame, plot: Range<i32>, bottom: i32) -> Drawn {
        let x = |setting: u64| frame.at(setting as f64, 0.0).0;
        let border_before = |index: usize| match (index.checked_sub(1), self.settings.get(index)) {
            (None, _) => plot.start,
            (_, None) => plot.end,
            (Some(previous), Some(setting)) => x(self.settings[previous]).midpoint(x(*setting)),
        };
        let middle = STRIP.start.midpoint(STRIP.end);
        for span in &self.spans {
            let from = border_before(self.settings.partition_point(|it| *it < span.from));
            let to = border_before(self.settings.partition_point(|it| *it <= span.to));
            area.draw(&Rectangle::new(
                [(from, STRIP.start), (to - 1, STRIP.end)],
                span.colour.0.mix(0.35).filled(),
            ))?;
            let label = Label::new(&span.label).centred();
            if label.width() + 2 <= to - from {
                label.draw(area, (from.midpoint(to), middle))?;
            }
        }
        for bound in self.crossover_bounds.iter().map(|&setting| x(setting)) {
            area.draw(&DashedPathElement::new([(bound, STRIP.end), (bound, bottom)], 5, 4, INK))?;
        }
        if self.spans.is_empty() {
            return Ok(());
        }
        Label::new("faster").muted().right().draw(area, (plot.start - 6, middle))
    }
}

/// Moves rising positions apart until labels fit between them, without passing `last`.
fn spread(mut positions: Vec<i32>, last: i32) -> Vec<i32> {
    for index in 1..positions.len() {
        positions[index] = positions[index].max(positions[index - 1] + LABEL_HEIGHT);
    }
    let mut limit = last;
    for position in positions.iter_mut().rev() {
        *position = limit.min(*position);
        limit = *position - LABEL_HEIGHT;
    }
    positions
}
