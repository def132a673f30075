//! Keeps the calls that a workload is about from being optimised away.

use std::hint::black_box;
use std::pin::Pin;
use std::task::{Context, Poll};

/// Wraps a call's result, so that the compiler cannot turn the call into a jump or a loop.
#[inline(always)]
pub(crate) fn keep_frame<T>(result: T) -> T {
    black_box(());
    result
}

/// Makes each poll of `future` a real call. `#[inline(never)]` on an `async fn` covers only the
/// making of its future.
pub(crate) fn not_inlined<F: Future>(future: F) -> impl Future<Output = F::Output> {
    NotInlined { future }
}

pin_project_lite::pin_project! {
    struct NotInlined<F> {
        #[pin]
        future: F,
    }
}

impl<F: Future> Future for NotInlined<F> {
    type Output = F::Output;

    #[inline(never)]
    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<F::Output> {
        self.project().future.poll(context)
    }
}
