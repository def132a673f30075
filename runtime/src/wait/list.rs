//! The intrusive list of a job's children and listeners, and of a channel's waiters.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ptr::NonNull;

use crate::sync::Cell;

/// The first field of whatever is on a [`List`]. Guarded by the lock of that list.
pub(crate) struct Links {
    /// The first node's is the last node.
    previous: Cell<MaybeUninit<NonNull<Links>>>,
    next: Cell<MaybeUninit<Option<NonNull<Links>>>>,
}

impl Links {
    #[inline(always)]
    pub fn unlinked() -> Self {
        Self { previous: Cell::new(MaybeUninit::uninit()), next: Cell::new(MaybeUninit::uninit()) }
    }
}

/// A first-in, first-out list of `N`s that it does not own.
pub(crate) struct List<N> {
    first: Option<NonNull<Links>>,
    of: PhantomData<fn() -> N>,
}

// SAFETY: the list touches only the links, which move with it.
unsafe impl<N> Send for List<N> {}

impl<N> List<N> {
    pub const EMPTY: Self = Self { first: None, of: PhantomData };

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.first.is_none()
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = NonNull<N>> {
        let mut next = self.first;
        std::iter::from_fn(move || {
            let node = next?;
            // SAFETY: nodes on the list are valid and linked.
            next = unsafe { node.as_ref().next.get().assume_init() };
            Some(node.cast())
        })
    }

    /// # Safety
    /// `node` starts with [`Links`], is on no list, and stays valid until it is removed.
    #[inline(always)]
    pub unsafe fn push(&mut self, node: NonNull<N>) {
        let node = node.cast::<Links>();
        // SAFETY: by the contract, and nodes on the list are valid and linked.
        unsafe {
            node.as_ref().next.set(MaybeUninit::new(None));
            let Some(first) = self.first else {
                node.as_ref().previous.set(MaybeUninit::new(node));
                self.first = Some(node);
                return;
            };
            let last = first.as_ref().previous.replace(MaybeUninit::new(node));
            last.assume_init().as_ref().next.set(MaybeUninit::new(Some(node)));
            node.as_ref().previous.set(last);
        }
    }

    /// # Safety
    /// `node` is on this list.
    #[inline(always)]
    pub unsafe fn remove(&mut self, node: NonNull<N>) {
        let node = node.cast::<Links>();
        // SAFETY: by the contract, and nodes on the list are valid and linked.
        unsafe {
            let (previous, next) = (node.as_ref().previous.get(), node.as_ref().next.get());
            if self.first == Some(node) {
                self.first = next.assume_init();
            } else {
                previous.assume_init().as_ref().next.set(next);
            }
            if let Some(follower) = next.assume_init().or(self.first) {
                follower.as_ref().previous.set(previous);
            }
        }
    }
}
