//! The plot that two axes make.

use plotters::prelude::*;

use super::axis::Axis;
use super::canvas::{Area, Drawn, Label, MUTED, RULE, font, text_width};

/// The space around a plot, for labels.
pub struct Margins {
    pub left: i32,
    pub top: i32,
    pub right: i32,
}

/// Two axes, drawn with their grid and labels. It turns values into positions on its area.
pub struct Frame {
    coordinates: Cartesian2d<Axis, Axis>,
    origin: (i32, i32),
}

impl Frame {
    /// The height of the ticks and the caption below the plot.
    pub const BOTTOM: i32 = 44;

    pub fn draw(
        area: &Area,
        margins: &Margins,
        mut x: Axis,
        mut y: Axis,
        title: &str,
    ) -> Drawn<Self> {
        let (width, height) = area.dim_in_pixel();
        let (width, height) = (width as i32, height as i32);
        let length = width - margins.left - margins.right;
        x.thin(length, text_width);
        y.thin(height - margins.top - Self::BOTTOM, |_| 14);
        let caption = Label::new(&x.caption(title)).muted().centred().within(width);
        let half = caption.width() / 2;
        caption.draw(area, ((margins.left + length / 2).clamp(half, width - half), height - 10))?;

        let mut chart = ChartBuilder::on(area)
            .margin_top(margins.top)
            .margin_right(margins.right)
            .x_label_area_size(Self::BOTTOM)
            .y_label_area_size(margins.left)
            .build_cartesian_2d(x, y)?;
        (chart.configure_mesh().bold_line_style(RULE).axis_style(RULE))
            .set_all_tick_mark_size(3)
            .label_style(font(&MUTED))
            .draw()?;
        Ok(Self { coordinates: chart.as_coord_spec().clone(), origin: area.get_base_pixel() })
    }

    pub fn at(&self, x: f64, y: f64) -> (i32, i32) {
        let (x, y) = self.coordinates.translate(&(x, y));
        (x - self.origin.0, y - self.origin.1)
    }
}
