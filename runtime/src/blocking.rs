//! From ordinary code into coroutines.

use corobench_continuation::{Body, Context, Result};

use crate::Start;
use crate::dispatch::event_loop;
use crate::job::{self, Role};

/// Runs `body` and its children on this thread, first in first out, and blocks until all have ended:
/// Kotlin's `runBlocking`. A nested call shares the loop of the outer one.
///
/// # Errors
/// The exception of the body, or of a child that failed.
pub fn run_blocking<B: Body<Output: Send>>(body: B) -> Result<B::Output> {
    run_blocking_with(Context::empty(), body)
}

/// [`run_blocking`] with a context. If that has a dispatcher, the body runs there while this thread waits.
///
/// # Errors
/// The exception of the body, or of a child that failed.
pub fn run_blocking_with<B: Body<Output: Send>>(
    context: impl Into<Context>,
    body: B,
) -> Result<B::Output> {
    let context = context.into();
    event_loop::block(|event_loop| {
        let context = event_loop.dispatcher().plus(&context);
        let mut outcome = job::spawn(&context, Role::Awaited, Start::Default, body);
        event_loop.run_until_complete(outcome.job());
        outcome.take().expect("it is complete")
    })
}
