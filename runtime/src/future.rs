//! Awaiting any `Future` from a coroutine.

use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll, Wake, Waker};

use corobench_continuation::adapter::{self, Resumable, Started, Ticket};
use corobench_continuation::raw::inline;
use corobench_continuation::{Begin, Caller, Operation, Result, call, suspend_or_return};
use pin_project_lite::pin_project;

use crate::wait::{Attempt, Locked, Monitor, State};
use crate::{CoroutineScope, yield_now};

/// Waits for `future`, which is polled inside the coroutine. Cancellation drops it. Its waker never runs or
/// drops the coroutine inside `wake`, on any dispatcher.
///
/// A future that needs its own runtime, as tokio's sockets and timers do, must be made, or at least
/// have its resources made, inside that runtime.
pub fn await_future<F: Future<Output: Send + 'static> + Send + 'static>(
    future: F,
) -> impl Operation<Output = F::Output> + Send {
    let signal = Arc::new(Signal(Monitor::new(IsWoken(false))));
    call(adapter::movable(Awaiting { future, waker: signal.clone().into(), signal, ticket: None }))
}

struct Signal(Monitor<IsWoken>);

#[derive(Default)]
struct IsWoken(bool);

impl State for IsWoken {
    type Item = ();
    type Request = ();

    fn can_take(&self) -> bool {
        self.0
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let mut signal = self.0.lock();
        let waiter = signal.next_taker();
        signal.0 = waiter.is_none();
        drop(signal);
        if let Some(((), waiter)) = waiter {
            inline::forbid(|| waiter.resume(Ok(())));
        }
    }
}

impl Signal {
    fn begin_wait(&self) -> Started<()> {
        // A future that wakes itself is giving others a turn.
        if self.0.lock_to_take().is_some_and(|signal| take_wake(signal, ()).is_ok()) {
            return adapter::begin(yield_now());
        }
        adapter::begin(suspend_or_return(|current| {
            let visit = self.0.visit(current);
            Begin::Wait(|caller: Caller<()>| match caller.context().ensure_active() {
                Ok(()) => visit.take(caller, (), take_wake),
                cancelled => Some(caller.proceed(cancelled)),
            })
        }))
    }
}

fn take_wake(mut signal: Locked<'_, IsWoken>, (): ()) -> Attempt<'_, IsWoken, (), ()> {
    if mem::take(&mut signal.0) { Ok(Ok(())) } else { Err((signal, ())) }
}

pin_project! {
    struct Awaiting<F> {
        #[pin]
        future: F,
        waker: Waker,
        signal: Arc<Signal>,
        ticket: Option<Ticket<()>>,
    }
}

impl<F: Future + 'static> Resumable for Awaiting<F> {
    type Output = F::Output;

    fn resume(self: Pin<&mut Self>) -> Poll<Result<F::Output>> {
        let mut this = self.project();
        this.ticket.take().map_or(Ok(()), Ticket::redeem)?;
        loop {
            if let Poll::Ready(output) =
                this.future.as_mut().poll(&mut task::Context::from_waker(this.waker))
            {
                return Poll::Ready(Ok(output));
            }
            match this.signal.begin_wait() {
                Started::Ready(woken) => woken?,
                Started::Waiting(ticket) => {
                    *this.ticket = Some(ticket);
                    return Poll::Pending;
                }
            }
        }
    }
}
