//! The change in a time between two runs, relative to a control that was timed in the same
//! rotations. The ratio to the control can itself depend on the machine's speed, so that
//! dependence is estimated within the runs and removed, as in an analysis of covariance.

use super::{Estimate, LogMean, StratifiedRounds, median};

/// The largest factor by which a ratio to a control is assumed to differ between the speeds.
const MAX_SPEED_EFFECT: f64 = 1.5;

/// `new / old` at equal machine speed.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    difference: LogMean,
    /// The largest error in `difference` from a speed effect that few rounds show, or none.
    max_bias: f64,
}

impl Change {
    pub fn new(old: &StratifiedRounds, new: &StratifiedRounds) -> Self {
        // Hodges and Lehmann's estimate, which needs a run that has both speeds.
        let speed_effect = median(old.speed_differences().chain(new.speed_differences()));
        let [old_mean, new_mean] =
            [old, new].map(|run| run.adjusted_mean(speed_effect.unwrap_or(0.0)));
        let mut difference = new_mean.subtract(old_mean);
        // The same case has the same variance in both runs, so their degrees of freedom add up.
        difference.degrees_of_freedom = old_mean.degrees_of_freedom + new_mean.degrees_of_freedom;
        let share_gap = (new.slow_share() - old.slow_share()).abs();
        if speed_effect.is_some() {
            let leverage = share_gap.powi(2)
                / (old.speed_sum_of_squares() + new.speed_sum_of_squares())
                / (old.count().recip() + new.count().recip());
            difference.variance *= 1.0 + leverage;
            difference.degrees_of_freedom -= 1.0;
        }
        // The speed can change within a rotation. If the effect rests on one or two rounds, they
        // may be misclassified, and trimming then hides them from the variance.
        let evidence_count = old.minority_count() + new.minority_count();
        Self { difference, max_bias: share_gap * MAX_SPEED_EFFECT.ln() / (1.0 + evidence_count) }
    }

    /// The logarithm of the point estimate.
    pub fn log_value(&self) -> f64 {
        self.difference.mean
    }

    pub fn subtract_log(mut self, log: f64) -> Self {
        self.difference.mean -= log;
        self
    }

    pub fn to_estimate(self, confidence: f64) -> Estimate {
        let margin = self.difference.margin(confidence) + self.max_bias;
        Estimate::from_log_interval(self.log_value().exp(), self.log_value(), margin)
    }
}
