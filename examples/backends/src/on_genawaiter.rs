//! A stackless library, in the style of futures.

use std::pin::Pin;
use std::task::Poll;

use corobench_conformance::style::Futures;
use corobench_continuation::adapter::{self, Resumable, Started};
use corobench_continuation::{Body, Operation, Result};
use genawaiter::GeneratorState;
use genawaiter::sync::{Co, Gen};

/// The backend made of the `genawaiter` crate.
pub struct OnGenawaiter;

impl Futures for OnGenawaiter {
    type Co = Co<()>;

    fn local<T: Send + 'static, F: Future<Output = Result<T>> + 'static>(
        code: impl FnOnce(Co<()>) -> F + 'static,
    ) -> impl Body<Output = T> {
        adapter::local(Machine(Gen::new(code)))
    }

    async fn suspend<O: Operation<Output: Send> + Send>(
        co: &Co<()>,
        operation: O,
    ) -> Result<O::Output> {
        match adapter::begin(operation) {
            Started::Ready(result) => result,
            Started::Waiting(ticket) => {
                co.yield_(()).await;
                ticket.redeem()
            }
        }
    }

    // Without this, every coroutine would be pinned to the thread that first runs it.
    fn body<T: Send + 'static, F: Future<Output = Result<T>> + Send + 'static>(
        code: impl FnOnce(Co<()>) -> F + Send + 'static,
    ) -> impl Body<Output = T> + Send {
        adapter::movable(Machine(Gen::new(code)))
    }
}

struct Machine<F: Future>(Gen<(), (), F>);

impl<T: 'static, F: Future<Output = Result<T>> + 'static> Resumable for Machine<F> {
    type Output = T;

    fn resume(mut self: Pin<&mut Self>) -> Poll<Result<T>> {
        match self.0.resume() {
            GeneratorState::Yielded(()) => Poll::Pending,
            GeneratorState::Complete(result) => Poll::Ready(result),
        }
    }
}
