//! Jobs: the tree that structured concurrency is made of.

mod agenda;
mod coroutine;
mod listeners;
mod node;
mod outcome;
mod own_wait;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use corobench_continuation::home::LostCoroutine;
use corobench_continuation::{
    Begin, Context, Current, Element, Exception, Operation, Result, ResumeKind, suspend_or_return,
};
pub(crate) use coroutine::spawn;
pub(crate) use listeners::{Listener, Poller};
pub use node::Job;
pub(crate) use node::Role;
use node::flags::{BODY_ENDED, CANCELLED_CHILD, CANCELLING, COMPLETE, NEW};
pub(crate) use outcome::{Outcome, SharedOutcome};

use crate::unhandled::FailureSink;
use crate::wait::Link;
use crate::{CoroutineName, CoroutineScope, dispatch};

/// Where a [`Job`] is in its life.
///
/// ```text
///  New ──start──▶ Active ──the body ends──▶ Completing ──the children end──▶ Completed
///   │               │ cancel, or a failure      │
///   └───────────────┴──────▶ Cancelling ◀───────┘ ──body and children end──▶ Cancelled
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JobState {
    /// Lazy, and not started.
    New,
    /// Its body is running or suspended.
    Active,
    /// Its body has ended, and it waits for its children. It still counts as active.
    Completing,
    /// It was cancelled or has failed, and waits for its body or its children.
    Cancelling,
    /// It is over, by cancellation or failure.
    Cancelled,
    /// It is over, with a value.
    Completed,
}

impl Job {
    /// Its state at this moment.
    pub fn state(&self) -> JobState {
        let flags = self.flags();
        match (flags & CANCELLING != 0, flags & COMPLETE != 0) {
            (true, true) => JobState::Cancelled,
            (true, false) => JobState::Cancelling,
            (false, true) => JobState::Completed,
            _ if flags & NEW != 0 => JobState::New,
            _ if flags & BODY_ENDED != 0 => JobState::Completing,
            _ => JobState::Active,
        }
    }

    /// Whether it has started, and is neither cancelled nor complete.
    #[inline(always)]
    pub fn is_active(&self) -> bool {
        self.flags() & (NEW | CANCELLING | COMPLETE) == 0
    }

    /// Whether it and all its children are over, for whatever reason.
    #[inline(always)]
    pub fn is_completed(&self) -> bool {
        self.flags() & COMPLETE != 0
    }

    /// Whether it was cancelled or has failed. It may not be complete yet.
    #[inline(always)]
    pub fn is_cancelled(&self) -> bool {
        self.flags() & CANCELLING != 0
    }

    /// Starts a lazy job. Returns false if it was not waiting for that.
    #[inline]
    pub fn start(&self) -> bool {
        self.flags() & NEW != 0
            && self
                .take_start()
                .map(|k| dispatch::post(k.prepare(Ok(())), ResumeKind::Start))
                .is_some()
    }

    /// Cancels the job and all its descendants. Each finds out at its next cancellable suspension.
    pub fn cancel(&self) {
        self.cancel_with(Exception::cancellation());
    }

    /// Cancels the job with `cause`. One that is not a cancellation makes it fail.
    pub fn cancel_with(&self, cause: Exception) {
        agenda::cancel(self, cause);
    }

    /// What its suspensions throw once it is not active: its cause if that is a cancellation, and
    /// otherwise a new one whose [source](Exception::source) is that failure.
    pub fn cancellation(&self) -> Exception {
        let cancellation = self.peek_cancellation();
        cancellation.mark_delivered();
        cancellation
    }

    /// [`cancellation`](Self::cancellation), without marking it as delivered.
    #[inline]
    fn peek_cancellation(&self) -> Exception {
        match self.cause() {
            Some(cause) if cause.is_cancellation() => cause.clone(),
            Some(failure) => Exception::cancellation_caused_by(failure.clone()),
            None => Exception::cancellation(),
        }
    }

    /// Starts the job and waits until it is complete. It throws only if the *caller* is cancelled.
    #[inline]
    pub fn join(&self) -> impl Operation<Output = ()> {
        suspend_or_return(|current| {
            if self.is_completed() {
                return Begin::Ready(current.ensure_active());
            }
            self.clone().wait_for_completion(current, Link::Join, |_| Ok(()))
        })
    }

    /// [`cancel`](Self::cancel), then [`join`](Self::join).
    pub fn cancel_and_join(&self) -> impl Operation<Output = ()> {
        suspend_or_return(|current| {
            self.cancel();
            self.join().begin(current)
        })
    }

    /// Calls `handler` when the job is complete, or now if it is, with its exception if it has one.
    /// Handlers run in order, on the thread that completes the job, and should be brief.
    pub fn invoke_on_completion(&self, handler: impl FnOnce(Option<Exception>) + Send + 'static) {
        let test_sink = self.with_live_context(FailureSink::find_for_test).flatten();
        self.add_handler(Box::new(move |job| {
            FailureSink::record_panic(test_sink.as_ref(), || handler(job.failure()));
        }));
    }

    /// [`invoke_on_completion`](Self::invoke_on_completion), for a handler that may not observe the failure.
    pub(crate) fn when_complete(&self, handler: impl FnOnce(&Job) + Send + 'static) {
        self.add_handler(Box::new(handler));
    }

    /// Its [`CoroutineName`], while it is incomplete.
    pub fn name(&self) -> Option<CoroutineName> {
        self.with_live_context(|context| context.get().cloned())?
    }

    /// The outcome of a complete job, apart from its value.
    #[inline]
    pub(crate) fn status(&self) -> Result<()> {
        self.failure().map_or(Ok(()), Err)
    }

    /// The job of the coroutine that runs this one's body: itself, unless it is a scope's.
    pub(crate) fn find_coroutine_job(&self) -> Job {
        let get_caller = |job: &Job| job.parent().filter(|_| job.node().is_in_place());
        std::iter::successors(Some(self.clone()), get_caller).last().expect("it starts with `self`")
    }

    pub(crate) fn has_cancelled_child(&self) -> bool {
        self.flags() & CANCELLED_CHILD != 0
    }

    /// Whether its body, or a scope in that, has begun a channel operation.
    #[inline]
    pub(crate) fn has_channel_call(&self) -> bool {
        self.node().waiter.has_channel_call.load(Relaxed)
    }

    /// Ends the body of a job that has no completion to do so.
    pub(crate) fn end_body(&self, failure: Option<Exception>) {
        agenda::end_body_of(self, failure);
    }

    /// Has `watcher` told when the job is cancelled, in its turn among the children. The error is the
    /// cancellation, if the job is not active.
    pub(crate) fn watch(&self, watcher: Arc<dyn Watcher>) -> Result<Watch> {
        let place = self.add_watcher(watcher).ok_or_else(|| self.cancellation())?;
        Ok(Watch { job: Some(self.clone()), place })
    }
}

/// Something other than a child that a job cancels.
pub(crate) trait Watcher: Send + Sync {
    fn cancel(&self, cancellation: &Exception);
}

/// A [`Watcher`]'s place in a job, given up when this is dropped.
pub(crate) struct Watch {
    job: Option<Job>,
    place: u64,
}

impl Watch {
    /// Leaves the watcher in its place.
    pub fn keep(mut self) {
        self.job = None;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.job.iter().for_each(|job| job.remove_watcher(self.place));
    }
}

impl Element for Job {
    fn coroutine_lost(&self, coroutine: &LostCoroutine) {
        if self.is_run_by(coroutine.id()) {
            // The coroutine lives in the allocation of its job.
            std::mem::forget(self.clone());
            self.end_body(Some(Exception::cancellation()));
        }
    }
}

impl fmt::Debug for Job {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "job@{:x}", self.address())?;
        if let Some(name) = self.name() {
            write!(f, " {:?}", name.as_str())?;
        }
        write!(f, " {:?}", self.state())
    }
}

/// Sets [`Job::has_channel_call`] for the innermost scope of `current`, if it is in one.
#[inline(always)]
pub(crate) fn record_channel_call(current: &Current<'_>) {
    if current.is_in_scope()
        && let Some(job) = current.job()
    {
        job.node().waiter.has_channel_call.store(true, Relaxed);
    }
}

/// The job of `context`, unless that is active or there is none.
#[inline(always)]
pub(crate) fn inactive_job(context: &Context) -> Option<&Job> {
    context.get::<Job>().filter(|job| !job.is_active())
}
