//! Each ratio beside its target.

use corobench_reports::Limit::{AtMost, MinLive, RelativeToBest, RelativeToWorkload};
use corobench_reports::{
    Limit, Metric, NamedSet, Outcome, Results, Scope, Target, evaluate_targets,
};

use crate::synthetic::{self, assert_says, case, set, steady, timed};

const PEERS: NamedSet = NamedSet { label: "best runtime", names: &["tokio", "smol"] };
const PAIR: NamedSet = NamedSet { label: "pair", names: &["first", "second"] };
const FIRST: Scope = Scope::Workload("first");

/// The report of one target of `stackless`, as Markdown.
fn evaluate(results: &Results, scope: Scope, limit: Limit) -> String {
    evaluate_targets(results, &[Target { backend: "stackless", scope, limit }])
        .document()
        .markdown()
}

/// `stackless` takes half the time of the best peer on `first`, and twice on `second`.
fn build_results() -> Results {
    let mut results = timed(&[("first", [10.0; 3]), ("second", [40.0; 3])]);
    for (workload, times) in [("first", [20.0, 90.0]), ("second", [90.0, 20.0])] {
        for (peer, time) in PEERS.names.iter().zip(times) {
            set(&mut results, workload, peer, Metric::TIME, steady(time));
        }
    }
    results
}

#[test]
fn a_target_is_met_only_if_its_whole_interval_is() {
    let results = build_results();
    for (factor, status, unmet_count) in
        [(0.52, "met", 0), (0.505, "inconclusive", 1), (0.48, "**missed**", 1)]
    {
        let target =
            Target { backend: "stackless", scope: FIRST, limit: RelativeToBest(factor, PEERS) };
        let report = evaluate_targets(&results, &[target]);
        assert_says(report.document().markdown(), &format!("| 0.50× (0.49–0.51) | {status} |"));
        assert_eq!(report.unmet_count(), unmet_count);
    }
}

#[test]
fn a_set_is_measured_against_the_best_peer_of_each_workload() {
    let mut results = build_results();
    let limit = RelativeToBest(1.5, PEERS);
    let mean = evaluate(&results, Scope::GeometricMean(PAIR), limit.clone());
    assert_says(mean, "| met | 20.0 ns / 20.0 ns tokio or smol");
    let worst = evaluate(&results, Scope::Each(PAIR), limit.clone());
    assert_says(worst, "| **missed** | second, 40.0 ns / 20.0 ns smol");

    results.cases.retain(|case| case.workload != "second");
    assert_says(evaluate(&results, Scope::GeometricMean(PAIR), limit), "1 not measured");
}

#[test]
fn a_target_can_be_relative_to_another_workload() {
    let report = evaluate(&build_results(), FIRST, RelativeToWorkload(0.3, "second"));
    assert_says(report, "| ≤ 0.3 × its second | 0.25× (0.24–0.26) | met |");
}

#[test]
fn an_absent_peer_leaves_a_target_partially_verified() {
    let mut results = build_results();
    results.cases.retain(|case| case.contender != "smol");
    assert_says(evaluate(&results, FIRST, RelativeToBest(1.0, PEERS)), "| met so far |");
}

#[test]
fn a_backend_that_fails_a_workload_misses_its_target() {
    let mut results = build_results();
    case(&mut results, "first", "stackless").outcome = Outcome::Failed;
    assert_says(evaluate(&results, FIRST, RelativeToBest(1.0, PEERS)), "| failed | **missed** |");
}

#[test]
fn a_count_may_include_amortised_setup() {
    let mut results = synthetic::empty();
    for (count, expected) in [(0.002, "1 met"), (0.1, "1 missed")] {
        set(&mut results, "first", "stackless", Metric::ALLOCS, vec![vec![count]]);
        assert_says(evaluate(&results, FIRST, AtMost(0.0, Metric::ALLOCS)), expected);
    }
}

#[test]
fn a_live_count_misses_its_target_only_at_a_limit() {
    let mut results = synthetic::empty();
    for (live, limit_reached, expected) in
        [(1e5, true, "1 missed"), (1e5, false, "1 not measured"), (1e6, false, "1 met")]
    {
        set(&mut results, "first", "stackless", Metric::MAX_LIVE, vec![vec![live]]);
        case(&mut results, "first", "stackless").limit_reached = limit_reached;
        assert_says(evaluate(&results, FIRST, MinLive(1_000_000)), expected);
    }
}

#[test]
fn the_cases_of_a_target_suffice_to_evaluate_it() {
    for limit in [RelativeToBest(2.0, PEERS), RelativeToWorkload(2.0, "third")] {
        let target = Target { backend: "stackless", scope: Scope::GeometricMean(PAIR), limit };
        let mut results = synthetic::empty();
        for (workload, contender) in target.cases() {
            set(&mut results, workload, contender, Metric::TIME, steady(1.0));
        }
        assert_says(evaluate_targets(&results, &[target]).document(), "Of 1 target: 1 met.");
    }
}
