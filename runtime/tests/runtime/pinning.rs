//! A stack, or state that is not `Send`, stays on its thread whichever dispatcher it has.

use std::rc::Rc;

use corobench_continuation::errors::ForeignThread;
use corobench_continuation::{call, erase_body, suspend_coroutine};

use crate::prelude::*;

/// Is resumed from other threads in every way that there is, and checks its own each time.
fn homebody(style: Style) -> corobench_continuation::AnyBody<()> {
    body!(style, {
        // Pins an `async` body too.
        wait!(call(corobench_stackful::body(|_| Ok(()))))?;
        let home = thread::current().id();
        let at_home = move |()| assert_eq!(thread::current().id(), home);
        let channel = Channel::new(Capacity::Rendezvous);
        let on_the_pool = here!() + dispatch::default();
        for _ in 0..5 {
            wait!(yield_now()).map(at_home)?;
            wait!(delay(ms(1))).map(at_home)?;
            wait!(with_context(dispatch::io(), from_function(yield_now))).map(at_home)?;
            wait!(suspend_coroutine(|k| {
                thread::spawn(|| k.resume(()));
                Ok(())
            }))
            .map(at_home)?;
            let sender =
                on_the_pool.launch(body!(Style::Async, [channel], { wait!(channel.send(())) }));
            wait!(channel.receive()).map(at_home)?;
            wait!(sender.join()).map(at_home)?;
            let limited =
                with_timeout_or_none(ms(1)).around(from_function(await_cancellation::<()>));
            assert_eq!(wait!(limited)?, None);
            at_home(());
        }
        Ok(())
    })
}

fn homebodies() -> corobench_continuation::AnyBody<()> {
    erase_body(corobench_async::body(async {
        for style in STYLES.repeat(4) {
            corobench_async::context().launch(homebody(style));
        }
        Ok(())
    }))
}

#[test]
fn on_dispatchers_with_threads_of_their_own() {
    let (alone, several) = (Pool::new(1), Pool::new(3));
    let (single, blocking) = (SingleThread::new("single"), BlockingPool::new(2));
    let places =
        [alone.dispatcher(), several.dispatcher(), single.dispatcher(), blocking.dispatcher()];
    for place in places.into_iter().chain([dispatch::default(), dispatch::io()]) {
        assert_eq!(outcome(&place.launch(homebodies())), Ok(()));
    }
}

#[test]
fn on_dispatchers_that_use_the_calling_thread() {
    assert_eq!(run_blocking(homebodies()), Ok(()));
    assert_eq!(run_blocking_with(unconfined(), homebodies()), Ok(()));
    assert_eq!(TestScheduler::new().run(homebodies()), Ok(()));
    let main = MainLoop::new();
    for place in [main.dispatcher(), main.immediate()] {
        let job = place.launch(homebodies());
        main.run_until_complete(&job);
        assert_eq!(outcome(&job), Ok(()));
    }
}

#[test]
fn thousands_of_queued_stacks_each_go_on_once() {
    // Enough for the queues to prefetch, and few enough for guards that take mappings.
    const STACKS: usize = 3000;
    let (pool, single) = (Pool::new(1), SingleThread::new("single"));
    for place in [pool.dispatcher(), single.dispatcher()] {
        for is_cancelled_at_home in [false, true] {
            let (scope, waiting) = (OwnedScope::new(&place), Latch::new(STACKS));
            let (sender, ended) = mpsc::channel();
            for n in 0..STACKS {
                scope.launch(body!(Style::Stackful, [waiting, sender], {
                    waiting.count_down();
                    wait!(await_cancellation()).inspect_err(|_| sender.send(n).unwrap())
                }));
            }
            waiting.wait();
            let tree = scope.job().clone();
            if is_cancelled_at_home {
                place.launch(body!(Style::Async, {
                    tree.cancel();
                    Ok(())
                }));
            } else {
                tree.cancel();
            }
            assert!(is_cancellation(outcome(scope.job())));
            let mut ended: Vec<_> = ended.try_iter().collect();
            ended.sort_unstable();
            assert!(ended.into_iter().eq(0..STACKS));
        }
    }
}

#[test]
fn on_the_thread_of_the_timers() {
    assert_eq!(result(on_the_timer_thread(homebody(Style::Stackful))), Ok(()));
}

#[test]
fn a_local_body_keeps_state_that_is_not_send_on_a_pool() {
    let pool = Pool::new(3);
    let job = pool.dispatcher().launch(body!(Style::Async, {
        let home = Rc::new(thread::current().id());
        here!().launch(corobench_async::local(async move {
            for _ in 0..5 {
                corobench_async::suspend(delay(ms(1))).await?;
                assert_eq!(thread::current().id(), *home);
            }
            Ok(())
        }));
        Ok(())
    }));
    assert_eq!(outcome(&job), Ok(()));
}

#[test]
fn nothing_is_pinned_to_a_thread_that_its_dispatcher_does_not_own() {
    let (pool, single, blocking) =
        (Pool::new(1), SingleThread::new("single"), BlockingPool::new(1));
    let (main, scheduler) = (MainLoop::new(), TestScheduler::new());
    let places = [
        pool.dispatcher(),
        single.dispatcher(),
        blocking.dispatcher(),
        main.dispatcher(),
        main.immediate(),
        scheduler.dispatcher("test"),
    ];
    let is_refused =
        |job: Deferred<()>| job.is_completed() && result(job).unwrap_err().is::<ForeignThread>();
    elsewhere(|| {
        for place in places {
            let in_place = |style| {
                GlobalScope.async_with(&place, Start::Undispatched, body!(style, { Ok(()) }))
            };
            assert!(is_refused(in_place(Style::Stackful)));
            assert_eq!(result(in_place(Style::Async)), Ok(()));
            for start in [Start::Default, Start::Lazy] {
                assert!(is_refused(GlobalScope.async_with(
                    &place,
                    start,
                    corobench_stackful::local(|_| Ok(()))
                )));
            }
        }
    });
}
