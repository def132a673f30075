//! One mapping, cut into guarded stacks.
//!
//! ```text
//!  start                                   start + stride
//!  │ guard │ ◀── the stack grows ── │colour│ guard │ …
//!                                   ▲ base
//! ```
//!
//! The stride is an odd number of pages, and each base is moved down by one of 32 *colours*. Otherwise
//! the hot tops of all stacks would compete for the same few cache sets.
#![allow(unsafe_code)]

use std::num::NonZeroUsize;
use std::{io, mem, ptr};

use corobench_continuation::raw::prefetch;
use corosensei::stack::valgrind::ValgrindStackRegistration;

use super::guard::Guards;
use super::mapping::{Mapping, PAGE};
use super::overflow::Watch;
use super::{NoStack, StackSize};

const CACHE_LINE: usize = 64;
const COLOURS: usize = 32;
/// What a body that suspends at once uses of its stack.
const HOT_BYTES: isize = 384;
const MAX_SLOTS: usize = 256;
const MAX_BYTES: usize = 64 << 20;

/// Where a stack is: its base, with the logarithm of its size in the low bits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Slot(NonZeroUsize);

impl Slot {
    #[inline(always)]
    pub fn base(self) -> NonZeroUsize {
        // SAFETY: a base is far above the first page.
        unsafe { NonZeroUsize::new_unchecked(self.0.get() & !(CACHE_LINE - 1)) }
    }

    #[inline(always)]
    pub fn size(self) -> StackSize {
        StackSize { log2: (self.0.get() % CACHE_LINE) as u8 }
    }

    /// The address of the guard page.
    pub fn limit(self) -> NonZeroUsize {
        let limit = self.base().get().next_multiple_of(*PAGE) - stride(self.size());
        NonZeroUsize::new(limit).expect("nothing is mapped at address 0")
    }

    /// Prefetches its top, and with that its page's translation.
    #[inline(always)]
    pub fn prefetch(self) {
        prefetch::lines(ptr::without_provenance(self.base().get()), -HOT_BYTES..0)
            .for_each(branches::prefetch_read_data::<_, 0>);
    }

    /// Zeroes the stack, so that its use can be seen.
    ///
    /// # Safety
    /// The caller owns the stack, and nothing is on it.
    pub unsafe fn gauge(self) -> Option<Gauge> {
        let usable = self.limit().get() + *PAGE..self.base().get();
        // SAFETY: by the contract.
        let is_zeroed = cfg!(target_os = "linux")
            && unsafe { libc::madvise(usable.start as _, usable.len(), libc::MADV_DONTNEED) } == 0;
        is_zeroed.then_some(Gauge(self))
    }
}

/// A stack that was all zeros when its coroutine started.
pub(crate) struct Gauge(Slot);

impl Gauge {
    /// The distance from the base to the lowest word that is not zero.
    ///
    /// # Safety
    /// The stack is still the caller's.
    pub unsafe fn read(&self) -> usize {
        let base = self.0.base().get();
        let mut words = (self.0.limit().get() + *PAGE..base).step_by(size_of::<usize>());
        // SAFETY: the range is mapped, and the search ends at the latest at this call's return address.
        let lowest = words.find(
            |&word| unsafe { ptr::with_exposed_provenance::<usize>(word).read_volatile() } != 0,
        );
        base - lowest.unwrap_or(base)
    }
}

fn stride(size: StackSize) -> usize {
    ((size.bytes().div_ceil(*PAGE) + 1) | 1) * *PAGE
}

pub(super) struct Slab {
    /// Declared first, so that the range is no longer watched when it is unmapped.
    _watch: Watch,
    mapping: Mapping,
    size: StackSize,
    slots: usize,
    first_colour: usize,
    /// The slots from this index up have never been taken.
    initialized_count: usize,
    guards: Guards,
    /// Slots that have a guard, are free, and hold no memory.
    cold: Vec<u8>,
}

impl Slab {
    /// Maps a slab beside `existing_slot_count` slots of the same size. It doubles their number, so
    /// that locked memory and address space stay in proportion to the stacks in use. If the system
    /// refuses, it tries half as many, down to one.
    pub fn new(size: StackSize, existing_slot_count: usize) -> io::Result<Self> {
        let mut slots = existing_slot_count.min(MAX_BYTES / size.bytes()).clamp(1, MAX_SLOTS);
        let mapping = loop {
            match Mapping::new(slots * stride(size)) {
                Err(_) if slots > 1 => slots /= 2,
                result => break result?,
            }
        };
        Ok(Self {
            _watch: Watch::new(mapping.start..mapping.start + mapping.len, stride(size), size),
            mapping,
            size,
            slots,
            first_colour: existing_slot_count % COLOURS,
            initialized_count: 0,
            guards: Guards::default(),
            cold: Vec::new(),
        })
    }

    pub fn slot_count(&self) -> usize {
        self.slots
    }

    pub fn start(&self) -> usize {
        self.mapping.start
    }

    pub fn contains(&self, slot: Slot) -> bool {
        (slot.base().get() - 1).wrapping_sub(self.start()) < self.mapping.len
    }

    pub fn has_cold(&self) -> bool {
        !self.cold.is_empty()
    }

    pub fn is_full(&self) -> bool {
        !self.has_cold() && self.initialized_count == self.slots
    }

    /// How many of its slots have been taken and not released.
    pub fn taken(&self) -> usize {
        self.initialized_count - self.cold.len()
    }

    /// Takes a slot from a slab that is not full.
    pub fn take(&mut self) -> Result<Slot, NoStack> {
        let index = match self.cold.pop() {
            Some(index) => index.into(),
            None => self.initialize_next_slot()?,
        };
        let colour = (self.first_colour + index) % COLOURS;
        let base = self.start() + (index + 1) * stride(self.size) - colour * CACHE_LINE;
        Ok(Slot(NonZeroUsize::new(base | usize::from(self.size.log2)).expect("a base is not 0")))
    }

    fn initialize_next_slot(&mut self) -> Result<usize, NoStack> {
        let index = self.initialized_count;
        assert!(index < self.slots);
        self.guards.install(&self.mapping, stride(self.size), index)?;
        // Without this valgrind takes a switch for a huge frame. It is free outside valgrind, and
        // keeping it would cost every stack a word.
        mem::forget(ValgrindStackRegistration::new(
            (self.start() + index * stride(self.size)) as _,
            stride(self.size) - 1,
        ));
        self.initialized_count += 1;
        Ok(index)
    }

    /// Takes back free `slots`, in order of address, and gives their memory to the system.
    pub fn release(&mut self, slots: &[Slot]) {
        let stride = stride(self.size);
        let index = |slot: Slot| (slot.limit().get() - self.mapping.start) / stride;
        for run in slots.chunk_by(|&a, &b| index(a) + 1 == index(b)) {
            let first = index(run[0]);
            // Guards of both kinds survive this. If it fails, the memory merely stays.
            let _ = self
                .mapping
                .advise(first * stride..(first + run.len()) * stride, libc::MADV_DONTNEED);
            self.cold.extend((first..first + run.len()).map(|index| index as u8));
        }
    }
}
