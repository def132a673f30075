//! Delays and timeouts.

use std::time::{Duration, Instant};

use corobench_continuation::{completion, start_coroutine};

use crate::prelude::*;

#[test]
fn a_real_delay_lasts_at_least_its_duration_and_overtakes_a_longer_one() {
    for style in STYLES {
        let endless = unconfined().launch(body!(style, { wait!(delay(Duration::MAX)) }));
        let start = Instant::now();
        outcome(&GlobalScope.launch(body!(style, { wait!(delay(ms(20))) }))).unwrap();
        assert!(start.elapsed() >= ms(20));
        assert_eq!(endless.state(), JobState::Active);
        endless.cancel();
        assert_eq!(endless.state(), JobState::Cancelled);
    }
}

#[test]
fn a_real_timeout_ends_a_wait_on_another_dispatcher() {
    for style in STYLES {
        let stuck = move || with_context(dispatch::io(), body!(style, { wait!(delay(AGES)) }));
        let limited = move || with_timeout(ms(5)).around(from_function(stuck));
        let thrown = result(GlobalScope.async_(from_function(limited))).unwrap_err();
        assert!(thrown.is_cancellation());
        assert_eq!(thrown.downcast_ref(), Some(&TimedOut(ms(5))));
    }
}

#[test]
fn or_none_absorbs_only_its_own_timeout() {
    for style in STYLES {
        let run = |outer, inner| {
            let code = body!(style, { wait!(delay(ms(10))) });
            let inner = from_function(move || with_timeout(ms(inner)).around(code));
            let scheduler = TestScheduler::new();
            let got =
                scheduler.run(from_function(move || with_timeout_or_none(ms(outer)).around(inner)));
            scheduler.run_until_idle();
            (got.map_err(|exception| exception.to_string()), scheduler.now())
        };
        assert_eq!(run(20, 30), (Ok(Some(())), ms(10)), "no timer is left behind");
        assert_eq!(run(5, 30), (Ok(None), ms(5)));
        assert_eq!(run(0, 30), (Ok(None), ms(0)));
        assert_eq!(run(20, 5), (Err("timed out after 5ms".into()), ms(5)));
    }
}

#[test]
fn only_an_unconfined_coroutine_runs_on_the_timer_thread() {
    /// Runs each task on the thread that dispatches it.
    struct Inline;
    impl dispatch::Dispatcher for Inline {
        fn dispatch(&self, task: dispatch::Task) {
            task.run();
        }
    }
    let get_thread_name = |context: Context, has_timeout: bool| {
        let name = Slot::new();
        let body = body!(Style::Async, [name], {
            // A timer that fires before the coroutine has left its task resumes it on this thread.
            while thread_name() == "starter" {
                if has_timeout {
                    wait!(with_timeout_or_none(ms(1)).around(from_function(|| delay(AGES))))?;
                } else {
                    wait!(delay(ms(1)))?;
                }
            }
            name.put(thread_name());
            Ok(())
        });
        let start = || start_coroutine(body, completion(context, Result::unwrap));
        thread::Builder::new().name("starter".into()).spawn(start).unwrap();
        name.take_when_full()
    };
    for has_timeout in [false, true] {
        let contexts = [Context::empty(), dispatch::Dispatcher::into_context(Inline), unconfined()];
        assert_eq!(
            contexts.map(|context| get_thread_name(context, has_timeout)),
            ["corobench-background", "corobench-background", "corobench-timer"]
        );
    }
}

#[test]
fn a_stack_that_is_pinned_to_the_timer_thread_brings_no_other_coroutine_there() {
    let (channel, parked, name) = (Channel::new(Capacity::Rendezvous), Slot::new(), Slot::new());
    let receiver = body!(Style::Async, [channel, name], {
        wait!(channel.receive()).map(|()| name.put(thread_name()))
    });
    start_coroutine(receiver, completion(Context::empty(), Result::unwrap));
    let sender = on_the_timer_thread(body!(Style::Stackful, [parked], {
        wait!(parked.park())?;
        wait!(channel.send(()))
    }));
    parked.take_when_full().resume(());
    assert_eq!((result(sender), name.take_when_full()), (Ok(()), "corobench-background".into()));
}
