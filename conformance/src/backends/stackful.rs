use corobench_continuation::{Body, Context, Operation, Result, Scope};
use corobench_stackful::{Builder, Co, StackSize};

use crate::style::Direct;

/// [`corobench_stackful`], in direct style.
pub struct Stackful;

impl Direct for Stackful {
    type Co<'a> = Co<'a>;

    #[inline(always)]
    fn local<T: Send + 'static>(
        code: impl FnOnce(&mut Co<'_>) -> Result<T> + 'static,
    ) -> impl Body<Output = T> {
        corobench_stackful::local(code)
    }

    #[inline(always)]
    fn suspend<O: Operation<Output: Send>>(co: &mut Co<'_>, operation: O) -> Result<O::Output> {
        co.suspend(operation)
    }

    #[inline(always)]
    fn body<T: Send + 'static>(
        code: impl FnOnce(&mut Co<'_>) -> Result<T> + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        corobench_stackful::body(code)
    }

    #[inline(always)]
    fn body_on_stack<T: Send + 'static>(
        bytes: usize,
        code: impl FnOnce(&mut Co<'_>) -> Result<T> + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        Builder::new().stack_size(StackSize::at_least(bytes)).body(code)
    }

    #[inline(always)]
    fn scope<R>(co: &mut Co<'_>, code: impl FnOnce(&Context) -> R) -> R {
        code(co.context())
    }

    fn within<S: Scope<Output<T>: Send + 'static>, T: Send + 'static>(
        co: &mut Co<'_>,
        scope: S,
        code: impl FnOnce(&mut Co<'_>) -> Result<T> + Send + 'static,
    ) -> Result<S::Output<T>> {
        co.within(scope, code)
    }
}
