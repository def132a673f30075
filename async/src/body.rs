//! A future as the body of a coroutine.

use std::pin::Pin;
use std::task::{self, Poll};

use corobench_continuation::adapter::{self, Resumable};
use corobench_continuation::{Body, Result};
use pin_project_lite::pin_project;

use crate::waker::LazyWaker;

/// The body that runs `future`.
#[inline]
pub fn body<T: 'static>(
    future: impl Future<Output = Result<T>> + Send + 'static,
) -> impl Body<Output = T> + Send {
    adapter::movable(Polled { future, waker: LazyWaker::new() })
}

/// The body that runs a `future` which is not `Send`. It pins its coroutine to this thread.
#[inline]
pub fn local<T: 'static>(
    future: impl Future<Output = Result<T>> + 'static,
) -> impl Body<Output = T> {
    adapter::local(Polled { future, waker: LazyWaker::new() })
}

pin_project! {
    struct Polled<F> {
        #[pin]
        future: F,
        waker: LazyWaker,
    }
}

impl<T: 'static, F: Future<Output = Result<T>> + 'static> Resumable for Polled<F> {
    type Output = T;

    #[inline(always)]
    fn resume(self: Pin<&mut Self>) -> Poll<Result<T>> {
        let this = self.project();
        let polled =
            this.waker.lend(|waker| this.future.poll(&mut task::Context::from_waker(waker)));
        if polled.is_pending() && !adapter::is_waiting() {
            this.waker.wait_for_wake();
        }
        polled
    }
}
