//! Faults in how a coroutine is made, intercepted and completed.

use super::inside::{FaultyFutures, drop_postponed};
use super::stack::FaultyStack;
use super::{Flaw, has};
use crate::Subject;
use crate::interpreter::styles::{InDirectStyle, InFutures};
use crate::interpreter::{
    AnyWait, Backend, Done, Frame, Handle, Interpreter, Spawn, Start, Started,
};
use corobench_continuation::{
    Begin, Callback, Context, Continuation, CoroutineId, Current, Interception, Interceptor,
    Result, ResumeKind, Runnable, create_coroutine_unintercepted, from_cps,
};
use std::marker::PhantomData;
use std::time::Duration;

pub(super) fn subject(name: &'static str, flaw: Flaw) -> Subject {
    let futures = || Subject::new(name, Faulty(InFutures::<FaultyFutures>(PhantomData)));
    match flaw {
        Flaw::DropRunsCatch | Flaw::StackMigrates => {
            Subject::new(name, Faulty(InDirectStyle::<FaultyStack>(PhantomData)))
        }
        // In a mixture each call is a body of its own, so the backend decides when it is dropped.
        Flaw::DropsOutermostFirst => Subject::mixed(name, [futures(), futures()]),
        _ => futures(),
    }
}

struct Faulty<I>(I);

impl<I: Interpreter> Backend for Faulty<I> {
    fn start(&self, how: Start, mut frame: Frame, mut done: Done) -> Started {
        assert!(!(has(Flaw::Panics) && how == Start::Safe), "no safe creation");
        if has(Flaw::Dawdles) {
            std::thread::sleep(Duration::from_millis(16));
        }
        if has(Flaw::ReceiverLost) {
            frame.acc = 0;
        }
        if has(Flaw::CompletionLeaked) {
            std::mem::forget(done.clone());
        }
        done.context = match done.context.interception().cloned() {
            _ if has(Flaw::InterceptorSkipped) => done.context.minus_key::<Interception>(),
            interception if has(Flaw::ContextLost) => {
                interception.map_or_else(Context::empty, Context::from)
            }
            Some(inner)
                if [Flaw::DispatchedTwice, Flaw::AskedTwice, Flaw::NeverReleased]
                    .into_iter()
                    .any(has) =>
            {
                done.context + Interception::new(FaultyInterceptor(inner))
            }
            _ => done.context,
        };
        let spare = done.clone();
        match how.apply(I::body(frame), FaultyCompletion(done)) {
            Started::Unintercepted(k) if has(Flaw::EagerStart) => {
                k.resume(());
                then(|_| {})
            }
            Started::Unintercepted(k) if has(Flaw::FailedStartRuns) => then(|_| k.resume(())),
            Started::Returned(result) if has(Flaw::ReturnGoesToCompletion) => {
                spare.resume_with(result);
                Started::Suspended
            }
            started => started,
        }
    }

    fn call(&self, frame: Frame) -> AnyWait {
        self.0.call(frame)
    }

    fn spawn(&self, mut spawn: Spawn, frame: Frame) -> Handle {
        if has(Flaw::LazyStartsAtOnce) && spawn.start == corobench_runtime::Start::Lazy {
            spawn.start = corobench_runtime::Start::Default;
        }
        self.0.spawn(spawn, frame)
    }

    fn with_context(
        &self,
        elements: Context,
        frame: Frame,
        current: &mut Current<'_>,
    ) -> Begin<i64, AnyWait> {
        let elements = if has(Flaw::DispatcherIgnored) {
            elements.minus_key::<Interception>()
        } else {
            elements
        };
        self.0.with_context(elements, frame, current)
    }
}

/// An unstarted coroutine that only calls `resumed`.
fn then(resumed: impl FnOnce(Result<()>) + Send + 'static) -> Started {
    let nothing = from_cps(|_| Begin::<(), !>::Ready(Ok(())));
    Started::Unintercepted(create_coroutine_unintercepted(nothing, Callback(resumed)))
}

struct FaultyCompletion(Done);

impl Continuation<i64> for FaultyCompletion {
    fn context(&self) -> &Context {
        self.0.context()
    }

    fn transfer(self, result: Result<i64>) -> Option<Runnable> {
        if has(Flaw::CompletesTwice) {
            self.0.clone().resume_with(result.clone());
        }
        if has(Flaw::FailureNotCompleted) && result.is_err() {
            None
        } else {
            self.0.clone().transfer(result)
        }
    }
}

impl Drop for FaultyCompletion {
    fn drop(&mut self) {
        drop_postponed();
    }
}

struct FaultyInterceptor(Interception);

impl Interceptor for FaultyInterceptor {
    fn resume(&self, runnable: Runnable, kind: ResumeKind) -> Option<Runnable> {
        let runnable = self.0.resume(runnable, kind)?;
        if has(Flaw::DispatchedTwice) { self.0.resume(runnable, kind) } else { Some(runnable) }
    }

    fn intercept(&self, coroutine: CoroutineId, context: &Context) {
        for _ in 0..if has(Flaw::AskedTwice) { 2 } else { 1 } {
            self.0.intercept(coroutine, context);
        }
    }

    fn release(&self, coroutine: CoroutineId, context: &Context) {
        if !has(Flaw::NeverReleased) {
            self.0.release(coroutine, context);
        }
    }
}
