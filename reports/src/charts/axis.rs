//! Linear and logarithmic axes, with ticks that do not crowd.
//!
//! plotters' own logarithmic axis hangs on some ranges, has no labels on others and has no place
//! for zero, so this is a coordinate of our own for its charts.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, ValueFormatter};
use plotters::prelude::*;

use crate::units::Unit;

/// Values that span more than this factor get a logarithmic axis.
const LINEAR_SPAN: f64 = 20.0;

#[derive(Clone)]
pub struct Axis {
    /// For a logarithmic axis, the value that stands in for zero.
    floor: Option<f64>,
    range: Range<f64>,
    ticks: Vec<f64>,
    unit: Unit,
}

impl Axis {
    /// An axis for `values`, logarithmic if they span a wide range.
    pub fn fitting(values: &[f64], unit: Unit) -> Self {
        let (least, most) = extremes(values.iter().copied());
        if most > least * LINEAR_SPAN {
            Self::logarithmic(least, most, unit)
        } else {
            Self::linear(most, unit)
        }
    }

    /// From zero to a round number above `most`.
    fn linear(most: f64, unit: Unit) -> Self {
        let most = most.max(1.0) * 1.04;
        let decade = 10f64.powf((most / 5.0).log10().floor());
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|step| step * decade);
        let step = steps.find(|step| most / step <= 5.0).unwrap_or(10.0 * decade);
        let ticks: Vec<_> =
            (0..=(most / step).ceil() as u32).map(|n| f64::from(n) * step).collect();
        Self { floor: None, range: 0.0..ticks[ticks.len() - 1], ticks, unit }
    }

    /// With ticks at powers of ten, and at three times those if they would be few.
    fn logarithmic(least: f64, most: f64, unit: Unit) -> Self {
        let (least, to) = (least.max(most * 1e-12) / 1.05, most * 1.5);
        let multiples: &[f64] = if to / least < 500.0 { &[1.0, 3.0] } else { &[1.0] };
        let mut ticks: Vec<_> = (least.log10().floor() as i32..=to.log10().floor() as i32)
            .flat_map(|power| multiples.iter().map(move |multiple| multiple * 10f64.powi(power)))
            .filter(|tick| *tick <= to)
            .collect();
        ticks.drain(..ticks.partition_point(|tick| *tick <= least).saturating_sub(1));
        let from = ticks.first().copied().unwrap_or(least);
        Self { floor: Some(from), range: from..to, ticks, unit }
    }

    /// A logarithmic axis with a tick at each of the rising `settings`. Zero stands one average
    /// step before the first positive one.
    pub fn settings(settings: &[u64]) -> Self {
        let ticks: Vec<_> = settings.iter().map(|setting| *setting as f64).collect();
        let (least, most) = extremes(ticks.iter().copied());
        let step = (most / least).powf(1.0 / (ticks.len() as f64 - 2.0).max(1.0)).max(2.0);
        let floor = if settings.contains(&0) { least / step } else { least };
        let margin = (most / floor).powf(0.05).max(1.01);
        Self { floor: Some(floor), range: floor / margin..most * margin, ticks, unit: Unit::Count }
    }

    /// From 0 to `end`, without ticks.
    pub fn blank(end: f64) -> Self {
        Self { floor: None, range: 0.0..end, ticks: Vec::new(), unit: Unit::Count }
    }

    pub fn is_logarithmic(&self) -> bool {
        self.floor.is_some()
    }

    /// `title`, which says so if the scale is logarithmic.
    pub fn caption(&self, title: &str) -> String {
        if self.is_logarithmic() { format!("{title} (log scale)") } else { title.to_owned() }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    fn fraction(&self, value: f64) -> f64 {
        let Range { start, end } = self.range;
        let fraction = match self.floor {
            Some(floor) => (value.max(floor) / start).ln() / (end / start).ln(),
            None => (value - start) / (end - start),
        };
        fraction.clamp(0.0, 1.0)
    }

    /// Keeps every nth tick, for the least n at which labels of that `extent` do not touch.
    pub fn thin(&mut self, length: i32, extent: impl Fn(&str) -> i32) {
        let apart = |pair: &[f64]| {
            let needed =
                pair.iter().map(|tick| extent(&self.format_ext(tick))).sum::<i32>() / 2 + 6;
            (self.fraction(pair[1]) - self.fraction(pair[0])) * f64::from(length)
                >= f64::from(needed)
        };
        let mut choices =
            (1..=self.ticks.len()).map(|n| Vec::from_iter(self.ticks.iter().copied().step_by(n)));
        self.ticks = choices.find(|ticks| ticks.windows(2).all(apart)).unwrap_or_default();
    }
}

/// The least positive value and the greatest, or ones if none is positive.
fn extremes(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let positive = values.filter(|value| *value > 1e-9).map(|value| (value, value));
    positive.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or((1.0, 1.0))
}

impl Ranged for Axis {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, (from, to): (i32, i32)) -> i32 {
        from + (self.fraction(*value) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        if hint.weight().allow_light_points() { Vec::new() } else { self.ticks.clone() }
    }

    fn range(&self) -> Range<f64> {
        self.range.clone()
    }
}

impl ValueFormatter<f64> for Axis {
    fn format_ext(&self, value: &f64) -> String {
        if *value == 0.0 { "0".to_owned() } else { self.unit.tick(*value) }
    }
}
