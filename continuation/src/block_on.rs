//! Waiting for a coroutine on a plain thread.

use std::sync::{Arc, Mutex};
use std::thread::{self, Thread};

use crate::errors::{Destroyed, Lost};
use crate::home::{self, Mailbox};
use crate::raw::thread_hooks;
use crate::{
    Body, Context, Continuation, Result, completion, create_coroutine_unintercepted, lock,
};

/// Runs `body` on the calling thread with an empty context, and blocks until it ends.
///
/// The coroutine is [pinned](crate::home) here, and can be resumed from any thread. Meanwhile the thread
/// runs the other coroutines that are pinned to it, except those of a dispatcher whose only thread this is.
///
/// # Errors
/// The body's exception, or [`Destroyed`] if its continuation was dropped.
pub fn block_on<B: Body<Output: Send>>(body: B) -> Result<B::Output> {
    block_on_with(Context::empty(), body)
}

/// [`block_on`] with a context. If that has an interceptor, the interceptor decides where `body` runs.
///
/// # Errors
/// The body's exception, [`Destroyed`] if its continuation was dropped, or [`Lost`] if it came to be
/// pinned to another thread, which has exited.
pub fn block_on_with<B: Body<Output: Send>>(
    context: impl Into<Context>,
    body: B,
) -> Result<B::Output> {
    thread_hooks::run_blocking_call(|| {
        let outcome = Arc::new(Mutex::new(None));
        let mut reporter =
            Reporter { result: None, outcome: outcome.clone(), waiter: thread::current() };
        let report = completion(context, move |result| reporter.set(result));
        let mut start = create_coroutine_unintercepted(body, report);
        if start.context().interception().is_none() {
            start.pin_to_current_thread();
        }
        let id = start.id();
        start.intercepted().resume(());

        let is_done = || lock(&outcome).is_some() || home::is_lost(id);
        if !is_done() {
            thread_hooks::get_blocking_wait().unwrap_or(serve_mailbox_until)(&is_done);
        }
        lock(&outcome).take().unwrap_or_else(|| Err(Lost.into()))
    })
}

fn serve_mailbox_until(is_done: &dyn Fn() -> bool) {
    let mailbox = Mailbox::current();
    while !is_done() {
        if mailbox.serve() == 0 {
            thread::park();
        }
    }
}

/// Reports when dropped, so that a destroyed coroutine does not block the thread for ever.
struct Reporter<T> {
    result: Option<Result<T>>,
    outcome: Arc<Mutex<Option<Result<T>>>>,
    waiter: Thread,
}

impl<T> Reporter<T> {
    fn set(&mut self, result: Result<T>) {
        self.result = Some(result);
    }
}

impl<T> Drop for Reporter<T> {
    fn drop(&mut self) {
        *lock(&self.outcome) = Some(self.result.take().unwrap_or_else(|| Err(Destroyed.into())));
        self.waiter.unpark();
    }
}
