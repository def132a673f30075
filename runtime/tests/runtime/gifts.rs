//! A stack cannot be stolen once it has started, so a worker that has several gives new tasks away.

use std::collections::HashSet;

use crate::prelude::*;

const STACKS: usize = 100;

/// Has one worker launch stacks that call `started`, and then yield until they are cancelled.
fn launch_stacks(pool: &Pool, started: impl Fn() + Clone + Send + 'static) -> Job {
    pool.dispatcher().launch(body!(Style::Async, {
        for _ in 0..STACKS {
            here!().launch(body!(Style::Stackful, [started], {
                started();
                loop {
                    wait!(yield_now())?;
                }
            }));
        }
        Ok(())
    }))
}

#[test]
fn the_stacks_that_one_worker_launches_each_start_once_and_end_up_on_both() {
    let pool = Pool::new(2);
    on_every_worker(&pool, 2, || ());
    // On an overloaded machine, the other worker may not be there in time for a round.
    eventually(|| {
        let (sender, homes) = mpsc::channel();
        let job = launch_stacks(&pool, move || sender.send(thread::current().id()).unwrap());
        let used = HashSet::from([(); STACKS].map(|()| homes.recv_timeout(PATIENCE).unwrap()));
        job.cancel();
        assert!(is_cancellation(outcome(&job)) && homes.try_recv().is_err());
        used.len() == 2
    });
}

#[test]
fn a_shutdown_at_any_point_of_the_giving_ends_every_job() {
    for starts in (1..STACKS).step_by(2) {
        // With many workers, some are still idle after the first have stolen.
        let (pool, (sender, started), witness) = (Pool::new(8), mpsc::channel(), Arc::new(()));
        on_every_worker(&pool, 8, || ());
        let held = witness.clone();
        let job = launch_stacks(&pool, move || _ = sender.send(Arc::downgrade(&held)));
        (0..starts).for_each(|_| _ = started.recv_timeout(PATIENCE).unwrap());
        drop(pool);
        assert_eq!((job.is_completed(), Arc::strong_count(&witness)), (true, 1));
    }
}
