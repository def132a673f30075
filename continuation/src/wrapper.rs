//! Bodies that are not state machines of their own.
//!
//! Kotlin wraps these in the machine of `createCoroutineFromSuspendFunction`, so that they can be
//! created lazily and intercepted. So do we.

use crate::raw::then::{AnyBody, Then};
use crate::{Begin, Body, Current, Operation, Result, Wait};

/// A body from a reference to a suspending function. `function` is called at the first resume.
///
/// To refer to a function that is a [`Body`], return [`call(body)`](crate::call).
pub fn from_function<O: Operation<Output: Send>>(
    function: impl FnOnce() -> O + Send + 'static,
) -> impl Body<Output = O::Output> + Send {
    from_cps(|current| function().begin(current))
}

/// A body from a hand-written function in continuation-passing style. It returns its result, or the
/// [`Wait`] that takes its continuation; the result of that is the coroutine's.
pub fn from_cps<T: Send + 'static, W: Wait<T>>(
    function: impl FnOnce(&mut Current<'_>) -> Begin<T, W> + Send + 'static,
) -> impl Body<Output = T> + Send {
    Then::new(|_: Result<()>, current: &mut Current<'_>| function(current))
}

/// Hides the type of `body`, so that the backend can be chosen at run time.
pub fn erase_body<B: Body<Output: Send> + Send>(body: B) -> AnyBody<B::Output> {
    AnyBody::new(Box::new(|caller| Some(caller.call(body))))
}
