//! The pool: where tasks run, and that none starves.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::prelude::*;

#[test]
fn outside_work_runs_while_every_worker_keeps_yielding() {
    for threads in [1, 2] {
        let (pool, spinning) = (Pool::new(threads), Latch::new(4));
        let scope = OwnedScope::new(pool.dispatcher());
        for style in STYLES.repeat(2) {
            scope.launch(body!(style, [spinning], {
                spinning.count_down();
                loop {
                    wait!(yield_now())?;
                }
            }));
        }
        spinning.wait();
        for style in STYLES {
            // It comes from outside once to start, and again from the timers.
            assert_eq!(outcome(&scope.launch(body!(style, { wait!(delay(ms(1))) }))), Ok(()));
        }
    }
}

/// Launches its successor until `stop`, so that there is always a newer task.
fn relay(scope: Context, stop: Arc<AtomicBool>) {
    scope.clone().launch(body!(Style::Async, {
        if !stop.load(Relaxed) {
            relay(scope, stop);
        }
        Ok(())
    }));
}

/// Blocks all of the pool's workers but one, until the latch is counted down.
fn occupy_all_but_one(pool: &Pool, threads: usize) -> Latch {
    let (occupied, release) = (Latch::new(threads - 1), Latch::new(1));
    for _ in 1..threads {
        pool.dispatcher().launch(body!(Style::Async, [occupied, release], {
            occupied.count_down();
            release.wait();
            Ok(())
        }));
    }
    occupied.wait();
    release
}

#[test]
fn old_and_resumed_tasks_run_while_newer_ones_keep_coming() {
    for threads in [1, 2] {
        let pool = Pool::new(threads);
        let release = occupy_all_but_one(&pool, threads);
        let job = pool.dispatcher().launch(body!(Style::Async, {
            let stop = Arc::new(AtomicBool::new(false));
            let old = STYLES.map(|style| here!().async_(body!(style, { wait!(yield_now()) })));
            relay(here!(), stop.clone());
            wait!(await_all(old))?;
            stop.store(true, Relaxed);
            Ok(())
        }));
        assert_eq!(outcome(&job), Ok(()));
        release.count_down();
    }
}

#[test]
fn pinned_and_unpinned_tasks_take_turns_on_a_worker() {
    for threads in [1, 2] {
        for [long, short] in [[Style::Async, Style::Stackful], [Style::Stackful, Style::Async]] {
            let (log, pool) = (Log::default(), Pool::new(threads));
            let release = occupy_all_but_one(&pool, threads);
            let job = pool.dispatcher().launch(body!(Style::Async, [log], {
                for (style, yields) in [(long, 100), (short, 10)] {
                    here!().launch(body!(style, [log], {
                        for _ in 0..yields {
                            wait!(yield_now())?;
                        }
                        log.push(yields);
                        Ok(())
                    }));
                }
                Ok(())
            }));
            outcome(&job).unwrap();
            release.count_down();
            assert_eq!(log.take(), "10, 100", "{long:?} on {threads} threads");
        }
    }
}

#[test]
fn a_worker_starts_what_it_launched_newest_first() {
    for threads in [1, 2] {
        let (log, pool) = (Log::default(), Pool::new(threads));
        let release = occupy_all_but_one(&pool, threads);
        let job = pool.dispatcher().launch(body!(Style::Async, [log], {
            for n in 0..3 {
                let launcher = thread::current().id();
                here!().launch(body!(Style::Stackful, [log], {
                    assert_eq!(thread::current().id(), launcher);
                    log.push(n);
                    Ok(())
                }));
            }
            Ok(())
        }));
        assert_eq!((outcome(&job), log.take()), (Ok(()), "2, 1, 0".into()));
        release.count_down();
    }
}

#[test]
fn idle_workers_take_the_backlog_of_one_that_is_blocked() {
    for style in STYLES {
        let (pool, all_running) = (Pool::new(4), Latch::new(4));
        let job = pool.dispatcher().launch(body!(style, {
            for _ in 0..3 {
                here!().launch(body!(style, [all_running], {
                    all_running.meet();
                    Ok(())
                }));
            }
            all_running.meet();
            Ok(())
        }));
        assert_eq!(outcome(&job), Ok(()));
    }
}

#[test]
fn a_resumed_task_is_taken_from_a_blocked_worker() {
    let (pool, received, channel) =
        (Pool::new(2), Latch::new(1), Channel::new(Capacity::Rendezvous));
    let receiver = body!(Style::Async, [received, channel], {
        wait!(channel.receive()).map(|()| received.count_down())
    });
    let job = pool.dispatcher().launch(body!(Style::Stackful, {
        here!().launch_with(Context::empty(), Start::Undispatched, receiver);
        wait!(channel.send(())).map(|()| received.wait())
    }));
    assert_eq!(outcome(&job), Ok(()));
}

#[test]
fn a_stack_does_not_wait_for_the_worker_that_resumed_it() {
    let (pool, channel) = (Pool::new(2), Channel::new(Capacity::Rendezvous));
    let (on_two_workers, received) = (Latch::new(2), Latch::new(1));
    pool.dispatcher().launch(body!(Style::Stackful, [on_two_workers, channel, received], {
        on_two_workers.meet();
        wait!(channel.receive()).map(|()| received.count_down())
    }));
    let sender = pool.dispatcher().launch(body!(Style::Async, {
        on_two_workers.meet();
        eventually(|| channel.try_send(()).is_ok());
        received.wait();
        Ok(())
    }));
    assert_eq!(outcome(&sender), Ok(()));
}

#[test]
fn tasks_from_outside_wake_every_worker() {
    let pool = Pool::new(3);
    for style in STYLES.repeat(50) {
        let all_running = Latch::new(3);
        let jobs = [(); 3].map(|()| {
            pool.dispatcher().async_(body!(style, [all_running], {
                all_running.meet();
                Ok(thread_name())
            }))
        });
        let mut names = jobs.map(|job| result(job).unwrap());
        names.sort();
        assert_eq!(names, ["corobench-pool-0", "corobench-pool-1", "corobench-pool-2"]);
    }
}

#[test]
#[should_panic = "at least one thread"]
fn a_pool_without_threads_is_refused() {
    Pool::new(0);
}
