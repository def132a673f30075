//! Stackful coroutines on [corosensei]: ordinary functions that can suspend from any depth.
//!
//! ```
//! use corobench_continuation::{Continuation, Operation, block_on, suspend_coroutine};
//! use corobench_stackful::body;
//!
//! fn square(n: u64) -> impl Operation<Output = u64> {
//!     suspend_coroutine(move |k| Ok(drop(std::thread::spawn(move || k.resume(n * n)))))
//! }
//!
//! // The closure suspends from inside `sum`, which knows nothing of coroutines.
//! let sum_of_squares = body(|co| (1..=3).map(|n| co.suspend(square(n))).sum());
//! assert_eq!(block_on(sum_of_squares), Ok(14));
//! ```
//!
//! # Stacks
//!
//! A stack is taken from a pool at the first resume, so a coroutine that is only queued has none.
//! It is 256 KiB of address space unless a [`Builder`] says otherwise, and only the pages that are
//! touched take memory. Running out of stacks is the exception [`NoStack`]. Overflowing one aborts
//! the process with a message; [`on_large_stack`] is for calls that need more room.
//!
//! # Threads
//!
//! A coroutine is [pinned](corobench_continuation::home) to the thread of its first resume, because
//! the compiler may keep the address of a thread-local across a suspension. Only the `unsafe`
//! [`migrating`] lifts that.
//!
//! # Safety promise
//!
//! Safe code cannot cause undefined behaviour through this crate, with one exception that any stackful
//! coroutine has: a stack that suspends *inside* the closure of a thread-local's `with` can outlive the value
//! that it borrows. Do not suspend there: copy or clone the value out first.
//!
//! The library's own threads unwind their stacks before they exit, and other threads leak theirs. That leaves
//! a stack that is entered by the destructor of a thread-local which was first used after the thread's first
//! stack, or that such a destructor started; a scoped thread that outlives a leaked stack's thread; and values
//! that are published for the length of a call, as by `scoped-tls`.
//!
//! # Dropping
//!
//! Destroying a suspended coroutine unwinds its stack. Destructors see `thread::panicking()`, so a
//! `std::sync::Mutex` that is held across a suspension is poisoned. It needs `panic = "unwind"`.

#[cfg(not(panic = "unwind"))]
compile_error!(
    "corobench-stackful needs `panic = \"unwind\"`: it destroys a coroutine by unwinding its stack"
);

mod builder;
mod co;
#[cfg(doctest)]
mod compile_fail;
mod fiber;
mod frame;
pub mod sequence;
mod stack;

pub use builder::{Builder, body, local, migrating};
pub use co::{Co, Migrant};
pub use fiber::{SuspendedWhileUnwinding, on_large_stack};
pub use stack::{GuardKind, NoStack, StackSize, guard_kind, trim};
#[doc(hidden)]
pub use stack::{enable_stack_counting, read_stack_count};
