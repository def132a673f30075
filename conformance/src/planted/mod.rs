//! The kit's own test: backends with one planted fault each, which it must catch, shrink and explain.

mod around;
mod inside;
mod stack;

use crate::check::{self, Check, Outcome, RuleStatus, Selection, Tally};
use crate::property::Fault;
use crate::{Subject, rules, suite};
use std::any::Any;
use std::sync::OnceLock;
use std::time::Duration;

/// The fault of this process, if it is a worker. The style traits take no `self` to keep it in.
static PLANTED: OnceLock<Flaw> = OnceLock::new();

fn has(flaw: Flaw) -> bool {
    PLANTED.get() == Some(&flaw)
}

/// The style traits are generic in an operation's result, which is always an `i64` here.
fn cast<From: 'static, To: 'static>(value: From) -> To {
    *(Box::new(value) as Box<dyn Any>)
        .downcast()
        .expect("the interpreter's operations give numbers")
}

fn faulty_backend(flaw: Flaw) -> Subject {
    if std::env::var_os(check::BACKEND_VARIABLE).is_some() {
        PLANTED.get_or_init(|| flaw);
    }
    around::subject("faulty", flaw)
}

/// Checks the faulty backend, with workers that run the test `test`.
fn run(test: &str, flaw: Flaw, check: Check) -> Outcome {
    let subjects = [faulty_backend(flaw)];
    check::serve(&subjects);
    let worker_arguments = suite::worker_arguments(&format!("planted::{test}"));
    Check { worker_arguments, ..check }.run(&subjects, |_| {}).unwrap()
}

/// The flaw must break `rule`, with as few cases as `suite!` has, and shrink to a handful of statements.
fn assert_caught(test: &str, flaw: Flaw, rule: &str) {
    let outcome = run(
        test,
        flaw,
        Check { selection: Selection::Rules(rule.into()), cases: suite::CASES, ..Check::default() },
    );
    let failure = outcome.failures().next().expect("the fault was not caught");
    assert!(failure.smallest.scenario.size() <= 10, "{failure}");
    assert!(failure.to_string().contains(&rules::find(rule).unwrap().to_string()), "{failure}");
    assert!(matches!(failure.fault, Fault::Trace { .. } | Fault::Violation(_)), "{failure}");
    assert_eq!(failure.replay, None, "`corobench check` does not have this backend");

    let replayed = run(
        test,
        flaw,
        Check { selection: Selection::Case(failure.case.clone()), ..Check::default() },
    );
    assert!(
        replayed
            .failures()
            .any(|again| again.case == failure.case && again.smallest == failure.smallest),
        "{failure}"
    );
}

macro_rules! flaws {
    ($($flaw:ident, $test:ident, $rule:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        enum Flaw {
            $($flaw,)*
            Nothing,
            Aborts,
            Panics,
            Hangs,
            Dawdles,
        }

        $(#[test]
        fn $test() {
            assert_caught(stringify!($test), Flaw::$flaw, $rule);
        })*
    };
}

flaws! {
    EagerStart, eager_start, "1.1";
    ReceiverLost, receiver_lost, "1.2";
    CompletesTwice, completion_called_twice, "1.6";
    FailureNotCompleted, completion_not_called_for_a_failure, "1.6";
    ReturnGoesToCompletion, returned_value_goes_to_the_completion, "1.8";
    ReadyResultSuspends, ready_result_suspends, "2.1";
    StaleValue, stale_value_after_a_resume, "2.5";
    FailedStartRuns, failed_start_enters_the_body, "3.1";
    ExceptionSwallowed, exception_swallowed, "3.2";
    InterceptorSkipped, interceptor_skipped, "4.1";
    DispatchedTwice, resume_dispatched_twice, "4.1";
    AskedTwice, interceptor_asked_twice, "4.5";
    NeverReleased, interceptor_never_released, "4.5";
    ContextLost, context_elements_lost, "5.1";
    LocalsLeaked, locals_never_dropped, "6.1";
    DropsOutermostFirst, wrong_drop_order, "6.2";
    DropRunsCatch, drop_runs_catch_clauses, "6.3";
    CompletionLeaked, completion_leaked, "6.4";
    PanicSwallowed, panic_swallowed, "6.5";
    PanicLeaks, panic_leaks_the_context, "6.6";
    JobOutlivesDrop, job_outlives_its_continuation, "6.7";
    ValueInThreadLocal, value_kept_in_a_thread_local, "7.1";
    StackMigrates, stack_moves_between_threads, "7.3";
    ForeignDropLeaks, drop_on_another_thread_leaks, "7.4";
    LazyStartsAtOnce, lazy_job_starts_at_once, "8.3";
    ScopeDoesNotWait, scope_does_not_wait_for_children, "8.12";
    TimeoutForgotten, timeout_becomes_a_plain_cancellation, "9.15";
    CancellationLost, cancellation_lost, "9.1";
    DispatcherIgnored, with_context_ignores_the_dispatcher, "10.5";
    ValueTruncated, value_truncated_to_32_bits, "12.1";
}

#[test]
fn wrong_value_from_a_race() {
    assert_caught("wrong_value_from_a_race", Flaw::StaleValue, "7.2");
}

/// What `suite!` would make of this rule.
#[test]
#[should_panic = "-p guest -- --exact planted::r1_1_lazy"]
fn r1_1_lazy() {
    suite::test_rule(faulty_backend(Flaw::EagerStart), "guest", module_path!(), "r1_1_lazy");
}

#[test]
fn a_failure_says_how_its_scenario_was_run() {
    let check = Check { cases: suite::CASES, ..group("6.5") };
    let outcome = run("a_failure_says_how_its_scenario_was_run", Flaw::PanicSwallowed, check);
    let failure = outcome.failures().next().unwrap().to_string();
    assert!(failure.contains("each error that a coroutine throws is a panic"), "{failure}");
}

fn group(name: &str) -> Check {
    Check { selection: Selection::Rules(name.into()), ..Check::default() }
}

#[test]
fn nothing_is_caught_where_nothing_is_planted() {
    let outcome = run(
        "nothing_is_caught_where_nothing_is_planted",
        Flaw::Nothing,
        Check { cases: 200, ..Check::default() },
    );
    assert_eq!(outcome.failures().next(), None);
}

/// The backend dies whenever a resume delivers an exception, which only some rules of the group do.
fn assert_survived(outcome: &Outcome, is_expected: impl Fn(&Fault) -> bool) {
    let backend = &outcome.backends[0];
    let failure = backend.failures.iter().find(|failure| failure.rule == "3.2").unwrap();
    assert_eq!(failure.case, "exception-climbs-the-call-chain");
    assert!(is_expected(&failure.fault) && is_expected(&failure.smallest.fault), "{failure}");
    assert!(failure.smallest.scenario.size() <= 10, "{failure}");
    assert_eq!(backend.rules["3.7"], RuleStatus::Passed);
}

#[test]
fn a_crash_fails_its_case_alone() {
    let outcome = run("a_crash_fails_its_case_alone", Flaw::Aborts, group("exceptions"));
    assert_survived(
        &outcome,
        |fault| matches!(fault, Fault::Crash(words) if words.contains("giving up")),
    );
}

#[test]
fn a_panic_fails_its_case_alone() {
    let outcome = run("a_panic_fails_its_case_alone", Flaw::Panics, group("creation"));
    let backend = &outcome.backends[0];
    assert!(
        matches!(&backend.failures[..], [failure] if failure.case == "create-coroutine-is-safe-and-intercepted"
        && matches!(&failure.fault, Fault::Crash(words) if words.contains("no safe creation")))
    );
    assert_eq!(backend.rules["1.9"], RuleStatus::Passed);
}

#[test]
fn a_hang_fails_its_case_alone() {
    let check = Check { timeout: Duration::from_secs(2), ..group("exceptions") };
    assert_survived(&run("a_hang_fails_its_case_alone", Flaw::Hangs, check), |fault| {
        *fault == Fault::Hang
    });
}

#[test]
fn the_timeout_is_for_a_case_and_not_for_a_batch() {
    // One batch of 128 cases, each with at least one start.
    let check = Check { timeout: Duration::from_secs(2), cases: 1280, ..group("6.3") };
    let outcome = run("the_timeout_is_for_a_case_and_not_for_a_batch", Flaw::Dawdles, check);
    assert_eq!(outcome.backends[0].properties, Tally { passed: 128, failed: 0, skipped: 0 });
}

#[test]
fn the_outcome_is_the_same_on_any_number_of_cores() {
    let on = |threads| {
        let check = Check { cases: 600, ..group("12.1") };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| {
            run("the_outcome_is_the_same_on_any_number_of_cores", Flaw::ValueTruncated, check)
        })
    };
    let outcome = on(1);
    assert!(outcome.backends[0].generated.failed > 1);
    assert_eq!(outcome, on(3));
}

#[test]
fn a_declared_inability_is_a_skip_with_its_reason() {
    let subject = Subject::model().cannot("3.1", "it cannot");
    let outcome = group("3.1").run(&[subject], |_| {}).unwrap();
    assert_eq!(outcome.backends[0].rules["3.1"], RuleStatus::Skipped("it cannot".into()));
    assert_eq!(outcome.backends[0].recorded, Tally { passed: 0, failed: 0, skipped: 2 });
}

#[test]
fn a_program_that_does_not_serve_is_an_error() {
    let check = Check { worker_arguments: suite::worker_arguments("no_such_test"), ..group("3.1") };
    assert!(matches!(
        check.run(&[Subject::model()], |_| {}),
        Err(check::Error::NotServed("model"))
    ));
}
