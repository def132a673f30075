//! `corosensei` on its default stacks, and `corosensei-reused` on one stack kept by hand.

use std::hint::black_box;
use std::marker::PhantomData;

use corobench_harness::{Bencher, Checksum, Contender, Implementations, MeasureResult};
use corobench_reports::Design;
use corosensei::stack::{DefaultStack, Stack};
use corosensei::{CoroutineResult, Yielder};

use super::{Thrown, count_stack, create_peer, uncaught};
use crate::styles::{Coroutine, Direct, Event, Resume, Returned, Style, Unstarted};
use crate::workloads::Create;
use crate::workloads::implement_direct;

pub(super) fn create_contender() -> Contender {
    let description = "bare stack switching, with a new guarded 1 MiB stack for each coroutine";
    let forms = implement_direct::<Corosensei<!>>();
    create_peer("corosensei", Design::Stackful, "corosensei", description, forms)
}

pub(super) fn create_reused_contender() -> Contender {
    let description = "bare stack switching on one stack that is kept by hand";
    // Elsewhere it would be `corosensei` again, or need more than one stack.
    let forms = Implementations::default().with(create_on_one_stack);
    create_peer("corosensei-reused", Design::Stackful, "corosensei", description, forms)
}

struct Corosensei<E>(PhantomData<E>);

impl<E: 'static> Style for Corosensei<E> {
    type Error = E;
}

impl<E: 'static> Direct for Corosensei<E> {
    type Co<'a> = &'a Yielder<Result<u64, E>, u64>;
    type Fallible = Corosensei<Thrown>;

    #[inline]
    fn create(
        body: impl FnOnce(&mut Self::Co<'_>) -> Returned<Self> + Send + 'static,
    ) -> impl Coroutine<Error = E> {
        count_stack();
        Unstarted(corosensei::Coroutine::with_stack(new_stack(), |mut co, _| {
            uncaught(body(&mut co))
        }))
    }

    #[inline(always)]
    fn ask(co: &mut Self::Co<'_>, value: u64) -> Returned<Self> {
        co.suspend(value)
    }
}

impl<E: 'static, S: Stack + 'static> Resume for corosensei::Coroutine<Result<u64, E>, u64, u64, S> {
    type Error = E;

    #[inline(always)]
    fn resume_with(&mut self, reply: Result<u64, E>) -> Event {
        event(corosensei::Coroutine::resume(self, reply))
    }
}

#[inline(always)]
fn event(result: CoroutineResult<u64, u64>) -> Event {
    match result {
        CoroutineResult::Yield(value) => Event::Asked(value),
        CoroutineResult::Return(value) => Event::Returned(value),
    }
}

fn new_stack() -> DefaultStack {
    DefaultStack::new(1 << 20).unwrap_or_else(|error| panic!("no stack: {error}"))
}

fn create_on_one_stack(workload: Create, bencher: &Bencher) -> MeasureResult {
    let mut kept = Some(new_stack());
    bencher.iter(|| {
        let mut stack = kept.take().expect("the stack was put back");
        let mut checksum = Checksum::default();
        for x in 0..workload.batch {
            count_stack();
            let mut coroutine =
                corosensei::Coroutine::with_stack(stack, move |co, _: u64| co.suspend(x) + 1);
            let opaque = black_box(&mut coroutine);
            let asked = event(opaque.resume(0)).asked();
            checksum += event(opaque.resume(asked.sum)).returned();
            stack = coroutine.into_stack();
        }
        kept = Some(stack);
        checksum
    })
}
