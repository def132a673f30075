//! State machines that match on a label.

use corobench_continuation::{Body, Context, Operation, Result, Scope, call};

use super::ResumeAt;

/// A backend whose code is written as steps.
pub trait Steps: Sized + 'static {
    /// The body that runs `routine`.
    fn body<R: Routine>(routine: R) -> impl Body<Output = R::Output> + Send;
}

/// The state of one call of a suspending function, for any backend of this style.
pub trait Routine: Sized + Send + 'static {
    /// The places where `step` can go on.
    type Label;
    /// What the function returns.
    type Output: Send + 'static;

    /// Where it begins.
    const START: Self::Label;

    /// Runs from `label` up to the next use of `co`, whose answer it returns.
    fn step<C: Stepper<Self>>(&mut self, co: C, label: Self::Label) -> Result<C::Next>;
}

/// A routine's means to end one step. Its `as_ref` is the coroutine's context.
pub trait Stepper<R: Routine>: Sized + AsRef<Context> {
    /// The backend, for making further bodies.
    type Backend: Steps;
    /// What `step` returns.
    type Next;

    /// Returns `value` from the function.
    fn finish(self, value: R::Output) -> Result<Self::Next>;

    /// Goes on at `label`.
    fn goto(self, label: R::Label) -> Result<Self::Next>;

    /// Runs `operation`, suspends if it must, and goes on at `then` with its result.
    fn suspend<O: Operation<Output: Send>>(
        self,
        operation: O,
        then: impl ResumeAt<O::Output, R::Label>,
    ) -> Result<Self::Next>;

    /// Calls `callee`, and goes on at `then` with its result.
    fn call<G: Routine>(
        self,
        callee: G,
        then: impl ResumeAt<G::Output, R::Label>,
    ) -> Result<Self::Next> {
        self.suspend(call(Self::Backend::body(callee)), then)
    }

    /// Calls `callee` within `scope`, and goes on at `then` with the scope's result.
    #[inline]
    fn within<S: Scope<Output<G::Output>: Send + 'static>, G: Routine>(
        self,
        scope: S,
        callee: G,
        then: impl ResumeAt<S::Output<G::Output>, R::Label>,
    ) -> Result<Self::Next> {
        self.suspend(scope.around(Self::Backend::body(callee)), then)
    }
}
