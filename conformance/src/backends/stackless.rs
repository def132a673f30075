use corobench_continuation::{Body, Operation, Result};
use corobench_stackless::{Co, Frame, Next, Step};

use crate::style::{ResumeAt, Routine, Stepper, Steps};

/// [`corobench_stackless`], in the style of steps.
pub struct Stackless;

impl Steps for Stackless {
    #[inline(always)]
    fn body<R: Routine>(routine: R) -> impl Body<Output = R::Output> + Send {
        corobench_stackless::body(AsFrame(routine))
    }
}

struct AsFrame<R>(R);

impl<R: Routine> Frame for AsFrame<R> {
    type Label = R::Label;
    type Output = R::Output;
    const START: R::Label = R::START;

    #[inline(always)]
    fn step<'c>(&mut self, co: Co<'c, Self>, label: R::Label) -> Step<'c, Self> {
        self.0.step(co, label)
    }
}

impl<'c, R: Routine> Stepper<R> for Co<'c, AsFrame<R>> {
    type Backend = Stackless;
    type Next = Next<'c, AsFrame<R>>;

    #[inline(always)]
    fn finish(self, value: R::Output) -> Result<Self::Next> {
        self.finish(value)
    }

    #[inline(always)]
    fn goto(self, label: R::Label) -> Result<Self::Next> {
        self.goto(label)
    }

    #[inline(always)]
    fn suspend<O: Operation<Output: Send>>(
        self,
        operation: O,
        then: impl ResumeAt<O::Output, R::Label>,
    ) -> Result<Self::Next> {
        self.suspend(operation, then)
    }

    #[inline(always)]
    fn call<G: Routine>(
        self,
        callee: G,
        then: impl ResumeAt<G::Output, R::Label>,
    ) -> Result<Self::Next> {
        self.call(AsFrame(callee), then)
    }
}
