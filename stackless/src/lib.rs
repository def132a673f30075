//! Stackless coroutines as hand-written state machines: what Kotlin's compiler would generate.
//!
//! A suspending function is a [`Frame`]. Its fields are the locals that live across a suspension,
//! and its `step` matches on a *label*, which says where to go on and carries the result that was
//! waited for. The constructor of a label's variant names that resume point.
//!
//! ```
//! use corobench_continuation::{Continuation, Operation, Result, block_on, suspend_coroutine};
//! use corobench_stackless::{Co, Frame, Step, body};
//!
//! fn square(n: u64) -> impl Operation<Output = u64> {
//!     suspend_coroutine(move |k| Ok(drop(std::thread::spawn(move || k.resume(n * n)))))
//! }
//!
//! // var total = 0; while (left > 0) total += square(left--); return total
//! struct SumOfSquares { left: u64, total: u64 }
//! enum Label { Loop, Squared(Result<u64>) }
//!
//! impl Frame for SumOfSquares {
//!     type Label = Label;
//!     type Output = u64;
//!     const START: Label = Label::Loop;
//!
//!     fn step<'c>(&mut self, co: Co<'c, Self>, label: Label) -> Step<'c, Self> {
//!         match label {
//!             Label::Loop if self.left == 0 => co.finish(self.total),
//!             Label::Loop => co.suspend(square(self.left), Label::Squared),
//!             Label::Squared(square) => {
//!                 self.total += square?;
//!                 self.left -= 1;
//!                 co.goto(Label::Loop)
//!             }
//!         }
//!     }
//! }
//! assert_eq!(block_on(body(SumOfSquares { left: 3, total: 0 })), Ok(14));
//! ```
//!
//! A callee starts on the native stack, and moves to the heap only if it suspends. There frames are
//! chained to their callers, so a resume costs the same at any depth, and depth is limited by memory alone.

#[cfg(doctest)]
mod compile_fail;
mod machine;
pub mod sequence;

pub use machine::{Co, Next, body, local};

use corobench_continuation::Result;

/// The state of one call of a suspending function.
pub trait Frame: Sized + 'static {
    /// The places where `step` can go on. One that follows a wait holds its `Result`.
    type Label;
    /// What the function returns.
    type Output: 'static;

    /// Where it begins.
    const START: Self::Label;

    /// Runs from `label` up to the next use of `co`, whose answer it returns.
    ///
    /// Marked `#[inline(always)]`, a small step is compiled once for each label, with no match left.
    ///
    /// # Errors
    /// An exception, which ends this frame and goes to its caller.
    fn step<'c>(&mut self, co: Co<'c, Self>, label: Self::Label) -> Step<'c, Self>;
}

/// What [`Frame::step`] returns.
pub type Step<'c, F> = Result<Next<'c, F>>;

/// Names where a frame goes on with a `T`: a variant of its label, such as `Label::LoggedIn`.
///
/// It must have no size, as is true of a variant's constructor, a function, or a closure that
/// captures nothing. State belongs in the frame.
pub trait ResumeAt<T, Label>: Fn(Result<T>) -> Label + Copy + Send + 'static {}

impl<T, Label, F: Fn(Result<T>) -> Label + Copy + Send + 'static> ResumeAt<T, Label> for F {}
