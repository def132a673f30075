use corobench_continuation::{Body, Operation, Result, Scope};

use crate::style::Futures;

/// [`corobench_async`], in the style of futures.
pub struct Async;

impl Futures for Async {
    type Co = ();

    #[inline(always)]
    fn local<T: Send + 'static, F: Future<Output = Result<T>> + 'static>(
        code: impl FnOnce(()) -> F + 'static,
    ) -> impl Body<Output = T> {
        corobench_async::local(code(()))
    }

    #[inline(always)]
    fn suspend<O: Operation<Output: Send> + Send>(
        (): &(),
        operation: O,
    ) -> impl Future<Output = Result<O::Output>> + Send {
        corobench_async::suspend(operation)
    }

    #[inline(always)]
    fn body<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        code: impl FnOnce(()) -> F + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        corobench_async::body(code(()))
    }

    fn within<
        S: Scope<Output<T>: Send + 'static>,
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    >(
        (): &(),
        scope: S,
        code: impl FnOnce(()) -> F + Send + 'static,
    ) -> impl Future<Output = Result<S::Output<T>>> + Send {
        corobench_async::within(scope, code(()))
    }
}
