//! Semaphores and mutexes are fair, and lose no permit.

use crate::prelude::*;

#[test]
fn permits_are_counted() {
    let semaphore = Semaphore::new(3);
    let tried = semaphore.try_acquire().unwrap();
    assert_eq!(semaphore.available_permits(), 2);
    let acquired = run_blocking(body!(Style::Async, [semaphore], {
        Ok([wait!(semaphore.acquire())?, wait!(semaphore.acquire())?])
    }));
    assert!(semaphore.try_acquire().is_none());
    drop(acquired);
    assert_eq!(semaphore.available_permits(), 2);
    drop(tried);
    assert_eq!(semaphore.available_permits(), 3);
}

#[test]
fn a_permit_goes_to_the_longest_waiter_past_newcomers_and_the_cancelled() {
    for style in STYLES {
        let (log, (held, context), semaphore) = (Log::default(), Held::new(), Semaphore::new(1));
        let permit = semaphore.try_acquire();
        let waiters = [0, 1, 2, 3].map(|n| {
            context.launch(body!(style, [log, semaphore], {
                wait!(semaphore.acquire()).map(|_permit| log.push(n))
            }))
        });
        held.run_all();
        waiters[2].cancel();
        drop(permit);
        assert!(semaphore.try_acquire().is_none());
        // It has been given the permit, and has not run yet.
        waiters[0].cancel();
        held.run_all();
        assert_eq!((log.take(), semaphore.available_permits()), ("1, 3".into(), 1));
    }
}

#[test]
fn a_mutex_is_taken_in_turn_and_is_not_poisoned() {
    for style in STYLES {
        let (log, mutex) = (Log::default(), Mutex::new(Vec::new()));
        let (held, context) = Held::new();
        for n in 0..3 {
            (context.clone() + log.handler()).launch(body!(style, [mutex], {
                for _ in 0..2 {
                    let mut turns = wait!(mutex.lock())?;
                    wait!(yield_now())?;
                    turns.push(n);
                    assert!(n != 1, "boom");
                }
                Ok(())
            }));
        }
        held.take().unwrap().run();
        assert!(mutex.try_lock().is_none());
        held.run_all();
        assert_eq!(*mutex.try_lock().unwrap(), [0, 1, 2, 0, 2]);
        assert_eq!(log.take(), "unhandled the coroutine panicked: boom");
    }
}

#[test]
fn a_mutex_excludes_across_threads_and_suspensions() {
    let (pool, single, counter) = (Pool::new(3), SingleThread::new("single"), Mutex::new(0));
    let mut jobs = Vec::new();
    for place in [pool.dispatcher(), single.dispatcher(), dispatch::io()] {
        jobs.extend(STYLES.map(|style| {
            place.launch(body!(style, [counter], {
                for _ in 0..500 {
                    let mut counter = wait!(counter.lock())?;
                    let before = *counter;
                    wait!(yield_now())?;
                    *counter = before + 1;
                }
                Ok(())
            }))
        }));
    }
    jobs.iter().for_each(|job| outcome(job).unwrap());
    assert_eq!(*counter.try_lock().unwrap(), 3000);
}
