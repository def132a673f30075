//! The rounds of a case, split by the speed that the machine had.

use super::pairing::median_log;
use super::{LogMean, RotationLogs, SpeedStrata, median};
use crate::Figure;

/// One case in one run: for the fast rounds and the slow ones, each median of `ln(case / control)`.
#[derive(Default)]
pub struct StratifiedRounds([Vec<f64>; 2]);

impl StratifiedRounds {
    /// Each round counts once, by its slices at the speed that most of them had. `None` unless two
    /// or more rounds of `figure` share rotations with `control`.
    pub fn new(figure: &Figure, control: &RotationLogs, strata: &SpeedStrata) -> Option<Self> {
        let mut rounds = Self::default();
        for round in control.subtract_from(figure) {
            let (slow, fast): (Vec<_>, Vec<_>) =
                round.into_iter().partition(|&(rotation, _)| strata.is_slow(rotation));
            let is_slow = slow.len() > fast.len();
            rounds.0[usize::from(is_slow)].extend(median_log(if is_slow { &slow } else { &fast }));
        }
        (rounds.count() > 1.0).then_some(rounds)
    }

    pub(super) fn count(&self) -> f64 {
        (self.0[0].len() + self.0[1].len()) as f64
    }

    pub(super) fn slow_share(&self) -> f64 {
        self.0[1].len() as f64 / self.count()
    }

    /// The number of rounds at the rarer speed.
    pub(super) fn minority_count(&self) -> f64 {
        self.0[0].len().min(self.0[1].len()) as f64
    }

    /// The sum of squares of the indicator of a slow round.
    pub(super) fn speed_sum_of_squares(&self) -> f64 {
        self.count() * self.slow_share() * (1.0 - self.slow_share())
    }

    /// The difference of each slow round from each fast one.
    pub(super) fn speed_differences(&self) -> impl Iterator<Item = f64> {
        let [fast, slow] = &self.0;
        slow.iter().flat_map(move |slow| fast.iter().map(move |fast| slow - fast))
    }

    pub(super) fn adjusted_mean(&self, speed_effect: f64) -> LogMean {
        let [fast, slow] = &self.0;
        let logs = fast.iter().copied().chain(slow.iter().map(|log| log - speed_effect));
        LogMean::from_logs(logs).expect("there are two or more finite rounds")
    }

    /// The mean that gives slow rounds `slow_weight`, or the plain mean if all rounds had one
    /// speed. `None` with too few rounds to estimate its variance.
    pub(super) fn estimate_mean(&self, slow_weight: f64) -> Option<LogMean> {
        let speed_effect = median(self.speed_differences());
        let mut log_mean = self.adjusted_mean(speed_effect.unwrap_or(0.0));
        if let Some(speed_effect) = speed_effect {
            let share_gap = slow_weight - self.slow_share();
            log_mean.mean += slow_weight * speed_effect;
            log_mean.variance *=
                1.0 + share_gap.powi(2) * self.count() / self.speed_sum_of_squares();
            log_mean.degrees_of_freedom -= 1.0;
        }
        (log_mean.degrees_of_freedom > 0.0).then_some(log_mean)
    }
}
