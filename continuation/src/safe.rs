//! `suspend_coroutine`: from a callback API to sequential code.

use std::sync::{Arc, Mutex};
use std::{fmt, mem};

use crate::errors::AlreadyResumed;
use crate::{
    Begin, Caller, Context, Continuation, Intercepted, Operation, Result, Runnable, lock,
    suspend_or_return,
};

/// Runs `block` with the coroutine's continuation, and waits until that is resumed: Kotlin's
/// `suspendCoroutine`.
///
/// The continuation may be resumed from any thread, and goes through the interceptor. If it is
/// resumed before `block` ends, the coroutine goes on without suspending. If `block` fails, so does
/// the operation, and the first resume is ignored. If every handle is dropped unused, the coroutine
/// is destroyed.
///
/// ```
/// use corobench_continuation::{Continuation, Operation, block_on, from_function, suspend_coroutine};
///
/// fn fetch(callback: impl FnOnce(u32) + Send + 'static) {
///     std::thread::spawn(|| callback(42));
/// }
///
/// fn fetched() -> impl Operation<Output = u32> {
///     suspend_coroutine(|k| Ok(fetch(|value| k.resume(value))))
/// }
/// assert_eq!(block_on(from_function(fetched)).unwrap(), 42);
/// ```
pub fn suspend_coroutine<T: Send + 'static>(
    block: impl FnOnce(SafeContinuation<T>) -> Result<()>,
) -> impl Operation<Output = T> {
    suspend_or_return(|current| {
        current.intercept();
        let handle = SafeContinuation::new(current.context().clone(), State::InBlock);
        if let Err(exception) = block(handle.clone()) {
            return Begin::Ready(Err(exception));
        }
        if let Some(result) = lock(&handle.0.state).take_early() {
            return Begin::Ready(result);
        }
        Begin::Wait(move |caller: Caller<T>| {
            let k = caller.suspend();
            let mut state = lock(&handle.0.state);
            match state.take_early() {
                Some(result) => return Some(k.prepare(result)),
                None => *state = State::Suspended(Intercepted(k)),
            }
            None
        })
    })
}

/// A continuation that can be cloned, and resumed early or from any thread. Only the first resume counts.
///
/// # Panics
/// The methods of [`Continuation`] panic on a second resume. [`try_resume_with`](Self::try_resume_with)
/// returns an error.
pub struct SafeContinuation<T>(Arc<Shared<T>>);

struct Shared<T> {
    context: Context,
    state: Mutex<State<T>>,
}

enum State<T> {
    InBlock,
    ResumedEarly(Result<T>),
    Suspended(Intercepted<T>),
    Resumed,
}

impl<T> State<T> {
    fn take_early(&mut self) -> Option<Result<T>> {
        match mem::replace(self, State::Resumed) {
            State::ResumedEarly(result) => return Some(result),
            other => *self = other,
        }
        None
    }
}

impl<T: 'static> SafeContinuation<T> {
    fn new(context: Context, state: State<T>) -> Self {
        Self(Arc::new(Shared { context, state: Mutex::new(state) }))
    }

    pub(crate) fn of(k: Intercepted<T>) -> Self {
        Self::new(k.context().clone(), State::Suspended(k))
    }

    /// Resumes the coroutine.
    ///
    /// # Errors
    /// If this continuation or a clone of it has been resumed before.
    pub fn try_resume_with(&self, result: Result<T>) -> Result<(), AlreadyResumed> {
        if let Some(next) = self.try_transfer(result)? {
            next.run();
        }
        Ok(())
    }

    fn try_transfer(&self, result: Result<T>) -> Result<Option<Runnable>, AlreadyResumed> {
        let mut state = lock(&self.0.state);
        match mem::replace(&mut *state, State::Resumed) {
            State::InBlock => {
                *state = State::ResumedEarly(result);
                Ok(None)
            }
            State::Suspended(k) => {
                drop(state);
                Ok(k.transfer(result))
            }
            resumed => {
                *state = resumed;
                Err(AlreadyResumed)
            }
        }
    }
}

impl<T: 'static> Continuation<T> for SafeContinuation<T> {
    fn context(&self) -> &Context {
        &self.0.context
    }

    fn transfer(self, result: Result<T>) -> Option<Runnable> {
        self.try_transfer(result).unwrap_or_else(|error| panic!("{error}"))
    }
}

impl<T> fmt::Debug for SafeContinuation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SafeContinuation").field("context", &self.0.context).finish_non_exhaustive()
    }
}

impl<T> Clone for SafeContinuation<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}
