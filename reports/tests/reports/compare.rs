//! How `compare` classifies unpaired figures, outcomes and missing cases.

use corobench_reports::FindingKind::{self, Better, Missing, Regression, Undecided, Worse};
use corobench_reports::{Case, Metric, Outcome, Results, compare, compare_selected};

use crate::synthetic::{self, assert_says, case, set, steady, timed};

fn build_results(
    workload: &str,
    contender: &str,
    metric: Metric,
    samples: Vec<Vec<f64>>,
) -> Results {
    let mut results = synthetic::empty();
    set(&mut results, workload, contender, metric, samples);
    case(&mut results, workload, contender).limit_reached = true;
    results
}

fn list_kinds(old: &Results, new: &Results) -> Vec<FindingKind> {
    let comparison = compare(old, new, 0.2);
    let kinds = Vec::from_iter(comparison.findings.iter().map(|finding| finding.kind));
    assert_eq!(comparison.passed, !kinds.contains(&Regression) && !kinds.contains(&Missing));
    kinds
}

#[test]
fn only_a_backend_that_is_significantly_past_the_threshold_regresses() {
    for (workload, contender, metric, old, new, expected) in [
        ("switch", "async", Metric::TIME, 100.0, 100.0, None),
        ("switch", "async", Metric::TIME, 100.0, 113.0, Some(Worse)),
        ("switch", "async", Metric::TIME, 100.0, 120.0, Some(Undecided)),
        ("switch", "async", Metric::TIME, 100.0, 130.0, Some(Regression)),
        ("switch", "async", Metric::TIME, 100.0, 70.0, Some(Better)),
        ("switch", "async", Metric::TIME, 1.0, 1.5, Some(Undecided)),
        ("switch", "tokio", Metric::TIME, 100.0, 300.0, Some(Worse)),
        ("switch", "async", Metric::ALLOCS, 0.0, 1.0, Some(Regression)),
        ("switch", "async", Metric::ALLOCS, 0.0, 0.001, None),
        ("parked", "async", Metric::MAX_LIVE, 1e6, 3e4, Some(Regression)),
        ("parked", "async", Metric::MAX_LIVE, 3e4, 1e6, Some(Better)),
        ("yield/2t", "async", Metric::TIME, 100.0, 150.0, Some(Undecided)),
        ("yield/2t", "async", Metric::TIME, 100.0, 300.0, Some(Regression)),
        ("yield/2t", "async", Metric::ALLOCS, 0.0, 1.0, None),
        ("wake_latency/2t", "async", Metric::P999, 100.0, 900.0, Some(Worse)),
    ] {
        let [before, after] = [old, new]
            .map(|value| build_results(workload, contender, metric.clone(), steady(value)));
        assert_eq!(
            list_kinds(&before, &after),
            expected.as_slice(),
            "{contender} {workload} {metric} {old} to {new}"
        );
    }
}

#[test]
fn a_wide_interval_or_a_single_process_is_undecided() {
    let overlapping = [vec![100.0, 101.0, 150.0], vec![140.0, 141.0, 142.0]];
    for times in [overlapping, [vec![100.0], vec![300.0]]] {
        let [old, new] = times.map(|times| {
            let samples = times.into_iter().map(|time| vec![time]).collect();
            build_results("switch", "async", Metric::TIME, samples)
        });
        assert_eq!(list_kinds(&old, &new), [Undecided]);
        assert_says(
            compare(&old, &new, 0.2).document(),
            "neither show a regression nor exclude one",
        );
    }
}

#[test]
fn a_new_failure_is_a_regression() {
    let mut old = timed(&[("switch", [10.0; 3])]);
    old.conformance = Some(synthetic::conformance());
    let (mut crashing, mut nonconforming) = (old.clone(), old.clone());
    case(&mut crashing, "switch", "async").outcome = Outcome::Failed;
    synthetic::break_rule(&mut nonconforming, "async");
    let mut skipping = old.clone();
    case(&mut skipping, "switch", "async").outcome = Outcome::Skipped;
    assert_eq!(list_kinds(&skipping, &crashing), [Regression]);
    for new in [crashing, nonconforming] {
        assert_eq!(list_kinds(&old, &new), [Regression]);
        assert_eq!(list_kinds(&new, &old), [Better]);
    }
}

#[test]
fn the_figures_of_wrong_answers_are_not_compared() {
    let [old, new] = [100.0, 300.0].map(|time| {
        let mut results = build_results("switch", "async", Metric::TIME, steady(time));
        case(&mut results, "switch", "async").outcome = Outcome::Wrong;
        results
    });
    assert_eq!(list_kinds(&old, &new), []);
}

#[test]
fn a_backend_case_that_is_no_longer_measured_fails_unless_it_is_excluded() {
    let mut old = timed(&[("switch", [10.0; 3]), ("call", [10.0; 3])]);
    let without_peer = old.clone();
    set(&mut old, "call", "plain", Metric::TIME, steady(1.0));
    assert_eq!(list_kinds(&old, &without_peer), []);

    let [mut absent, mut skipped, mut untimed] = [(); 3].map(|()| old.clone());
    absent.cases.retain(|case| (&*case.workload, &*case.contender) != ("call", "async"));
    *case(&mut skipped, "call", "async") =
        Case::unmeasured("call", "async", Outcome::Skipped, "no memory");
    case(&mut untimed, "call", "async").figures[0].metric = Metric::ALLOCS;
    for new in [absent, skipped, untimed] {
        assert_eq!(list_kinds(&old, &new), [Missing]);
        assert!(compare_selected(&old, &new, 0.2, |name| name == "switch", |_| true).passed);
        assert!(compare_selected(&old, &new, 0.2, |_| true, |name| name != "async").passed);
    }
}

#[test]
fn other_machines_and_sizes_are_reported() {
    let old = timed(&[("switch", [10.0; 3]), ("call", [10.0; 3])]);
    let mut new = timed(&[("switch", [10.0; 3]), ("call", [90.0; 3]), ("create", [10.0; 3])]);
    new.environment.cores = 8;
    new.workloads[1].size = "larger".into();
    assert_eq!(list_kinds(&old, &new), [Undecided; 3]);
    let text = compare(&old, &new, 0.2).document().to_string();
    assert_says(&text, "cores was \"2\" and is \"8\"");
    assert_says(&text, "3 cases only in the new run and 3 cases of different sizes");
    assert!(compare_selected(&old, &new, 0.2, |name| name == "call", |_| true).is_vacuous());
}
