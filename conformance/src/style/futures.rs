//! `async` blocks.

use corobench_continuation::{
    Body, Context, Operation, Result, Scope, adapter, call, from_function,
};

/// A backend whose code is written as futures.
pub trait Futures: Sized + 'static {
    /// What code needs in order to suspend.
    type Co: Send + Sync + 'static;

    /// The body that runs the future of `code`, pinned to the thread that creates or calls it.
    fn local<T: Send + 'static, F: Future<Output = Result<T>> + 'static>(
        code: impl FnOnce(Self::Co) -> F + 'static,
    ) -> impl Body<Output = T>;

    /// Runs `operation`, and suspends if it must.
    fn suspend<O: Operation<Output: Send> + Send>(
        co: &Self::Co,
        operation: O,
    ) -> impl Future<Output = Result<O::Output>> + Send;

    /// The body that runs the future of `code`, free to move between threads at least until its first
    /// resume. `code` itself only makes the future, and may be called at once.
    fn body<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        code: impl FnOnce(Self::Co) -> F + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        from_function(|| call(Self::local(code)))
    }

    /// Calls `code` with the coroutine's context.
    #[inline]
    fn scope<R>(co: &Self::Co, code: impl FnOnce(&Context) -> R) -> R {
        let _ = co;
        adapter::with_current(|current| code(current.context())).expect(super::OUTSIDE)
    }

    /// Runs the future of `code` within `scope`.
    fn within<
        S: Scope<Output<T>: Send + 'static>,
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    >(
        co: &Self::Co,
        scope: S,
        code: impl FnOnce(Self::Co) -> F + Send + 'static,
    ) -> impl Future<Output = Result<S::Output<T>>> + Send {
        Self::suspend(co, scope.around(Self::body(code)))
    }
}
