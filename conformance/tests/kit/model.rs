//! The model is held to Kotlin's recorded traces.

use corobench_conformance::model::{self, Departure, KnownDifferences};
use corobench_conformance::property::TRACE;
use corobench_conformance::scenario::{self, Layout, Scenario};
use corobench_conformance::{Subject, corpus};

#[test]
fn reproduces_every_trace_of_the_corpus() {
    assert_eq!(
        (corpus::core().len(), corpus::structured().len(), corpus::departures().len()),
        (249, 504, 1)
    );
    let differences: Vec<String> = corpus::all()
        .filter_map(|scenario| {
            let trace = if corpus::departures().contains(scenario) {
                model::run(scenario).trace
            } else {
                model::predict_kotlin_trace(scenario).unwrap()
            };
            let difference = scenario.expect.as_ref().unwrap().difference(&trace)?;
            Some(format!("{} ({}): {difference}", scenario.name, scenario.layer))
        })
        .collect();
    assert!(differences.is_empty(), "{differences:#?}");
}

#[test]
fn notes_the_failure_that_kotlin_loses() {
    assert_eq!(model::run(&corpus::departures()[0]).departure, Some(Departure::LostFailure));
}

#[test]
fn five_recorded_traces_are_known_differences() {
    let KnownDifferences(names) =
        KnownDifferences::find_in(corpus::core().iter().chain(corpus::structured()));
    assert_eq!(names.len(), 2);
    assert_eq!(
        names[&Departure::CompletedChannelCall],
        ["cancelled-receiver-loses-the-element", "random-0190", "random-0236", "random-0284"]
    );
    assert_eq!(names[&Departure::UndeliveredTimeout], ["timeout-waits-for-non-cancellable-work"]);
}

#[test]
fn a_known_difference_accepts_kotlins_trace_and_its_own_but_no_other() {
    let recorded = corpus::named("cancelled-receiver-loses-the-element").unwrap();
    let own_trace = model::run(recorded).trace;
    let get_expected = |expect| model::get_expected_trace(&Scenario { expect, ..recorded.clone() });
    assert_eq!(own_trace.lines().next(), Some("t=0 #4 a log never 1"));
    for expect in [recorded.expect.clone(), Some(own_trace.clone()), None] {
        assert_eq!(get_expected(expect).as_ref(), Some(&own_trace));
    }
    let wrong_trace = corpus::named("timeout-expires").unwrap().expect.clone();
    assert_eq!(get_expected(wrong_trace.clone()), wrong_trace);
}

/// These traces are derived from rules 9.17 and 11.7, since the recorded ones are Kotlin's.
#[test]
fn no_channel_result_is_lost_to_a_cancellation() {
    let cases = [
        (
            "timeout-keeps-a-received-value",
            "t=5 #2 a log got 7\nt=5 #2 a main ok 7\nt=5 #2 - end\n",
        ),
        (
            "timeout-keeps-a-value-through-nested-scopes",
            "t=5 #2 a log got 7\nt=5 #2 a main ok 7\nt=5 #2 - end\n",
        ),
        (
            "timeout-delivered-to-a-child-is-thrown",
            "t=5 #3 a log got 7\nt=5 #5 a timed_out\nt=5 #5 a main ok 0\nt=5 #5 - end\n",
        ),
        (
            "completed-send-survives-cancellation",
            "t=0 #4 a log sent 0\nt=0 #4 a caught cancellation\nt=0 #4 a main ok 7\nt=0 #4 - end\n",
        ),
    ];
    for (name, expected) in cases {
        assert_eq!(model::run(corpus::named(name).unwrap()).trace.to_string(), expected, "{name}");
    }
}

#[test]
fn a_scopes_caller_suspends_before_a_cancelled_channel_call_is_resumed_in_place() {
    let text = r#"{"name": "reentry", "layer": "structured", "channels": {"c": "rendezvous"}, "main": [
        {"launch": {"on": "immediate", "body": ["yield", {"cancel": "self"}, {"try": {
            "body": [{"coroutine_scope": [{"receive": "c"}]}],
            "finally": [{"launch": {"start": "atomic", "body": [{"log": "child"}]}}, {"log": "parent"}]}}]}}]}"#;
    let scenario = &scenario::parse(text, Layout::Single).unwrap()[0];
    let trace = model::run(scenario).trace;
    assert!(trace.lines().take(2).eq(["t=0 #2 a log parent 0", "t=0 #2 a log child 0"]), "{trace}");
    for subject in Subject::built_in() {
        assert_eq!(TRACE.check(&subject, scenario), Ok(()), "{}", subject.name());
    }
}
