//! Kotlin's `kotlin.coroutines` in Rust: continuations, contexts and interceptors, for any backend.
//!
//! A backend turns code into a [`Body`]. This crate makes a coroutine of it, and from then on the
//! backend no longer shows: a suspended coroutine is a [`Suspended`], which is a [`Continuation`],
//! and whatever it waits for is an [`Operation`].
//!
//! ```
//! use corobench_continuation::{Callback, Continuation, create_coroutine_unintercepted, from_function, park};
//! use std::sync::mpsc::channel;
//!
//! let (parked, continuations) = channel();
//! let (finished, results) = channel();
//!
//! let body = from_function(|| park::<u32>(move |k| parked.send(k).unwrap()));
//! let start = create_coroutine_unintercepted(body, Callback(move |result| finished.send(result).unwrap()));
//!
//! start.resume(());
//! continuations.recv().unwrap().resume(42);
//! assert_eq!(results.recv().unwrap(), Ok(42));
//! ```
//!
//! # What holds on every backend
//!
//! - Exceptions and cancellations are values: [`Result`].
//! - A panic ends its coroutine alone. No frame can catch it as an exception, locals drop innermost
//!   first, and the completion receives [`Panicked`](errors::Panicked).
//! - Dropping a continuation destroys its coroutine. Every local drops once, innermost first, and no
//!   other code of it runs.
//! - Safe code never moves a started stack, or anything else that is not `Send`, between threads:
//!   see [`home`].
//!
//! To write a backend, start from [`adapter`].

mod block_on;
#[cfg(doctest)]
mod compile_fail;
mod context;
mod continuation;
mod create;
pub mod errors;
mod exception;
pub mod home;
mod interceptor;
mod operation;
mod probe;
pub mod raw;
mod safe;
mod scope;
mod unwinding;
mod wrapper;

pub use block_on::{block_on, block_on_with};
pub use context::{Context, Element};
pub use continuation::{
    AnyContinuation, Callback, Completion, Continuation, Intercepted, completion,
};
pub use create::{
    create_coroutine, create_coroutine_unintercepted, create_coroutine_unintercepted_with,
    create_local_coroutine, start_coroutine, start_coroutine_unintercepted_or_return,
};
pub use exception::Exception;
pub use interceptor::{Interception, Interceptor, ResumeKind};
pub use operation::{Begin, Mapped, Operation, Park, Wait, call, inspect, park, suspend_or_return};
pub use probe::{CoroutineId, Probe, ProbeEvent};
pub use raw::adapter;
pub use raw::current::Current;
pub use raw::frame::Body;
pub use raw::handles::{Caller, Suspended};
pub use raw::runnable::Runnable;
pub use raw::then::AnyBody;
pub use safe::{SafeContinuation, suspend_coroutine};
pub use scope::{Around, Entered, Scope};
pub use unwinding::{contain_panic, lock, warn};
pub use wrapper::{erase_body, from_cps, from_function};

/// The outcome of suspendable code: a value, or an [`Exception`].
pub type Result<T, E = Exception> = std::result::Result<T, E>;
