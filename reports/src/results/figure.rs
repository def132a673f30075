//! The samples of one metric.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize, Serializer};

use crate::statistics::{Observations, Ratio};
use crate::{Estimate, Metric};

/// The samples of one metric.
///
/// ```
/// use corobench_reports::{Figure, Metric};
///
/// let mut time = Figure::new(Metric::TIME, Vec::new());
/// time.push_paired_round([(0, 10.0), (1, 10.2)]);
/// time.push_paired_round([(40, 9.9), (41, 10.1)]);
/// assert_eq!(time.rotations, [[0, 1], [40, 41]]);
/// ```
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Figure {
    /// What was measured.
    pub metric: Metric,
    /// `samples[round][slice]`: values per operation, from 0 to 10¹⁸. A round is one fresh process.
    pub samples: Vec<Vec<f64>>,
    /// Parallel to `samples`: the run-wide number of the rotation in which each was taken. A
    /// rotation is one time slice for each live worker, so samples with the same number are
    /// neighbours in time, across contenders and workloads. Empty if the figure is unpaired.
    #[serde(default)]
    pub rotations: Vec<Vec<u64>>,
}

impl Figure {
    pub(super) const RANGE: RangeInclusive<f64> = 0.0..=1e18;

    /// A figure without rotation numbers.
    pub fn new(metric: Metric, samples: Vec<Vec<f64>>) -> Self {
        Self { metric, samples, rotations: Vec::new() }
    }

    /// Appends the `(rotation, sample)` pairs of one process. A figure's rounds must be all paired
    /// or all unpaired.
    pub fn push_paired_round(&mut self, slices: impl IntoIterator<Item = (u64, f64)>) {
        let (rotations, samples) = slices.into_iter().unzip();
        self.rotations.push(rotations);
        self.samples.push(samples);
    }

    /// Whether every sample has a rotation number.
    pub fn is_paired(&self) -> bool {
        !self.rotations.is_empty()
            && self.rotations.iter().map(Vec::len).eq(self.samples.iter().map(Vec::len))
    }

    /// The median of the processes' medians, with its 95% interval; `None` without a finite sample.
    ///
    /// It ignores `rotations`, so it is not adjusted as the times in a report are.
    /// With one process, its own samples give the interval, which then leaves out run-to-run noise.
    ///
    /// ```
    /// use corobench_reports::{Figure, Metric};
    ///
    /// let samples = vec![vec![9.0, 10.0, 30.0], vec![11.0], vec![10.5]];
    /// let time = Figure::new(Metric::TIME, samples).estimate().unwrap();
    /// assert_eq!(time.value, 10.5);
    /// assert!(time.low < 10.0 && 11.0 < time.high);
    /// ```
    pub fn estimate(&self) -> Option<Estimate> {
        Observations::new(&self.samples).map(|observations| observations.estimate())
    }

    /// `self / denominator` with its 95% interval; `None` if either has no finite sample.
    ///
    /// If the figures share rotations, it comes from the ratios within each, so a change in the
    /// machine's speed cancels.
    pub fn estimate_ratio(&self, denominator: &Self) -> Option<Estimate> {
        Ratio::new(self, denominator).map(|ratio| ratio.estimate)
    }

    /// The entries of `values`, which is parallel to `samples`, whose sample is in [`Self::RANGE`].
    fn select_valid<T: Copy>(&self, values: &[Vec<T>]) -> Vec<Vec<T>> {
        let rounds = values.iter().zip(&self.samples).map(|(values, samples)| {
            let valid =
                values.iter().zip(samples).filter(|(_, sample)| Self::RANGE.contains(sample));
            valid.map(|(value, _)| *value).collect()
        });
        rounds.collect()
    }
}

/// Omits what reading would reject, such as a NaN, so that one sample cannot cost the whole file.
impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct ValidFigure<'a> {
            metric: &'a Metric,
            samples: Vec<Vec<f64>>,
            #[serde(skip_serializing_if = "Option::is_none")]
            rotations: Option<Vec<Vec<u64>>>,
        }

        let samples = self.select_valid(&self.samples);
        let rotations = self.is_paired().then(|| self.select_valid(&self.rotations));
        ValidFigure { metric: &self.metric, samples, rotations }.serialize(serializer)
    }
}
