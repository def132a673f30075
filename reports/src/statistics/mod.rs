//! From samples to estimates with confidence intervals. `docs/methodology.md` describes the method.
//!
//! Samples from one round share a process and its memory layout, so each round counts once.
//! Noise multiplies a time, so everything is computed on logarithms.

mod change;
mod log_mean;
mod pairing;
mod polish;
mod ratio;
mod speed_strata;
mod stratified_rounds;

use serde::Serialize;

pub(crate) use change::Change;
use log_mean::LogMean;
pub(crate) use pairing::RotationLogs;
pub(crate) use polish::{estimate_adjusted_time, fit_rotation_effects};
pub(crate) use ratio::Ratio;
pub(crate) use speed_strata::SpeedStrata;
pub(crate) use stratified_rounds::StratifiedRounds;

/// The confidence level of every interval in a report.
pub(crate) const CONFIDENCE: f64 = 0.95;

/// A value with its confidence interval, which is a 95% interval unless stated otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    /// The point estimate.
    pub value: f64,
    /// The interval's lower bound.
    pub low: f64,
    /// Its upper bound.
    pub high: f64,
}

impl Estimate {
    /// The interval `exp(log_center ± log_margin)`, extended if necessary to contain `value`.
    fn from_log_interval(value: f64, log_center: f64, log_margin: f64) -> Self {
        // Equal observations leave only rounding error, and an exact count must stay exact.
        if log_margin < 1e-12 && (log_center - value.ln()).abs() < 1e-12 {
            return Self { value, low: value, high: value };
        }
        Self { value, low: (log_center - log_margin).exp(), high: (log_center + log_margin).exp() }
            .with_value(value)
    }

    /// Replaces the point estimate, and extends the interval if necessary to contain it.
    pub(crate) fn with_value(self, value: f64) -> Self {
        Self { value, low: self.low.min(value), high: self.high.max(value) }
    }

    pub(crate) fn recip(self) -> Self {
        Self { value: self.value.recip(), low: self.high.recip(), high: self.low.recip() }
    }
}

/// The `fraction` quantile of the finite `values`, by linear interpolation.
pub(crate) fn quantile(values: impl IntoIterator<Item = f64>, fraction: f64) -> Option<f64> {
    let sorted = sort_finite(values);
    let position = fraction * sorted.len().checked_sub(1)? as f64;
    let (below, above) = (sorted[position as usize], sorted[position.ceil() as usize]);
    Some(below + (above - below) * position.fract())
}

pub(crate) fn median(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    quantile(values, 0.5)
}

/// NaN without values.
pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// Exact for a single value, which may be zero.
pub(crate) fn geometric_mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let exponent = (values.len() as f64).recip();
    values.map(|value| value.powf(exponent)).product()
}

fn sort_finite(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut values: Vec<f64> = values.into_iter().filter(|value| value.is_finite()).collect();
    values.sort_by(f64::total_cmp);
    values
}

pub(crate) fn round_medians(samples: &[Vec<f64>]) -> Vec<f64> {
    samples.iter().filter_map(|round| median(round.iter().copied())).collect()
}

/// The observations of a figure, ignoring its rotation numbers.
pub(crate) struct Observations {
    /// The median of each round, or the samples of a single round. Sorted and never empty.
    values: Vec<f64>,
    round_count: usize,
}

impl Observations {
    /// `None` without a finite sample.
    pub fn new(samples: &[Vec<f64>]) -> Option<Self> {
        let medians = round_medians(samples);
        let round_count = medians.len();
        let values = match round_count {
            0 => return None,
            1 => sort_finite(samples.concat()),
            _ => sort_finite(medians),
        };
        Some(Self { values, round_count })
    }

    /// The median. Its interval is the observations' range if one of them is zero.
    pub fn estimate(&self) -> Estimate {
        match self.log_mean() {
            Some(log_mean) => log_mean.to_estimate(self.median()),
            None => Estimate { value: self.median(), low: self.min(), high: self.max() },
        }
    }

    fn median(&self) -> f64 {
        median(self.values.iter().copied()).expect("`values` is finite and not empty")
    }

    fn min(&self) -> f64 {
        self.values[0]
    }

    fn max(&self) -> f64 {
        self.values[self.values.len() - 1]
    }

    /// `None` unless every observation is positive.
    fn log_mean(&self) -> Option<LogMean> {
        LogMean::from_logs(self.values.iter().map(|value| value.ln())).filter(|_| self.min() > 0.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(samples: &[Vec<f64>]) -> Option<Estimate> {
        Observations::new(samples).map(|observations| observations.estimate())
    }

    #[test]
    fn one_outlier_in_five_rounds_is_trimmed() {
        let time = estimate(&[10.0, 10.1, 10.2, 10.3, 80.0].map(|time| vec![time])).unwrap();
        assert_eq!(time.value, 10.2);
        assert!(time.high < 11.0, "{time:?}");
    }

    #[test]
    fn constant_counts_have_zero_width_intervals() {
        for value in [0.0, 3.0] {
            let expected = Estimate { value, low: value, high: value };
            assert_eq!(estimate(&vec![vec![value]; 3]), Some(expected));
        }
    }

    #[test]
    fn no_finite_sample_gives_no_estimate() {
        assert_eq!(estimate(&[vec![], vec![f64::NAN]]), None);
    }
}
