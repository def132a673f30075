//! Results: awaited once, shared, awaited together, or never.

use crate::prelude::*;

fn after(style: Style, scope: &Context, millis: u64, result: Result<u64>) -> Deferred<u64> {
    scope.async_with(
        Context::empty(),
        Start::Lazy,
        body!(style, { wait!(delay(ms(millis))).and(result) }),
    )
}

#[test]
fn await_all_starts_all_and_keeps_their_order() {
    for style in STYLES {
        let scheduler = TestScheduler::new();
        let values = scheduler.run(body!(style, {
            assert_eq!(wait!(await_all(Vec::<Deferred<u64>>::new())), Ok(vec![]));
            wait!(await_all([30, 10, 20].map(|n| after(style, &here!(), n, Ok(n)))))
        }));
        assert_eq!((values, scheduler.now()), (Ok(vec![30, 10, 20]), ms(30)));
    }
}

#[test]
fn await_all_throws_at_the_first_failure() {
    for style in STYLES {
        let scheduler = TestScheduler::new();
        let scope = scheduler.dispatcher("apart");
        let all = [(30, Ok(1)), (20, fail("second")), (10, fail("first"))];
        let all = all.map(|(millis, result)| after(style, &scope, millis, result));
        let slow = all[0].clone();
        assert_eq!(message(scheduler.run(from_function(|| await_all(all)))), "first");
        assert_eq!((scheduler.now(), slow.state()), (ms(10), JobState::Active));
    }
}

#[test]
fn await_all_can_be_cancelled_and_leaves_the_jobs_running() {
    let scheduler = TestScheduler::new();
    let slow = after(Style::Async, &scheduler.dispatcher("apart"), 30, Ok(1));
    let job = slow.clone();
    let limited = || with_timeout_or_none(ms(5)).around(from_function(|| await_all([slow])));
    assert_eq!(scheduler.run(from_function(limited)), Ok(None));
    scheduler.run_until_idle();
    assert_eq!(job.state(), JobState::Completed);
}

#[test]
fn await_all_gathers_every_backend_from_the_pool() {
    let values = run_blocking_with(
        dispatch::default(),
        body!(Style::Stackful, {
            wait!(await_all(
                (0..300)
                    .map(|n| match STYLES.get(n % 3) {
                        Some(style) =>
                            here!().async_(body!(style, { wait!(yield_now()).map(|()| n) })),
                        None => here!().async_(corobench_stackless::body(Yields {
                            left: 1,
                            then: move || Ok(n)
                        })),
                    })
                    .collect::<Vec<_>>()
            ))
        }),
    );
    assert_eq!(values, Ok(Vec::from_iter(0..300)));
}

#[test]
fn a_shared_result_is_cloned_for_early_and_late_awaiters() {
    for expected in [Ok(7), fail("boom")] {
        let scheduler = TestScheduler::new();
        let shared =
            after(Style::Async, &scheduler.dispatcher("main"), 5, expected.clone()).share();
        let awaiter =
            |style| unconfined().async_(body!(style, [shared], { wait!(shared.await_()) }));
        let early = STYLES.map(awaiter);
        assert_eq!(shared.state(), JobState::Active);
        scheduler.run_until_idle();
        assert!(early.into_iter().chain(STYLES.map(awaiter)).all(|got| result(got) == expected));
    }
}

#[test]
fn a_result_that_nobody_takes_is_dropped_with_the_last_handle() {
    for style in STYLES {
        let (log, (held, context)) = (Log::default(), Held::new());
        let produce = |name| context.async_(body!(style, [log], { Ok(log.value(name)) }));
        let (kept, awaited) = (produce("kept").clone(), produce("awaited"));
        drop(produce("dropped"));
        let awaiter = unconfined().async_(from_function(|| awaited.await_()));
        awaiter.cancel();
        held.run_all();
        assert_eq!(log.take(), "drop awaited, drop dropped");
        drop(kept);
        assert_eq!(log.take(), "drop kept");
    }
}
