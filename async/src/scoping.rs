//! The context of the running body, and scopes within it.

use std::mem::DropGuard;

use corobench_continuation::{Context, Entered, Result, Scope, adapter};

use crate::suspend;

/// Calls `code` with the coroutine's context, which is also the scope to launch children in.
///
/// # Panics
/// Outside a [`body`](crate::body()), or inside another call of this function.
#[inline]
pub fn scope<R>(code: impl FnOnce(&Context) -> R) -> R {
    adapter::with_current(|current| code(current.context())).expect(OUTSIDE)
}

/// A copy of the coroutine's context.
///
/// # Panics
/// Outside a [`body`](crate::body()), as in a coroutine of another backend that the body has started.
pub fn context() -> Context {
    scope(Context::clone)
}

/// Runs `code`, which may borrow, within `scope`.
///
/// # Errors
/// The exception of the code or of the scope.
///
/// # Panics
/// As [`suspend()`].
pub async fn within<S: Scope, T>(
    scope: S,
    code: impl Future<Output = Result<T>>,
) -> Result<S::Output<T>> {
    let mut entered =
        match adapter::with_current(|current| Entered::enter(scope, current)).expect(OUTSIDE) {
            Ok(entered) => entered,
            Err(skipped) => return skipped,
        };
    // The future may be dropped while its coroutine goes on.
    let _restore = DropGuard::new(entered.outer(), |outer| {
        adapter::with_current(|current| current.restore_context(outer));
    });
    let result = code.await;
    let exit = suspend(entered.exit(&result)).await;
    entered.conclude(exit, result)
}

const OUTSIDE: &str = "this must be called directly from the body of an `async` coroutine";
