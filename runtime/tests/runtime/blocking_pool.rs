//! The pool for calls that block.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Instant;

use crate::prelude::*;

#[test]
fn a_full_io_pool_does_not_starve_the_default_one() {
    // Alone, because it takes all of the shared pool's threads.
    isolated(|| {
        let (blocked, release) = (Latch::new(64), Latch::new(1));
        let callers = STYLES.repeat(32).into_iter().map(|style| {
            let blocking = body!(style, [blocked, release], {
                blocked.count_down();
                release.wait();
                Ok(())
            });
            GlobalScope.launch(body!(style, { wait!(with_context(dispatch::io(), blocking)) }))
        });
        let callers: Vec<_> = callers.collect();
        blocked.wait();
        outcome(&GlobalScope.launch(body!(Style::Async, { wait!(yield_now()) }))).unwrap();
        release.count_down();
        callers.iter().for_each(|caller| outcome(caller).unwrap());
    });
}

#[test]
fn tasks_past_the_limit_wait_for_a_thread() {
    let (pool, blocked, release) = (BlockingPool::new(2), Latch::new(2), Latch::new(1));
    let jobs = [0, 1, 2, 3, 4, 5].map(|n| {
        pool.dispatcher().async_(body!(STYLES[n % 2], [blocked, release], {
            if n < 2 {
                blocked.count_down();
                release.wait();
            }
            Ok(thread::current().id())
        }))
    });
    blocked.wait();
    assert!(jobs.iter().all(|job| job.is_active()));
    release.count_down();
    assert_eq!(HashSet::from(jobs.map(|job| result(job).unwrap())).len(), 2);
}

#[test]
fn a_blocking_task_can_wait_for_more_suspended_stacks_than_the_limit() {
    const STACK_COUNT: usize = 20;
    let (pool, started, finished) =
        (BlockingPool::new(2), Latch::new(STACK_COUNT), Latch::new(STACK_COUNT));
    let gate = Channel::<()>::new(Capacity::Rendezvous);
    let stacks = [(); STACK_COUNT].map(|()| {
        pool.dispatcher().async_(body!(Style::Stackful, [gate, started, finished], {
            started.count_down();
            wait!(gate.next())?;
            finished.count_down();
            Ok(thread::current().id())
        }))
    });
    started.wait();
    for style in STYLES {
        let blocker = pool.dispatcher().async_(body!(style, [gate, finished], {
            gate.close();
            finished.wait();
            Ok(())
        }));
        assert_eq!(result(blocker), Ok(()));
    }
    assert_eq!(HashSet::from(stacks.map(|stack| result(stack).unwrap())).len(), STACK_COUNT);
}

#[test]
fn resumed_stacks_count_towards_the_limit() {
    let (pool, running_count) = (BlockingPool::new(2), Arc::new(AtomicUsize::new(0)));
    let jobs = [(); 12].map(|()| {
        pool.dispatcher().async_(body!(Style::Stackful, [running_count], {
            let mut peak_count = 0;
            for _ in 0..20 {
                wait!(yield_now())?;
                peak_count = peak_count.max(running_count.fetch_add(1, SeqCst) + 1);
                thread::sleep(ms(1) / 10);
                running_count.fetch_sub(1, SeqCst);
            }
            Ok(peak_count)
        }))
    });
    assert!(jobs.into_iter().all(|job| result(job).unwrap() <= 2));
}

#[test]
fn an_idle_thread_retires_unless_a_stack_is_pinned_to_it() {
    thread_local!(static UNTIL_EXIT: Cell<Option<mpsc::Sender<()>>> = const { Cell::new(None) });
    let (pool, parked) = (BlockingPool::new(8), Slot::new());
    let resident =
        pool.dispatcher().launch(body!(Style::Stackful, [parked], { wait!(parked.park()) }));
    let k = parked.take_when_full();

    let (alive, exited) = mpsc::channel();
    let start = Instant::now();
    pool.dispatcher().launch(body!(Style::Async, {
        UNTIL_EXIT.set(Some(alive));
        Ok(())
    }));
    assert_eq!(exited.recv_timeout(PATIENCE), Err(mpsc::RecvTimeoutError::Disconnected));
    assert!(start.elapsed() >= ms(10_000));

    k.resume(());
    assert_eq!(outcome(&resident), Ok(()));
    assert_eq!(outcome(&pool.dispatcher().launch(from_function(yield_now))), Ok(()));
}

#[test]
#[should_panic = "at least one thread"]
fn a_pool_without_threads_is_refused() {
    BlockingPool::new(0);
}
