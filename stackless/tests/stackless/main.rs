//! The tests of `corobench-stackless`.

mod depth;
mod sequence;
mod steps;

use corobench_continuation::{Body, Result};
use corobench_stackless::{Co, Frame, Step};
use corobench_testkit::{Act, Backend, Script};

corobench_testkit::shared_tests!(Stackless);

struct Stackless(Script);

impl Backend for Stackless {
    fn body(script: Script) -> impl Body<Output = u32> + Send {
        corobench_stackless::body(Self(script))
    }

    fn local(script: Script) -> impl Body<Output = u32> {
        corobench_stackless::local(Self(script))
    }
}

impl Frame for Stackless {
    /// The result of the last act.
    type Label = Option<Result<u32>>;
    type Output = u32;
    const START: Self::Label = None;

    fn step<'c>(&mut self, co: Co<'c, Self>, label: Self::Label) -> Step<'c, Self> {
        if let Some(result) = label {
            self.0.accept(result)?;
        }
        match self.0.next_act() {
            Some(Act::Suspend(operation)) => co.suspend(operation, Some),
            Some(Act::Call(callee)) => co.call(Self(callee), Some),
            Some(Act::Within(scope, callee)) => co.within(scope, Self(callee), Some),
            None => co.finish(self.0.sum()),
        }
    }
}
