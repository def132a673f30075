//! The errors that this crate itself puts in an [`Exception`](crate::Exception).

use thiserror::Error;

/// The coroutine was cancelled: Kotlin's `CancellationException`.
#[derive(Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("the coroutine was cancelled")]
pub struct Cancelled;

/// The coroutine panicked. Its completion receives this; none of its frames does.
#[derive(Error, Debug, Clone, PartialEq, Eq)]
#[error("the coroutine panicked: {message}")]
pub struct Panicked {
    /// The text that was given to `panic!`.
    pub message: String,
}

/// A continuation was resumed for the second time: Kotlin's `IllegalStateException`.
#[derive(Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("the continuation has already been resumed")]
pub struct AlreadyResumed;

/// The coroutine's continuation was dropped, so it will never have a result.
#[derive(Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("the coroutine was destroyed: its continuation was dropped without being resumed")]
pub struct Destroyed;

/// The coroutine is pinned to a thread that has exited, so it will never have a result.
#[derive(Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("the coroutine was lost: the thread that it is pinned to has exited")]
pub struct Lost;

/// A stack or `local` code would have been pinned where its dispatcher could never run it.
#[derive(Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error("cannot pin a coroutine to a thread that its dispatcher does not own")]
pub struct ForeignThread;

/// A [`Scope`](crate::Scope) tried to replace the interceptor, which is fixed for a coroutine's life.
#[derive(Error, Debug, Clone, Copy, PartialEq, Eq)]
#[error(
    "a scope cannot change the coroutine's interceptor: that takes a child coroutine (`with_context`)"
)]
pub struct InterceptorChanged;
