//! The scheduler for tests, and its virtual time.

use std::panic::resume_unwind;

use crate::prelude::*;

#[test]
fn virtual_time_moves_only_as_far_as_it_is_told() {
    for style in STYLES {
        let (log, scheduler) = (Log::default(), TestScheduler::new());
        let jobs =
            [("c", 20), ("a", 10), ("b", 10), ("now", 0), ("never", 99)].map(|(name, millis)| {
                let body =
                    body!(style, [log], { wait!(delay(ms(millis))).map(|()| log.push(name)) });
                scheduler.dispatcher("main").launch(body)
            });
        let seen = || (log.take(), scheduler.now(), scheduler.tasks_taken());
        scheduler.run_current();
        assert_eq!(seen(), ("now".into(), ms(0), 5));
        scheduler.advance_time_by(ms(9));
        assert_eq!(seen(), ("".into(), ms(9), 5));
        scheduler.advance_time_by(ms(1));
        assert_eq!(seen(), ("a, b".into(), ms(10), 7));
        jobs[4].cancel();
        scheduler.run_until_idle();
        assert_eq!(seen(), ("c".into(), ms(20), 9));
    }
}

#[test]
fn a_schedulers_immediate_dispatcher_runs_in_place_only_inside_its_own_tasks() {
    let (log, scheduler) = (Log::default(), TestScheduler::new());
    let outcome = scheduler.run(body!(Style::Async, [log, scheduler], {
        let places = [
            ("queued", scheduler.dispatcher("test")),
            ("other", scheduler.immediate("other")),
            ("immediate", scheduler.immediate("test")),
        ];
        for (name, place) in places {
            let body = body!(Style::Stackful, [log, scheduler], {
                log.push(format!("{name} in {}", scheduler.current().unwrap()));
                Ok(())
            });
            here!().launch_with(place, Start::Default, body);
        }
        here!().launch_with(scheduler.unconfined(), Start::Default, from_function(|| delay(AGES)));
        log.push("launched");
        Ok(())
    }));
    assert_eq!((outcome, scheduler.current(), scheduler.now()), (Ok(()), None, AGES));
    assert_eq!(log.take(), "immediate in test, launched, queued in test, other in other");
}

#[test]
fn a_scheduler_waits_for_other_threads() {
    for style in STYLES {
        let far = body!(style, { wait!(delay(AGES)).map(|()| thread_name()) });
        let name =
            TestScheduler::new().run(body!(style, { wait!(with_context(dispatch::io(), far)) }));
        assert_eq!(name.unwrap(), "corobench-io");
    }
}

#[test]
fn a_scheduler_runs_a_stack_that_is_sent_home_and_the_tasks_that_it_queues() {
    let (scheduler, parked) = (TestScheduler::new(), Slot::new());
    let job = scheduler.dispatcher("main").launch(body!(Style::Stackful, [parked], {
        wait!(parked.park())?;
        wait!(yield_now())
    }));
    scheduler.run_current();
    elsewhere(|| parked.take().resume(()));
    assert_eq!(job.state(), JobState::Active);
    scheduler.run_current();
    assert_eq!(job.state(), JobState::Completed);
}

#[test]
fn a_scheduler_gives_up_on_a_test_that_is_stuck() {
    let log = Log::default();
    let stuck = TestScheduler::new().run(body!(Style::Stackful, [log], {
        wait!(await_cancellation::<()>()).inspect_err(|_| log.push("cancelled"))
    }));
    assert!(stuck.unwrap_err().is::<dispatch::Stuck>());
    assert_eq!(log.take(), "cancelled");
}

#[test]
fn run_returns_a_failure_that_nothing_handled() {
    type Launcher = fn(&Context, corobench_continuation::AnyBody<()>);
    let launchers: [Launcher; 2] =
        [|scope, body| drop(scope.launch(body)), |scope, body| drop(scope.async_(body))];
    for (style, launch) in STYLES.into_iter().flat_map(|style| launchers.map(|f| (style, f))) {
        let scheduler = TestScheduler::new();
        let failure = scheduler.run(body!(style, [scheduler], {
            let supervised = body!(style, {
                launch(&here!(), body!(style, { fail("first") }));
                Ok(())
            });
            wait!(supervisor_scope().around(supervised))?;
            launch(
                &scheduler.dispatcher("other"),
                body!(style, { resume_unwind(Box::new("oops")) }),
            );
            Ok(())
        }));
        let failure = failure.unwrap_err();
        let suppressed =
            Vec::from_iter(failure.suppressed().into_iter().map(Err::<(), _>).map(panic_in));
        assert_eq!((failure.to_string(), suppressed), ("first".into(), vec!["oops".into()]));
        assert_eq!(scheduler.run(from_function(yield_now)), Ok(()), "the next run starts afresh");
    }
}

#[test]
fn run_ignores_a_failure_that_was_handled_or_awaited() {
    let (log, scheduler) = (Log::default(), TestScheduler::new());
    let outcome = scheduler.run(body!(Style::Async, [log, scheduler], {
        let root = scheduler.dispatcher("other");
        (root.clone() + log.handler()).launch(body!(Style::Async, { fail("handled") }));
        Ok(message(wait!(root.async_(body!(Style::Async, { fail::<()>("awaited") })).await_())))
    }));
    assert_eq!((outcome, log.take()), (Ok("awaited".into()), "unhandled handled".into()));
}

#[test]
fn run_returns_the_failures_of_handlers_of_await_all_and_from_before_the_call() {
    let scheduler = TestScheduler::new();
    let root = scheduler.dispatcher("other");
    let panic_with = |message: &'static str| resume_unwind(Box::new(message));
    let create_failing = |message| body!(Style::Async, { fail::<()>(message) });
    root.launch(create_failing("earlier"));
    scheduler.run_current();
    let failure = scheduler.run(body!(Style::Async, {
        let both = ["thrown", "second"].map(|message| root.async_(create_failing(message)));
        assert_eq!(message(wait!(await_all(both))), "thrown");
        let waiter = root.launch(from_function(move || {
            suspend_cancellable(move |k| {
                k.invoke_on_cancellation(move |_| panic_with("cancellation"));
                Ok(())
            })
        }));
        waiter.invoke_on_completion(move |_| panic_with("completion"));
        wait!(yield_now())?;
        wait!(waiter.cancel_and_join())
    }));
    let failure = failure.unwrap_err();
    let messages = Vec::from_iter(
        [failure.clone()].iter().chain(&failure.suppressed()).map(Exception::to_string),
    );
    let expected = [
        "earlier",
        "second",
        "the coroutine panicked: cancellation",
        "the coroutine panicked: completion",
    ];
    assert_eq!(messages, expected);
}
