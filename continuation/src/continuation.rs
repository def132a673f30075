//! The `Continuation` trait, and the implementations that are not coroutines.

use crate::{Context, Exception, Result, ResumeKind, Runnable, Suspended};

/// The rest of a computation, waiting for a `T`: Kotlin's `Continuation<T>`.
///
/// Resuming consumes it, so a second resume does not compile:
///
/// ```compile_fail,E0382
/// # use corobench_continuation::Continuation;
/// fn twice(k: impl Continuation<u32>) {
///     k.resume(1);
///     k.resume(2);
/// }
/// ```
///
/// A suspended coroutine of any backend is a [`Suspended`]. What receives a coroutine's result, its
/// *completion*, is a continuation too: see [`completion`].
pub trait Continuation<T>: Sized + 'static {
    /// The context of the coroutine. A coroutine takes its context from its completion.
    fn context(&self) -> &Context {
        Context::empty_ref()
    }

    /// Delivers `result`, and returns whatever must run next instead of running it. The caller's
    /// loop does that, so a chain of completions of any length uses no stack.
    #[must_use = "dropping a runnable destroys its coroutine"]
    fn transfer(self, result: Result<T>) -> Option<Runnable>;

    /// Delivers `result`, and runs whatever follows until it suspends or ends.
    #[inline]
    fn resume_with(self, result: Result<T>) {
        if let Some(next) = self.transfer(result) {
            next.run();
        }
    }

    /// Resumes with a value.
    #[inline]
    fn resume(self, value: T) {
        self.resume_with(Ok(value));
    }

    /// Resumes with an exception, which is thrown where the coroutine suspended.
    #[inline]
    fn resume_with_exception(self, exception: Exception) {
        self.resume_with(Err(exception));
    }

    /// Hides the type.
    fn erase(self) -> AnyContinuation<T>
    where
        Self: Send,
    {
        AnyContinuation(Box::new(self))
    }
}

/// A continuation with the given context that passes its result to `receive`: Kotlin's
/// `Continuation(context) { }`.
pub fn completion<T, F>(context: impl Into<Context>, receive: F) -> Completion<F>
where
    F: FnOnce(Result<T>) + 'static,
{
    Completion { context: context.into(), receive }
}

/// See [`completion`].
pub struct Completion<F> {
    context: Context,
    receive: F,
}

impl<T, F: FnOnce(Result<T>) + 'static> Continuation<T> for Completion<F> {
    #[inline]
    fn context(&self) -> &Context {
        &self.context
    }

    #[inline]
    fn transfer(self, result: Result<T>) -> Option<Runnable> {
        (self.receive)(result);
        None
    }
}

/// A closure as a continuation with an empty context, which takes no room in the coroutine.
pub struct Callback<F>(pub F);

impl<T, F: FnOnce(Result<T>) + 'static> Continuation<T> for Callback<F> {
    #[inline]
    fn transfer(self, result: Result<T>) -> Option<Runnable> {
        (self.0)(result);
        None
    }
}

/// A suspended coroutine that will be resumed through its interceptor.
#[must_use = "dropping a continuation destroys its coroutine"]
pub struct Intercepted<T>(pub(crate) Suspended<T>);

impl<T: 'static> Continuation<T> for Intercepted<T> {
    #[inline]
    fn context(&self) -> &Context {
        self.0.context()
    }

    #[inline]
    fn transfer(self, result: Result<T>) -> Option<Runnable> {
        self.0.prepare(result).dispatch(ResumeKind::Plain)
    }
}

/// Any continuation, in two words.
#[must_use = "dropping a continuation destroys its coroutine"]
pub struct AnyContinuation<T>(Box<dyn Erased<T> + Send>);

trait Erased<T> {
    fn erased_context(&self) -> &Context;
    fn erased_transfer(self: Box<Self>, result: Result<T>) -> Option<Runnable>;
}

impl<T, C: Continuation<T>> Erased<T> for C {
    fn erased_context(&self) -> &Context {
        self.context()
    }

    fn erased_transfer(self: Box<Self>, result: Result<T>) -> Option<Runnable> {
        (*self).transfer(result)
    }
}

impl<T: 'static> Continuation<T> for AnyContinuation<T> {
    fn context(&self) -> &Context {
        (*self.0).erased_context()
    }

    fn transfer(self, result: Result<T>) -> Option<Runnable> {
        self.0.erased_transfer(result)
    }

    fn erase(self) -> Self {
        self
    }
}
