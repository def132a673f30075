//! The runtime's own threads.

use std::any::Any;
use std::thread;

use corobench_continuation::{Body, Context, call};
use corobench_runtime::dispatch::{BlockingPool, Pool, SingleThread, unconfined};
use corobench_runtime::{CoroutineScope, Deferred, delay};

use super::{Latch, Style, ms, outcome};

/// Each dispatcher with threads of its own, and its owner.
pub fn threaded(threads: usize) -> [(Context, Box<dyn Any + Send>); 3] {
    let (pool, blocking, single) =
        (Pool::new(threads), BlockingPool::new(threads), SingleThread::new("single"));
    [
        (pool.dispatcher(), Box::new(pool)),
        (blocking.dispatcher(), Box::new(blocking)),
        (single.dispatcher(), Box::new(single)),
    ]
}

pub fn thread_name() -> String {
    thread::current().name().unwrap_or_default().to_owned()
}

/// Starts `body`, unconfined, on the thread that fires the real timers.
pub fn on_the_timer_thread<B: Body<Output: Send> + Send>(body: B) -> Deferred<B::Output> {
    unconfined().async_(body!(Style::Async, {
        while thread_name() != "corobench-timer" {
            wait!(delay(ms(1)))?;
        }
        wait!(call(body))
    }))
}

/// Runs `code` once on each of the pool's `workers`, and so also waits until all have started.
pub fn on_every_worker(pool: &Pool, workers: usize, code: fn()) {
    let everyone = Latch::new(workers);
    let jobs = Vec::from_iter((0..workers).map(|_| {
        pool.dispatcher().launch(body!(Style::Async, [everyone], {
            everyone.meet();
            code();
            Ok(())
        }))
    }));
    jobs.iter().for_each(|job| outcome(job).unwrap());
}
