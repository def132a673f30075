//! `coroutine_scope`, `supervisor_scope`, `with_context` and `NonCancellable`.

use corobench_continuation::errors::InterceptorChanged;
use corobench_continuation::{inspect, suspend_or_return};

use crate::prelude::*;

#[test]
fn a_scope_runs_on_the_callers_stack_and_waits_for_its_children() {
    let log = Log::default();
    let child = body!(Style::Async, [log], { wait!(delay(ms(1))).map(|()| log.push("child")) });
    let borrowed = run_blocking(corobench_stackful::body(move |co| {
        let mut borrowed = 0;
        co.within(coroutine_scope(), |co| {
            co.launch_with(dispatch::default(), Start::Default, child);
            borrowed += 1;
            Ok(())
        })?;
        Ok((borrowed, log.take()))
    }));
    assert_eq!(borrowed, Ok((1, "child".into())));
}

#[test]
fn a_childs_failure_is_thrown_by_a_scope_and_reported_in_a_supervisor_scope() {
    for style in STYLES {
        let log = Log::default();
        let code = move || {
            body!(style, {
                here!().launch(body!(style, { fail("boom") }));
                wait!(yield_now()).map(|()| String::from("survived"))
            })
        };
        let caller = body!(style, [log], {
            log.push(message(wait!(coroutine_scope().around(code()))));
            log.push(wait!(supervisor_scope().around(code()))?);
            Ok(())
        });
        assert_eq!(run_blocking_with(log.handler(), caller), Ok(()));
        assert_eq!(log.take(), "boom, unhandled boom, survived");
    }
}

#[test]
fn with_context_is_a_call_on_the_same_dispatcher_and_a_child_on_another() {
    for style in STYLES {
        let other = SingleThread::new("other");
        let there = other.dispatcher();
        let place = || {
            suspend_or_return(|current| {
                let id = current.id();
                inspect(move |_| Ok((id, thread_name()))).begin(current)
            })
        };
        let places = run_blocking(body!(style, {
            let named = with_context(CoroutineName::new("named"), from_function(place));
            let same = with_context(here!().minus_key::<Job>(), from_function(place));
            let away = with_context(there, from_function(place));
            Ok([wait!(place())?, wait!(named)?, wait!(same)?, wait!(away)?, wait!(place())?])
        }));
        let [before, named, same, away, after] = places.unwrap();
        assert_eq!([&named, &same, &after], [&before; 3]);
        assert_ne!(away.0, before.0);
        assert_eq!(away.1, "other");
    }
}

#[test]
fn a_cancelled_caller_waits_for_with_context_and_drops_its_value() {
    for style in STYLES {
        let (log, entered, release) = (Log::default(), Latch::new(1), Latch::new(1));
        let blocking = body!(style, [log, entered, release], {
            entered.count_down();
            release.wait();
            Ok(log.value("result"))
        });
        let (held, context) = Held::new();
        let caller = context.launch(body!(style, {
            assert!(is_cancellation(wait!(with_context(dispatch::io(), blocking))));
            let skipped = body!(style, { fail::<()>("ran in a cancelled job") });
            wait!(with_context(dispatch::io(), skipped))
        }));
        held.run_all();
        entered.wait();
        caller.cancel();
        assert_eq!((held.run_all(), caller.state()), (0, JobState::Cancelling));
        release.count_down();
        eventually(|| held.run_all() > 0);
        assert!(is_cancellation(outcome(&caller)));
        eventually(|| log.take() == "drop result");
    }
}

#[test]
fn cleanup_can_suspend_under_non_cancellable() {
    for style in STYLES {
        let (log, scheduler) = (Log::default(), TestScheduler::new());
        let job = scheduler.dispatcher("main").launch(body!(style, [log], {
            let cancelled = wait!(await_cancellation::<()>());
            let cleanup = body!(style, [log], {
                assert!(here!().get::<NonCancellable>().is_none());
                wait!(delay(ms(5))).map(|()| log.push("cleaned"))
            });
            wait!(with_context(NonCancellable, cleanup))?;
            cancelled
        }));
        scheduler.run_current();
        job.cancel();
        scheduler.run_until_idle();
        assert!(is_cancellation(outcome(&job)));
        assert_eq!((log.take(), scheduler.now()), ("cleaned".into(), ms(5)));
    }
}

#[test]
fn a_scope_in_place_refuses_another_dispatcher() {
    let refused = run_blocking(corobench_async::body(async {
        corobench_async::within(with_elements(dispatch::io()), async { Ok(()) }).await
    }));
    assert!(refused.unwrap_err().is::<InterceptorChanged>());
}
