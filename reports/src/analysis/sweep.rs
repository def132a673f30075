//! A workload family over the values of one parameter, and where the winning design changes.

use super::{Conclusion, PairComparison, ResultsIndex};
use crate::names::Parameter;
use crate::{Contender, Workload};

pub struct Sweep<'a> {
    /// The swept parameter's key.
    pub parameter_name: &'a str,
    /// In ascending order of the parameter.
    pub points: Vec<(u64, &'a Workload)>,
    /// The points at which both designs were measured, split wherever the conclusion changes.
    pub segments: Vec<Segment<'a>>,
}

/// Adjacent points that one design wins, or that are all ties, or all inconclusive. Never empty.
pub struct Segment<'a> {
    pub comparisons: Vec<(u64, PairComparison<'a>)>,
    /// `Some` if a design takes the lead at the first point.
    pub crossover: Option<Crossover<'a>>,
}

/// The range of the parameter in which a design takes the lead, from the other or from ties.
#[derive(Clone, Copy)]
pub struct Crossover<'a> {
    /// The last point that the other design won or, if it won none, the last tie.
    pub low: u64,
    /// The first point that `winner` won.
    pub high: u64,
    pub winner: &'a Contender,
}

impl<'a> Sweep<'a> {
    pub fn new(
        index: &ResultsIndex<'a>,
        parameter_name: &'a str,
        points: Vec<(u64, &'a Workload)>,
    ) -> Self {
        let comparisons: Vec<_> = (points.iter())
            .filter_map(|&(value, workload)| Some((value, index.compare_designs(workload)?)))
            .collect();
        let key = |comparison: &PairComparison| {
            (comparison.winning_design(), comparison.conclusion == Conclusion::Tie)
        };
        let (mut leader, mut low) = (None, None);
        let segments = comparisons.chunk_by(|(_, a), (_, b)| key(a) == key(b)).map(|chunk| {
            let mut segment = Segment { comparisons: chunk.to_vec(), crossover: None };
            match segment.conclusion() {
                Conclusion::Win(winner) => {
                    if leader.replace(winner.design) != Some(winner.design) {
                        let high = segment.first_value();
                        segment.crossover = low.map(|low| Crossover { low, high, winner });
                    }
                    low = Some(segment.last_value());
                }
                Conclusion::Tie if leader.is_none() => low = Some(segment.last_value()),
                Conclusion::Tie | Conclusion::Inconclusive => {}
            }
            segment
        });
        Self { parameter_name, points, segments: segments.collect() }
    }

    /// `None` for a parameter that the report has no wording for.
    pub fn parameter(&self) -> Option<Parameter> {
        Parameter::from_name(self.parameter_name)
    }

    pub fn crossovers(&self) -> impl Iterator<Item = Crossover<'a>> {
        self.segments.iter().filter_map(|segment| segment.crossover)
    }
}

impl<'a> Segment<'a> {
    pub fn first_value(&self) -> u64 {
        self.comparisons[0].0
    }

    pub fn last_value(&self) -> u64 {
        self.comparisons[self.comparisons.len() - 1].0
    }

    /// That of the first point. Another backend of the same design may win a later one.
    pub fn conclusion(&self) -> Conclusion<'a> {
        self.comparisons[0].1.conclusion
    }
}
