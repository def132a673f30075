//! Code that runs under a job of its own, and that its caller waits for.

use std::time::Duration;

use corobench_continuation::{
    Begin, Body, Caller, Context, Current, Exception, Operation, Result, ResumeKind, Runnable,
    Scope, Wait, suspend_or_return,
};

use crate::elements::inherit;
use crate::job::{self, Role};
use crate::time::{self, Alarm, Clock};
use crate::{CoroutineScope, Job, Start, dispatch};

/// The reason of the cancellation that ends [`with_timeout`]: Kotlin's `TimeoutCancellationException`.
#[derive(thiserror::Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("timed out after {0:?}")]
pub struct TimedOut(pub Duration);

/// A scope that ends when its code and all its children have. If any of them fails, the others are
/// cancelled and the scope throws.
///
/// Run code in it with a backend's `within`, or with [`Scope::around`].
pub fn coroutine_scope() -> InPlace {
    InPlace { elements: None, is_supervisor: false, job: None }
}

/// A [`coroutine_scope`] whose children fail alone.
pub fn supervisor_scope() -> InPlace {
    InPlace { elements: None, is_supervisor: true, job: None }
}

/// [`with_context`] for elements other than a dispatcher, as a [`coroutine_scope`]: the code runs on the
/// caller's stack, and may borrow.
pub fn with_elements(elements: impl Into<Context>) -> InPlace {
    InPlace { elements: Some(elements.into()), is_supervisor: false, job: None }
}

/// A [`coroutine_scope`] that is cancelled after `limit`, and then throws [`TimedOut`].
///
/// Unlike in Kotlin, if the code ends with a value and the timeout has been delivered to none of its
/// operations or children, the scope returns that value. So do the scopes inside it. If the *caller* is
/// cancelled, code that has used a channel keeps its value too, unless a child was cancelled, and the caller's
/// next wait throws.
pub fn with_timeout(limit: Duration) -> Timeout {
    Timeout { scope: coroutine_scope(), limit, alarm: None }
}

/// [`with_timeout`], with `None` in place of its own timeout.
pub fn with_timeout_or_none(limit: Duration) -> OrNone {
    OrNone(with_timeout(limit))
}

/// Runs `body` with `elements` added to the context, and waits for it and its children: Kotlin's
/// `withContext`. On another dispatcher it is a child coroutine there; on the same one, a call.
pub fn with_context<B: Body<Output: Send>, E: Into<Context>>(
    elements: E,
    body: B,
) -> impl Operation<Output = B::Output> + use<B, E> {
    let elements = elements.into();
    suspend_or_return(move |current| {
        if elements
            .interception()
            .is_none_or(|dispatcher| current.context().interception() == Some(dispatcher))
        {
            return match with_elements(elements).around(body).begin(current) {
                Begin::Ready(result) => Begin::Ready(result),
                Begin::Wait(wait) => Begin::Wait(Either::Here(wait)),
            };
        }
        let context = inherit(current.context(), &elements);
        if let Err(cancellation) = context.ensure_active() {
            return Begin::Ready(Err(cancellation));
        }
        let mut child = job::spawn(&context, Role::Awaited, Start::Default, body);
        match child.take() {
            Some(result) => Begin::Ready(result),
            None => Begin::Wait(Either::Elsewhere(move |caller| {
                let job = child.job().clone();
                return_when_complete(&job, caller, move |_| child.take().expect("it is complete"))
            })),
        }
    })
}

enum Either<A, B> {
    Here(A),
    Elsewhere(B),
}

impl<T, A: Wait<T>, B: Wait<T>> Wait<T> for Either<A, B> {
    fn wait(self, caller: Caller<T>) -> Option<Runnable> {
        match self {
            Self::Here(wait) => wait.wait(caller),
            Self::Elsewhere(wait) => wait.wait(caller),
        }
    }
}

/// Resumes `caller` with what `read` makes of `job` once that is complete. Cancellation cannot end this
/// wait: it reaches the job, which is the caller's child.
fn return_when_complete<T: Send + 'static>(
    job: &Job,
    caller: Caller<T>,
    read: impl FnOnce(&Job) -> Result<T> + Send + 'static,
) -> Option<Runnable> {
    // Prompt cancellation, except that a timeout which nothing has received leaves the value alone.
    let check_cancellation = |result: Result<T>, current: &mut Current<'_>| {
        let keeps_result = result.is_err() || current.job().is_some_and(has_undelivered_timeout);
        Begin::<T, !>::Ready(if keeps_result {
            result
        } else {
            current.ensure_active().and(result)
        })
    };
    let k = caller.then(check_cancellation).suspend();
    let resume = move |job: &Job| dispatch::post(k.prepare(read(job)), ResumeKind::Plain);
    if let Err(epilogue) = job.set_epilogue(resume) {
        epilogue(job);
    }
    None
}

/// See [`coroutine_scope`].
pub struct InPlace {
    elements: Option<Context>,
    is_supervisor: bool,
    /// While the code is running.
    job: Option<Job>,
}

/// The wait for the children of a scope.
pub struct Children {
    job: Job,
    has_value: bool,
}

impl Wait<()> for Children {
    fn wait(self, caller: Caller<()>) -> Option<Runnable> {
        let Self { job, has_value } = self;
        return_when_complete(&job, caller, move |job| get_scope_status(job, has_value))
    }
}

/// The exception that replaces the result of a scope's code, given the scope's complete `job` and whether
/// the code has ended with a value.
#[inline]
fn get_scope_status(job: &Job, has_value: bool) -> Result<()> {
    let Some(exception) = job.failure() else { return Ok(()) };
    if has_value && is_undelivered_timeout(&exception) && has_undelivered_timeout(job) {
        return Ok(());
    }
    exception.mark_delivered();
    Err(exception)
}

fn is_undelivered_timeout(exception: &Exception) -> bool {
    exception.is_cancellation() && exception.is::<TimedOut>() && !exception.is_delivered()
}

#[inline]
fn has_undelivered_timeout(job: &Job) -> bool {
    job.cause().is_some_and(is_undelivered_timeout)
}

impl InPlace {
    fn end_code(&mut self, failure: Option<Exception>, current: &Current<'_>) -> Children {
        let job = self.job.take().expect("a scope exits once, after it has been entered");
        if job.has_channel_call() {
            job::record_channel_call(current);
        }
        let has_value = failure.is_none();
        job.end_body(failure);
        Children { job, has_value }
    }
}

impl Children {
    fn begin(self) -> Begin<(), Self> {
        if self.job.is_completed() {
            Begin::Ready(get_scope_status(&self.job, self.has_value))
        } else {
            Begin::Wait(self)
        }
    }

    /// Whether the code has ended with a value that may come from a channel, and nothing has gone wrong but a
    /// cancellation, which has interrupted no child.
    fn has_channel_result(&self) -> bool {
        let Self { job, has_value } = self;
        *has_value
            && job.is_completed()
            && job.has_channel_call()
            && !job.has_cancelled_child()
            && job.failure().is_some_and(|exception| exception.is_cancellation())
    }
}

impl Scope for InPlace {
    type Output<T> = T;
    type Wait = Children;

    fn enter(&mut self, current: &mut Current<'_>) -> Result<Context> {
        let added = self.elements.take().map(|elements| inherit(current.context(), &elements));
        added.as_ref().map_or(Ok(()), Context::ensure_active)?;
        let role = Role::Scoped { is_supervisor: self.is_supervisor };
        let (job, context) = Job::without_coroutine(
            added.as_ref().unwrap_or(current.context()),
            role,
            Some(current.id()),
        );
        self.job = Some(job);
        Ok(context)
    }

    fn exit(
        &mut self,
        failure: Option<Exception>,
        current: &mut Current<'_>,
    ) -> Begin<(), Children> {
        self.end_code(failure, current).begin()
    }

    fn conclude<T>(self, result: Result<T>) -> Result<T> {
        result
    }
}

impl Drop for InPlace {
    fn drop(&mut self) {
        if let Some(job) = &self.job {
            job.end_body(Some(Exception::cancellation()));
        }
    }
}

/// See [`with_timeout`].
pub struct Timeout {
    scope: InPlace,
    limit: Duration,
    alarm: Option<Alarm>,
}

impl Scope for Timeout {
    type Output<T> = T;
    type Wait = Children;

    fn enter(&mut self, current: &mut Current<'_>) -> Result<Context> {
        if self.limit.is_zero() {
            return Err(Exception::cancellation_with(TimedOut(self.limit)));
        }
        time::ensure_driver(current.context())?;
        let context = self.scope.enter(current)?;
        self.alarm =
            self.scope.job.clone().map(|job| Clock::of(&context).cancel_after(self.limit, job));
        Ok(context)
    }

    fn exit(
        &mut self,
        failure: Option<Exception>,
        current: &mut Current<'_>,
    ) -> Begin<(), Children> {
        let children = self.scope.end_code(failure, current);
        // A polling worker that is cancelled must not lose the message that it has just received.
        if current.job().is_some_and(Job::is_cancelled) && children.has_channel_result() {
            return Begin::Ready(Ok(()));
        }
        children.begin()
    }

    fn conclude<T>(self, result: Result<T>) -> Result<T> {
        result
    }
}

/// See [`with_timeout_or_none`].
pub struct OrNone(Timeout);

impl Scope for OrNone {
    type Output<T> = Option<T>;
    type Wait = Children;

    fn enter(&mut self, current: &mut Current<'_>) -> Result<Context> {
        self.0.enter(current)
    }

    fn exit(
        &mut self,
        failure: Option<Exception>,
        current: &mut Current<'_>,
    ) -> Begin<(), Children> {
        self.0.exit(failure, current)
    }

    fn conclude<T>(self, result: Result<T>) -> Result<Option<T>> {
        let Timeout { limit, alarm, .. } = &self.0;
        let is_own_timeout = |exception| {
            limit.is_zero() || alarm.as_ref().is_some_and(|alarm| alarm.has_thrown(exception))
        };
        match result {
            Err(ref exception) if is_own_timeout(exception) => Ok(None),
            result => result.map(Some),
        }
    }
}
