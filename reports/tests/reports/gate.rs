//! The power and the false alarms of `compare`, on simulated runs.

use corobench_reports::{FindingKind, Results, compare};

use crate::simulation::{Machine, Model, scale_cases};

const ROUND_COUNT: usize = 6;

const MODELS: [Model; 5] = [
    Model::new("stackless", 10.0),
    Model::new("stackful", 30.0).with_sensitivity(0.85),
    Model::new("async", 20.0).with_sensitivity(1.1),
    Model::new("corosensei", 8.0).with_sensitivity(0.9),
    Model::new("bare-async", 9.0),
];

const WORKLOADS: [(&str, &[Model]); 4] = [
    ("switch", &MODELS),
    ("create", &MODELS),
    ("one-peer", MODELS.split_at(4).0),
    ("no-peer", MODELS.split_at(3).0),
];

/// The workload and contender of each finding of `kind`.
fn list_findings(old: &Results, new: &Results, kind: FindingKind) -> Vec<String> {
    let findings =
        compare(old, new, 0.2).findings.into_iter().filter(|finding| finding.kind == kind);
    findings.map(|finding| format!("{} {}", finding.workload, finding.contender)).collect()
}

#[test]
fn reruns_raise_no_regression() {
    let mut machine = Machine::new(1);
    // 480 cases of backends, which is more than a default run has.
    for _ in 0..40 {
        let [old, new] = [(); 2].map(|()| machine.run(&WORKLOADS, ROUND_COUNT));
        assert_eq!(list_findings(&old, &new, FindingKind::Regression), [""; 0]);
    }
}

#[test]
fn a_slowdown_of_one_case_by_30_percent_is_found_nine_times_in_ten_and_blamed_on_no_other() {
    let mut machine = Machine::new(2);
    let mut found_count = 0;
    for trial in 0..120 {
        let (workload, backend) = (WORKLOADS[trial % 4], MODELS[trial % 3].contender);
        let [old, new] = [(); 2].map(|()| machine.run(&[workload], ROUND_COUNT));
        let new = scale_cases(&new, 1.3, |case| case.contender == backend);
        let regressions = list_findings(&old, &new, FindingKind::Regression);
        assert!(regressions.iter().all(|found| found.ends_with(backend)), "{regressions:?}");
        found_count += regressions.len();
    }
    assert!(found_count >= 108, "{found_count} of 120");
}

#[test]
fn a_slowdown_that_every_backend_shares_does_not_cancel() {
    let mut machine = Machine::new(3);
    let [old, new] = [(); 2].map(|()| machine.run(&WORKLOADS, 10));
    let new = scale_cases(&new, 1.4, |case| {
        MODELS[..3].iter().any(|model| model.contender == case.contender)
    });
    assert_eq!(list_findings(&old, &new, FindingKind::Regression).len(), 12);
}

#[test]
fn a_faster_peer_or_sibling_is_no_regression_of_the_others() {
    let mut machine = Machine::new(4);
    let [old, new] = [(); 2].map(|()| machine.run(&WORKLOADS, 10));
    for faster in [&["corosensei"][..], &["stackful", "async"]] {
        let new = scale_cases(&new, 0.5, |case| {
            case.workload.ends_with("peer") && faster.contains(&case.contender.as_str())
        });
        assert_eq!(list_findings(&old, &new, FindingKind::Regression), [""; 0]);
        assert_eq!(list_findings(&old, &new, FindingKind::Better).len(), faster.len().pow(2));
    }
}

#[test]
fn faster_peers_leave_backends_undecided_unless_their_version_explains_it() {
    let mut machine = Machine::new(5);
    let [old, new] = [(); 2].map(|()| machine.run(&WORKLOADS, 10));
    let peers = ["corosensei", "bare-async"];
    let mut new = scale_cases(&new, 0.5, |case| peers.contains(&case.contender.as_str()));
    assert!(compare(&old, &new, 0.2).passed);
    assert_eq!(list_findings(&old, &new, FindingKind::Undecided).len(), 12);
    let upgraded =
        new.contenders.iter_mut().filter(|contender| peers.contains(&contender.name.as_str()));
    upgraded.for_each(|contender| contender.version = "2.0".into());
    assert_eq!(list_findings(&old, &new, FindingKind::Undecided), [""; 0]);
}

#[test]
fn peers_cancel_a_slowdown_of_the_machine_that_the_reference_loop_missed() {
    let mut machine = Machine::new(8);
    let [old, new] = [(); 2].map(|()| machine.run(&WORKLOADS, 10));
    assert!(compare(&old, &scale_cases(&new, 1.5, |_| true), 0.2).findings.is_empty());
}

#[test]
fn runs_at_opposite_speeds_raise_nothing_but_a_large_slowdown() {
    let [fast, slow] = [(6, false), (7, true)].map(|(seed, is_slow)| {
        Machine::new(seed).with_constant_speed(is_slow).run(&WORKLOADS, ROUND_COUNT)
    });
    assert!(compare(&fast, &slow, 0.2).passed && compare(&slow, &fast, 0.2).passed);
    assert!(!list_findings(&fast, &slow, FindingKind::Undecided).is_empty());
    let slower =
        scale_cases(&slow, 2.0, |case| case.workload == "switch" && case.contender == "async");
    assert_eq!(list_findings(&fast, &slower, FindingKind::Regression), ["switch async"]);
}
