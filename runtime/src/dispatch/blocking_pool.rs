//! Threads for calls that block.
//!
//! A thread runs code only while it holds one of the pool's *permits*. New tasks, and threads whose pinned
//! coroutines have been resumed, wait for a permit in one queue.

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use corobench_continuation::home::{self, Mailbox};
use corobench_continuation::{Context, lock};

use super::thread_group::ThreadGroup;
use super::{Dispatcher, Task, ThreadSpawnError};

/// How long a thread with no task and no pinned coroutine waits before it exits.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
/// The most threads beyond the pool's limit. Each takes four of Linux's 65,530 mappings.
const MAX_EXTRA_THREADS: usize = 4096;

/// Kotlin's `Dispatchers.IO`: threads that are started as they are needed, to run a limited number of tasks
/// at once. They are apart from every [`Pool`](super::Pool), so blocking them starves nothing else.
///
/// A thread that a coroutine is pinned to gets no other task, since blocking there would hold up that
/// coroutine. While the coroutine is suspended, its thread does not count towards the limit. Only beyond
/// 4,096 such threads, or when the system starts no more, do tasks share them.
pub struct BlockingPool {
    shared: Arc<Shared>,
    dispatcher: Context,
}

struct Shared {
    state: Mutex<State>,
    max_threads: usize,
    thread_group: ThreadGroup,
}

#[derive(Default)]
struct State {
    queue: VecDeque<PermitRequest>,
    /// By number of pinned coroutines and then by id, so that the first is the best for a new task.
    idle_workers: BTreeMap<(usize, u64), Arc<Worker>>,
    free_permits: usize,
    thread_count: usize,
    next_worker_id: u64,
    is_closed: bool,
}

enum PermitRequest {
    Task(Task),
    ServeMailbox(Arc<Worker>),
}

struct Worker {
    id: u64,
    /// Set when the thread starts.
    thread: OnceLock<Thread>,
    /// Written and taken under the pool's lock.
    permit: Mutex<Option<Permit>>,
}

/// The right to serve the mailbox once, and to run `task`.
struct Permit {
    task: Option<Task>,
}

thread_local!(static CURRENT_POOL: Cell<*const Shared> = const { Cell::new(ptr::null()) });

impl BlockingPool {
    /// A pool with no threads yet, of which at most `max_threads` will run code at once.
    ///
    /// # Panics
    /// If `max_threads` is 0.
    pub fn new(max_threads: usize) -> Self {
        assert!(max_threads > 0, "a pool needs at least one thread");
        let state = Mutex::new(State { free_permits: max_threads, ..State::default() });
        let shared = Arc::new(Shared { state, max_threads, thread_group: ThreadGroup::default() });
        Self { dispatcher: Blocking(shared.clone()).into_context(), shared }
    }

    /// The context that holds this dispatcher.
    pub fn dispatcher(&self) -> Context {
        self.dispatcher.clone()
    }
}

impl Drop for BlockingPool {
    fn drop(&mut self) {
        let mut state = lock(&self.shared.state);
        state.is_closed = true;
        let queue = std::mem::take(&mut state.queue);
        drop(state);
        drop(queue);
        self.shared.thread_group.join();
    }
}

struct Blocking(Arc<Shared>);

impl Dispatcher for Blocking {
    fn dispatch(&self, task: Task) {
        let mut state = lock(&self.0.state);
        if state.is_closed {
            return drop(state);
        }
        if task.runnable.home().is_some() {
            drop(state);
            return task.post_home();
        }
        state.queue.push_back(PermitRequest::Task(task));
        if let Err(error) = self.0.grant_permits(&mut state)
            && let Some(PermitRequest::Task(task)) = state.queue.pop_back()
        {
            drop(state);
            task.reject(error);
        }
    }

    fn owns_current_thread(&self) -> bool {
        ptr::eq(CURRENT_POOL.get(), &*self.0)
    }
}

impl Shared {
    /// Gives the free permits to the oldest requests. It fails if a task has no thread at all to run on.
    fn grant_permits(self: &Arc<Self>, state: &mut State) -> Result<(), ThreadSpawnError> {
        while state.free_permits > 0
            && let Some(request) = state.queue.pop_front()
        {
            let (worker, task) = match request {
                PermitRequest::ServeMailbox(worker) => (worker, None),
                PermitRequest::Task(task) => match self.select_worker(state) {
                    Ok(worker) => (worker, Some(task)),
                    Err(error) => {
                        // The threads that wait behind it are the only ones that could become idle.
                        let index = state.queue.iter().position(PermitRequest::is_from_thread);
                        let request = index.and_then(|index| state.queue.remove(index));
                        state.queue.push_front(PermitRequest::Task(task));
                        let Some(PermitRequest::ServeMailbox(worker)) = request else {
                            return Err(error);
                        };
                        (worker, None)
                    }
                },
            };
            state.free_permits -= 1;
            *lock(&worker.permit) = Some(Permit { task });
            worker.thread.get().inspect(|thread| thread.unpark());
        }
        Ok(())
    }

    /// An idle worker with no pinned coroutine, or else a new one, or else the least loaded idle one.
    fn select_worker(self: &Arc<Self>, state: &mut State) -> Result<Arc<Worker>, ThreadSpawnError> {
        if let Some(entry) = state.idle_workers.first_entry().filter(|entry| entry.key().0 == 0) {
            return Ok(entry.remove());
        }
        self.spawn_worker(state)
            .or_else(|error| state.idle_workers.pop_first().map(|(_, worker)| worker).ok_or(error))
            .map_err(|error| ThreadSpawnError::new("a blocking task", error))
    }

    fn spawn_worker(self: &Arc<Self>, state: &mut State) -> std::io::Result<Arc<Worker>> {
        if state.thread_count >= self.max_threads.saturating_add(MAX_EXTRA_THREADS) {
            return Err(std::io::ErrorKind::QuotaExceeded.into());
        }
        let id = state.next_worker_id;
        let worker = Arc::new(Worker { id, thread: OnceLock::new(), permit: Mutex::default() });
        let (pool, own_worker) = (self.clone(), worker.clone());
        self.thread_group.spawn("corobench-io".into(), move || pool.run_worker(&own_worker))?;
        state.next_worker_id += 1;
        state.thread_count += 1;
        Ok(worker)
    }

    fn run_worker(self: &Arc<Self>, worker: &Arc<Worker>) {
        CURRENT_POOL.set(Arc::as_ptr(self));
        worker.thread.get_or_init(thread::current);
        let mailbox = Mailbox::current();
        // The spawner grants the first permit before it releases the lock.
        let mut state = lock(&self.state);
        let mut permit = lock(&worker.permit).take();
        while let Some(Permit { task }) = permit {
            drop(state);
            task.into_iter().for_each(Task::run);
            super::serve_mail(&mailbox);
            state = lock(&self.state);
            state.free_permits += 1;
            (state, permit) = self.wait_for_permit(state, worker, &mailbox);
        }
        state.thread_count -= 1;
    }

    /// Returns no permit if the thread must exit.
    fn wait_for_permit<'a>(
        self: &'a Arc<Self>,
        mut state: MutexGuard<'a, State>,
        worker: &Arc<Worker>,
        mailbox: &Mailbox,
    ) -> (MutexGuard<'a, State>, Option<Permit>) {
        let (pinned_count, idle_since) = (home::resident_count(), Instant::now());
        let key = (pinned_count, worker.id);
        state.idle_workers.insert(key, worker.clone());
        loop {
            if mailbox.has_mail() && !state.is_closed && state.idle_workers.remove(&key).is_some() {
                state.queue.push_back(PermitRequest::ServeMailbox(worker.clone()));
            }
            // After an error the task stays queued for this thread, or for another that is running.
            _ = self.grant_permits(&mut state);
            let permit = lock(&worker.permit).take();
            let has_timed_out = pinned_count == 0
                && idle_since.elapsed() >= IDLE_TIMEOUT
                && state.idle_workers.contains_key(&key);
            if permit.is_some() || state.is_closed || has_timed_out {
                state.idle_workers.remove(&key);
                return (state, permit);
            }
            drop(state);
            thread::park_timeout(IDLE_TIMEOUT);
            state = lock(&self.state);
        }
    }
}

impl PermitRequest {
    fn is_from_thread(&self) -> bool {
        matches!(self, Self::ServeMailbox(_))
    }
}
