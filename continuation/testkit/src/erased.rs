//! Operations and waits with their types erased.

use corobench_continuation::{Begin, Caller, Current, Operation, Runnable, Wait};

/// Any wait for a `T`.
pub type BoxedWait<T> = Box<dyn FnOnce(Caller<T>) -> Option<Runnable>>;

/// Hides the type of a wait, which may name a borrow that only its first phase needed.
pub fn boxed<T: 'static>(begun: Begin<T, impl Wait<T>>) -> Begin<T, BoxedWait<T>> {
    match begun {
        Begin::Ready(result) => Begin::Ready(result),
        Begin::Wait(wait) => Begin::Wait(Box::new(|caller| wait.wait(caller))),
    }
}

/// Any operation that produces a number.
pub struct AnyOperation(Box<AnyBegin>);

type AnyBegin = dyn FnOnce(&mut Current<'_>) -> Begin<u32, BoxedWait<u32>> + Send;

impl AnyOperation {
    pub(crate) fn new(operation: impl Operation<Output = u32> + Send + 'static) -> Self {
        Self(Box::new(|current| boxed(operation.begin(current))))
    }
}

impl Operation for AnyOperation {
    type Output = u32;
    type Wait = BoxedWait<u32>;

    fn begin(self, current: &mut Current<'_>) -> Begin<u32, Self::Wait> {
        (self.0)(current)
    }
}
