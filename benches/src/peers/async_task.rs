//! `async-task`: the task type underneath smol, on a thread-local run queue.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::collections::VecDeque;

use async_task::{Runnable, Task};
use corobench_harness::{Contender, Implementations};
use corobench_reports::Design;

use super::create_peer;
use super::executor::{self, Executor, LocalExecutor};

pub(super) fn create_contender() -> Contender {
    let description = "a bare executor: smol's task type on a thread-local queue";
    // Only `skynet` spawns recursively, so only there does the order bound the number of live tasks.
    let lifo = Implementations::default()
        .with(executor::skynet::<AsyncTask<true>>)
        .filter(executor::is_single_threaded);
    let fifo = executor::implement_local::<AsyncTask<false>>();
    create_peer("async-task", Design::Stackless, "async-task", description, fifo)
        .with_variant("LIFO", lifo)
}

thread_local! {
    static RUN_QUEUE: RefCell<VecDeque<Runnable>> = const { RefCell::new(VecDeque::new()) };
}

/// With `LIFO`, the task that was scheduled last runs first.
#[derive(Clone, Copy)]
struct AsyncTask<const LIFO: bool>;

impl<const LIFO: bool> AsyncTask<LIFO> {
    /// It captures nothing, which spares `async-task` a reference count on each call.
    #[inline]
    fn schedule(runnable: Runnable) {
        RUN_QUEUE.with_borrow_mut(|queue| queue.push_back(runnable));
    }

    #[inline]
    fn pop_runnable() -> Option<Runnable> {
        RUN_QUEUE.with_borrow_mut(|queue| if LIFO { queue.pop_back() } else { queue.pop_front() })
    }
}

impl<const LIFO: bool> Executor for AsyncTask<LIFO> {
    type Task<T: Send + 'static> = Task<T>;

    fn with_threads(_: usize) -> Self {
        Self
    }

    fn run<T: Send + 'static>(self, root: impl Future<Output = T> + Send + 'static) -> T {
        self.run_local(root)
    }

    fn spawn<T: Send + 'static>(self, task: impl Future<Output = T> + Send + 'static) -> Task<T> {
        self.spawn_local(task)
    }

    fn join<T: Send + 'static>(task: Task<T>) -> impl Future<Output = T> + Send {
        task
    }
}

impl<const LIFO: bool> LocalExecutor for AsyncTask<LIFO> {
    #[inline]
    fn spawn_local<T: Send + 'static>(self, task: impl Future<Output = T> + 'static) -> Task<T> {
        // SAFETY: `task` is `'static`, and must be polled and dropped on this thread. It is, because a
        // `Runnable` goes to the queue of the thread that schedules it, and the one-thread workloads
        // pass no waker or handle to another thread. The safe `spawn_local` checks that on each poll.
        let (runnable, task) = unsafe { async_task::spawn_unchecked(task, Self::schedule) };
        Self::schedule(runnable);
        task
    }

    fn run_until_idle(self) {
        while let Some(runnable) = Self::pop_runnable() {
            runnable.run();
        }
    }
}
