//! The tests of `corobench-continuation`. The shared ones run on the adapter.

mod adapter;
mod allocating;
mod callbacks;
mod context;
mod creating;
mod exceptions;
mod homes;
mod interceptors;
mod mail;
mod mixing;
mod operations;
mod prefetching;
mod probes;
mod runnables;

use corobench_continuation::{
    Context, Continuation, Result, Suspended, completion, create_coroutine_unintercepted,
    create_local_coroutine,
};
use corobench_testkit::{Adapted, Log, Slot};

corobench_testkit::shared_tests!(Adapted);

/// A coroutine that has started unintercepted, and will end with what it is resumed with.
fn waiting<T: std::fmt::Debug + Send + 'static>(
    log: &Log,
    context: impl Into<Context> + 'static,
) -> Suspended<T> {
    let k = Slot::new();
    create_coroutine_unintercepted(k.body(), log.completion(context)).resume(());
    k.take()
}

/// [`waiting`], pinned to this thread. It passes the value to `receive`.
fn pinned<T: Send + 'static>(
    context: impl Into<Context>,
    receive: impl FnOnce(Result<T>) + 'static,
) -> Suspended<T> {
    let k = Slot::new();
    create_local_coroutine(k.body(), completion(context, receive)).resume(());
    k.take()
}
