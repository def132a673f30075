//! Running part of a coroutine under another context.

use crate::raw::ContextMark;
use crate::{
    Begin, Body, Caller, Context, Current, Exception, Operation, Result, Runnable, Wait,
    suspend_or_return,
};

/// Encloses a stretch of a coroutine's code, which runs in place under a context of the scope's
/// choosing. `coroutine_scope` and `with_timeout` are scopes.
///
/// Each backend runs code in a scope with its `within`. A scope that is dropped between `enter` and
/// `exit` was cut short by a panic, or by the destruction of the coroutine.
#[must_use = "a scope does nothing until code runs within it"]
pub trait Scope: Sized + Send + 'static {
    /// What the enclosed code's value `T` becomes.
    type Output<T>;
    /// How [`exit`](Self::exit) waits.
    type Wait: Wait<()>;

    /// Returns the context for the enclosed code, which must have the same interceptor.
    ///
    /// # Errors
    /// An exception skips the code and `exit`.
    fn enter(&mut self, current: &mut Current<'_>) -> Result<Context>;

    /// The enclosed code has ended, with `failure` if any, and the outer context is back. An
    /// exception from here replaces the code's result.
    fn exit(
        &mut self,
        failure: Option<Exception>,
        current: &mut Current<'_>,
    ) -> Begin<(), Self::Wait>;

    /// The last word on the result.
    ///
    /// # Errors
    /// Whatever the scope does not absorb.
    fn conclude<T>(self, result: Result<T>) -> Result<Self::Output<T>>;

    /// The operation that [calls](crate::call) `body`, of any backend, within this scope.
    fn around<B: Body>(self, body: B) -> Around<Self, B> {
        Around { scope: self, body }
    }
}

/// See [`Scope::around`].
#[must_use = "an operation does nothing until a coroutine suspends on it"]
pub struct Around<S, B> {
    scope: S,
    body: B,
}

impl<S: Scope<Output<B::Output>: Send + 'static>, B: Body<Output: Send>> Operation
    for Around<S, B>
{
    type Output = S::Output<B::Output>;
    type Wait = Around<(S, Context), B>;

    fn begin(mut self, current: &mut Current<'_>) -> Begin<Self::Output, Self::Wait> {
        // The context changes only in the second phase, which a coroutine may yet withdraw.
        match self.scope.enter(current) {
            Ok(context) => Begin::Wait(Around { scope: (self.scope, context), body: self.body }),
            Err(exception) => Begin::Ready(self.scope.conclude(Err(exception))),
        }
    }
}

impl<S: Scope<Output<B::Output>: Send + 'static>, B: Body<Output: Send>> Wait<S::Output<B::Output>>
    for Around<(S, Context), B>
{
    fn wait(self, mut caller: Caller<S::Output<B::Output>>) -> Option<Runnable> {
        let Around { scope: (scope, context), body } = self;
        let mut entered = match Entered::with(scope, Ok(context), &mut caller.current()) {
            Ok(entered) => entered,
            Err(skipped) => return Some(caller.proceed(skipped)),
        };
        let exit = move |result: Result<B::Output>, current: &mut Current<'_>| {
            entered
                .begin_exit(result.as_ref().err().cloned(), current)
                .map_result(|exit| entered.conclude(exit, result))
        };
        Some(caller.then(exit).call(body))
    }
}

/// A scope whose code is running. A backend's `within` is [`enter`](Self::enter), the code, a
/// suspension on [`exit`](Self::exit), and [`conclude`](Self::conclude).
pub struct Entered<S> {
    scope: S,
    outer: ContextMark,
}

impl<S: Scope> Entered<S> {
    /// Enters `scope`, and makes its context the coroutine's.
    ///
    /// # Errors
    /// The final result, if the scope skips its code.
    pub fn enter<T>(mut scope: S, current: &mut Current<'_>) -> Result<Self, Result<S::Output<T>>> {
        let context = scope.enter(current);
        Self::with(scope, context, current)
    }

    fn with<T>(
        scope: S,
        context: Result<Context>,
        current: &mut Current<'_>,
    ) -> Result<Self, Result<S::Output<T>>> {
        match context.and_then(|context| current.push_context(context)) {
            Ok(outer) => Ok(Self { scope, outer }),
            Err(exception) => Err(scope.conclude(Err(exception))),
        }
    }

    /// Leaves the scope after its code has produced `result`.
    pub fn exit<'a, T>(
        &'a mut self,
        result: &Result<T>,
    ) -> impl Operation<Output = ()> + use<'a, S, T> {
        let failure = result.as_ref().err().cloned();
        suspend_or_return(|current| self.begin_exit(failure, current))
    }

    fn begin_exit(
        &mut self,
        failure: Option<Exception>,
        current: &mut Current<'_>,
    ) -> Begin<(), S::Wait> {
        current.restore_context(self.outer);
        self.scope.exit(failure, current)
    }

    /// Combines the result of [`exit`](Self::exit) with that of the code.
    ///
    /// # Errors
    /// Whatever the scope does not absorb.
    pub fn conclude<T>(self, exit: Result<()>, result: Result<T>) -> Result<S::Output<T>> {
        self.scope.conclude(exit.and(result))
    }

    /// What to [restore](Current::restore_context) if the code is cut short and the coroutine goes on.
    pub fn outer(&self) -> ContextMark {
        self.outer
    }
}
