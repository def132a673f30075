//! rayon's jobs on the pool's threads.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rayon::prelude::*;

use crate::prelude::*;

#[test]
fn a_parallel_iterator_inside_a_coroutine_uses_every_worker() {
    for style in STYLES {
        let (pool, all_running) = (Pool::new(3), Latch::new(3));
        let names = pool.dispatcher().async_(body!(style, {
            let name = |_| {
                all_running.meet();
                thread_name()
            };
            Ok((0..3).into_par_iter().with_max_len(1).map(name).collect::<HashSet<_>>())
        }));
        assert_eq!(result(names).unwrap().len(), 3);
    }
}

#[test]
fn what_a_parallel_iterator_launches_does_not_run_inside_the_coroutine() {
    for style in STYLES {
        let (pool, log) = (Pool::new(1), Log::default());
        let job = pool.dispatcher().launch(body!(style, [log], {
            let scope = here!();
            (0..2).into_par_iter().for_each(|_| {
                scope.launch(body!(style, [log], {
                    wait!(yield_now()).map(|()| log.push("child"))
                }));
                rayon::yield_now();
            });
            log.push("iterated");
            Ok(())
        }));
        assert_eq!((outcome(&job), log.take()), (Ok(()), "iterated, child, child".into()));
    }
}

#[test]
fn a_busy_worker_still_runs_rayons_jobs() {
    let (pool, has_run) = (Pool::new(1), Arc::new(AtomicBool::new(false)));
    let job = pool.dispatcher().launch(body!(Style::Async, {
        let flag = has_run.clone();
        rayon::spawn(move || flag.store(true, Relaxed));
        while !has_run.load(Relaxed) {
            wait!(yield_now())?;
        }
        Ok(())
    }));
    assert_eq!(outcome(&job), Ok(()));
}

#[test]
fn a_worker_that_has_left_a_closed_pool_still_runs_the_jobs_that_another_waits_for() {
    let pool = Pool::new(2);
    let job = pool.dispatcher().launch(body!(Style::Async, {
        drop(pool);
        let has_run = Latch::new(1);
        let inside = has_run.clone();
        rayon::spawn(move || inside.count_down());
        has_run.wait();
        Ok(())
    }));
    assert_eq!(outcome(&job), Ok(()));
}
