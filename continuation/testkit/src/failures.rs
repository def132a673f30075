//! Making exceptions, and reading panics.

use std::panic::{AssertUnwindSafe, catch_unwind};

use corobench_continuation::errors::Panicked;
use corobench_continuation::{Exception, Result};

/// What a [`Log`](crate::Log)'s completion records after `panic!("oops")`.
pub const PANICKED: &str = "failed: the coroutine panicked: oops";

/// A new exception with the message `boom`.
pub fn boom() -> Exception {
    Exception::message("boom")
}

/// The message that `code` panics with.
#[track_caller]
pub fn panic_message<R>(code: impl FnOnce() -> R) -> String {
    let payload = catch_unwind(AssertUnwindSafe(code)).err().expect("it did not panic");
    panic_in::<()>(Err(Exception::from_panic(payload)))
}

/// The message of the panic that ended a coroutine with `result`.
#[track_caller]
pub fn panic_in<T>(result: Result<T>) -> String {
    let failure = result.err().expect("it did not fail");
    let Some(Panicked { message }) = failure.downcast_ref() else { panic!("{failure}") };
    message.clone()
}
