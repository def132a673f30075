//! Panics in bodies, destructors and handlers stop nothing else.

use std::panic::{AssertUnwindSafe, catch_unwind};

use corobench_continuation::{completion, start_coroutine};

use crate::prelude::*;

#[test]
fn a_panic_passes_every_frame_and_spares_the_worker() {
    let pool = Pool::new(1);
    for style in STYLES {
        let log = Log::default();
        let job = pool.dispatcher().async_(body!(style, [log], {
            let _outer = log.value("outer");
            let scoped = body!(style, [log], {
                let _inner = log.value("inner");
                here!().launch(from_function(await_cancellation));
                wait!(yield_now()).map(|()| panic!("boom"))
            });
            let _: Result<()> = wait!(coroutine_scope().around(scoped));
            log.push("caught");
            Ok(())
        }));
        assert_eq!(panic_in(result(job)), "boom");
        assert_eq!(log.take(), "drop inner, drop outer");
    }
    let job = pool
        .dispatcher()
        .async_(corobench_stackless::body(Yields { left: 1, then: || panic!("boom") }));
    assert_eq!(panic_in::<()>(result(job)), "boom");
}

#[test]
fn a_body_that_catches_a_panic_from_a_scope_goes_on_under_its_own_job() {
    let went_on = run_blocking(corobench_stackful::body(|co| {
        let (job, mut child) = (co.job().cloned(), None);
        let caught = catch_unwind(AssertUnwindSafe(|| {
            co.within(with_timeout(AGES), |co| -> Result<()> {
                child = Some(co.launch(from_function(await_cancellation)));
                panic!("boom")
            })
        }));
        assert!(caught.is_err() && child.unwrap().is_cancelled());
        assert_eq!(co.job().cloned(), job);
        co.suspend(yield_now())
    }));
    assert_eq!(went_on, Ok(()));
}

#[test]
fn a_handlers_panic_spares_the_later_handlers_and_the_parent() {
    let log = Log::default();
    let scope = OwnedScope::new(unconfined());
    let job = scope.launch(from_function(|| {
        suspend_cancellable(|k| {
            let kept = k.clone();
            k.invoke_on_cancellation(move |_| panic!("{}", kept.is_waiting()));
            Ok(())
        })
    }));
    job.invoke_on_completion(|_| panic!("boom"));
    let later = log.clone();
    job.invoke_on_completion(move |_| later.push("later"));
    scope.cancel();
    assert_eq!((scope.job().state(), log.take()), (JobState::Cancelled, "later".into()));
}

#[test]
fn an_undelivered_value_may_panic_as_it_is_dropped() {
    for style in STYLES {
        let ((held, context), channel) = (Held::new(), Channel::new(Capacity::Rendezvous));
        let sender = context.launch(body!(style, [channel], { wait!(channel.send(Bomb)) }));
        held.run_all();
        sender.cancel();
        let receiver = context.async_(body!(style, [channel], { wait!(channel.receive()) }));
        held.run_all();
        assert!(channel.try_send(Bomb).is_ok());
        drop(held.take());
        assert!(is_cancellation(outcome(&sender)) && is_cancellation(outcome(&receiver)));
    }
}

#[test]
fn a_result_that_nobody_wants_may_panic_as_its_job_completes() {
    let (held, context) = Held::new();
    let scope = OwnedScope::new(context);
    drop(scope.async_(body!(Style::Async, { Ok(Bomb) })));
    held.run_all();
    scope.cancel();
    assert_eq!(scope.job().state(), JobState::Cancelled);
}

#[test]
fn a_result_that_nobody_wants_may_panic_while_a_failure_goes_up() {
    let scope = OwnedScope::new(unconfined() + Log::default().handler());
    // The failure completes it, and then holds its last handle.
    let completing = scope.async_(body!(Style::Async, {
        here!().launch(from_function(await_cancellation));
        Ok(Bomb)
    }));
    let child = completing.children().remove(0);
    drop(completing);
    child.cancel_with(Exception::message("boom"));
    assert_eq!(scope.job().state(), JobState::Cancelled);
}

#[test]
fn a_result_may_panic_as_a_cancelled_awaiter_lets_go_of_it() {
    let ((held, context), scope) = (Held::new(), OwnedScope::new(unconfined()));
    let awaited = context.async_(body!(Style::Async, { Ok(Bomb) }));
    scope.launch(body!(Style::Async, {
        assert!(is_cancellation(wait!(awaited.await_())));
        held.run_all();
        Ok(())
    }));
    scope.launch(from_function(await_cancellation));
    scope.cancel();
    assert_eq!(scope.job().state(), JobState::Cancelled);
    assert!(is_cancellation(outcome(scope.job())));
}

#[test]
fn an_exception_that_comes_too_late_may_panic_as_it_is_dropped() {
    let job = unconfined().launch(body!(Style::Async, {
        wait!(await_cancellation::<()>()).map_err(|_| Exception::cancellation_with(Bomb))
    }));
    job.cancel();
    assert_eq!(job.state(), JobState::Cancelled);
}

#[test]
fn a_shared_result_whose_clone_panics_costs_only_its_awaiter() {
    struct Unique;
    impl Clone for Unique {
        fn clone(&self) -> Self {
            panic!("boom")
        }
    }
    let (held, context) = Held::new();
    let shared = context.async_(body!(Style::Async, { Ok(Unique) })).share();
    let awaiter = unconfined().async_(body!(Style::Stackful, [shared], { wait!(shared.await_()) }));
    let joiner = unconfined().launch(body!(Style::Async, [shared], { wait!(shared.join()) }));
    held.run_all();
    assert_eq!([awaiter.state(), joiner.state()], [JobState::Cancelled, JobState::Completed]);
}

#[test]
fn a_panic_in_its_mail_spares_a_dispatchers_thread() {
    // Alone, because rayon aborts if a panic reaches it.
    isolated(|| {
        for (place, _owner) in threaded(1) {
            let (parked, has_ended) = (Slot::new(), Latch::new(1));
            let ended = has_ended.clone();
            let panics = move |_: Result<()>| {
                ended.count_down();
                panic!("boom")
            };
            let body = body!(Style::Stackful, [parked], { wait!(parked.park()) });
            start_coroutine(body, completion(&place, panics));
            // Not intercepted, so it comes home as mail rather than as a task.
            parked.take_when_full().resume(());
            has_ended.wait();
            assert_eq!(outcome(&place.launch(from_function(yield_now))), Ok(()));
        }
    });
}
