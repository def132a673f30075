//! Making and starting coroutines.

use std::sync::{Arc, Mutex};

use crate::raw::root::{self, Finish};
use crate::{Body, Context, Continuation, Result, Runnable, SafeContinuation, Suspended, lock};

/// Makes a coroutine of `body`, with the context of `completion`: Kotlin's
/// `createCoroutineUnintercepted`.
///
/// Nothing runs until the returned continuation is resumed; an exception then ends the coroutine
/// without entering the body. `completion` is called exactly once, unless a continuation of the
/// coroutine is dropped, which drops `completion` too.
#[inline]
pub fn create_coroutine_unintercepted<B: Body>(
    body: B,
    completion: impl Continuation<B::Output> + Send,
) -> Suspended<()> {
    root::create(body, root::Complete(completion))
}

/// [`create_coroutine_unintercepted`] for a body that takes a receiver. Each call makes a fresh
/// machine of `function`.
pub fn create_coroutine_unintercepted_with<R, B: Body>(
    function: impl FnOnce(R) -> B,
    receiver: R,
    completion: impl Continuation<B::Output> + Send,
) -> Suspended<()> {
    create_coroutine_unintercepted(function(receiver), completion)
}

/// [`create_coroutine_unintercepted`] for a completion that is not `Send`. The coroutine is pinned
/// to this thread.
pub fn create_local_coroutine<B: Body>(
    body: B,
    completion: impl Continuation<B::Output>,
) -> Suspended<()> {
    root::create_pinned(body, root::Complete(completion))
}

/// Makes a coroutine whose first resume is intercepted, and checked against a second: Kotlin's
/// `createCoroutine`.
pub fn create_coroutine<B: Body>(
    body: B,
    completion: impl Continuation<B::Output> + Send,
) -> SafeContinuation<()> {
    SafeContinuation::of(create_coroutine_unintercepted(body, completion).intercepted())
}

/// Makes a coroutine and starts it through its interceptor: Kotlin's `startCoroutine`.
#[inline]
pub fn start_coroutine<B: Body>(body: B, completion: impl Continuation<B::Output> + Send) {
    create_coroutine_unintercepted(body, completion).intercepted().resume(());
}

/// Runs `body` now: Kotlin's `startCoroutineUninterceptedOrReturn`.
///
/// If it ends without ever suspending, its result is returned and `completion` is not called.
/// Otherwise the answer is `None`, and the result goes to `completion`.
pub fn start_coroutine_unintercepted_or_return<B: Body<Output: Send>>(
    body: B,
    completion: impl Continuation<B::Output> + Send,
) -> Option<Result<B::Output>> {
    let outlet = Arc::new(Mutex::new(Some(None)));
    root::create(body, OrReturn { outlet: outlet.clone(), completion }).resume(());
    lock(&outlet).take().flatten()
}

struct OrReturn<T, C> {
    /// `Some` while the starter is there to take a result.
    outlet: Arc<Mutex<Option<Option<Result<T>>>>>,
    completion: C,
}

impl<T: 'static, C: Continuation<T>> Finish<T> for OrReturn<T, C> {
    const MAY_RETURN: bool = true;

    fn context(&self) -> &Context {
        self.completion.context()
    }

    fn finish(self, result: Result<T>, never_suspended: bool) -> Option<Runnable> {
        if never_suspended && let Some(returned) = &mut *lock(&self.outlet) {
            *returned = Some(result);
            return None;
        }
        self.completion.transfer(result)
    }
}
