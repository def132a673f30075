//! Code in which a resumed or dropped coroutine must not run on the caller's stack.
//!
//! The caller of `Waker::wake` may hold a lock that the coroutine takes, and the thread that fires
//! timers must stay on time. Such code [restricts](with_filter) its thread. Dispatching then marks the
//! coroutine for the slow entry path, so whatever its interceptor does, an attempt to run or destroy it
//! there [defers](crate::Runnable::defer) it instead. Other resumes pay nothing for this.

use std::cell::Cell;
use std::mem::DropGuard;

use crate::Context;

/// Returns whether the coroutine with this context may run inline.
pub type Filter = fn(&Context) -> bool;

thread_local!(static FILTER: Cell<Option<Filter>> = const { Cell::new(None) });

/// Runs `code`, during which only the coroutines that `filter` accepts run inline. `None` accepts all.
#[inline]
pub fn with_filter<R>(filter: Option<Filter>, code: impl FnOnce() -> R) -> R {
    let _restore = DropGuard::new(FILTER.replace(filter), |outer| _ = FILTER.replace(outer));
    code()
}

/// Runs `code`, during which no coroutine runs inline. It is for implementations of `Waker::wake`.
#[inline]
pub fn forbid<R>(code: impl FnOnce() -> R) -> R {
    with_filter(Some(|_| false), code)
}

/// Whether the coroutine with `context` may run inline now.
#[inline(always)]
pub fn is_allowed(context: &Context) -> bool {
    FILTER.get().is_none_or(|filter| filter(context))
}

pub(crate) fn is_restricted() -> bool {
    FILTER.get().is_some()
}
