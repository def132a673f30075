//! The conclusions on a report's first screen.

use super::{ChartGroup, Measurement, ResultsIndex, Standing, Sweep, TIE_RATIO, Verdict};
use crate::names::Parameter;
use crate::order::unique;
use crate::statistics::Ratio;
use crate::{Contender, Group, Metric, Results, Workload};

pub struct Overview<'a> {
    pub verdicts: Vec<Verdict<'a>>,
    /// The sweeps of `shape` that have both designs, those with a crossover first.
    pub sweeps: Vec<Sweep<'a>>,
    /// The whole programs that both designs ran.
    pub programs: Vec<Verdict<'a>>,
    pub alternatives: Vec<Alternative<'a>>,
    pub conformance: Standing,
}

/// The conclusions if `backend`, which is rarely the best of its design, were the only one. A
/// reader who would only write `async` blocks needs this comparison, not the best one.
pub struct Alternative<'a> {
    pub backend: &'a Contender,
    pub verdicts: Vec<Verdict<'a>>,
    pub calls_sweep: Option<Sweep<'a>>,
}

impl<'a> Overview<'a> {
    pub fn new(index: &ResultsIndex<'a>) -> Self {
        let verdicts = Verdict::headlines(index);
        let programs = (index.measured_workloads())
            .filter(|workload| workload.group == Group::Programs)
            .map(|workload| Verdict::for_workload(index, workload));
        let alternatives =
            index.backends().filter(|backend| is_rarely_best(backend, &verdicts)).map(|backend| {
                let index = index.with_only_backend(backend);
                let calls_sweep = find_shape_sweep(&index, Parameter::Calls);
                Alternative { backend, verdicts: Verdict::headlines(&index), calls_sweep }
            });
        Self {
            sweeps: find_shape_sweeps(index, index.measured_workloads()),
            programs: programs.filter(|verdict| verdict.comparison.is_some()).collect(),
            alternatives: alternatives.collect(),
            conformance: Standing::of(index.results),
            verdicts,
        }
    }
}

/// The names of the headline workloads that would gain from more rounds, the least precise first.
/// Those on several threads come last: thread placement keeps their intervals wide in any case.
///
/// These are the paired workloads of the headline verdicts and of the sweep of calls whose
/// interval is wider than the tie band. Only the width is examined, never the ratio, so the choice
/// favours neither side. Call this once, and add a fixed number of rounds: repeating until the
/// intervals are narrow would reduce their coverage.
pub fn find_imprecise_headlines(results: &Results) -> Vec<String> {
    let index = ResultsIndex::new(results);
    let headlines = Verdict::headlines(&index).into_iter().flat_map(|verdict| verdict.workloads);
    let sweep_points =
        find_shape_sweep(&index, Parameter::Calls).into_iter().flat_map(|sweep| sweep.points);
    let workloads = headlines.chain(sweep_points.map(|(_, workload)| workload));
    let mut widths: Vec<_> =
        (unique(workloads.map(|workload| (workload.thread_count() > 1, &workload.name)))
            .into_iter())
        .map(|(is_parallel, name)| (is_parallel, find_widest_interval(&index, name), name))
        .filter(|(_, width, _)| *width > TIE_RATIO.powi(2))
        .collect();
    widths.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    widths.into_iter().map(|(.., name)| name.clone()).collect()
}

/// The largest [`Ratio::interval_factor`] of two backends of different designs, or 1 without any.
fn find_widest_interval(index: &ResultsIndex, workload: &str) -> f64 {
    let mut times = index.measurements(workload, &Metric::TIME);
    times.retain(|time| time.contender.is_backend());
    let pairs = times.iter().flat_map(|a| times.iter().map(move |b| (a, b)));
    pairs
        .filter(|(a, b): &(&Measurement, &Measurement)| a.contender.design < b.contender.design)
        .filter_map(|(a, b)| Ratio::paired(a.figure, b.figure)?.interval_factor())
        .fold(1.0, f64::max)
}

fn find_shape_sweeps<'a>(
    index: &ResultsIndex<'a>,
    workloads: impl Iterator<Item = &'a Workload>,
) -> Vec<Sweep<'a>> {
    let workloads = workloads.filter(|workload| workload.group == Group::Shape);
    let mut sweeps: Vec<_> = (ChartGroup::group_workloads(index, workloads).into_iter())
        .filter_map(|group| match group {
            ChartGroup::Sweep(sweep) if !sweep.segments.is_empty() => Some(sweep),
            _ => None,
        })
        .collect();
    sweeps.sort_by_key(|sweep| {
        (sweep.crossovers().next().is_none(), sweep.parameter() != Some(Parameter::Calls))
    });
    sweeps
}

pub(super) fn find_shape_sweep<'a>(
    index: &ResultsIndex<'a>,
    parameter: Parameter,
) -> Option<Sweep<'a>> {
    let workloads =
        index.measured_workloads().filter(|workload| workload.swept == [parameter.name()]);
    find_shape_sweeps(index, workloads).into_iter().next()
}

/// Whether another backend represents the design of `backend` in most of `verdicts`.
fn is_rarely_best(backend: &Contender, verdicts: &[Verdict]) -> bool {
    let comparisons = || verdicts.iter().filter_map(|verdict| verdict.comparison);
    let own = comparisons().filter(|comparison| {
        [comparison.lower.contender, comparison.higher.contender].contains(&backend)
    });
    2 * own.count() < comparisons().count()
}
