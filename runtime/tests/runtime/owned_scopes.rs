//! Scopes that belong to an object.

use crate::prelude::*;

#[test]
fn dropping_an_owned_scope_cancels_its_children() {
    for style in STYLES {
        let (log, started) = (Log::default(), Latch::new(1));
        let scope = OwnedScope::new(Context::empty());
        scope.launch(body!(style, [log, started], {
            let _value = log.value("local");
            started.count_down();
            wait!(delay(AGES))
        }));
        started.wait();
        let job = scope.job().clone();
        assert!(scope.is_active());
        drop(scope);
        assert!(is_cancellation(outcome(&job)));
        assert_eq!(log.take(), "drop local");
    }
}

#[test]
fn a_failure_cancels_an_owned_scope_unless_it_is_a_supervisor() {
    for (is_supervisor, expected) in [(false, JobState::Cancelled), (true, JobState::Active)] {
        let log = Log::default();
        let context = unconfined() + log.handler();
        let scope =
            if is_supervisor { OwnedScope::supervisor(context) } else { OwnedScope::new(context) };
        let sibling = scope.launch(from_function(await_cancellation));
        scope.launch(body!(Style::Async, { fail("boom") }));
        assert_eq!([sibling.state(), scope.job().state()], [expected; 2]);
        assert_eq!(log.take(), "unhandled boom");
    }
}

#[test]
fn an_owned_scope_passes_a_failure_to_its_parent_which_alone_reports_it() {
    let log = Log::default();
    let outer = body!(Style::Async, {
        let scope = OwnedScope::new(here!());
        scope.launch(body!(Style::Async, { fail("boom") }));
        wait!(await_cancellation::<()>())
    });
    assert_eq!(message(run_blocking_with(log.handler(), outer)), "boom");
    assert_eq!(log.take(), "");
}
