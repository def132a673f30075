//! Student's interval for a trimmed mean of logarithms.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{CONFIDENCE, Estimate, mean, sort_finite};

/// The sampling distribution of a mean of logarithms.
#[derive(Clone, Copy, Debug)]
pub struct LogMean {
    pub mean: f64,
    /// The variance of `mean`, not of one observation.
    pub variance: f64,
    pub degrees_of_freedom: f64,
}

impl LogMean {
    /// The 20% trimmed mean of the finite `logs`, with Tukey and McLaughlin's variance. From five
    /// observations on, one outlier neither moves the mean nor widens the interval.
    pub fn from_logs(logs: impl IntoIterator<Item = f64>) -> Option<Self> {
        let logs = sort_finite(logs);
        let trim_count = logs.len() / 5;
        let kept = &logs[trim_count..logs.len() - trim_count];
        let (min, max) = (*kept.first()?, *kept.last()?);
        let winsorized: Vec<f64> = logs.iter().map(|log| log.clamp(min, max)).collect();
        let center = mean(&winsorized);
        let sum_of_squares: f64 = winsorized.iter().map(|log| (log - center).powi(2)).sum();
        let degrees_of_freedom = (kept.len() as f64 - 1.0).max(1.0);
        let variance = sum_of_squares / (kept.len() as f64 * degrees_of_freedom);
        Some(Self { mean: mean(kept), variance, degrees_of_freedom })
    }

    /// The sum of independent `(weight, term)` pairs, with Satterthwaite's degrees of freedom.
    pub fn weighted_sum(terms: impl IntoIterator<Item = (f64, Self)>) -> Self {
        let (mut mean, mut variance, mut denominator) = (0.0, 0.0, 0.0);
        for (weight, term) in terms {
            let term_variance = weight * weight * term.variance;
            mean += weight * term.mean;
            variance += term_variance;
            denominator += term_variance * term_variance / term.degrees_of_freedom;
        }
        let degrees_of_freedom =
            if denominator > 0.0 { variance * variance / denominator } else { 1.0 };
        Self { mean, variance, degrees_of_freedom }
    }

    /// Welch's difference of independent means.
    pub fn subtract(self, other: Self) -> Self {
        Self::weighted_sum([(1.0, self), (-1.0, other)])
    }

    /// The half-width of the two-sided interval at the `confidence` level.
    pub fn margin(&self, confidence: f64) -> f64 {
        let distribution = StudentsT::new(0.0, 1.0, self.degrees_of_freedom)
            .expect("`degrees_of_freedom` is positive");
        distribution.inverse_cdf(confidence.midpoint(1.0)) * self.variance.sqrt()
    }

    /// `value` with this mean's 95% interval.
    pub fn to_estimate(self, value: f64) -> Estimate {
        Estimate::from_log_interval(value, self.mean, self.margin(CONFIDENCE))
    }
}
