//! The tests of `corobench-async`.

mod awaiting;
mod sequence;
mod waking;

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;

use corobench_async::{suspend, within};
use corobench_continuation::{Body, Result};
use corobench_testkit::{Act, Backend, Script};

corobench_testkit::shared_tests!(Async);

struct Async;

impl Backend for Async {
    fn body(script: Script) -> impl Body<Output = u32> + Send {
        corobench_async::body(run(script))
    }

    fn local(script: Script) -> impl Body<Output = u32> {
        corobench_async::local(run(script))
    }
}

fn run(mut script: Script) -> Pin<Box<dyn Future<Output = Result<u32>> + Send>> {
    Box::pin(async move {
        while let Some(act) = script.next_act() {
            let result = match act {
                Act::Suspend(operation) => suspend(operation).await,
                Act::Call(callee) => run(callee).await,
                Act::Within(scope, callee) => within(scope, run(callee)).await,
            };
            script.accept(result)?;
        }
        Ok(script.sum())
    })
}

/// Polls `future` once with the task's waker, as a combinator would.
async fn poll_once<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
    poll_fn(|cx| Poll::Ready(Pin::new(&mut *future).poll(cx))).await
}
