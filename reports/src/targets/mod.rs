//! Checks a run against speed and memory targets. The caller defines the targets.

mod evaluation;
mod render;

use std::collections::BTreeSet;

use crate::analysis::ResultsIndex;
use crate::wording::format_warnings;
use crate::{Metric, Results};
use evaluation::{Evaluation, Status};

/// A limit on one backend's figure, within one run.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// The name of the backend.
    pub backend: &'static str,
    /// Where it is measured.
    pub scope: Scope,
    /// What it must achieve.
    pub limit: Limit,
}

/// The workloads of a [`Target`]. A set is evaluated only if the run measured all of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scope {
    /// The workload of this name.
    Workload(&'static str),
    /// The geometric mean over a set.
    GeometricMean(NamedSet),
    /// Each member of a set. The report shows the worst.
    Each(NamedSet),
}

/// Workloads or contenders, with a label for the report.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NamedSet {
    /// Such as `best runtime`.
    pub label: &'static str,
    /// The members' names.
    pub names: &'static [&'static str],
}

/// The bound of a [`Target`].
#[derive(Clone, Debug, PartialEq)]
pub enum Limit {
    /// At most this multiple of the time of the fastest of these peers, on each workload.
    RelativeToBest(f64, NamedSet),
    /// At most this multiple of the backend's own time on the workload of this name.
    RelativeToWorkload(f64, &'static str),
    /// At most this value of a metric.
    AtMost(f64, Metric),
    /// At least this many live coroutines.
    MinLive(u64),
}

impl Target {
    /// The workload and contender of every case that evaluating this target reads.
    pub fn cases(&self) -> BTreeSet<(&'static str, &'static str)> {
        let mut cases = BTreeSet::new();
        for &workload in self.scope.workloads() {
            cases.insert((workload, self.backend));
            match self.limit {
                Limit::RelativeToBest(_, peers) => {
                    cases.extend(peers.names.iter().map(|&peer| (workload, peer)));
                }
                Limit::RelativeToWorkload(_, other) => cases.extend([(other, self.backend)]),
                Limit::AtMost(..) | Limit::MinLive(_) => {}
            }
        }
        cases
    }
}

impl Scope {
    fn workloads(&self) -> &[&'static str] {
        match self {
            Self::Workload(name) => std::slice::from_ref(name),
            Self::GeometricMean(set) | Self::Each(set) => set.names,
        }
    }
}

/// Each target beside what a run measured.
pub struct TargetReport {
    /// The targets that the run had the figures for.
    evaluations: Vec<(Target, Evaluation)>,
    target_count: usize,
    warnings: Vec<String>,
}

/// Checks `results` against `targets`. A target is met only if its whole 95% interval is.
pub fn evaluate_targets(results: &Results, targets: &[Target]) -> TargetReport {
    let index = ResultsIndex::new(results);
    let evaluations = targets
        .iter()
        .filter_map(|target| Some((target.clone(), Evaluation::new(&index, target)?)));
    TargetReport {
        evaluations: evaluations.collect(),
        target_count: targets.len(),
        warnings: format_warnings(&index),
    }
}

impl TargetReport {
    /// How many targets the run had the figures for.
    pub fn measured_count(&self) -> usize {
        self.evaluations.len()
    }

    /// How many of those are missed or inconclusive.
    pub fn unmet_count(&self) -> usize {
        self.count_status(Status::Missed) + self.count_status(Status::Inconclusive)
    }

    fn count_status(&self, status: Status) -> usize {
        self.evaluations.iter().filter(|(_, evaluation)| evaluation.status == status).count()
    }
}
