//! Threads for coroutines that [may not run inline](crate::raw::inline), and have neither a home nor a
//! dispatcher to take them. Threads start on demand, so one that blocks delays no other coroutine, and a
//! thread that a coroutine is pinned to takes no further task. Both hold up to [`MAX_THREAD_COUNT`] threads.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use super::{Mailbox, keep_census, resident_count};
use crate::raw::thread_hooks;
use crate::{Runnable, contain_panic, lock, warn};

const MAX_THREAD_COUNT: usize = 64;
/// How long a thread with no work and no pinned coroutine waits before it exits.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);

type Task = (Runnable, fn(Runnable));

struct Pool {
    tasks: VecDeque<Task>,
    /// Each with whether a coroutine is pinned to it.
    idle_threads: Vec<(Thread, bool)>,
    thread_count: usize,
}

static POOL: Mutex<Pool> =
    Mutex::new(Pool { tasks: VecDeque::new(), idle_threads: Vec::new(), thread_count: 0 });

/// Calls `run(runnable)` on a background thread.
pub(crate) fn submit(runnable: Runnable, run: fn(Runnable)) {
    let mut pool = lock(&POOL);
    pool.tasks.push_back((runnable, run));
    let is_full = pool.thread_count == MAX_THREAD_COUNT;
    let unpinned = pool.idle_threads.iter().rposition(|(_, has_pinned)| !has_pinned);
    if let Some(index) = unpinned.or((is_full && !pool.idle_threads.is_empty()).then_some(0)) {
        pool.idle_threads.remove(index).0.unpark();
    } else if !is_full {
        match thread::Builder::new().name("corobench-background".into()).spawn(run_worker) {
            Ok(_) => pool.thread_count += 1,
            // `Waker::wake` has no way to return an error.
            Err(error) => warn(format_args!(
                "cannot start a background thread, so a resume waits for the next attempt: {error}"
            )),
        }
    }
}

fn run_worker() {
    keep_census();
    let (mailbox, thread) = (Mailbox::current(), thread::current());
    let mut last_active = Instant::now();
    loop {
        let mut pool = lock(&POOL);
        pool.idle_threads.retain(|(idle, _)| idle.id() != thread.id());
        let has_pinned = resident_count() > 0;
        let takes_tasks = !has_pinned || pool.thread_count == MAX_THREAD_COUNT;
        let task = pool.tasks.pop_front_if(|_| takes_tasks);
        if task.is_some() || mailbox.has_mail() {
            drop(pool);
            contain_panic(|| task.into_iter().for_each(|(runnable, run)| run(runnable)));
            contain_panic(|| _ = mailbox.serve());
            last_active = Instant::now();
        } else if last_active.elapsed() < IDLE_TIMEOUT || has_pinned {
            pool.idle_threads.push((thread.clone(), has_pinned));
            drop(pool);
            thread::park_timeout(IDLE_TIMEOUT);
        } else if thread_hooks::has_unmanaged_stacks() {
            drop(pool);
            // SAFETY: this is the thread's outermost loop, so none of its stacks is running.
            #[allow(unsafe_code)]
            unsafe {
                thread_hooks::unwind_unmanaged_stacks()
            };
        } else {
            pool.thread_count -= 1;
            return;
        }
    }
}
