//! An operation as a future.

use std::pin::Pin;
use std::task::{self, Poll};

use corobench_continuation::adapter::{self, Started, Ticket};
use corobench_continuation::{Operation, Result};

use crate::waker::LazyWaker;

/// Runs `operation`, and suspends if it must.
///
/// # Panics
/// If it is awaited outside a [`body`](crate::body()), at the same time as another, or by a combinator that has
/// wakers of its own.
#[inline(always)]
pub fn suspend<O: Operation<Output: Send>>(operation: O) -> Suspend<O> {
    Suspend(State::New(operation))
}

/// The future of [`suspend()`].
#[must_use = "an operation does nothing until it is awaited"]
pub struct Suspend<O: Operation>(State<O>);

enum State<O: Operation> {
    New(O),
    Waiting(Ticket<O::Output>),
    Done,
}

// The operation is moved out, never pinned.
impl<O: Operation> Unpin for Suspend<O> {}

impl<O: Operation<Output: Send>> Future for Suspend<O> {
    type Output = Result<O::Output>;

    #[inline(always)]
    fn poll(mut self: Pin<&mut Self>, cx: &mut task::Context<'_>) -> Poll<Self::Output> {
        let ticket = match std::mem::replace(&mut self.0, State::Done) {
            State::New(operation) => {
                // Only the body itself is polled again after a resume.
                assert!(
                    LazyWaker::lent(cx.waker()),
                    "`suspend` must be awaited by a coroutine's body, not by another executor"
                );
                match adapter::begin(operation) {
                    Started::Ready(result) => return Poll::Ready(result),
                    Started::Waiting(ticket) => ticket,
                }
            }
            State::Waiting(ticket) => match ticket.try_redeem() {
                Ok(result) => return Poll::Ready(result),
                Err(ticket) => ticket,
            },
            State::Done => panic!("`suspend` was polled after it had finished"),
        };
        // It is `Done`, which the compiler cannot know after an operation has run.
        std::mem::forget(std::mem::replace(&mut self.0, State::Waiting(ticket)));
        Poll::Pending
    }
}
