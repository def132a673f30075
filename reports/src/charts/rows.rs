//! A row for each contender, with its figures printed on the right.
//!
//! One figure on a linear axis is a bar. A bar's length means nothing on a logarithmic axis, so
//! there, and for several figures, each is a marker.

use plotters::prelude::*;

use super::Colour;
use super::axis::Axis;
use super::canvas::{Area, Drawn, INK, Label, RULE, line, marker};
use super::frame::{Frame, Margins};
use crate::Estimate;
use crate::units::Unit;

const ROW: i32 = 19;
const GAP: i32 = 12;
const LONGEST_NAME: i32 = 140;

pub struct Rows {
    /// What the axis measures.
    pub title: String,
    pub unit: Unit,
    /// The names of each row's figures, at most [`Self::MAX_COLUMNS`].
    pub columns: Vec<String>,
    pub groups: Vec<RowGroup>,
}

pub struct RowGroup {
    pub title: &'static str,
    pub rows: Vec<Row>,
}

pub struct Row {
    pub name: String,
    pub colour: Colour,
    pub bold: bool,
    /// One for each column.
    pub figures: Vec<Option<Estimate>>,
}

impl Rows {
    pub const MAX_COLUMNS: usize = 3;

    pub(super) fn height(&self) -> i32 {
        self.top() + self.lines() * ROW + Frame::BOTTOM
    }

    /// Several columns need room for their markers.
    fn top(&self) -> i32 {
        if self.columns.len() > 1 { 14 } else { 4 }
    }

    fn lines(&self) -> i32 {
        self.groups.iter().map(|group| 1 + group.rows.len() as i32).sum()
    }

    fn rows(&self) -> impl Iterator<Item = &Row> {
        self.groups.iter().flat_map(|group| &group.rows)
    }

    fn figure(&self, row: &Row, column: usize) -> Label {
        let text = row.figures[column].map_or("–".to_owned(), |it| self.unit.show(it.value));
        Label::new(&text).bold_if(row.bold).right()
    }

    fn column_width(&self, column: usize) -> i32 {
        let heading = match self.columns.len() {
            1 => 0,
            _ => Label::new(&self.columns[column]).width(),
        };
        self.rows().map(|row| self.figure(row, column).width()).fold(heading, i32::max).min(90) + 8
    }

    pub(super) fn draw(&self, area: &Area) -> Drawn {
        let name = |row: &Row| Label::new(&row.name).bold_if(row.bold).right().within(LONGEST_NAME);
        let titles = self.groups.iter().map(|group| Label::new(group.title).width());
        let left = self.rows().map(|row| name(row).width()).chain(titles).max().unwrap_or(0) + GAP;
        let widths: Vec<_> = (0..self.columns.len()).map(|it| self.column_width(it)).collect();
        let margins =
            Margins { left, top: self.top(), right: widths.iter().sum::<i32>().max(20) + 4 };
        let column_end = |column: usize| {
            area.dim_in_pixel().0 as i32 - 1 - widths[column + 1..].iter().sum::<i32>()
        };

        let values: Vec<_> =
            self.rows().flat_map(|row| &row.figures).flatten().map(|it| it.value).collect();
        let axis = Axis::fitting(&values, self.unit);
        let logarithmic = axis.is_logarithmic();
        let frame = Frame::draw(area, &margins, axis, Axis::blank(1.0), &self.title)?;
        let mut heights = (0..).map(|line| margins.top + line * ROW + ROW / 2);

        if self.columns.len() > 1 {
            for (column, title) in self.columns.iter().enumerate() {
                let title = Label::new(title).muted().right().within(widths[column]);
                let (x, y) = (column_end(column), margins.top + ROW / 2);
                title.draw(area, (x, y))?;
                marker(area, column, (x - 7, y - 14), INK)?;
            }
        }
        for group in &self.groups {
            let y = heights.next().unwrap_or_default();
            Label::new(group.title).muted().draw(area, (1, y))?;
            line(
                area,
                (Label::new(group.title).width() + 6, y),
                (frame.at(f64::MAX, 0.0).0, y),
                RULE,
            )?;
            for (row, y) in group.rows.iter().zip(&mut heights) {
                name(row).draw(area, (left - GAP + 4, y))?;
                for (column, width) in widths.iter().enumerate() {
                    self.figure(row, column).within(*width).draw(area, (column_end(column), y))?;
                }
                row.draw_figures(area, |value| (frame.at(value, 0.0).0, y), logarithmic)?;
            }
        }
        Ok(())
    }
}

impl Row {
    fn draw_figures(
        &self,
        area: &Area,
        at: impl Fn(f64) -> (i32, i32),
        logarithmic: bool,
    ) -> Drawn {
        let bars = self.figures.len() == 1 && !logarithmic;
        let colour = self.colour.0;
        let furthest = self.figures.iter().flatten().map(|it| it.value).fold(0.0, f64::max);
        let ((start, y), (end, _)) = (at(0.0), at(furthest));
        if bars {
            area.draw(&Rectangle::new([(start, y - 6), (end, y + 6)], colour.filled()))?;
        } else {
            line(area, (start, y), (end, y), colour.mix(0.3))?;
        }
        for (column, figure) in self.figures.iter().enumerate().rev() {
            // A logarithmic axis has no place for zero.
            let Some(figure) = figure.filter(|it| it.value > 0.0 || !logarithmic) else { continue };
            // Each column's interval gets a line of its own.
            let y = y + 2 * (2 * column as i32 + 1 - self.figures.len() as i32);
            let (low, high) = ((at(figure.low).0, y), (at(figure.high).0, y));
            if high.0 - low.0 > 2 {
                line(area, low, high, if bars { INK } else { colour })?;
            }
            if !bars {
                marker(area, column, (at(figure.value).0, y), colour)?;
            }
        }
        Ok(())
    }
}
