//! A report's conclusions as plain values, for programs that check them across runs.

use std::ops::RangeInclusive;

use super::overview::find_shape_sweep;
use super::{Conclusion, ResultsIndex};
use crate::names::Parameter;
use crate::{Design, Results};

/// The best stackless backend against the best stackful one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum DesignOutcome {
    /// This design is clearly better.
    Win(Design),
    /// The interval of their ratio lies within 5% of 1.
    Tie,
    /// The run shows neither a win nor a tie.
    Inconclusive,
}

/// The name and the outcome of each workload on which both designs were measured.
pub fn compare_designs(results: &Results) -> Vec<(String, DesignOutcome)> {
    let index = ResultsIndex::new(results);
    let outcomes = index.measured_workloads().filter_map(|workload| {
        let outcome = match index.compare_designs(workload)?.conclusion {
            Conclusion::Win(winner) => DesignOutcome::Win(winner.design),
            Conclusion::Tie => DesignOutcome::Tie,
            Conclusion::Inconclusive => DesignOutcome::Inconclusive,
        };
        Some((workload.name.clone(), outcome))
    });
    outcomes.collect()
}

/// The range of `parameter` in which a design takes the lead for the last time in its sweep of
/// `shape`. `None` if the lead never changes.
pub fn find_crossover(results: &Results, parameter: Parameter) -> Option<RangeInclusive<u64>> {
    let crossover =
        find_shape_sweep(&ResultsIndex::new(results), parameter)?.crossovers().last()?;
    Some(crossover.low..=crossover.high)
}
