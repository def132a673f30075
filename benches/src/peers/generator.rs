//! `generator`: the stackful generators underneath `may`.

use std::marker::PhantomData;

use corobench_harness::Contender;
use corobench_reports::Design;
use generator::{Gn, Scope};

use super::{Thrown, count_stack, create_peer, uncaught};
use crate::styles::{Coroutine, Direct, Event, Forms, Resume, Returned, Style, Unstarted};
use crate::workloads::{Depth, implement_direct};

/// Its default, except in a debug build, whose frames are larger.
const STACK_WORDS: usize =
    generator::DEFAULT_STACK_SIZE * if cfg!(debug_assertions) { 8 } else { 1 };

pub(super) fn create_contender() -> Contender {
    let description = "stackful generators, with a new guarded 32 KiB stack for each";
    let forms = implement_direct::<Generator<!>>().with(Depth::direct::<Generator<Unshared>>);
    create_peer("generator", Design::Stackful, "generator", description, forms)
}

/// An empty type that gives `depth` its own copy of the library's generic code, as a program with
/// one generator has. The compiler inlines the library's yield only where it has a single caller.
/// Otherwise both sides of a switch return from a call, and the CPU mispredicts both returns.
enum Unshared {}

struct Generator<E>(PhantomData<E>);

impl<E: Send + 'static> Style for Generator<E> {
    type Error = E;
}

impl<E: Send + 'static> Direct for Generator<E> {
    type Co<'a> = Scope<'a, 'static, Result<u64, E>, u64>;
    type Fallible = Generator<Thrown>;

    fn create(
        body: impl FnOnce(&mut Self::Co<'_>) -> Returned<Self> + Send + 'static,
    ) -> impl Coroutine<Error = E> {
        Self::create_with_stack(STACK_WORDS * size_of::<usize>(), body)
    }

    #[inline]
    fn create_with_stack(
        bytes: usize,
        body: impl FnOnce(&mut Self::Co<'_>) -> Returned<Self> + Send + 'static,
    ) -> impl Coroutine<Error = E> {
        count_stack();
        let words = bytes / size_of::<usize>();
        Unstarted(Gn::new_scoped_opt(words, |mut scope| uncaught(body(&mut scope))))
    }

    #[inline(always)]
    fn ask(co: &mut Self::Co<'_>, value: u64) -> Returned<Self> {
        co.yield_(value).expect("every resume carries a reply")
    }
}

impl<E: 'static> Resume for generator::Generator<'static, Result<u64, E>, u64> {
    type Error = E;

    #[inline(always)]
    fn resume_with(&mut self, reply: Result<u64, E>) -> Event {
        let value = self.raw_send(Some(reply)).expect("the generator has not ended");
        if self.is_done() { Event::Returned(value) } else { Event::Asked(value) }
    }
}
