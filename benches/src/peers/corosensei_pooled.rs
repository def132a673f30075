//! `corosensei-pooled`: bare corosensei on stacks that are managed as `stackful` manages its own.
//! They are reused, coloured, and taken only when the coroutine starts.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::marker::PhantomData;

use corobench_harness::Contender;
use corobench_reports::Design;
use corobench_stackful::StackSize;
use corosensei::Yielder;
use corosensei::stack::{DefaultStack, Stack, StackPointer};

use super::{Thrown, count_stack, create_peer, uncaught};
use crate::styles::{Coroutine, Direct, Event, Returned, Style, Unstarted, put};
use crate::workloads::implement_direct;

const CACHE_LINE_BYTES: usize = 64;
const COLOUR_COUNT: usize = 32;

pub(super) fn create_contender() -> Contender {
    let description = "bare stack switching on reused, coloured stacks";
    let forms = implement_direct::<Pooled<!>>();
    create_peer("corosensei-pooled", Design::Stackful, "corosensei", description, forms)
}

struct Pooled<E>(PhantomData<E>);

impl<E: 'static> Style for Pooled<E> {
    const RUNS_PROGRAMS: bool = true;
    type Error = E;
}

impl<E: 'static> Direct for Pooled<E> {
    type Co<'a> = &'a Yielder<Result<u64, E>, u64>;
    type Fallible = Pooled<Thrown>;

    #[inline(always)]
    fn create(
        body: impl FnOnce(&mut Self::Co<'_>) -> Returned<Self> + Send + 'static,
    ) -> impl Coroutine<Error = E> {
        Self::create_with_stack(StackSize::DEFAULT.bytes(), body)
    }

    #[inline(always)]
    fn create_with_stack(
        stack_bytes: usize,
        body: impl FnOnce(&mut Self::Co<'_>) -> Returned<Self> + Send + 'static,
    ) -> impl Coroutine<Error = E> {
        LazyCoroutine { stack_bytes, body, error: PhantomData }
    }

    #[inline(always)]
    fn ask(co: &mut Self::Co<'_>, value: u64) -> Returned<Self> {
        co.suspend(value)
    }
}

/// A coroutine that has no stack yet.
struct LazyCoroutine<B, E> {
    stack_bytes: usize,
    body: B,
    error: PhantomData<E>,
}

impl<B, E: 'static> Coroutine for LazyCoroutine<B, E>
where
    B: FnOnce(&mut &Yielder<Result<u64, E>, u64>) -> Result<u64, E> + 'static,
{
    type Error = E;
    type Handle = corosensei::Coroutine<Result<u64, E>, u64, u64, PooledStack>;

    #[inline(always)]
    fn start(self) -> (Self::Handle, Event) {
        let (stack, body) = (PooledStack::acquire(self.stack_bytes), self.body);
        Unstarted(Self::Handle::with_stack(stack, |mut co, _| uncaught(body(&mut co)))).start()
    }
}

/// An entry of the free list. It is leaked, so its stack is never unmapped.
struct Node {
    stack: DefaultStack,
    stack_bytes: usize,
    /// The base of `stack`, lowered by its colour.
    base: StackPointer,
    next: Option<&'static mut Node>,
}

thread_local! {
    /// Last in, first out, so that the next stack is still in the cache.
    static FREE_LIST: Cell<Option<&'static mut Node>> = const { Cell::new(None) };
    static STACK_COUNT: Cell<usize> = const { Cell::new(0) };
}

impl Node {
    #[cold]
    fn allocate(stack_bytes: usize) -> &'static mut Self {
        let stack = DefaultStack::new(stack_bytes)
            .unwrap_or_else(|error| panic!("cannot map a stack of {stack_bytes} bytes: {error}"));
        let colour = STACK_COUNT.replace(STACK_COUNT.get() + 1) % COLOUR_COUNT;
        let base = StackPointer::new(stack.base().get() - colour * CACHE_LINE_BYTES)
            .expect("a stack is larger than its colour offset");
        Box::leak(Box::new(Self { stack, stack_bytes, base, next: None }))
    }
}

/// A stack that returns to the free list when it is dropped.
struct PooledStack {
    /// A copy of the node's, so that a resume does not load the node.
    base: StackPointer,
    /// `None` only during the drop.
    node: Option<&'static mut Node>,
}

impl PooledStack {
    #[inline(always)]
    fn acquire(stack_bytes: usize) -> Self {
        count_stack();
        let mut head = FREE_LIST.take();
        let reused = head.take_if(|node| node.stack_bytes >= stack_bytes);
        let node = reused.unwrap_or_else(|| Node::allocate(stack_bytes));
        put(&FREE_LIST, head.or(node.next.take()));
        Self { base: node.base, node: Some(node) }
    }

    fn inner(&self) -> &DefaultStack {
        &self.node.as_ref().expect("the stack has not been dropped").stack
    }
}

impl Drop for PooledStack {
    #[inline(always)]
    fn drop(&mut self) {
        if let Some(node) = self.node.take() {
            node.next = FREE_LIST.take();
            put(&FREE_LIST, Some(node));
        }
    }
}

// SAFETY: the range is that of a guarded `DefaultStack`, which `node` borrows exclusively, less at most
// 2 KiB at its top. The colour offset is a multiple of 64, so the base stays aligned.
unsafe impl Stack for PooledStack {
    #[inline(always)]
    fn base(&self) -> StackPointer {
        self.base
    }

    #[inline]
    fn limit(&self) -> StackPointer {
        self.inner().limit()
    }

    #[cfg(windows)]
    fn teb_fields(&self) -> corosensei::stack::StackTebFields {
        self.inner().teb_fields()
    }

    #[cfg(windows)]
    fn update_teb_fields(&mut self, stack_limit: usize, guaranteed_stack_bytes: usize) {
        if let Some(node) = &mut self.node {
            node.stack.update_teb_fields(stack_limit, guaranteed_stack_bytes);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    const STACK_BYTES: usize = 64 << 10;

    #[test]
    fn live_stacks_have_distinct_colours() {
        let stacks: Vec<_> = (0..COLOUR_COUNT).map(|_| PooledStack::acquire(STACK_BYTES)).collect();
        let offsets: HashSet<_> = stacks.iter().map(|stack| stack.base().get() % 4096).collect();
        assert_eq!(offsets.len(), COLOUR_COUNT);
    }

    #[test]
    fn a_free_stack_is_reused_only_if_it_is_large_enough() {
        let base = PooledStack::acquire(STACK_BYTES).base();
        let larger = PooledStack::acquire(2 * STACK_BYTES);
        assert_ne!(larger.base(), base);
        assert_eq!(PooledStack::acquire(STACK_BYTES).base(), base);
    }
}
