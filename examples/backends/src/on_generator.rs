//! A stackful library, in direct style.

use std::pin::Pin;
use std::task::Poll;

use corobench_conformance::style::Direct;
use corobench_continuation::adapter::{self, Resumable};
use corobench_continuation::{Body, Operation, Result};
use generator::{Gn, LocalGenerator};

const STACK_BYTES: usize = 256 << 10;

/// The backend made of the `generator` crate.
pub struct OnGenerator;

impl Direct for OnGenerator {
    /// Switches out. The library's own handle would name the result's type, which `Co` cannot.
    type Co<'a> = &'a mut dyn FnMut();

    fn local<T: Send + 'static>(
        code: impl FnOnce(&mut Self::Co<'_>) -> Result<T> + 'static,
    ) -> impl Body<Output = T> {
        adapter::local(Stack::new(STACK_BYTES, code))
    }

    fn suspend<O: Operation<Output: Send>>(
        co: &mut Self::Co<'_>,
        operation: O,
    ) -> Result<O::Output> {
        adapter::suspend(operation, co)
    }

    fn body_on_stack<T: Send + 'static>(
        bytes: usize,
        code: impl FnOnce(&mut Self::Co<'_>) -> Result<T> + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        adapter::pinned(move || Stack::new(bytes, code))
    }
}

struct Stack<T: 'static>(LocalGenerator<'static, (), Poll<Result<T>>>);

impl<T: 'static> Stack<T> {
    fn new(bytes: usize, code: impl FnOnce(&mut &mut dyn FnMut()) -> Result<T> + 'static) -> Self {
        Self(Gn::new_scoped_opt_local(bytes / size_of::<usize>(), move |mut scope| {
            let mut co: &mut dyn FnMut() = &mut || scope.yield_with(Poll::Pending);
            Poll::Ready(code(&mut co))
        }))
    }
}

impl<T: 'static> Resumable for Stack<T> {
    type Output = T;

    fn resume(mut self: Pin<&mut Self>) -> Poll<Result<T>> {
        self.0.resume().expect("a coroutine that has ended is not resumed")
    }
}
