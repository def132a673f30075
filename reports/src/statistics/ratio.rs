//! The ratio of two figures.

use super::pairing::median_log;
use super::{
    Estimate, LogMean, Observations, RotationLogs, SpeedStrata, StratifiedRounds, geometric_mean,
};
use crate::Figure;

/// One round alone may be misclassified, and would leave no residual to show it.
const MIN_STRATUM_ROUNDS: f64 = 2.0;

/// A ratio that can be combined with others.
#[derive(Clone, Copy, Debug)]
pub struct Ratio {
    pub estimate: Estimate,
    /// Whether it comes from samples in the same rotations.
    pub is_paired: bool,
    /// Whether its interval is over two or more rounds, and so includes process-to-process noise.
    pub is_replicated: bool,
    /// `None` if an observation is zero.
    log_mean: Option<LogMean>,
}

impl Ratio {
    /// The paired ratio if there is one, or else the unpaired. `None` without a finite sample.
    pub fn new(numerator: &Figure, denominator: &Figure) -> Option<Self> {
        Self::paired(numerator, denominator).or_else(|| Self::unpaired(numerator, denominator))
    }

    /// Each round contributes the median of its rotations' ratios. `None` if the figures share no
    /// round, or share only one of several.
    pub fn paired(numerator: &Figure, denominator: &Figure) -> Option<Self> {
        let rounds = RotationLogs::new(denominator).subtract_from(numerator);
        let log_mean = match &rounds[..] {
            [_] if numerator.samples.len().min(denominator.samples.len()) > 1 => None,
            [round] => LogMean::from_logs(round.iter().map(|&(_, log)| log)),
            _ => LogMean::from_logs(rounds.iter().filter_map(|round| median_log(round))),
        }?;
        Some(Self::from_log_mean(log_mean.mean.exp(), log_mean, true, rounds.len() > 1))
    }

    /// The paired ratio with the speeds weighted as in the displayed times, whose interval leaves
    /// out the variance between the speeds. `None` unless each speed has enough rounds.
    pub fn stratified(
        numerator: &Figure,
        denominator: &Figure,
        strata: &SpeedStrata,
    ) -> Option<Self> {
        let rounds = StratifiedRounds::new(numerator, &RotationLogs::new(denominator), strata)
            .filter(|rounds| rounds.minority_count() >= MIN_STRATUM_ROUNDS)?;
        let log_mean = rounds.estimate_mean(strata.slow_weight)?;
        Some(Self::from_log_mean(log_mean.mean.exp(), log_mean, true, true))
    }

    /// The ratio of the medians, with Welch's interval.
    pub fn unpaired(numerator: &Figure, denominator: &Figure) -> Option<Self> {
        let top = Observations::new(&numerator.samples)?;
        let bottom = Observations::new(&denominator.samples)?;
        let divide = |a: f64, b: f64| if a.max(b) <= 0.0 { 1.0 } else { a.max(0.0) / b.max(0.0) };
        let value = divide(top.median(), bottom.median());
        let is_replicated = top.round_count.min(bottom.round_count) > 1;
        Some(match top.log_mean().zip(bottom.log_mean()) {
            Some((a, b)) => Self::from_log_mean(value, a.subtract(b), false, is_replicated),
            None => {
                let (low, high) =
                    (divide(top.min(), bottom.max()), divide(top.max(), bottom.min()));
                let estimate = Estimate { value, low, high };
                Self { estimate, is_paired: false, is_replicated, log_mean: None }
            }
        })
    }

    /// The geometric mean of independent `ratios`. `None` if there are none, or if one of several
    /// has a zero observation.
    pub fn geometric_mean(ratios: &[Self]) -> Option<Self> {
        if let [] | [_] = ratios {
            return ratios.first().copied();
        }
        let weight = (ratios.len() as f64).recip();
        let value = geometric_mean(ratios.iter().map(|ratio| ratio.estimate.value));
        Self::combine(value, &Vec::from_iter(ratios.iter().map(|&ratio| (weight, ratio))))
            .map(|ratio| ratio.with_value(value))
    }

    /// `a / b` from the independent ratios `self = a / reference` and `other = b / reference`.
    pub fn divide(self, other: Self) -> Option<Self> {
        Self::combine(self.estimate.value / other.estimate.value, &[(1.0, self), (-1.0, other)])
    }

    /// Replaces the point estimate. The interval grows to reach as far around `value` as it does
    /// around its own centre, so that a verdict must hold for both.
    pub fn with_value(self, value: f64) -> Self {
        let Estimate { low, high, .. } = self.estimate;
        let margin = self.interval_factor().map_or(1.0, f64::sqrt);
        let estimate =
            Estimate { value, low: low.min(value / margin), high: high.max(value * margin) };
        Self { estimate, ..self }
    }

    /// The estimate with an interval at another `confidence` level.
    pub fn to_estimate(self, confidence: f64) -> Estimate {
        self.log_mean.map_or(self.estimate, |log_mean| {
            Estimate::from_log_interval(
                self.estimate.value,
                log_mean.mean,
                log_mean.margin(confidence),
            )
        })
    }

    /// The width of the 95% interval as a factor. It does not depend on the point estimate.
    pub fn interval_factor(&self) -> Option<f64> {
        Some((2.0 * self.log_mean?.margin(super::CONFIDENCE)).exp())
    }

    fn combine(value: f64, terms: &[(f64, Self)]) -> Option<Self> {
        let log_terms: Option<Vec<_>> =
            terms.iter().map(|(weight, ratio)| Some((*weight, ratio.log_mean?))).collect();
        Some(Self::from_log_mean(
            value,
            LogMean::weighted_sum(log_terms?),
            terms.iter().all(|(_, ratio)| ratio.is_paired),
            terms.iter().all(|(_, ratio)| ratio.is_replicated),
        ))
    }

    fn from_log_mean(value: f64, log_mean: LogMean, is_paired: bool, is_replicated: bool) -> Self {
        let estimate = log_mean.to_estimate(value);
        Self { estimate, is_paired, is_replicated, log_mean: Some(log_mean) }
    }
}
