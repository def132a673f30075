//! One figure of one case, with its estimate.

use crate::statistics::geometric_mean;
use crate::{Case, Contender, Estimate, Figure, Workload};

#[derive(Clone, Copy)]
pub struct Measurement<'a> {
    pub workload: &'a Workload,
    pub contender: &'a Contender,
    pub case: &'a Case,
    pub figure: &'a Figure,
    /// What the report displays.
    pub estimate: Estimate,
    /// Whether the workload's rotation effects were removed from `estimate.value`.
    pub is_paired: bool,
}

impl<'a> Measurement<'a> {
    pub fn name(&self) -> &'a str {
        &self.contender.name
    }

    pub fn value(&self) -> f64 {
        self.estimate.value
    }

    pub fn find_lowest(measurements: impl IntoIterator<Item = Self>) -> Option<Self> {
        measurements.into_iter().min_by(|a, b| a.value().total_cmp(&b.value()))
    }

    pub fn geometric_mean(measurements: &[Self]) -> f64 {
        geometric_mean(measurements.iter().map(Self::value))
    }
}
