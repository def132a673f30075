//! The regression gate: what changed between two runs.

mod classify;
mod controls;
mod render;

use serde::Serialize;

use crate::analysis::ResultsIndex;
use crate::wording::format_warnings;
use crate::{Case, Conformance, Estimate, Metric, Results};
use classify::Classifier;

/// The differences between two runs. It serialises as the output of `corobench compare --json`.
#[derive(Debug, Serialize)]
pub struct Comparison {
    /// Whether no finding is a regression or a missing case.
    pub passed: bool,
    /// The relative slowdown above which a change is a regression, such as 0.2.
    pub threshold: f64,
    /// The confidence level of each finding's interval.
    pub confidence: f64,
    /// How many cases were in each category.
    pub case_counts: CaseCounts,
    /// In the order of [`FindingKind`]. A figure that is absent here is unchanged.
    pub findings: Vec<Finding>,
    /// How the machines or builds differ, and each run's own warnings.
    pub warnings: Vec<String>,
}

/// The selected cases that either run attempted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct CaseCounts {
    /// Attempted by both runs at the same size.
    pub compared: usize,
    /// Attempted by both runs at different sizes.
    pub resized: usize,
    /// Attempted only by the old run.
    pub only_old: usize,
    /// Attempted only by the new run.
    pub only_new: usize,
}

/// A figure or an outcome that changed, or that may have.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The conclusion.
    pub kind: FindingKind,
    /// The workload's name, or `conformance`.
    pub workload: String,
    /// The contender's name.
    pub contender: String,
    /// What differs.
    #[serde(flatten)]
    pub detail: FindingDetail,
}

/// The conclusion of a [`Finding`], most severe first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    /// A backend is worse by more than the threshold, or now fails.
    Regression,
    /// The old run measured this case of a backend, and the new run did not.
    Missing,
    /// The data neither show a backend's regression nor exclude one.
    Undecided,
    /// Worse, but within the threshold, or of a peer, or on a metric that is not gated.
    Worse,
    /// Better, or no longer failing.
    Better,
}

/// The old and the new state of a [`Finding`].
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "subject", rename_all = "snake_case")]
pub enum FindingDetail {
    /// A figure that both runs have.
    Figure {
        /// Its metric.
        metric: Metric,
        /// The value that the old run's report displays.
        old: f64,
        /// The value that the new run's report displays.
        new: f64,
        /// `new / old`, at equal machine speed if there are `controls`.
        ratio: Estimate,
        /// The contenders, or the reference loop, against which a time was measured in both runs.
        controls: Vec<String>,
    },
    /// The outcome of a case or of the conformance check.
    Outcome {
        /// Such as `measured` or `passed`.
        old: &'static str,
        /// Such as `failed`, `skipped` or `absent`.
        new: &'static str,
        /// The new case's note.
        reason: String,
    },
    /// The workload's input, which makes the figures incomparable.
    Size {
        /// In the old run.
        old: String,
        /// In the new run.
        new: String,
    },
}

/// Compares every case of two runs. See [`compare_selected`].
pub fn compare(old: &Results, new: &Results, threshold: f64) -> Comparison {
    compare_selected(old, new, threshold, |_| true, |_| true)
}

/// Compares the cases whose workload and contender names the predicates accept.
///
/// A backend has regressed if a figure is significantly worse, and by more than `threshold` (0.2
/// for 20%), or if it now fails a case or the conformance check. Peers never regress.
pub fn compare_selected(
    old: &Results,
    new: &Results,
    threshold: f64,
    is_workload_selected: impl Fn(&str) -> bool,
    is_contender_selected: impl Fn(&str) -> bool,
) -> Comparison {
    let (old_index, new_index) = (ResultsIndex::new(old), ResultsIndex::new(new));
    let classifier = Classifier::new(&old_index, &new_index, threshold);
    let is_selected = |case: &&Case| {
        case.was_tried()
            && is_workload_selected(&case.workload)
            && is_contender_selected(&case.contender)
    };
    let (mut case_counts, mut findings) = (CaseCounts::default(), Vec::new());
    for old_case in old.cases.iter().filter(is_selected) {
        let [old_size, new_size] = [&old_index, &new_index]
            .map(|index| index.workload(&old_case.workload).map(|workload| workload.size.clone()));
        let is_backend = (old.contenders.iter())
            .any(|contender| contender.name == old_case.contender && contender.is_backend());
        let is_gated = is_backend && old_case.is_measured();
        let new_case = new_index.case(&old_case.workload, &old_case.contender);
        match new_case.filter(|case| case.was_tried()) {
            None => {
                case_counts.only_old += 1;
                let detail = FindingDetail::from_outcomes(old_case, new_case);
                findings
                    .extend(is_gated.then(|| Finding::new(FindingKind::Missing, old_case, detail)));
            }
            Some(new_case) if old_size == new_size || new_case.outcome.is_failure() => {
                case_counts.compared += 1;
                findings.extend(classifier.classify_case(old_case, new_case, is_backend));
            }
            Some(_) => {
                case_counts.resized += 1;
                let [old, new] = [old_size, new_size].map(Option::unwrap_or_default);
                let detail = FindingDetail::Size { old, new };
                findings.extend(
                    is_gated.then(|| Finding::new(FindingKind::Undecided, old_case, detail)),
                );
            }
        }
    }
    let is_new_failure = |case: &&Case| {
        case.outcome.is_failure()
            && !old_index.case(&case.workload, &case.contender).is_some_and(Case::was_tried)
            && new.contenders.iter().any(|other| other.name == case.contender && other.is_backend())
    };
    findings.extend(new.cases.iter().filter(is_selected).filter(is_new_failure).map(|case| {
        let (new, reason) = (case.outcome.name(), case.note.clone());
        Finding::new(
            FindingKind::Regression,
            case,
            FindingDetail::Outcome { old: "absent", new, reason },
        )
    }));
    let new_count = new.cases.iter().filter(is_selected).count();
    case_counts.only_new = new_count.saturating_sub(case_counts.compared + case_counts.resized);
    if let (Some(old), Some(new)) = (&old.conformance, &new.conformance) {
        let changes = compare_conformance(old, new);
        findings.extend(changes.filter(|finding| is_contender_selected(&finding.contender)));
    }
    findings.sort_by_key(|finding| finding.kind);
    Comparison {
        passed: findings.iter().all(|finding| finding.kind > FindingKind::Missing),
        threshold,
        confidence: classify::CONFIDENCE,
        case_counts,
        findings,
        warnings: collect_warnings(&old_index, &new_index),
    }
}

impl Comparison {
    /// Whether it passed only because no case could be compared.
    pub fn is_vacuous(&self) -> bool {
        self.passed && self.case_counts.compared == 0
    }

    /// How many findings are of `kind`.
    pub fn count_findings(&self, kind: FindingKind) -> usize {
        self.findings.iter().filter(|finding| finding.kind == kind).count()
    }
}

impl Finding {
    fn new(kind: FindingKind, case: &Case, detail: FindingDetail) -> Self {
        Self { kind, workload: case.workload.clone(), contender: case.contender.clone(), detail }
    }
}

impl FindingDetail {
    fn from_outcomes(old: &Case, new: Option<&Case>) -> Self {
        Self::Outcome {
            old: old.outcome.name(),
            new: new.map_or("absent", |case| case.outcome.name()),
            reason: new.map(|case| case.note.clone()).unwrap_or_default(),
        }
    }
}

fn compare_conformance(old: &Conformance, new: &Conformance) -> impl Iterator<Item = Finding> {
    let (old_failures, new_failures) = (old.failing(), new.failing());
    old.backends.iter().filter_map(move |outcome| {
        let backend = outcome.backend.as_str();
        let was_rechecked = new.backends.iter().any(|outcome| outcome.backend == backend);
        let (kind, old, new) =
            match (old_failures.contains(backend), new_failures.contains(backend)) {
                (false, true) => (FindingKind::Regression, "passed", "failed"),
                (true, false) if was_rechecked => (FindingKind::Better, "failed", "passed"),
                _ => return None,
            };
        let detail = FindingDetail::Outcome { old, new, reason: String::new() };
        Some(Finding {
            kind,
            workload: "conformance".to_owned(),
            contender: backend.to_owned(),
            detail,
        })
    })
}

fn collect_warnings(old: &ResultsIndex, new: &ResultsIndex) -> Vec<String> {
    let mut warnings = Vec::from_iter(render::format_environment_change(old.results, new.results));
    for (label, index) in [("Old", old), ("New", new)] {
        warnings.extend(format_warnings(index).iter().map(|text| format!("{label} run: {text}")));
    }
    warnings
}
