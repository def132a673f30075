//! Recommendations.

use corobench_reports::names::Parameter;
use corobench_reports::{Metric, Outcome, Question, Recommendation, Results, advise};

use crate::synthetic::{assert_says, case, set, set_backends, steady, timed};

fn shape(times: [f64; 3]) -> Results {
    let mut results = timed(&[("shape", times)]);
    set_backends(&mut results, "shape", Metric::RESIDENT_BYTES, [100.0, 5000.0, 200.0]);
    results
}

fn question() -> Question {
    Question { shape: vec![(Parameter::Calls, 2), (Parameter::Live, 1000)], ..Question::default() }
}

#[test]
fn the_fastest_backend_that_meets_the_needs_is_recommended() {
    let foreign = Question { foreign_frames: true, ..question() };
    let moving = Question { moves_between_threads: true, ..question() };
    let both = Question { foreign_frames: true, ..moving.clone() };
    let capped = |bytes| Question { memory_cap: Some(bytes), ..question() };
    for (times, question, expected) in [
        ([10.0, 20.0, 30.0], question(), "stackless"),
        ([30.0, 10.0, 20.0], question(), "stackful"),
        ([30.0, 20.0, 10.0], question(), "async"),
        ([10.0, 20.0, 10.1], question(), "stackless"),
        ([10.0, 10.1, 30.0], question(), "tie"),
        ([10.0, 10.5, 30.0], question(), "inconclusive"),
        ([10.0, 20.0, 30.0], foreign, "stackful"),
        ([30.0, 10.0, 20.0], moving, "async"),
        ([30.0, 10.0, 20.0], capped(5_000_000), "stackful"),
        ([30.0, 10.0, 20.0], capped(1_000_000), "async"),
        ([30.0, 10.0, 20.0], capped(150_000), "stackless"),
        ([30.0, 10.0, 20.0], both, "none"),
    ] {
        let json = serde_json::to_value(advise(&shape(times), &question)).unwrap();
        assert_eq!(json["recommendation"], expected, "{times:?} for {question:?}");
    }
}

#[test]
fn a_backend_that_failed_is_ruled_out_with_its_reason() {
    let mut results = shape([20.0, 10.0, 30.0]);
    let stackful = case(&mut results, "shape", "stackful");
    (stackful.outcome, stackful.note) = (Outcome::Failed, "out of stacks".into());
    let advice = advise(&results, &question());
    assert_eq!(advice.recommendation, Recommendation::Backend("stackless".into()));
    assert_says(advice, "failed: out of stacks");
}

#[test]
fn a_tie_says_what_memory_would_decide() {
    let advice = advise(&shape([10.1, 10.0, 30.0]), &question());
    assert_says(advice.reason, "If memory decides, stackless takes 100 kB against 5 MB.");
}

#[test]
fn the_nearest_change_of_design_is_reported() {
    let mut results = shape([10.0, 20.0, 30.0]);
    for (workload, stackless) in
        [("calls/0", 5.0), ("calls/64", 90.0), ("calls/8", 40.0), ("live/1", 9.0)]
    {
        set_backends(
            &mut results,
            &format!("shape/{workload}"),
            Metric::TIME,
            [stackless, 20.0, 99.0],
        );
    }
    // A shape that one backend had no time for says nothing.
    set(&mut results, "shape/calls/4", "stackful", Metric::TIME, steady(20.0));
    assert_eq!(
        advise(&results, &question()).would_change,
        [
            "At 8 calls per suspension, stackful is 2.00× faster than stackless (95% interval 1.96–2.05).",
            "Nothing changes at 1 live coroutine.",
            "A need to suspend through foreign frames would make it stackful.",
        ]
    );
}
