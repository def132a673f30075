//! The races of jobs, waits and channels, in every order that loom finds with a few preemptions.
//!
//! ```text
//! RUSTFLAGS='--cfg corobench_loom' cargo test -p corobench-runtime --lib --test loom --target-dir target/loom
//! ```
//!
//! `--lib` adds the races of the pool's lock, which is private.
//!
//! loom's threads share the real thread-locals, so the bodies here are plain functions, and their
//! dispatcher only keeps its tasks. loom watches the atomics, and the cells of lists and waiters.
#![cfg(corobench_loom)]

#[path = "../support/held.rs"]
mod held;
#[path = "../support/outcomes.rs"]
#[allow(dead_code, reason = "nothing here may block")]
mod outcomes;

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, mpsc};

use corobench_continuation::{
    Begin, Body, Caller, Context, Continuation, Exception, Operation, Result, completion, from_cps,
    from_function,
};
use corobench_runtime::{
    Capacity, Channel, CoroutineScope, Deferred, Job, JobState, OwnedScope, Semaphore, Start,
    await_cancellation, start_coroutine_cancellable, suspend_cancellable,
};
use corobench_testkit::boxed;
use held::Held;
use outcomes::result_now;

/// The body that suspends on one operation, which may borrow what the body captures.
macro_rules! waits_for {
    ($operation:expr) => {
        from_cps(move |current| boxed($operation.begin(current)))
    };
}

mod channels;
mod jobs;
mod waits;

fn spawn<T: Send + 'static>(
    code: impl FnOnce() -> T + Send + 'static,
) -> loom::thread::JoinHandle<T> {
    loom::thread::Builder::new().stack_size(1 << 16).spawn(code).unwrap()
}

thread_local! {
    /// loom prunes orders by each atomic's last access alone, and so misses some that start with the
    /// other thread. Each race is therefore explored from both ends.
    static SPAWNED_GOES_FIRST: Cell<bool> = const { Cell::new(false) };
}

/// Explores `model`, which names what came of each execution, and checks that all of `endings` did.
fn explore(
    endings: &[&str],
    model: impl Fn(Held, Context) -> &'static str + Copy + Send + Sync + 'static,
) {
    let seen = Arc::new(Mutex::new(std::collections::BTreeSet::new()));
    for spawned_goes_first in [false, true] {
        SPAWNED_GOES_FIRST.set(spawned_goes_first);
        let (mut builder, seen) = (loom::model::Builder::new(), seen.clone());
        builder.preemption_bound.get_or_insert(3);
        builder.check(move || {
            let (held, context) = Held::new();
            // The stack of the first thread is too small, and cannot be set.
            let ending = spawn(move || model(held, context)).join().unwrap();
            seen.lock().unwrap().insert(ending);
        });
    }
    assert_eq!(*seen.lock().unwrap(), endings.iter().copied().collect());
}

/// Runs two things at once.
fn race<A: Send + 'static, B>(
    there: impl FnOnce() -> A + Send + 'static,
    here: impl FnOnce() -> B,
) -> (A, B) {
    let thread = spawn(there);
    if SPAWNED_GOES_FIRST.get() {
        loom::thread::yield_now();
    }
    let here = here();
    (thread.join().unwrap(), here)
}

fn cancels(job: &Job) -> impl FnOnce() + Send + use<> {
    let job = job.clone();
    move || job.cancel()
}

/// Runs the first task, as a thread of the dispatcher would.
fn runs(held: &Held) -> impl FnOnce() + Send + use<> {
    let task = held.take().unwrap();
    move || task.run()
}

fn ending<T: Send + 'static>(deferred: Deferred<T>) -> &'static str {
    match result_now(deferred) {
        Ok(_) => "value",
        Err(exception) if exception.is_cancellation() => "cancelled",
        Err(_) => "failed",
    }
}

/// Counts its drops.
struct Value(Arc<AtomicUsize>);

impl Value {
    fn new() -> (Self, impl Fn() -> usize) {
        let drops = Arc::new(AtomicUsize::new(0));
        (Self(drops.clone()), move || drops.load(Relaxed))
    }
}

impl Drop for Value {
    fn drop(&mut self) {
        self.0.fetch_add(1, Relaxed);
    }
}

fn verdict(holds: bool, yes: &'static str, no: &'static str) -> &'static str {
    if holds { yes } else { no }
}
