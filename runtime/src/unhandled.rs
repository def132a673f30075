//! Where a failure goes when no parent takes it.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use corobench_continuation::{Context, Exception, Result, lock, warn};

use crate::time::Clock;
use crate::{CoroutineName, ExceptionHandler};

/// Receives the failures that no [`ExceptionHandler`] takes, and prints them to stderr. A test scheduler's sink
/// is [open](Self::open): it keeps them for [`collect`](Self::collect).
#[derive(Clone, Default)]
pub(crate) struct FailureSink(Arc<Mutex<Option<TestFailures>>>);

#[derive(Default)]
struct TestFailures {
    failures: Vec<Exception>,
    /// The calls of `collect` in progress. With none, no test may come to report a failure, so it is printed.
    collector_count: usize,
}

impl FailureSink {
    fn find(context: &Context) -> &Self {
        Clock::of(context).failure_sink()
    }

    /// The sink of `context`, unless that has an [`ExceptionHandler`].
    pub fn find_unless_handled(context: &Context) -> Option<Self> {
        context.get::<ExceptionHandler>().is_none().then(|| Self::find(context).clone())
    }

    /// The sink of `context`, if that belongs to a test scheduler.
    pub fn find_for_test(context: &Context) -> Option<Self> {
        context.get::<Clock>().map(|clock| clock.failure_sink().clone())
    }

    pub fn open(&self) {
        *lock(&self.0) = Some(TestFailures::default());
    }

    pub fn close(&self) {
        let _failures = lock(&self.0).take();
    }

    /// `origin` describes the code that failed.
    pub fn report(&self, origin: &str, failure: &Exception) {
        let is_collected = lock(&self.0).as_mut().is_some_and(|test| {
            test.failures.push(failure.clone());
            test.collector_count > 0
        });
        if !is_collected {
            warn(format_args!("unhandled exception in {origin}: {failure:?}"));
        }
    }

    /// Calls `handler`. With a `test_sink`, its panic becomes a failure of the test.
    pub fn record_panic(test_sink: Option<&Self>, handler: impl FnOnce()) {
        let Some(sink) = test_sink else { return handler() };
        if let Err(payload) = catch_unwind(AssertUnwindSafe(handler)) {
            sink.report("a handler", &Exception::from_panic(payload));
        }
    }

    /// Runs `test`, and adds the failures that have been reported since the last call to its result.
    pub fn collect<T>(&self, test: impl FnOnce() -> Result<T>) -> Result<T> {
        lock(&self.0).iter_mut().for_each(|test| test.collector_count += 1);
        let result = test();
        let failures = lock(&self.0).as_mut().map(|test| {
            test.collector_count -= 1;
            mem::take(&mut test.failures)
        });
        failures.into_iter().flatten().fold(result, |result, failure| match result {
            Err(first) if !first.is_cancellation() => {
                // It is refused only if `first` already refers to it, or it to `first`.
                _ = first.add_suppressed(failure);
                Err(first)
            }
            _ => Err(failure),
        })
    }
}

pub(crate) fn report_unhandled(context: &Context, failure: &Exception) {
    if let Some(handler) = context.get::<ExceptionHandler>() {
        let Err(payload) = catch_unwind(AssertUnwindSafe(|| handler.handle(context, failure)))
        else {
            return;
        };
        FailureSink::find(context).report("an exception handler", &Exception::from_panic(payload));
    }
    let origin = match context.get::<CoroutineName>() {
        Some(name) => &format!("coroutine {:?}", name.as_str()),
        None => "a coroutine",
    };
    FailureSink::find(context).report(origin, failure);
}
