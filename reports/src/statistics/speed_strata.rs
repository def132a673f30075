//! Post-stratification by the machine's speed.
//!
//! The ratio of two contenders can differ by a quarter between a machine's two speeds, and the
//! share of a case's few rounds that falls in each is chance. Weighting the speeds by a fixed rule
//! removes that chance from the estimate.

use super::{LogMean, RotationLogs, median, quantile};
use crate::Figure;

/// A rotation is slow if the reference loop took this factor longer than its 5th percentile.
const SLOW_FACTOR: f64 = 1.2;

/// The speeds weigh the same if each has this share of the run. A rarer one weighs less.
const FULL_WEIGHT_SHARE: f64 = 0.2;

/// A round counts for a speed if this share of its slices had it. Fewer may be misclassified.
const MIN_ROUND_SHARE: f64 = 0.25;

/// Without a reference loop, every rotation is in one stratum.
pub struct SpeedStrata {
    /// For each rotation, the reference loop's median over the rotations of the same stratum. One
    /// timing of the loop varies more within a stratum than a workload does.
    pub smoothed_reference: RotationLogs,
    log_threshold: f64,
    /// The weight of the slow stratum, from 0 to 1.
    pub(super) slow_weight: f64,
}

impl SpeedStrata {
    pub fn new(reference_loop: Option<&Figure>) -> Self {
        let [strata] = Self::with_common_threshold([reference_loop]);
        strata
    }

    /// The strata of several runs, in which fast and slow mean the same speeds.
    pub fn with_common_threshold<const N: usize>(
        reference_loops: [Option<&Figure>; N],
    ) -> [Self; N] {
        let references =
            reference_loops.map(|figure| figure.map(RotationLogs::new).unwrap_or_default());
        let fast_logs =
            references.iter().filter_map(|logs| quantile(logs.0.values().copied(), 0.05));
        let log_threshold = fast_logs.fold(f64::INFINITY, f64::min) + SLOW_FACTOR.ln();
        references.map(|mut reference| {
            let (slow, fast): (Vec<f64>, Vec<f64>) =
                reference.0.values().partition(|&&log| log > log_threshold);
            let max_count = FULL_WEIGHT_SHARE * reference.0.len() as f64;
            let [fast_count, slow_count] =
                [&fast, &slow].map(|logs| max_count.min(logs.len() as f64));
            let medians = [fast, slow].map(|logs| median(logs).unwrap_or_default());
            for log in reference.0.values_mut() {
                *log = medians[usize::from(*log > log_threshold)];
            }
            let slow_weight =
                if slow_count > 0.0 { slow_count / (fast_count + slow_count) } else { 0.0 };
            Self { smoothed_reference: reference, log_threshold, slow_weight }
        })
    }

    pub(super) fn is_slow(&self, rotation: u64) -> bool {
        self.smoothed_reference.get(rotation).is_some_and(|log| log > self.log_threshold)
    }

    /// The weighted mean, over the speeds that `rounds` of `(rotation, log)` have, of the trimmed
    /// mean of the rounds' medians. `None` without a round.
    pub(super) fn combine_rounds(&self, rounds: &[Vec<(u64, f64)>]) -> Option<f64> {
        let [fast, slow] = [false, true].map(|stratum| {
            let medians = rounds.iter().filter_map(|round| {
                let slices =
                    round.iter().filter(|&&(rotation, _)| self.is_slow(rotation) == stratum);
                let logs: Vec<f64> = slices.map(|&(_, log)| log).collect();
                let is_represented = logs.len() as f64 >= MIN_ROUND_SHARE * round.len() as f64;
                median(logs).filter(|_| is_represented)
            });
            LogMean::from_logs(medians).map(|log_mean| log_mean.mean)
        });
        match fast.zip(slow) {
            Some((fast, slow)) => Some(fast + self.slow_weight * (slow - fast)),
            None => fast.or(slow),
        }
    }
}
