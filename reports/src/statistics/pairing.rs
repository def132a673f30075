//! Matches samples by rotation number.

use std::collections::BTreeMap;

use super::{mean, median};
use crate::Figure;

/// A logarithm for each of some rotations.
#[derive(Clone, Default)]
pub struct RotationLogs(pub(super) BTreeMap<u64, f64>);

impl RotationLogs {
    /// The logarithms of the positive samples. Empty if `figure` is unpaired.
    pub fn new(figure: &Figure) -> Self {
        Self(log_rounds(figure).flatten().collect())
    }

    /// The mean of `series` in each rotation that all of them have.
    pub fn average<'a>(series: impl IntoIterator<Item = &'a Self>) -> Self {
        let series = Vec::from_iter(series);
        let rotations = series.first().into_iter().flat_map(|first| first.0.keys());
        let means = rotations.filter_map(|&rotation| {
            let logs: Option<Vec<f64>> = series.iter().map(|logs| logs.get(rotation)).collect();
            Some((rotation, mean(&logs?)))
        });
        Self(means.collect())
    }

    /// The fraction of the rotations of `other` that `self` has too.
    pub fn coverage_of(&self, other: &Self) -> f64 {
        let shared_count = other.0.keys().filter(|rotation| self.0.contains_key(rotation)).count();
        shared_count as f64 / other.0.len() as f64
    }

    pub(super) fn get(&self, rotation: u64) -> Option<f64> {
        self.0.get(&rotation).copied()
    }

    /// For each round of `figure` that shares a rotation with `self`, the pairs
    /// `(rotation, ln(sample) - self[rotation])`.
    pub(super) fn subtract_from(&self, figure: &Figure) -> Vec<Vec<(u64, f64)>> {
        let subtract = |(rotation, log)| Some((rotation, log - self.get(rotation)?));
        let rounds = log_rounds(figure).map(|round| Vec::from_iter(round.filter_map(subtract)));
        rounds.filter(|round| !round.is_empty()).collect()
    }
}

/// The median of the logarithms in one round of [`RotationLogs::subtract_from`].
pub(super) fn median_log(round: &[(u64, f64)]) -> Option<f64> {
    median(round.iter().map(|&(_, log)| log))
}

fn log_rounds(figure: &Figure) -> impl Iterator<Item = impl Iterator<Item = (u64, f64)>> {
    let rounds = figure.rotations.iter().zip(&figure.samples).filter(|_| figure.is_paired());
    rounds.map(|(rotations, samples)| {
        let logs = rotations.iter().zip(samples).map(|(&rotation, sample)| (rotation, sample.ln()));
        logs.filter(|(_, log)| log.is_finite())
    })
}
