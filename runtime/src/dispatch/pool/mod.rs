//! The work-stealing pool.
//!
//! Each thread of a rayon pool runs one resident [`worker`] loop. So no rayon job ever has to start a
//! loop, least of all on a coroutine's stack, and a pinned coroutine's thread can be woken alone.
//! Workers run rayon's jobs between tasks and when idle, which is what makes `par_iter` inside a
//! coroutine parallel.
//!
//! Moving a task to another core costs more than running a small one. So a worker queues what it
//! launches and resumes on itself, and tells nobody. While any worker is busy, one idle worker
//! [watches](watch) the queues, and takes from a backlog that is worth it. A stack cannot be taken
//! once it has started, so a worker that is busy with several gives new tasks away unasked.

mod biased;
mod queues;
mod roster;
mod watch;
mod worker;

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread::Thread;

use corobench_continuation::{Context, Interception, Interceptor, ResumeKind, Runnable, lock};
use crossbeam_utils::CachePadded;
use queues::{Backlog, Queues};
use roster::Roster;
pub(super) use worker::outside;

use super::thread_group::{self, ThreadGroup};
use super::{Task, ThreadSpawnError};
use crate::hooks;

/// A dispatcher with a fixed number of threads, for work that does not block.
///
/// It promises no order, but starves nothing: not a task that is old, nor one from outside the pool.
///
/// A coroutine's parallel iterators and `rayon::join`s run on the same threads. Idle workers sleep outside
/// rayon, so a `rayon::spawn_broadcast` may not wake them.
pub struct Pool {
    shared: Arc<Shared>,
    dispatcher: Context,
    thread_group: ThreadGroup,
}

struct Shared {
    backlogs: Vec<Backlog>,
    /// There are tasks from outside, or the pool is closed. Read before every task.
    needs_attention: CachePadded<AtomicBool>,
    state: Mutex<State>,
}

struct State {
    from_outside: VecDeque<Task>,
    /// New tasks for the next worker that stops being idle, which has been unparked.
    gifts: Vec<Task>,
    roster: Roster,
    is_closed: bool,
    /// The workers that have seen that it is closed.
    leavers: Vec<Thread>,
}

impl Pool {
    /// Starts `threads` threads.
    ///
    /// # Panics
    /// If `threads` is 0, or the system will not start them.
    pub fn new(threads: usize) -> Self {
        assert!(threads > 0, "a pool needs at least one thread");
        Self::try_new(threads).unwrap_or_else(|error| panic!("{error}"))
    }

    pub(super) fn try_new(threads: usize) -> Result<Self, ThreadSpawnError> {
        hooks::install();
        let (queues, backlogs): (Vec<_>, _) =
            (0..threads).map(|_| Queues::new(threads > 1)).unzip();
        let state = Mutex::new(State {
            from_outside: VecDeque::new(),
            roster: Roster::all_busy(threads),
            is_closed: false,
            gifts: Vec::new(),
            leavers: Vec::new(),
        });
        let shared = Arc::new(Shared { backlogs, needs_attention: CachePadded::default(), state });

        let thread_group = ThreadGroup::default();
        let rayon = rayon_core::ThreadPoolBuilder::new()
            .num_threads(threads)
            .spawn_handler(|thread| {
                thread_group.spawn(format!("corobench-pool-{}", thread.index()), || thread.run())
            })
            // A stack may be suspended inside a rayon scope, which points to this thread's rayon worker.
            .exit_handler(|_| thread_group::shut_down_current_thread())
            .build()
            .map_err(|error| ThreadSpawnError::new("the pool", error))?;
        let (pool, queues) =
            (shared.clone(), Mutex::new(queues.into_iter().map(Some).collect::<Vec<_>>()));
        // rayon keeps its threads until these have returned, though we drop its handle.
        rayon.spawn_broadcast(move |thread| {
            let queues = lock(&queues)[thread.index()].take().expect("each thread comes once");
            worker::serve(&pool, thread.index(), queues);
        });
        Ok(Self { dispatcher: Interception::from(shared.clone()).into(), shared, thread_group })
    }

    /// Queues `task`, from any thread.
    pub(super) fn inject(&self, task: Task) {
        self.shared.inject(task);
    }

    pub(super) fn owns_current_thread(&self) -> bool {
        self.shared.owns_current_thread()
    }

    /// The context that holds this dispatcher.
    pub fn dispatcher(&self) -> Context {
        self.dispatcher.clone()
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        let mut state = lock(&self.shared.state);
        state.is_closed = true;
        self.shared.needs_attention.store(true, Relaxed);
        state.roster.idle().for_each(Thread::unpark);
        let tasks = std::mem::take(&mut state.from_outside);
        drop(state);
        drop(tasks);
        self.thread_group.join();
    }
}

impl Shared {
    /// Takes a task from a thread that is not running this pool's loop.
    fn inject(&self, task: Task) {
        let mut state = lock(&self.state);
        if state.is_closed {
            return drop(state);
        }
        if task.runnable.home().is_some() {
            drop(state);
            return task.post_home();
        }
        state.from_outside.push_back(task);
        self.needs_attention.store(true, Relaxed);
        // A worker that finds work appoints the next watcher, so waking one is enough.
        let idle = state.roster.idle().next().filter(|_| state.from_outside.len() == 1).cloned();
        drop(state);
        idle.inspect(|idle| idle.unpark());
    }
}

impl Interceptor for Shared {
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        self.inject(Task::new(runnable, kind));
        None
    }

    fn follows_lifecycle() -> bool {
        false
    }

    fn owns_current_thread(&self) -> bool {
        worker::belongs_to(self)
    }

    #[inline]
    fn shortcut(&self) -> Option<fn(Runnable, ResumeKind)> {
        worker::is_serving(self).then_some(worker::push)
    }
}
