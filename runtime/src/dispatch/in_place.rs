//! Running a task on the thread that resumed it, without letting such tasks nest.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::mem::DropGuard;
use std::sync::LazyLock;

use corobench_continuation::raw::inline;
use corobench_continuation::{Context, Interception, Interceptor, ResumeKind, Runnable};

use super::Task;
use crate::hooks;

thread_local! {
    static IS_RUNNING: Cell<bool> = const { Cell::new(false) };
    static QUEUE: RefCell<VecDeque<Task>> = const { RefCell::new(VecDeque::new()) };
}

/// The dispatcher that leaves a coroutine on whatever thread resumes it: Kotlin's `Dispatchers.Unconfined`.
/// One that is resumed by another such coroutine waits until that has suspended. It never runs inside
/// `Waker::wake`, whose caller may hold a lock: it continues on a background thread, unless it is pinned.
///
/// After a `delay` it is on the timers' thread. A `run_blocking` that waits there runs the other such
/// coroutines inside its own call, so thousands at once would overflow that thread's stack.
pub fn unconfined() -> Context {
    static UNCONFINED: LazyLock<Context> = LazyLock::new(|| create_unconfined(Task::defer));
    UNCONFINED.clone()
}

/// An unconfined dispatcher that passes a task to `defer` where it may not run inline.
pub(super) fn create_unconfined(defer: impl Fn(Task) + Send + Sync + 'static) -> Context {
    Interception::new(Unconfined { defer: Box::new(defer) }).into()
}

pub(crate) fn is_unconfined(context: &Context) -> bool {
    context
        .interception()
        .is_some_and(|interception| interception.downcast_ref::<Unconfined>().is_some())
}

struct Unconfined {
    defer: Box<dyn Fn(Task) + Send + Sync>,
}

impl Interceptor for Unconfined {
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        if kind == ResumeKind::Yield
            && QUEUE.try_with(|queue| queue.borrow().is_empty()).unwrap_or(true)
        {
            return Some(runnable);
        }
        run_or_defer(Task::new(runnable, kind), &self.defer);
        None
    }

    fn follows_lifecycle() -> bool {
        false
    }
}

/// Runs `task` now, and then all that it queues here. Inside such a task, it only queues.
#[inline(never)]
pub(super) fn run(task: Task) {
    run_or_defer(task, Task::defer);
}

fn run_or_defer(task: Task, defer: impl FnOnce(Task)) {
    if !inline::is_allowed(task.context()) {
        return defer(task);
    }
    if IS_RUNNING.replace(true) {
        let mut task = Some(task);
        _ = QUEUE.try_with(|queue| queue.borrow_mut().extend(task.take()));
        // An exiting thread may have no queue any more, so there the tasks nest.
        return task.into_iter().for_each(Task::run);
    }
    hooks::install();
    task.run();
    drain();
}

fn drain() {
    while let Ok(Some(task)) = QUEUE.try_with(|queue| queue.borrow_mut().pop_front()) {
        task.run();
    }
    IS_RUNNING.set(false);
}

/// Runs `block` as if no task were running in place, since it may wait for those that would queue.
pub(super) fn outside<R>(block: impl FnOnce() -> R) -> R {
    let _restore = DropGuard::new(IS_RUNNING.get(), |was_running| IS_RUNNING.set(was_running));
    drain();
    block()
}
