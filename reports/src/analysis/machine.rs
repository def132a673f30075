//! The machine's speed during a run, and the reasons to doubt the run.

use super::ResultsIndex;
use crate::statistics::{median, quantile, round_medians};
use crate::{Contention, Metric, Outcome, Results};

/// On a steady machine, a time differs by a few percent from one process to the next.
const MAX_STEADY_FACTOR: f64 = 1.1;

/// Contention is reported as a warning above this many cores, or this fraction of all cores.
const MAX_CONTENDED_CORES: f64 = 0.2;
const MAX_CONTENDED_FRACTION: f64 = 0.1;

/// Quantiles of the reference loop's time over all rotations, in nanoseconds.
#[derive(Clone, Copy)]
pub struct MachineSpeed {
    pub p5: f64,
    pub median: f64,
    pub p95: f64,
}

impl MachineSpeed {
    /// `None` if the run has no reference loop.
    pub fn new(results: &Results) -> Option<Self> {
        let samples = results.reference_loop.as_ref()?.samples.iter().flatten().copied();
        let [p5, median, p95] = [0.05, 0.5, 0.95]
            .map(|fraction| quantile(samples.clone().filter(|&time| time > 0.0), fraction));
        Some(Self { p5: p5?, median: median?, p95: p95? })
    }
}

pub enum Warning<'a> {
    /// From `Environment::warnings`.
    Recorded(&'a str),
    Contended(Contention),
    /// The run has times, and none of them is paired.
    Unpaired,
    /// Unpaired times typically differ by this factor between consecutive processes.
    Unsteady(f64),
    Interrupted,
    /// This many cases gave a wrong answer.
    WrongAnswers(usize),
}

pub fn find_warnings<'a>(index: &ResultsIndex<'a>) -> Vec<Warning<'a>> {
    let Results { environment, run, cases, .. } = index.results;
    let mut warnings: Vec<_> =
        environment.warnings.iter().map(|text| Warning::Recorded(text)).collect();
    let core_limit = MAX_CONTENDED_CORES.max(MAX_CONTENDED_FRACTION * f64::from(environment.cores));
    let contention = environment.contention.filter(|cores| cores.total_cores() > core_limit);
    warnings.extend(contention.map(Warning::Contended));
    if !index.has_paired_figures {
        let has_times = cases.iter().any(|case| case.valid_figure(&Metric::TIME).is_some());
        warnings.extend(has_times.then_some(Warning::Unpaired));
        let factor = median_process_factor(index).filter(|&factor| factor > MAX_STEADY_FACTOR);
        warnings.extend(factor.map(Warning::Unsteady));
    }
    warnings.extend(run.interrupted.then_some(Warning::Interrupted));
    let wrong_count = cases.iter().filter(|case| case.outcome == Outcome::Wrong).count();
    warnings.extend((wrong_count > 0).then_some(Warning::WrongAnswers(wrong_count)));
    warnings
}

/// The median factor between consecutive processes of a case. Cases on several threads are
/// excluded, because they vary on any machine.
fn median_process_factor(index: &ResultsIndex) -> Option<f64> {
    let figures = (index.results.cases.iter())
        .filter(|case| {
            index.workload(&case.workload).is_some_and(|workload| workload.thread_count() <= 1)
        })
        .filter_map(|case| case.valid_figure(&Metric::TIME));
    median(figures.flat_map(|figure| {
        let medians = round_medians(&figure.samples);
        Vec::from_iter(medians.array_windows().map(|&[a, b]| a.max(b) / a.min(b)))
    }))
}
