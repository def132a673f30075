//! Asking for memory before it is needed.
//!
//! Thousands of waiting coroutines fit neither the caches nor the TLB, and the way to each is a chain of
//! misses: header, job, page table, stack. A queue knows who comes next, so it can overlap those chains.
//!
//! This crate has no code for any one processor, so it only says what to ask for, and when. The
//! instruction comes from [`Queued::prefetch_line`] and [`Body::prefetch`](crate::Body::prefetch).

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut, Range};

use crate::Runnable;

const CACHE_LINE: usize = 64;

/// The coroutines of a shorter queue are still in the caches.
const LONG_QUEUE: usize = 1024;
/// A stack's prefetch misses the TLB, which holds up what follows. Those of one batch wait together.
const BATCH: usize = 16;

/// An address in each cache line of the bytes at `offsets` from `origin`.
#[inline(always)]
pub fn lines(origin: *const u8, offsets: Range<isize>) -> impl Iterator<Item = *const u8> {
    offsets.step_by(CACHE_LINE).map(move |offset| origin.wrapping_offset(offset))
}

/// An item of a [`Queue`].
pub trait Queued {
    /// Its coroutine, if it has one.
    fn runnable(&self) -> Option<&Runnable>;

    /// Hints that `line`, which may be any address, will be read soon.
    #[inline(always)]
    fn prefetch_line(_line: *const u8) {}
}

/// A `VecDeque` that prefetches for the coroutines to come, from when it is long until those have been
/// taken. Of stacks, it only prefetches those that are pinned to the thread that takes them.
#[derive(Debug)]
pub struct Queue<T> {
    items: VecDeque<T>,
    turns_left: usize,
}

impl<T: Queued> Queue<T> {
    /// `pop_front`, for a queue that is mostly taken from there.
    #[inline(always)]
    pub fn take_oldest(&mut self) -> Option<T> {
        self.look_ahead(|items, turns| items.get(turns));
        self.items.pop_front()
    }

    /// `pop_back`, for a queue that is mostly taken from there.
    #[inline(always)]
    pub fn take_newest(&mut self) -> Option<T> {
        self.look_ahead(|items, turns| items.get(items.len().checked_sub(turns + 1)?));
        self.items.pop_back()
    }

    /// `item_in` gives the item that will be taken in so many turns.
    #[inline(always)]
    fn look_ahead(&mut self, item_in: impl Fn(&VecDeque<T>, usize) -> Option<&T>) {
        if self.turns_left == 0 && self.items.len() < LONG_QUEUE {
            return;
        }
        std::hint::cold_path();
        if self.turns_left == 0 {
            self.turns_left = self.items.len().next_multiple_of(BATCH);
        }
        let due_in = |turns| item_in(&self.items, turns)?.runnable();
        due_in(2 * BATCH).inspect(|runnable| runnable.header_lines().for_each(T::prefetch_line));
        if self.turns_left.is_multiple_of(BATCH) && due_in(0).and_then(Runnable::home).is_some() {
            prefetch_frames((1..=BATCH).filter_map(due_in));
        }
        self.turns_left -= 1;
    }
}

#[inline(never)]
fn prefetch_frames<'q>(batch: impl Iterator<Item = &'q Runnable>) {
    batch.for_each(Runnable::prefetch_frame);
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self { items: VecDeque::new(), turns_left: 0 }
    }
}

impl<T> Deref for Queue<T> {
    type Target = VecDeque<T>;

    #[inline(always)]
    fn deref(&self) -> &VecDeque<T> {
        &self.items
    }
}

impl<T> DerefMut for Queue<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut VecDeque<T> {
        &mut self.items
    }
}
