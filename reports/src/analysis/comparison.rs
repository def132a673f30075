//! One contender against another: a win, a tie, or inconclusive.
//!
//! ```text
//!   ratio   1/1.05    1     1.05    1.10
//!             |---- tie -----|       |
//!                            |-------+--- win ---->
//! ```
//!
//! A tie's interval lies inside the band. A win's lies outside it, so two runs can contradict each
//! other only if their intervals are disjoint. Among a report's hundred comparisons that would
//! still happen to a true ratio at the band's edge, so a win's estimate must also clear a gap.

use super::{Measurement, ResultsIndex};
use crate::order::grouped;
use crate::statistics::Ratio;
use crate::units::Unit;
use crate::{Contender, Design, Estimate};

/// The bound of the tie band.
pub const TIE_RATIO: f64 = 1.05;

/// The point estimate that a win must exceed.
pub const MIN_WIN_RATIO: f64 = 1.10;

#[derive(Clone, Copy)]
pub struct PairComparison<'a> {
    pub lower: Side<'a>,
    pub higher: Side<'a>,
    /// `higher / lower`
    pub ratio: Estimate,
    pub conclusion: Conclusion<'a>,
    /// `Some` exactly if `conclusion` is inconclusive.
    pub inconclusive_reason: Option<InconclusiveReason>,
    /// Whether it compares times that were not taken in the same rotations, in a run that has such.
    pub needs_unpaired_mark: bool,
    pub unit: Unit,
}

/// A contender with its displayed value.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub contender: &'a Contender,
    pub value: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Conclusion<'a> {
    Win(&'a Contender),
    Tie,
    Inconclusive,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InconclusiveReason {
    /// A time has one round, so its interval omits process-to-process noise.
    SingleRound,
    /// The interval contains a bound of the tie band.
    WideInterval,
    /// The interval is outside the tie band, but the estimate is at most [`MIN_WIN_RATIO`].
    SmallRatio,
    /// The values differ by at most [`Unit::smallest_difference`].
    SmallDifference,
}

impl<'a> Side<'a> {
    /// The geometric mean of `measurements`, which must not be empty.
    pub fn new(measurements: &[Measurement<'a>]) -> Self {
        let value = Measurement::geometric_mean(measurements);
        Self { contender: measurements[0].contender, value }
    }

    pub fn name(&self) -> &'a str {
        &self.contender.name
    }
}

impl<'a> PairComparison<'a> {
    /// Compares the geometric means of `a` and `b`, which have one measurement for each of the same
    /// workloads. `None` if there is no workload, or if one of several has a zero sample.
    pub fn new(index: &ResultsIndex, a: &[Measurement<'a>], b: &[Measurement<'a>]) -> Option<Self> {
        let ratios = a.iter().zip(b).map(|(a, b)| index.estimate_ratio(b, a));
        let ratio = Ratio::geometric_mean(&Vec::from_iter(ratios))?;
        let (lower, higher, estimate) = match ratio.estimate {
            estimate if estimate.value < 1.0 => (Side::new(b), Side::new(a), estimate.recip()),
            estimate => (Side::new(a), Side::new(b), estimate),
        };
        let unit = Unit::of(&a[0].figure.metric);
        let inconclusive_reason = if unit == Unit::Nanoseconds && !ratio.is_replicated {
            Some(InconclusiveReason::SingleRound)
        } else if estimate.low >= TIE_RATIO.recip() && estimate.high <= TIE_RATIO {
            None
        } else if estimate.low <= TIE_RATIO {
            Some(InconclusiveReason::WideInterval)
        } else if estimate.value <= MIN_WIN_RATIO {
            Some(InconclusiveReason::SmallRatio)
        } else if (higher.value - lower.value).abs() <= unit.smallest_difference() {
            Some(InconclusiveReason::SmallDifference)
        } else {
            None
        };
        let conclusion = match inconclusive_reason {
            Some(_) => Conclusion::Inconclusive,
            None if estimate.high <= TIE_RATIO => Conclusion::Tie,
            None => Conclusion::Win(lower.contender),
        };
        let needs_unpaired_mark =
            index.has_paired_figures && !ratio.is_paired && unit == Unit::Nanoseconds;
        Some(Self {
            lower,
            higher,
            ratio: estimate,
            conclusion,
            inconclusive_reason,
            needs_unpaired_mark,
            unit,
        })
    }

    /// The best stackless of `candidates` against the best stackful. `None` without both, and for
    /// a count, of which more may be better.
    pub fn between_designs(
        index: &ResultsIndex,
        candidates: &[Vec<Measurement<'a>>],
    ) -> Option<Self> {
        let find_best = |design| {
            (candidates.iter().filter(|candidate| candidate[0].contender.design == design))
                .min_by(|a, b| Side::new(a).value.total_cmp(&Side::new(b).value))
        };
        Self::new(index, find_best(Design::Stackless)?, find_best(Design::Stackful)?)
            .filter(|comparison| comparison.unit != Unit::Count)
    }

    pub fn winner(&self) -> Option<&'a Contender> {
        match self.conclusion {
            Conclusion::Win(winner) => Some(winner),
            Conclusion::Tie | Conclusion::Inconclusive => None,
        }
    }

    pub fn winning_design(&self) -> Option<Design> {
        self.winner().map(|winner| winner.design)
    }
}

/// The keys that each winner won, then the ties, then the inconclusive ones.
pub fn group_by_conclusion<'a, K>(
    comparisons: impl IntoIterator<Item = (K, PairComparison<'a>)>,
) -> Vec<(Conclusion<'a>, Vec<K>)> {
    let pairs = comparisons.into_iter().map(|(key, comparison)| (comparison.conclusion, key));
    let mut groups = Vec::from_iter(grouped(pairs));
    groups.sort_by_key(|(conclusion, _)| match conclusion {
        Conclusion::Win(_) => 0,
        Conclusion::Tie => 1,
        Conclusion::Inconclusive => 2,
    });
    groups
}
