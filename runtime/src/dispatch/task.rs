//! A resume on its way through a dispatcher.

use corobench_continuation::home::Mailbox;
use corobench_continuation::raw::prefetch::Queued;
use corobench_continuation::{
    Begin, Caller, Context, Operation, Result, ResumeKind, Runnable, Suspended, contain_panic,
    suspend_or_return, warn,
};

use super::{ThreadSpawnError, in_place};
use crate::{CoroutineScope, job};

/// One turn of a coroutine. Dropping it destroys the coroutine.
#[derive(Debug)]
#[must_use = "dropping a task destroys its coroutine"]
pub struct Task {
    pub(super) runnable: Runnable,
    is_cancellable: bool,
}

impl Task {
    #[inline(always)]
    pub(super) fn new(runnable: Runnable, kind: ResumeKind) -> Self {
        Self { runnable, is_cancellable: kind != ResumeKind::Plain }
    }

    /// The coroutine's context.
    pub fn context(&self) -> &Context {
        self.runnable.context()
    }

    /// Runs the coroutine until it suspends or ends. If it is pinned to another thread, it is posted there.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn run(self) {
        if self.runnable.home().is_some_and(|home| !home.is_current()) {
            return self.post_home();
        }
        self.run_here();
    }

    /// [`run`](Self::run), for a task that is not pinned elsewhere.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn run_here(mut self) {
        // Prompt cancellation.
        if let Some(job) = job::inactive_job(self.runnable.context())
            && self.is_cancellable
            && !self.runnable.is_failure()
        {
            std::hint::cold_path();
            let cancellation = job.cancellation();
            self.runnable.fail(cancellation);
        }
        contain_panic(|| self.runnable.run());
    }

    #[cold]
    pub(super) fn post_home(self) {
        let run = self.get_run_function();
        self.runnable.post_home(run);
    }

    /// [`Runnable::defer`] for a task.
    pub(super) fn defer(self) {
        let run = self.get_run_function();
        self.runnable.defer(run);
    }

    fn get_run_function(&self) -> fn(Runnable) {
        match self.is_cancellable {
            true => |runnable| Task { runnable, is_cancellable: true }.run(),
            false => |runnable| Task { runnable, is_cancellable: false }.run(),
        }
    }

    /// Destroys a coroutine that no thread can run, and fails its job with `error`.
    pub(super) fn reject(self, error: ThreadSpawnError) {
        match self.context().job() {
            Some(job) => job.find_coroutine_job().cancel_with(error.into()),
            None => warn(format_args!("{:?} is destroyed: {error}", self.runnable.id())),
        }
    }
}

impl Queued for Task {
    #[inline(always)]
    fn runnable(&self) -> Option<&Runnable> {
        Some(&self.runnable)
    }

    #[inline(always)]
    fn prefetch_line(line: *const u8) {
        branches::prefetch_read_data::<_, 0>(line);
    }
}

/// Serves `mailbox` for a loop that must outlive any panic there. Returns how much mail that
/// was, or 1 after a panic.
#[inline(always)]
pub(crate) fn serve_mail(mailbox: &Mailbox) -> usize {
    if !mailbox.has_mail() {
        return 0;
    }
    std::hint::cold_path();
    let mut served = 1;
    contain_panic(|| served = mailbox.serve());
    served
}

/// Gives a resume to the coroutine's dispatcher. With none, it runs in place.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn post(runnable: Runnable, kind: ResumeKind) {
    if let Some(runnable) = runnable.dispatch(kind) {
        in_place::run(Task::new(runnable, kind));
    }
}

/// Resumes `k` through its dispatcher. If its job is cancelled by the time it runs, it gets that in
/// place of a value: Kotlin's `resumeCancellableWith`.
#[inline]
pub fn resume_cancellable_with<T: 'static>(k: Suspended<T>, result: Result<T>) {
    post(k.prepare(result), ResumeKind::Cancellable);
}

/// Lets the dispatcher's other coroutines run, and throws if this one is cancelled: Kotlin's `yield`.
#[inline(always)]
pub fn yield_now() -> impl Operation<Output = ()> + Send {
    suspend_or_return(|current| match current.ensure_active() {
        Ok(()) => Begin::Wait(|caller: Caller<()>| {
            caller.suspend().prepare(Ok(())).dispatch(ResumeKind::Yield)
        }),
        cancelled => Begin::Ready(cancelled),
    })
}
