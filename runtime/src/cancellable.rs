//! `suspend_cancellable`: from a callback API that can be cancelled to sequential code.

use std::mem;
use std::sync::Arc;

use corobench_continuation::errors::AlreadyResumed;
use corobench_continuation::{
    Begin, Caller, Context, Continuation, Exception, Operation, Result, ResumeKind, Runnable,
    Suspended, contain_panic, suspend_or_return,
};

use crate::job::{Watch, Watcher};
use crate::sync::SpinLock;
use crate::unhandled::FailureSink;
use crate::{CoroutineScope, Job, dispatch};

/// [`suspend_coroutine`](corobench_continuation::suspend_coroutine) that the job's cancellation ends:
/// Kotlin's `suspendCancellableCoroutine`.
///
/// Cancellation is *prompt*: if the job is cancelled after a value has been delivered but before the
/// coroutine has run, it throws, and the value is dropped.
pub fn suspend_cancellable<T: Send + 'static>(
    block: impl FnOnce(CancellableContinuation<T>) -> Result<()>,
) -> impl Operation<Output = T> {
    suspend_or_return(|current| {
        let state = State {
            stage: Stage::InBlock,
            is_resumed: false,
            cancellation: None,
            handler: None,
            watch: None,
            handles: 1,
        };
        let k = CancellableContinuation(Arc::new(Shared {
            context: current.context().clone(),
            state: SpinLock::new(state),
        }));
        match current.context().get::<Job>().map(|job| job.watch(k.0.clone())).transpose() {
            Ok(watch) => k.0.state.lock().watch = watch,
            Err(cancellation) => k.0.cancel(&cancellation),
        }
        if let Err(exception) = block(k.clone()) {
            let _watch = k.0.state.lock().watch.take();
            k.0.forget_handler();
            return Begin::Ready(Err(exception));
        }
        let early = k.0.state.lock().take_early();
        if let Some(result) = early {
            return Begin::Ready(k.0.check(result));
        }
        Begin::Wait(move |caller: Caller<T>| {
            let shared = k.0.clone();
            let suspended =
                caller.then(move |result, _| Begin::<T, !>::Ready(shared.check(result))).suspend();
            let mut state = k.0.state.lock();
            match state.take_early() {
                Some(result) => return Some(suspended.prepare(result)),
                None => state.stage = Stage::Suspended(suspended),
            }
            None
        })
    })
}

/// The continuation of [`suspend_cancellable`]. It can be cloned, and resumed early or from any thread.
/// After cancellation its first resume is ignored.
///
/// If every clone is dropped unused, the coroutine is destroyed. With a
/// [cancellation handler](Self::invoke_on_cancellation) and a job, it waits until it is cancelled instead.
///
/// # Panics
/// The methods of [`Continuation`] panic on a second resume. [`try_resume_with`](Self::try_resume_with)
/// returns an error.
pub struct CancellableContinuation<T>(Arc<Shared<T>>);

struct Shared<T> {
    context: Context,
    state: SpinLock<State<T>>,
}

struct State<T> {
    stage: Stage<T>,
    is_resumed: bool,
    cancellation: Option<Exception>,
    handler: Option<Handler>,
    watch: Option<Watch>,
    handles: usize,
}

type Handler = Box<dyn FnOnce(&Exception) + Send>;

enum Stage<T> {
    InBlock,
    Early(Result<T>),
    Suspended(Suspended<T>),
    Over,
}

impl<T> State<T> {
    fn take_early(&mut self) -> Option<Result<T>> {
        match mem::replace(&mut self.stage, Stage::Over) {
            Stage::Early(result) => return Some(result),
            other => self.stage = other,
        }
        None
    }
}

impl<T: Send + 'static> Shared<T> {
    /// Hands over the result of whichever of resume and cancellation was first.
    fn deliver(&self, result: Result<T>) {
        let mut state = self.state.lock();
        let watch = state.watch.take();
        let stage = mem::replace(&mut state.stage, Stage::Over);
        if let Stage::InBlock = stage {
            state.stage = Stage::Early(result);
            drop(state);
            return;
        }
        drop((state, watch));
        if let Stage::Suspended(k) = stage {
            // `check` makes it cancellable, and knows the handler.
            dispatch::post(k.prepare(result), ResumeKind::Plain);
        }
    }

    /// Prompt cancellation, in the coroutine.
    fn check(&self, result: Result<T>) -> Result<T> {
        let value = result.inspect_err(|_| self.forget_handler())?;
        match self.context.ensure_active() {
            Ok(()) => self.forget_handler(),
            Err(cancellation) => {
                self.state.lock().cancellation = Some(cancellation.clone());
                self.call_handler(&cancellation);
                return Err(cancellation);
            }
        }
        Ok(value)
    }

    /// It may hold a clone of the continuation.
    fn forget_handler(&self) {
        let _handler = self.state.lock().handler.take();
    }

    fn call_handler(&self, cancellation: &Exception) {
        let handler = self.state.lock().handler.take();
        let Some(handler) = handler else { return };
        let test_sink = FailureSink::find_for_test(&self.context);
        contain_panic(|| FailureSink::record_panic(test_sink.as_ref(), || handler(cancellation)));
    }
}

impl<T: Send + 'static> Watcher for Shared<T> {
    fn cancel(&self, cancellation: &Exception) {
        let mut state = self.state.lock();
        if state.is_resumed || state.cancellation.is_some() {
            return;
        }
        state.cancellation = Some(cancellation.clone());
        drop(state);
        cancellation.mark_delivered();
        self.call_handler(cancellation);
        self.deliver(Err(cancellation.clone()));
    }
}

impl<T: Send + 'static> CancellableContinuation<T> {
    /// Calls `handler` when the wait is cancelled, or now if it has been. It runs on the thread that
    /// cancels, and should be brief. A later handler runs after an earlier one.
    pub fn invoke_on_cancellation(&self, handler: impl FnOnce(&Exception) + Send + 'static) {
        let mut state = self.0.state.lock();
        if let Some(cancellation) = state.cancellation.clone() {
            drop(state);
            return handler(&cancellation);
        }
        let earlier = state.handler.take();
        state.handler = Some(Box::new(|cancellation| {
            earlier.into_iter().for_each(|earlier| earlier(cancellation));
            handler(cancellation);
        }));
    }

    /// Whether it has been neither resumed nor cancelled.
    pub fn is_waiting(&self) -> bool {
        let state = self.0.state.lock();
        !state.is_resumed && state.cancellation.is_none()
    }

    /// Resumes the coroutine, unless the wait has been cancelled.
    ///
    /// # Errors
    /// If this continuation or a clone of it has been resumed before.
    pub fn try_resume_with(&self, result: Result<T>) -> Result<(), AlreadyResumed> {
        let mut state = self.0.state.lock();
        let (is_second, is_cancelled) =
            (mem::replace(&mut state.is_resumed, true), state.cancellation.is_some());
        drop(state);
        if is_second {
            return Err(AlreadyResumed);
        }
        if !is_cancelled {
            self.0.deliver(result);
        }
        Ok(())
    }
}

impl<T: Send + 'static> Continuation<T> for CancellableContinuation<T> {
    fn context(&self) -> &Context {
        &self.0.context
    }

    fn transfer(self, result: Result<T>) -> Option<Runnable> {
        self.try_resume_with(result).unwrap_or_else(|error| panic!("{error}"));
        None
    }
}

impl<T> Clone for CancellableContinuation<T> {
    fn clone(&self) -> Self {
        self.0.state.lock().handles += 1;
        Self(self.0.clone())
    }
}

impl<T> Drop for CancellableContinuation<T> {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        state.handles -= 1;
        // A cancellation that is under way will deliver by itself.
        let is_abandoned = state.handles == 0 && state.cancellation.is_none() && !state.is_resumed;
        let awaits_cancellation = state.handler.is_some()
            && state.watch.is_some()
            && matches!(state.stage, Stage::Suspended(_));
        if is_abandoned && !awaits_cancellation {
            let abandoned = (state.watch.take(), mem::replace(&mut state.stage, Stage::Over));
            drop(state);
            drop(abandoned);
        }
    }
}
