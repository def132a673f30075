//! `bare-async`: a boxed future polled with a waker that does nothing. Values pass through a
//! thread-local, so a coroutine is one allocation.

use std::cell::Cell;
use std::marker::PhantomData;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use corobench_harness::Contender;
use corobench_reports::Design;

use super::{Thrown, create_peer, uncaught};
use crate::styles::{Coroutine, Event, Futures, Resume, Returned, Style, Unstarted, put};
use crate::workloads::implement_futures;

pub(super) fn create_contender() -> Contender {
    let description = "a boxed future polled with a no-op waker";
    let forms = implement_futures::<BareAsync<!>>();
    create_peer("bare-async", Design::Stackless, "", description, forms)
}

thread_local! {
    static VALUE: Cell<u64> = const { Cell::new(0) };
    static THROWN: Cell<Option<Thrown>> = const { Cell::new(None) };
}

/// How an error of this type reaches the suspended future.
trait Passed: Sized + 'static {
    fn pass(self);
    fn check() -> Result<(), Self>;
}

impl Passed for ! {
    fn pass(self) {}

    #[inline]
    fn check() -> Result<(), Self> {
        Ok(())
    }
}

impl Passed for Thrown {
    #[inline]
    fn pass(self) {
        put(&THROWN, Some(self));
    }

    #[inline]
    fn check() -> Result<(), Self> {
        THROWN.take().map_or(Ok(()), Err)
    }
}

struct BareAsync<E>(PhantomData<E>);

impl<E: Passed> Style for BareAsync<E> {
    const RUNS_PROGRAMS: bool = true;
    type Error = E;
}

impl<E: Passed> Futures for BareAsync<E> {
    type Co = ();
    type Fallible = BareAsync<Thrown>;

    #[inline]
    fn create<F: Future<Output = Returned<Self>> + 'static>(
        body: impl FnOnce(Self::Co) -> F + 'static,
    ) -> impl Coroutine<Error = E> {
        Unstarted(Boxed(Box::pin(body(()))))
    }

    #[inline]
    fn ask((): &(), value: u64) -> impl Future<Output = Returned<Self>> {
        put(&VALUE, value);
        let mut suspended = false;
        std::future::poll_fn(move |_| {
            if std::mem::replace(&mut suspended, true) {
                Poll::Ready(E::check().map(|()| VALUE.get()))
            } else {
                Poll::Pending
            }
        })
    }
}

struct Boxed<E>(Pin<Box<dyn Future<Output = Result<u64, E>>>>);

impl<E: Passed> Resume for Boxed<E> {
    type Error = E;

    #[inline(always)]
    fn resume_with(&mut self, reply: Result<u64, E>) -> Event {
        match reply {
            Ok(value) => put(&VALUE, value),
            Err(error) => error.pass(),
        }
        match self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Pending => Event::Asked(VALUE.get()),
            Poll::Ready(result) => Event::Returned(uncaught(result)),
        }
    }
}
