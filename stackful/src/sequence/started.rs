//! Keeps a sequence's stack from being entered after the thread-locals that it may borrow are destroyed.
//!
//! Each thread lists the fibers of its started sequences, and takes them from their owners as it exits. A
//! library thread does that before any thread-local is destroyed, and unwinds them. Any other thread does it
//! in a thread-local's destructor, when it may be too late to unwind, and leaks them.
//!
//! # Invariant
//!
//! A node is on its thread's list exactly while it has a fiber. Its [`StartedFiber`] is not `Send`, and
//! unlinks the node before it frees it.

use std::cell::Cell;
use std::mem::{self, ManuallyDrop};
use std::ptr::{self, NonNull};

use corobench_continuation::raw::blocks;
use corobench_continuation::raw::thread_hooks::{self, UnmanagedStacks};
use corobench_continuation::warn;

use crate::fiber::Fiber;

/// Owns a sequence's fiber, until its thread exits.
pub(super) struct StartedFiber {
    node: NonNull<Node>,
    /// A copy of the node's fiber, so that a switch does not wait for a load from the node.
    alias: ManuallyDrop<Fiber>,
}

type Link = Option<NonNull<Node>>;

struct Node {
    fiber: Option<Fiber>,
    older: Link,
    newer: Link,
    is_leaked: bool,
}

struct ExitGuard;

thread_local! {
    static OLDEST: Cell<Link> = const { Cell::new(None) };
    static NEWEST: Cell<Link> = const { Cell::new(None) };
    static EXIT_GUARD: ExitGuard = {
        thread_hooks::set_unmanaged_stacks(&HOOKS);
        ExitGuard
    };
}

static HOOKS: UnmanagedStacks =
    UnmanagedStacks { exist: || OLDEST.get().is_some(), unwind: unwind_all };

impl StartedFiber {
    /// Call this before `fiber` first runs, so that the exit guard is destroyed before every thread-local
    /// that has been used so far, any of which could come to own the sequence.
    #[inline]
    pub fn new(fiber: Fiber) -> Self {
        _ = EXIT_GUARD.try_with(|_| ());
        // SAFETY: a fiber is only the address of its stack, which holds all its state. The copy is never
        // dropped, and is used only while the node has the original.
        let alias = ManuallyDrop::new(unsafe { ptr::read(&fiber) });
        let older = NEWEST.get();
        let node = blocks::boxed(Node { fiber: Some(fiber), older, newer: None, is_leaked: false });
        match older {
            // SAFETY: `older` is on the list, so by the invariant it is allocated.
            Some(older) => unsafe { (*older.as_ptr()).newer = Some(node) },
            None => _ = OLDEST.replace(Some(node)),
        }
        NEWEST.replace(Some(node));
        Self { node, alias }
    }

    /// The fiber, unless the thread has taken it.
    #[inline(always)]
    pub fn get_fiber(&mut self) -> Option<&mut Fiber> {
        // SAFETY: `self` keeps the node allocated. The fiber is taken from it only as the thread exits,
        // when no call that has the returned reference can continue.
        unsafe { self.node.as_ref() }.fiber.is_some().then_some(&mut self.alias)
    }
}

impl Drop for StartedFiber {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: `self` owns the node, which is on no list after `take_fiber`, and is not used again.
        let (fiber, is_leaked) = unsafe {
            let taken = (take_fiber(self.node), (*self.node.as_ptr()).is_leaked);
            blocks::free(self.node);
            taken
        };
        if is_leaked {
            warn("a suspended sequence has outlived its thread, so its destructors will not run");
        }
        drop(fiber);
    }
}

/// Takes the fiber of `node`, if it still has one, and unlinks the node.
///
/// # Safety
/// `node` is allocated and belongs to this thread, and its fiber is not borrowed.
#[inline]
unsafe fn take_fiber(node: NonNull<Node>) -> Option<Fiber> {
    // SAFETY: a node with a fiber is on the list, so by the invariant its neighbours are allocated too.
    unsafe {
        let fiber = (*node.as_ptr()).fiber.take()?;
        let (older, newer) = ((*node.as_ptr()).older, (*node.as_ptr()).newer);
        match older {
            Some(older) => (*older.as_ptr()).newer = newer,
            None => _ = OLDEST.replace(newer),
        }
        match newer {
            Some(newer) => (*newer.as_ptr()).older = older,
            None => _ = NEWEST.replace(older),
        }
        Some(fiber)
    }
}

/// The oldest goes first: its frames unwind the scoped sequences that borrow from them, which are newer.
///
/// # Safety
/// None of the thread's stacks is running.
unsafe fn unwind_all() {
    while let Some(node) = OLDEST.get() {
        // SAFETY: the node is on the list. A fiber is borrowed only inside `next`, and a call that is
        // suspended there is on an older stack, whose unwinding has ended it.
        drop(unsafe { take_fiber(node) });
    }
}

impl Drop for ExitGuard {
    fn drop(&mut self) {
        while let Some(node) = OLDEST.get() {
            // SAFETY: the node is on the list. A call that borrows its fiber is on a stack that is leaked
            // too, or has called `exit`, so it never continues.
            unsafe {
                (*node.as_ptr()).is_leaked = true;
                mem::forget(take_fiber(node));
            }
        }
    }
}
