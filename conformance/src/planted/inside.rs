//! Faults in how a body suspends, resumes and is dropped.

use super::{Flaw, cast, has};
use crate::backends::Async;
use crate::style::Futures;
use corobench_continuation::{
    Begin, Body, Caller, Context, Continuation, Current, Exception, Operation, Result, Runnable,
    Scope, Wait, adapter, from_function, park,
};
use corobench_runtime::{CoroutineScope, Start, TimedOut};
use std::any::Any;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::task::{self, Poll};
use std::thread::{self, ThreadId};
use std::{mem, process};

pub(super) struct FaultyFutures;

impl Futures for FaultyFutures {
    /// The value of the previous resume.
    type Co = AtomicI64;

    fn local<T: Send + 'static, F: Future<Output = Result<T>> + 'static>(
        code: impl FnOnce(AtomicI64) -> F + 'static,
    ) -> impl Body<Output = T> {
        Async::local(|()| code(0.into()))
    }

    fn body<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        code: impl FnOnce(AtomicI64) -> F + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        Async::body(|()| Guarded { future: Some(Box::pin(code(0.into()))), last_resume: None })
    }

    async fn suspend<O: Operation<Output: Send> + Send>(
        previous: &AtomicI64,
        operation: O,
    ) -> Result<O::Output> {
        let before = thread::current().id();
        let result = Async::suspend(&(), Delayed(operation)).await;
        let result = match result.map(cast::<_, i64>) {
            Ok(value) if has(Flaw::StaleValue) => Ok(previous.swap(value, Relaxed)),
            Ok(value) if has(Flaw::ValueTruncated) => Ok((value as i32).into()),
            Ok(_) if has(Flaw::ValueInThreadLocal) && thread::current().id() != before => Ok(0),
            Err(_) if has(Flaw::ExceptionSwallowed) => Ok(0),
            Err(exception) if has(Flaw::CancellationLost) && exception.is_cancellation() => Ok(0),
            Err(exception) if has(Flaw::TimeoutForgotten) && exception.is::<TimedOut>() => {
                Err(Exception::cancellation())
            }
            Err(_) if has(Flaw::Aborts) => {
                eprintln!("giving up");
                process::abort()
            }
            Err(_) if has(Flaw::Hangs) => loop {
                thread::park();
            },
            result => result,
        };
        result.map(cast)
    }

    fn within<
        S: Scope<Output<T>: Send + 'static>,
        T: Send + 'static,
        F: Future<Output = Result<T>> + Send + 'static,
    >(
        _: &AtomicI64,
        scope: S,
        code: impl FnOnce(AtomicI64) -> F + Send + 'static,
    ) -> impl Future<Output = Result<S::Output<T>>> + Send {
        Async::within(&(), Impatient(scope), |()| code(0.into()))
    }
}

struct Delayed<O>(O);

impl<O: Operation> Operation for Delayed<O> {
    type Output = O::Output;
    type Wait = Box<dyn FnOnce(Caller<O::Output>) -> Option<Runnable>>;

    fn begin(self, current: &mut Current<'_>) -> Begin<O::Output, Self::Wait> {
        match self.0.begin(current) {
            Begin::Ready(result) if has(Flaw::ReadyResultSuspends) => {
                Begin::Wait(Box::new(|caller| caller.suspend().intercepted().transfer(result)))
            }
            Begin::Ready(result) => Begin::Ready(result),
            Begin::Wait(wait) => Begin::Wait(Box::new(|caller| wait.wait(caller))),
        }
    }
}

struct Impatient<S>(S);

impl<S: Scope> Scope for Impatient<S> {
    type Output<T> = S::Output<T>;
    type Wait = S::Wait;

    fn enter(&mut self, current: &mut Current<'_>) -> Result<Context> {
        self.0.enter(current)
    }

    fn exit(
        &mut self,
        failure: Option<Exception>,
        current: &mut Current<'_>,
    ) -> Begin<(), S::Wait> {
        match self.0.exit(failure, current) {
            Begin::Wait(_) if has(Flaw::ScopeDoesNotWait) => Begin::Ready(Ok(())),
            begun => begun,
        }
    }

    fn conclude<T>(self, result: Result<T>) -> Result<S::Output<T>> {
        self.0.conclude(result)
    }
}

/// A body's future, which panics and drops in faulty ways.
struct Guarded<F: 'static> {
    /// `None` once it has ended.
    future: Option<Pin<Box<F>>>,
    last_resume: Option<(ThreadId, Context)>,
}

impl<T, F: Future<Output = Result<T>>> Future for Guarded<F> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, task: &mut task::Context<'_>) -> Poll<Result<T>> {
        self.last_resume =
            adapter::with_current(|current| (thread::current().id(), current.context().clone()));
        let mut future = self.future.take().expect("it has not ended");
        match catch_unwind(AssertUnwindSafe(|| future.as_mut().poll(task))) {
            Ok(Poll::Pending) => {
                self.future = Some(future);
                Poll::Pending
            }
            Ok(ready) => ready,
            Err(_) if has(Flaw::PanicSwallowed) => Poll::Ready(Err(Exception::cancellation())),
            Err(payload) => {
                if has(Flaw::PanicLeaks) {
                    mem::forget(self.last_resume.take());
                }
                resume_unwind(payload)
            }
        }
    }
}

thread_local!(static POSTPONED: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) });

/// Drops the frames that were held back, last first.
pub(super) fn drop_postponed() {
    POSTPONED.take().into_iter().rev().for_each(drop);
}

impl<F: 'static> Drop for Guarded<F> {
    fn drop(&mut self) {
        let (Some(future), Some((thread, context))) = (self.future.take(), &self.last_resume)
        else {
            return;
        };
        if has(Flaw::LocalsLeaked)
            || (has(Flaw::ForeignDropLeaks) && *thread != thread::current().id())
        {
            mem::forget(future);
        } else if has(Flaw::DropsOutermostFirst) {
            POSTPONED.with_borrow_mut(|postponed| postponed.push(Box::new(future)));
        } else if has(Flaw::JobOutlivesDrop) {
            context.launch_with(
                Context::empty(),
                Start::Atomic,
                from_function(|| park::<()>(mem::forget)),
            );
        }
    }
}
