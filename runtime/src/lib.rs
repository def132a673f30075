//! The layer of kotlinx.coroutines that people use: jobs, scopes, dispatchers, timers and channels.
//!
//! It is written once, on [`corobench_continuation`] alone. A builder takes a body of any backend, one
//! job tree may hold several backends, and everything that waits is an
//! [`Operation`](corobench_continuation::Operation) to suspend on.
//!
//! ```
//! use corobench_runtime::{CoroutineScope, delay, run_blocking};
//! use std::time::Duration;
//!
//! let sum = run_blocking(corobench_stackful::body(|co| {
//!     let slow = co.async_(corobench_async::body(async {
//!         corobench_async::suspend(delay(Duration::from_millis(5))).await?;
//!         Ok(40)
//!     }));
//!     let quick = co.async_(corobench_stackful::body(|_| Ok(2)));
//!     Ok(co.suspend(slow.await_())? + co.suspend(quick.await_())?)
//! }));
//! assert_eq!(sum, Ok(42));
//! ```

mod blocking;
mod builders;
mod cancellable;
mod channel;
mod debug;
mod deferred;
pub mod dispatch;
mod elements;
mod future;
mod hooks;
mod job;
mod memory;
mod opaque;
mod scopes;
mod semaphore;
mod sync;
mod time;
mod unhandled;
mod wait;

pub use blocking::{run_blocking, run_blocking_with};
pub use builders::{CoroutineScope, GlobalScope, OwnedScope, Start, start_coroutine_cancellable};
pub use cancellable::{CancellableContinuation, suspend_cancellable};
pub use channel::{Capacity, Channel, ChannelClosed};
pub use debug::DebugProbes;
pub use deferred::{Deferred, SharedDeferred, await_all};
pub use dispatch::{resume_cancellable_with, yield_now};
pub use elements::{CoroutineName, ExceptionHandler, NonCancellable};
pub use future::await_future;
pub use job::{Job, JobState};
pub use scopes::{
    Children, InPlace, OrNone, TimedOut, Timeout, coroutine_scope, supervisor_scope, with_context,
    with_elements, with_timeout, with_timeout_or_none,
};
pub use semaphore::{Mutex, MutexGuard, Permit, Semaphore};
pub use time::delay;
pub use wait::await_cancellation;
