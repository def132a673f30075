//! Ordinary functions that suspend from any depth.

use corobench_continuation::{
    Body, Context, Operation, Result, Scope, adapter, call, from_function,
};

/// A backend whose code is in direct style.
pub trait Direct: Sized + 'static {
    /// What code needs in order to suspend.
    type Co<'a>;

    /// The body that runs `code`, pinned to the thread that creates or calls it.
    fn local<T: Send + 'static>(
        code: impl FnOnce(&mut Self::Co<'_>) -> Result<T> + 'static,
    ) -> impl Body<Output = T>;

    /// Runs `operation`, and suspends if it must.
    fn suspend<O: Operation<Output: Send>>(
        co: &mut Self::Co<'_>,
        operation: O,
    ) -> Result<O::Output>;

    /// The body that runs `code`, free to move between threads at least until its first resume.
    fn body<T: Send + 'static>(
        code: impl FnOnce(&mut Self::Co<'_>) -> Result<T> + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        from_function(|| call(Self::local(code)))
    }

    /// [`body`](Self::body) on a stack of at least `bytes`, for a backend that lets one choose.
    fn body_on_stack<T: Send + 'static>(
        bytes: usize,
        code: impl FnOnce(&mut Self::Co<'_>) -> Result<T> + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        let _ = bytes;
        Self::body(code)
    }

    /// Calls `code` with the coroutine's context.
    fn scope<R>(co: &mut Self::Co<'_>, code: impl FnOnce(&Context) -> R) -> R {
        let _ = co;
        adapter::with_current(|current| code(current.context())).expect(super::OUTSIDE)
    }

    /// Runs `code` within `scope`.
    fn within<S: Scope<Output<T>: Send + 'static>, T: Send + 'static>(
        co: &mut Self::Co<'_>,
        scope: S,
        code: impl FnOnce(&mut Self::Co<'_>) -> Result<T> + Send + 'static,
    ) -> Result<S::Output<T>> {
        Self::suspend(co, scope.around(Self::body(code)))
    }
}
