//! Start modes, and the context that a child gets.

use corobench_continuation::completion;

use crate::prelude::*;

#[test]
fn only_atomic_and_undispatched_starts_run_in_a_cancelled_scope() {
    let cases = [
        (Start::Default, "launched, drop body"),
        (Start::Lazy, "drop body, launched"),
        (Start::Atomic, "launched, ran, drop body"),
        (Start::Undispatched, "ran, drop body, launched"),
    ];
    for style in STYLES {
        for (start, expected) in cases {
            let (log, (held, context)) = (Log::default(), Held::new());
            let (scope, value) = (OwnedScope::new(context), log.value("body"));
            let sibling = scope.launch(from_function(await_cancellation));
            scope.cancel();
            let body = body!(style, [log], {
                let _value = value;
                log.push("ran");
                Ok(())
            });
            let job = scope.launch_with(Context::empty(), start, body);
            log.push("launched");
            held.run_all();
            assert_eq!(log.take(), expected, "{start:?}");
            assert_eq!([&job, &sibling, scope.job()].map(Job::state), [JobState::Cancelled; 3]);
        }
    }
}

#[test]
fn a_lazy_job_that_nobody_can_start_is_destroyed() {
    let log = Log::default();
    let lazy = |scope: &Context| {
        let value = log.value("body");
        scope.launch_with(Context::empty(), Start::Lazy, body!(Style::Async, { fail(&value.name) }))
    };
    let job = lazy(&unconfined());
    drop(job.clone());
    assert_eq!((job.state(), log.take()), (JobState::New, "".into()));
    drop(job);
    assert_eq!(log.take(), "drop body");

    let scope = OwnedScope::new(unconfined());
    drop(lazy(scope.as_ref()));
    assert_eq!(log.take(), "", "its parent can still reach it");
    drop(scope);
    assert_eq!(log.take(), "drop body");
}

#[test]
fn a_context_without_an_interceptor_gets_the_default_dispatcher() {
    for style in STYLES {
        let look = || {
            body!(style, {
                assert_eq!(here!().interception(), dispatch::default().interception());
                assert!(thread_name().starts_with("corobench-pool-"));
                Ok((here!().job().unwrap().parent(), here!().get::<CoroutineName>().cloned()))
            })
        };
        let name = CoroutineName::new("inherited");
        let scope = OwnedScope::new(name.clone());
        assert_eq!(result(GlobalScope.async_(look())), Ok((None, None)));
        assert_eq!(result(scope.async_(look())), Ok((Some(scope.job().clone()), Some(name))));
    }
}

#[test]
fn the_cancellable_start_and_resume_look_at_the_job_when_the_task_runs() {
    for style in STYLES {
        let (log, (held, context)) = (Log::default(), Held::new());
        let (scope, parked) = (OwnedScope::new(context), Slot::new());
        let start = || {
            let body = body!(style, [log, parked], {
                log.push("ran");
                wait!(parked.park())
            });
            let log = log.clone();
            let done = move |result| log.push(format!("cancelled: {}", is_cancellation(result)));
            start_coroutine_cancellable(body, completion(scope.as_ref(), done));
        };
        start();
        held.run_all();
        resume_cancellable_with(parked.take(), Ok(log.value("late")));
        start();
        scope.cancel();
        held.run_all();
        assert_eq!(log.take(), "ran, drop late, cancelled: true, cancelled: true");
    }
}

#[test]
fn a_context_names_the_runtimes_elements() {
    let context =
        TestScheduler::new().unconfined() + Log::default().handler() + CoroutineName::new("a");
    let text = format!("{context:?}");
    assert!(
        text.starts_with("[Clock, ExceptionHandler, CoroutineName(\"a\"), Interception("),
        "{text}"
    );
}
