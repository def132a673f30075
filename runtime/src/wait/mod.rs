//! Cancellable waits: what `delay`, `join`, channels and semaphores have in common.

mod forever;
pub(crate) mod list;
mod monitor;
mod waiter;

pub use forever::await_cancellation;
pub(crate) use monitor::{Attempt, Locked, Monitor, State};
pub(crate) use waiter::{Claim, Forever, Link, Seat, Source, SourceId, Waiter, Wakeup};
