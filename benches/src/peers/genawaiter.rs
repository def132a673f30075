//! `genawaiter`: generators made from `async` blocks.

use std::marker::PhantomData;

use corobench_harness::Contender;
use corobench_reports::Design;
use genawaiter::GeneratorState;
use genawaiter::rc::{Co, Gen};

use super::{Thrown, create_peer, uncaught};
use crate::styles::{Coroutine, Event, Futures, Resume, Returned, Style, Unstarted};
use crate::workloads::implement_futures;

pub(super) fn create_contender() -> Contender {
    let description = "generators made from async blocks, in their single-threaded boxed form";
    let forms = implement_futures::<Genawaiter<!>>();
    create_peer("genawaiter", Design::Stackless, "genawaiter", description, forms)
}

struct Genawaiter<E>(PhantomData<E>);

impl<E: 'static> Style for Genawaiter<E> {
    type Error = E;
}

impl<E: 'static> Futures for Genawaiter<E> {
    type Co = Co<u64, Result<u64, E>>;
    type Fallible = Genawaiter<Thrown>;

    #[inline]
    fn create<F: Future<Output = Returned<Self>> + 'static>(
        body: impl FnOnce(Self::Co) -> F + 'static,
    ) -> impl Coroutine<Error = E> {
        Unstarted(Gen::new(body))
    }

    #[inline]
    fn ask(co: &Self::Co, value: u64) -> impl Future<Output = Returned<Self>> {
        co.yield_(value)
    }
}

impl<E: 'static, F: Future<Output = Result<u64, E>> + 'static> Resume
    for Gen<u64, Result<u64, E>, F>
{
    type Error = E;

    // The handle's type names the body, so only this keeps the body out of the driver's loop.
    #[inline(never)]
    fn resume_with(&mut self, reply: Result<u64, E>) -> Event {
        match Gen::resume_with(self, reply) {
            GeneratorState::Yielded(value) => Event::Asked(value),
            GeneratorState::Complete(result) => Event::Returned(uncaught(result)),
        }
    }
}
