//! Numbers as people read them: three significant digits, and a unit that suits the size.

use crate::{Estimate, Metric};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Nanoseconds,
    Bytes,
    Count,
}

impl Unit {
    pub fn of(metric: &Metric) -> Self {
        match metric.name().rsplit('_').next() {
            Some("ns") => Self::Nanoseconds,
            Some("bytes") => Self::Bytes,
            _ => Self::Count,
        }
    }

    /// Differences up to this are ties. Code alignment alone moves a time this much between
    /// builds, and set-up spread over many operations moves the others.
    pub fn smallest_difference(self) -> f64 {
        match self {
            Self::Nanoseconds => 0.6,
            Self::Bytes => 4.0,
            Self::Count => 0.1,
        }
    }

    /// `2.41 ns`, `4,617 B`, `1,000,000`.
    pub fn show(self, value: f64) -> String {
        let (scale, symbol) = self.scale(value);
        format!("{}{symbol}", self.digits(value / scale))
    }

    /// The interval in the unit of its value, or nothing if it has no width to show.
    pub fn interval(self, estimate: Estimate) -> String {
        let (scale, _) = self.scale(estimate.value);
        range(self.digits(estimate.low / scale), self.digits(estimate.high / scale))
    }

    /// A round value on an axis: `1 µs`, `10 kB`, `100k`.
    pub fn tick(self, value: f64) -> String {
        let steps: &[_] = match self {
            Self::Nanoseconds => &TIMES,
            Self::Bytes => &[(1e9, " GB"), (1e6, " MB"), (1e3, " kB"), (1.0, " B")],
            Self::Count if value % 1e3 == 0.0 => &[(1e6, "M"), (1e3, "k"), (1.0, "")],
            Self::Count => &[(1.0, "")],
        };
        let (scale, symbol) = step(steps, value);
        format!("{}{symbol}", without_zeros(significant(value / scale)))
    }

    fn scale(self, value: f64) -> (f64, &'static str) {
        match self {
            Self::Nanoseconds => step(&TIMES, value),
            // A page and its tables read best in bytes.
            Self::Bytes if value < 1e4 => (1.0, " B"),
            Self::Bytes => step(&[(1e9, " GB"), (1e6, " MB"), (1e3, " kB")], value),
            Self::Count => (1.0, ""),
        }
    }

    fn digits(self, value: f64) -> String {
        match self {
            Self::Nanoseconds => significant(value),
            Self::Bytes | Self::Count => without_zeros(significant(value)),
        }
    }
}

const TIMES: [(f64, &str); 4] = [(1e9, " s"), (1e6, " ms"), (1e3, " µs"), (1.0, " ns")];

/// The largest step that `value` reaches once rounded, or else the last.
fn step(steps: &[(f64, &'static str)], value: f64) -> (f64, &'static str) {
    *steps.iter().find(|(scale, _)| value >= scale * 0.9995).unwrap_or(&steps[steps.len() - 1])
}

/// `2.41×`
pub fn times(ratio: f64) -> String {
    format!("{}×", significant(ratio))
}

/// The interval of a ratio, or nothing if it has no width to show.
pub fn times_interval(ratio: Estimate) -> String {
    range(significant(ratio.low), significant(ratio.high))
}

fn range(low: String, high: String) -> String {
    if low == high { String::new() } else { format!("{low}–{high}") }
}

/// `1,000,000`
pub fn whole(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", whole(number / 1000), number % 1000),
    }
}

fn significant(value: f64) -> String {
    match value {
        f64::INFINITY => "∞".to_owned(),
        1e12.. => format!("{value:.1e}"),
        99.95.. => whole(value.round() as u64),
        9.995.. => format!("{value:.1}"),
        0.0995.. => format!("{value:.2}"),
        0.0005.. => format!("{value:.3}"),
        _ if value > 0.0 => "<0.001".to_owned(),
        _ => "0".to_owned(),
    }
}

fn without_zeros(digits: String) -> String {
    if digits.contains('.') && !digits.contains('e') {
        digits.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        digits
    }
}

#[cfg(test)]
mod tests {
    use super::Unit::*;

    #[test]
    fn values_take_the_unit_that_suits_them() {
        for (unit, value, text) in [
            (Nanoseconds, 2.5, "2.50 ns"),
            (Nanoseconds, 999.7, "1.00 µs"),
            (Nanoseconds, 12_140_000.0, "12.1 ms"),
            (Bytes, 96.0, "96 B"),
            (Bytes, 4617.0, "4,617 B"),
            (Bytes, 266_240.0, "266 kB"),
            (Count, 0.0, "0"),
            (Count, 0.00001, "<0.001"),
            (Count, 1e6, "1,000,000"),
        ] {
            assert_eq!(unit.show(value), text);
        }
    }
}
