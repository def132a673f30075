//! Kotlin's `sequence { yield(…) }`, as an iterator.
//!
//! Suspension is restricted by type: the block gets a [`Yielder`] and no `Co`, and has no context.
//!
//! ```
//! use corobench_stackful::sequence::{Yielder, scoped};
//!
//! struct Tree { left: Option<Box<Tree>>, value: u32, right: Option<Box<Tree>> }
//!
//! fn in_order<'t>(tree: Option<&'t Tree>, out: &mut Yielder<&'t u32>) {
//!     if let Some(tree) = tree {
//!         in_order(tree.left.as_deref(), out);
//!         out.yield_(&tree.value);
//!         in_order(tree.right.as_deref(), out);
//!     }
//! }
//!
//! let leaf = |value| Some(Box::new(Tree { left: None, value, right: None }));
//! let tree = Tree { left: leaf(1), value: 2, right: leaf(3) };
//! assert!(scoped(|out| in_order(Some(&tree), out), |cursor| cursor.eq(&[1, 2, 3])));
//! ```
#![allow(unsafe_code)]

mod started;

use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::mem::{self, ManuallyDrop};
use std::panic::resume_unwind;

use corobench_continuation::raw::Parcel;
use corobench_continuation::warn;
use started::StartedFiber;

use crate::fiber::{Event, Fiber, Inside};
use crate::stack::{Stack, StackSize};

/// The items that `block` yields. It takes a stack when the first is asked for.
pub fn sequence<T: 'static, F: FnOnce(&mut Yielder<'_, T>) + 'static>(block: F) -> Sequence<T, F> {
    Sequence { state: State::Fresh(block), item: PhantomData }
}

/// Gives `consume` the items of a `block` that borrows.
///
/// A stack that borrows must be unwound before the borrow ends, so the iterator is only lent. Nor can
/// it be exchanged for one that is owned, and then forgotten:
///
/// ```compile_fail,E0597
/// use corobench_stackful::sequence::{Sequence, Yielder, scoped, sequence};
/// type Block<'a> = Box<dyn FnOnce(&mut Yielder<'_, u8>) + 'a>;
///
/// let owned: Sequence<u8, Block<'static>> = sequence(Box::new(|_| ()));
/// let borrowed = 1;
/// let block: Block<'_> = Box::new(|out| out.yield_(borrowed));
/// scoped(block, move |lent| std::mem::forget(std::mem::replace(lent, owned)));
/// ```
pub fn scoped<T, F: FnOnce(&mut Yielder<'_, T>), R>(
    block: F,
    consume: impl FnOnce(&mut Sequence<T, F>) -> R,
) -> R {
    struct Unwound<T, F>(Sequence<T, F>);
    impl<T, F> Drop for Unwound<T, F> {
        fn drop(&mut self) {
            if let State::Started(started) = &mut self.0.state
                && started.get_fiber().is_some_and(|fiber| !fiber.unwind())
            {
                std::process::abort();
            }
        }
    }
    consume(&mut Unwound(Sequence { state: State::Fresh(block), item: PhantomData }).0)
}

/// What a sequence's block yields through.
pub struct Yielder<'s, T> {
    inside: &'s mut Inside,
    /// Invariant, so that two of these can never be swapped.
    brand: PhantomData<*mut (&'s (), T)>,
}

/// An item, aligned as a message must be.
#[repr(align(2))]
struct Offer<T>(ManuallyDrop<T>);

impl<T> Yielder<'_, T> {
    /// Gives `item` to the consumer, and suspends until the next is asked for. While the stack is
    /// unwinding there is no consumer, and the item is dropped.
    #[inline(always)]
    pub fn yield_(&mut self, item: T) {
        if self.inside.check().is_ok() {
            mem::forget(self.inside.switch_out(&mut Offer(ManuallyDrop::new(item))));
        }
    }

    /// Yields each of `items`.
    pub fn yield_all(&mut self, items: impl IntoIterator<Item = T>) {
        items.into_iter().for_each(|item| self.yield_(item));
    }
}

/// See [`sequence`].
///
/// One that is still suspended when its thread exits yields nothing more: see the
/// [safety promise](crate#safety-promise).
///
/// # Panics
/// `next` passes on a panic of the block, and panics if there is [no stack](crate::NoStack) for it.
pub struct Sequence<T, F> {
    state: State<F>,
    /// Invariant, so that a `'static` sequence cannot pass for a borrowing one.
    item: PhantomData<*mut (T, F)>,
}

enum State<F> {
    Fresh(F),
    Started(StartedFiber),
    Ended,
}

impl<T, F: FnOnce(&mut Yielder<'_, T>)> Sequence<T, F> {
    #[cold]
    fn start(&mut self) -> Option<T> {
        let block = match mem::replace(&mut self.state, State::Ended) {
            State::Fresh(block) => block,
            State::Started(_) => {
                warn("a sequence has outlived its thread, so it yields no more items");
                return None;
            }
            State::Ended => return None,
        };
        let stack = Stack::take(StackSize::DEFAULT).unwrap_or_else(|error| panic!("{error}"));
        let mut code = ManuallyDrop::new(move |inside: &mut Inside| {
            block(&mut Yielder { inside, brand: PhantomData })
        });
        // SAFETY: it is resumed at once. The block is `'static`, or `scoped` unwinds it in time.
        self.state = State::Started(StartedFiber::new(unsafe { Fiber::new(stack, &mut code) }));
        self.next()
    }
}

impl<T, F: FnOnce(&mut Yielder<'_, T>)> Iterator for Sequence<T, F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let State::Started(started) = &mut self.state else { return self.start() };
        let Some(fiber) = started.get_fiber() else { return self.start() };
        // SAFETY: a fiber that has ended is not kept, and `yield_` gives up the item that it offers.
        match unsafe { fiber.resume::<Offer<T>, ()>(Parcel::pack(Ok(()))) } {
            // SAFETY: as above.
            Event::Paused(offer) => Some(ManuallyDrop::into_inner(unsafe { offer.read() }.0)),
            Event::Ended(outcome) => {
                self.state = State::Ended;
                outcome.unwrap_or_else(|payload| resume_unwind(payload));
                None
            }
        }
    }
}

impl<T, F: FnOnce(&mut Yielder<'_, T>)> FusedIterator for Sequence<T, F> {}
