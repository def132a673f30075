//! Dispatchers: interceptors that decide which thread a coroutine runs on.
//!
//! | Kotlin | here |
//! | --- | --- |
//! | `Dispatchers.Default` | [`default`], or a [`Pool`] of your own |
//! | `Dispatchers.IO` | [`io`], or a [`BlockingPool`] of your own |
//! | `newSingleThreadContext` | [`SingleThread`] |
//! | `Dispatchers.Main` and `Main.immediate` | [`MainLoop`] |
//! | `Dispatchers.Unconfined` | [`unconfined`] |
//! | `StandardTestDispatcher` | [`TestScheduler`] |
//! | a `CoroutineDispatcher` of your own | [`Dispatcher`] |
//!
//! A [pinned](corobench_continuation::home) coroutine works on all of them: whoever runs its task, it
//! goes on at its home. Dropping the owner of a dispatcher destroys the coroutines that are queued on
//! it or pinned to it, and any that are dispatched to it later. Their jobs end as cancelled.

mod blocking_pool;
pub(crate) mod event_loop;
mod in_place;
mod main_loop;
mod pool;
mod shared;
mod single_thread;
mod task;
mod test_scheduler;
mod thread_group;

pub use blocking_pool::BlockingPool;
use corobench_continuation::raw::inline;
use corobench_continuation::{
    Context, Interception, Interceptor, ResumeKind, Runnable, contain_panic,
};
pub(crate) use in_place::is_unconfined;
pub use in_place::unconfined;
pub use main_loop::MainLoop;
pub use pool::Pool;
pub use shared::{default, io};
pub use single_thread::SingleThread;
pub use task::{Task, resume_cancellable_with, yield_now};
pub(crate) use task::{post, serve_mail};
pub use test_scheduler::{Stuck, TestScheduler};
pub use thread_group::ThreadSpawnError;

use crate::hooks;

/// Runs `block`, which may block this thread, without stranding the tasks that are queued on it.
pub(crate) fn block_in_place<R>(block: impl FnOnce() -> R) -> R {
    pool::outside(|| in_place::outside(block))
}

/// Kotlin's `CoroutineDispatcher`.
///
/// ```
/// use corobench_runtime::dispatch::{Dispatcher, Task};
/// use corobench_runtime::run_blocking_with;
///
/// struct NewThread;
///
/// impl Dispatcher for NewThread {
///     fn dispatch(&self, task: Task) {
///         std::thread::spawn(|| task.run());
///     }
/// }
///
/// let there = run_blocking_with(NewThread.into_context(), corobench_async::body(async { Ok(std::thread::current().id()) }));
/// assert_ne!(there, Ok(std::thread::current().id()));
/// ```
///
/// A stack stays on the thread that first ran it. For stackful coroutines, a dispatcher's threads must
/// therefore live on, and serve their [mailbox](corobench_continuation::home::Mailbox).
pub trait Dispatcher: Send + Sync + Sized + 'static {
    /// Sees to it that `task` is [run](Task::run), later or on another thread.
    fn dispatch(&self, task: Task);

    /// If not, the task runs in place, as on [`unconfined`]. A yield is dispatched all the same, as is a
    /// resume from `Waker::wake` or from a timer.
    fn is_dispatch_needed(&self, _context: &Context) -> bool {
        true
    }

    /// Whether a coroutine that is pinned to this thread could go on running under this dispatcher.
    fn owns_current_thread(&self) -> bool {
        true
    }

    /// A context that holds this dispatcher.
    fn into_context(self) -> Context {
        hooks::install();
        Interception::new(Dispatching(self)).into()
    }
}

struct Dispatching<D>(D);

impl<D: Dispatcher> Interceptor for Dispatching<D> {
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        // A dispatcher's panic costs it the task, and must not reach whoever happened to resume that.
        contain_panic(|| {
            let context = runnable.context();
            if kind == ResumeKind::Yield
                || self.0.is_dispatch_needed(context)
                || !inline::is_allowed(context)
            {
                self.0.dispatch(Task::new(runnable, kind));
            } else {
                in_place::run(Task::new(runnable, kind));
            }
        });
        None
    }

    fn follows_lifecycle() -> bool {
        false
    }

    fn owns_current_thread(&self) -> bool {
        self.0.owns_current_thread()
    }
}
