//! A few free stacks for each thread, so that taking one needs no lock.
#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ptr::NonNull;

use corobench_continuation::home::guard_thread_exit;
use corobench_continuation::raw::Parcel;
use corosensei::Coroutine;
use corosensei::stack::StackPointer;

use super::slab::{Gauge, Slot};
use super::{NoStack, StackSize, counting, overflow, pool};

/// The size of a fiber's control block. corosensei's `sanitizer` feature makes its `Coroutine` larger.
const ROOM: usize =
    (size_of::<Coroutine<(), (), (), StackView>>() + size_of::<Parcel>()).next_multiple_of(16);
const CAPACITY: usize = 32;
/// A thread does not hoard stacks that may have been touched more deeply than this.
const MAX_CACHED: StackSize = StackSize::at_least(1 << 20);

struct Cache(RefCell<Vec<Slot>>);

thread_local!(static CACHE: Cache = const { Cache(RefCell::new(Vec::new())) });

impl Drop for Cache {
    fn drop(&mut self) {
        pool::give_back(self.0.get_mut());
    }
}

/// A stack that goes back to the pool when it is dropped.
pub(crate) struct Stack(Slot);

impl Stack {
    #[inline(always)]
    pub fn take(size: StackSize) -> Result<Self, NoStack> {
        match CACHE.try_with(|cache| cache.0.borrow_mut().pop_if(|slot| slot.size() == size)) {
            Ok(Some(slot)) => Ok(Self(slot)),
            _ => Self::take_elsewhere(size),
        }
    }

    #[cold]
    fn take_elsewhere(size: StackSize) -> Result<Self, NoStack> {
        guard_thread_exit();
        overflow::prepare_thread();
        counting::record_stack();
        let refill = |cache: &Cache| {
            let mut slots = cache.0.borrow_mut();
            if let Some(place) = slots.iter().rposition(|slot| slot.size() == size) {
                return Ok(slots.remove(place));
            }
            let is_cached = size <= MAX_CACHED && !counting::is_enabled();
            let extra = if is_cached { (CAPACITY - slots.len()) / 2 } else { 0 };
            let before = slots.len();
            let taken = pool::take(size, extra, |slot| slots.push(slot));
            slots[before..].iter().for_each(|slot| slot.prefetch());
            taken
        };
        let take_one = || pool::take(size, 0, drop);
        let slot = CACHE.try_with(refill).unwrap_or_else(|_| take_one()).or_else(|_| {
            // Free stacks of other sizes may hold the address space, locked memory or mappings.
            trim();
            take_one()
        });
        slot.map(Self)
    }

    /// # Safety
    /// No other view is in use, and this one is not used after the stack has been dropped.
    #[inline(always)]
    pub unsafe fn view(&self) -> StackView {
        StackView(self.0)
    }

    /// Room for a `T` that no view covers.
    #[inline(always)]
    pub fn room<T>(&self) -> NonNull<T> {
        const { assert!(size_of::<T>() <= ROOM && align_of::<T>() <= 16) };
        NonNull::with_exposed_provenance(corosensei::stack::Stack::base(&StackView(self.0)))
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        self.0.prefetch();
    }

    /// Starts to measure a stack that has not been used yet.
    pub fn gauge(&self) -> Option<Gauge> {
        // SAFETY: a fiber takes its stack by value, so nothing is on one that can be borrowed.
        unsafe { self.0.gauge() }
    }
}

impl Drop for Stack {
    #[inline(always)]
    fn drop(&mut self) {
        /// Returns false if the cache is turned off.
        #[cold]
        fn make_room(slots: &mut Vec<Slot>) -> bool {
            // A migrating stack may end on a thread that has never taken one.
            guard_thread_exit();
            overflow::prepare_thread();
            if counting::is_enabled() {
                return false;
            }
            if slots.len() == CAPACITY {
                pool::give_back(&slots[..CAPACITY / 2]);
                slots.drain(..CAPACITY / 2);
            }
            slots.reserve_exact(CAPACITY - slots.len());
            true
        }
        let keep = |cache: &Cache| {
            let mut slots = cache.0.borrow_mut();
            let has_capacity =
                slots.len() != slots.capacity().min(CAPACITY) || make_room(&mut slots);
            if has_capacity {
                slots.push(self.0);
            }
            has_capacity
        };
        if self.0.size() > MAX_CACHED || CACHE.try_with(keep) != Ok(true) {
            pool::give_back(&[self.0]);
        }
    }
}

/// The part of a [`Stack`] that code runs on.
pub(crate) struct StackView(Slot);

// SAFETY: by the contract of `view` the range is ours. The base is aligned, and the limit is a guard page.
unsafe impl corosensei::stack::Stack for StackView {
    #[inline(always)]
    fn base(&self) -> StackPointer {
        // SAFETY: a base is far above the first page.
        unsafe { StackPointer::new_unchecked(self.0.base().get() - ROOM) }
    }

    fn limit(&self) -> StackPointer {
        self.0.limit()
    }
}

/// Gives the memory of the free stacks in the pool, and in this thread's cache, back to the system.
/// The pool does that by itself once they have been idle for two seconds.
pub fn trim() {
    pool::release_all(&CACHE.try_with(|cache| cache.0.take()).unwrap_or_default());
}
