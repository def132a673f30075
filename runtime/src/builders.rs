//! Scopes, and starting coroutines in them.

use corobench_continuation::{
    Body, Context, Continuation, Result, ResumeKind, create_coroutine_unintercepted,
};

use crate::elements::inherit;
use crate::job::{self, Outcome, Role};
use crate::{Deferred, Job, dispatch};

/// When a new coroutine first runs: Kotlin's `CoroutineStart`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// When its dispatcher gets to it, and not at all if it is cancelled by then.
    #[default]
    Default,
    /// As `Default`, but only after `start`, `join` or `await_`.
    Lazy,
    /// When its dispatcher gets to it, even if it is cancelled by then.
    Atomic,
    /// Now, on this thread, up to its first suspension. A stack can do that only on a thread that its
    /// dispatcher owns, and otherwise fails with [`ForeignThread`](corobench_continuation::errors::ForeignThread).
    Undispatched,
}

/// Anything that has a context can start children: a backend's `co`, an [`OwnedScope`], the
/// [`GlobalScope`], or a [`Context`] itself.
///
/// A child inherits the context, and its job becomes a child of the context's job. If the context has
/// no interceptor, the [default dispatcher](dispatch::default) is added.
pub trait CoroutineScope: AsRef<Context> {
    /// Starts a child. Its failure cancels the parent or, if that does not take it, goes to the
    /// [`ExceptionHandler`](crate::ExceptionHandler).
    #[inline]
    fn launch(&self, body: impl Body<Output = ()>) -> Job {
        spawn(self.as_ref(), Role::Launch, Start::Default, body).into_job()
    }

    /// [`launch`](Self::launch), with elements added to the context and a choice of start.
    fn launch_with(
        &self,
        elements: impl Into<Context>,
        start: Start,
        body: impl Body<Output = ()>,
    ) -> Job {
        spawn(&inherit(self.as_ref(), &elements.into()), Role::Launch, start, body).into_job()
    }

    /// Starts a child that has a result: Kotlin's `async`. Its failure cancels the parent, and is
    /// thrown by [`Deferred::await_`].
    #[inline]
    fn async_<B: Body<Output: Send>>(&self, body: B) -> Deferred<B::Output> {
        Deferred(spawn(self.as_ref(), Role::Async, Start::Default, body))
    }

    /// [`async_`](Self::async_), with elements added to the context and a choice of start.
    fn async_with<B: Body<Output: Send>>(
        &self,
        elements: impl Into<Context>,
        start: Start,
        body: B,
    ) -> Deferred<B::Output> {
        Deferred(spawn(&inherit(self.as_ref(), &elements.into()), Role::Async, start, body))
    }

    /// The context's job.
    #[inline]
    fn job(&self) -> Option<&Job> {
        self.as_ref().get()
    }

    /// Whether the job is active, or there is none.
    #[inline]
    fn is_active(&self) -> bool {
        job::inactive_job(self.as_ref()).is_none()
    }

    /// Lets code that does not suspend be cancelled.
    ///
    /// # Errors
    /// The job's cancellation, unless [`is_active`](Self::is_active).
    #[inline]
    fn ensure_active(&self) -> Result<()> {
        job::inactive_job(self.as_ref()).map_or(Ok(()), |job| Err(job.cancellation()))
    }
}

impl<T: AsRef<Context> + ?Sized> CoroutineScope for T {}

#[cfg_attr(not(debug_assertions), inline(always))]
fn spawn<B: Body<Output: Send>>(
    context: &Context,
    role: Role,
    start: Start,
    body: B,
) -> Outcome<B::Output> {
    job::spawn(with_dispatcher(context, &mut None), role, start, body)
}

/// `context`, or a copy in `room` with the default dispatcher. A `Cow` would be tested at each use.
#[inline(always)]
fn with_dispatcher<'a>(context: &'a Context, room: &'a mut Option<Context>) -> &'a Context {
    if context.interception().is_some() {
        return context;
    }
    std::hint::cold_path();
    room.insert(context.plus(dispatch::default()))
}

/// The scope with no job. Its coroutines belong to nobody, and run on the default dispatcher.
#[derive(Clone, Copy, Debug)]
pub struct GlobalScope;

impl AsRef<Context> for GlobalScope {
    fn as_ref(&self) -> &Context {
        Context::empty_ref()
    }
}

/// A scope that belongs to some object, and cancels its children when it is dropped: Kotlin's
/// `CoroutineScope(Job())`, and Android's `lifecycleScope` and `viewModelScope`.
#[derive(Debug)]
#[must_use = "dropping the scope cancels its children"]
pub struct OwnedScope {
    job: Job,
    context: Context,
}

impl OwnedScope {
    /// A scope that one failing child cancels for good. A job in `context` becomes its parent.
    pub fn new(context: impl Into<Context>) -> Self {
        Self::with_role(&context.into(), false)
    }

    /// A scope whose children fail alone: Kotlin's `SupervisorJob`.
    pub fn supervisor(context: impl Into<Context>) -> Self {
        Self::with_role(&context.into(), true)
    }

    fn with_role(context: &Context, is_supervisor: bool) -> Self {
        let (job, context) = Job::without_coroutine(
            with_dispatcher(context, &mut None),
            Role::Owned { is_supervisor },
            None,
        );
        Self { job, context }
    }

    /// The parent of its children, which completes once it is cancelled and they have ended.
    pub fn job(&self) -> &Job {
        &self.job
    }

    /// Cancels its children, and any that are launched later.
    pub fn cancel(&self) {
        self.job.cancel();
    }
}

impl AsRef<Context> for OwnedScope {
    #[inline]
    fn as_ref(&self) -> &Context {
        &self.context
    }
}

impl Drop for OwnedScope {
    fn drop(&mut self) {
        self.cancel();
    }
}

/// Starts a coroutine through its dispatcher, and skips the body if the job of `completion`'s context is
/// cancelled by then: Kotlin's `startCoroutineCancellable`.
pub fn start_coroutine_cancellable<B: Body>(
    body: B,
    completion: impl Continuation<B::Output> + Send,
) {
    dispatch::post(
        create_coroutine_unintercepted(body, completion).prepare(Ok(())),
        ResumeKind::Start,
    );
}
