//! Stackless coroutines written as `async` blocks, so that rustc generates the state machine.
//!
//! ```
//! use corobench_async::{body, suspend};
//! use corobench_continuation::{Continuation, Operation, block_on, suspend_coroutine};
//!
//! fn square(n: u64) -> impl Operation<Output = u64> {
//!     suspend_coroutine(move |k| Ok(drop(std::thread::spawn(move || k.resume(n * n)))))
//! }
//!
//! let sum_of_squares = body(async {
//!     let mut total = 0;
//!     for n in 1..=3 {
//!         total += suspend(square(n)).await?;
//!     }
//!     Ok(total)
//! });
//! assert_eq!(block_on(sum_of_squares), Ok(14));
//! ```
//!
//! A resume polls from the outermost `async` block inwards, so its cost grows with the depth of
//! calls. Suspending on [`call`](corobench_continuation::call) starts a new frame, where polling
//! then begins.
//!
//! A body may also `.await` any other future, which cancellation then cannot interrupt. It waits for
//! one [`suspend()`] at a time: to overlap two, launch a child. A wake-up that comes meanwhile is seen
//! when that operation ends.
//!
//! A wake-up is an intercepted resume, but the body never runs inside `Waker::wake`, whose caller may
//! hold a lock. If no dispatcher queues it, it continues on the thread that it is pinned to, or else on a
//! background thread.

mod body;
#[cfg(doctest)]
mod compile_fail;
mod scoping;
pub mod sequence;
mod suspend;
mod waker;

pub use body::{body, local};
pub use scoping::{context, scope, within};
pub use suspend::{Suspend, suspend};
