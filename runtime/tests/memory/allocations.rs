//! Exactly how often each operation calls the allocator.

use corobench_continuation::raw::blocks;
use corobench_continuation::{AnyBody, Body};
use corobench_runtime::dispatch::{Pool, SingleThread};
use corobench_runtime::*;
use corobench_testkit::allocations_so_far;

use crate::support::*;

const TIMES: usize = 1000;

/// In a body: runs the code `TIMES` times to warm up, then counts its allocations in as many again.
macro_rules! calls_when_warm {
    ($code:expr) => {{
        let mut before = 0;
        for time in 0..2 * TIMES {
            if time == TIMES {
                before = allocations_so_far();
            }
            $code;
        }
        allocations_so_far() - before
    }};
}

/// The dispatchers have one thread each, so that the count of that thread misses nothing.
#[track_caller]
fn assert_calls(expected: u64, measure: fn(Style) -> AnyBody<u64>) {
    let (pool, single) = (Pool::new(1), SingleThread::new("single"));
    for style in STYLES {
        assert_eq!(run_blocking(measure(style)), Ok(expected), "{style:?} in run_blocking");
        for place in [pool.dispatcher(), single.dispatcher()] {
            assert_eq!(result(place.async_(measure(style))), Ok(expected), "{style:?}");
        }
    }
}

fn stackless() -> impl Body<Output = ()> {
    corobench_stackless::body(Yields { left: 1, then: || Ok(()) })
}

#[test]
fn a_yield_allocates_nothing() {
    assert_calls(0, |style| {
        body!(style, {
            here!().launch(corobench_stackless::body(Yields { left: 2 * TIMES, then: || Ok(()) }));
            Ok(calls_when_warm!(wait!(yield_now())?))
        })
    });
}

#[test]
fn a_channel_operation_allocates_nothing() {
    assert_calls(0, |style| {
        body!(style, {
            let mut total = 0;
            for capacity in [Capacity::Rendezvous, Capacity::Buffered(4), Capacity::Unlimited] {
                // Values of more than one word, which do not fit in a register.
                let [ping, pong] = [capacity; 2].map(Channel::<[usize; 4]>::new);
                here!().launch(body!(style, [ping, pong], {
                    while let Some(value) = wait!(ping.next())? {
                        wait!(pong.send(value))?;
                    }
                    Ok(())
                }));
                total += calls_when_warm!({
                    wait!(ping.send([7; 4]))?;
                    assert_eq!(wait!(pong.receive())?, [7; 4]);
                });
                ping.close();
            }
            Ok(total)
        })
    });
}

#[test]
fn a_contended_mutex_allocates_nothing() {
    assert_calls(0, |style| {
        body!(style, {
            let mutex = Mutex::new(());
            let rival = here!().launch(body!(style, [mutex], {
                loop {
                    let _guard = wait!(mutex.lock())?;
                    wait!(yield_now())?;
                }
            }));
            let count = calls_when_warm!({
                let _guard = wait!(mutex.lock())?;
                wait!(yield_now())?;
            });
            rival.cancel();
            Ok(count)
        })
    });
}

#[test]
fn a_launch_reuses_the_memory_of_one_that_has_ended() {
    assert_calls(0, |style| {
        body!(style, {
            let scope = here!();
            Ok(calls_when_warm!({
                let jobs = [
                    scope.launch(stackless()),
                    scope.launch(corobench_stackful::body(|co| co.suspend(yield_now()))),
                ];
                let value = scope.async_(corobench_async::body(async { Ok(7) }));
                assert_eq!(wait!(value.await_())?, 7);
                for job in jobs {
                    wait!(job.join())?;
                }
            }))
        })
    });
}

#[test]
fn the_global_scope_allocates_nothing() {
    assert_eq!(calls_when_warm!(assert!(GlobalScope.job().is_none())), 0);
}

#[test]
fn with_no_memory_to_reuse_a_launch_allocates_once() {
    assert_calls(3 * TIMES as u64, |style| {
        body!(style, {
            let (scope, mut jobs, mut count) = (here!(), Vec::with_capacity(3 * TIMES), 0);
            // The first round grows the queue.
            for _ in 0..2 {
                blocks::trim();
                let before = allocations_so_far();
                for _ in 0..TIMES {
                    jobs.push(scope.launch(stackless()));
                    jobs.push(scope.launch(corobench_stackful::body(|_| Ok(()))));
                    jobs.push(scope.launch(corobench_async::body(async { Ok(()) })));
                }
                count = allocations_so_far() - before;
                while let Some(job) = jobs.pop() {
                    wait!(job.join())?;
                }
            }
            Ok(count)
        })
    });
}
