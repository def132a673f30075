//! The global allocator, which each process selects before its first allocation: the system's or
//! mimalloc. Its counters are disabled while anything is timed.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::CStr;
use std::process::Command;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU64};

use mimalloc::MiMalloc;

/// Selects mimalloc if it is set when the process starts.
const MIMALLOC_VARIABLE: &CStr = c"COROBENCH_MIMALLOC";

// Bits of `STATE`. The first allocation sets one of the first two, which never changes afterwards.
const SYSTEM: u8 = 1;
const MIMALLOC: u8 = 2;
const COUNTING: u8 = 4;

static STATE: AtomicU8 = AtomicU8::new(0);
static CALL_COUNT: AtomicU64 = AtomicU64::new(0);
static BYTE_COUNT: AtomicU64 = AtomicU64::new(0);

#[global_allocator]
static GLOBAL: SelectedAllocator = SelectedAllocator;

/// An allocator that a worker process can run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Allocator {
    /// The platform's `malloc`.
    System,
    /// mimalloc.
    Mimalloc,
}

impl Allocator {
    /// The allocator of this process.
    pub fn current() -> Self {
        if select_allocator() == MIMALLOC { Self::Mimalloc } else { Self::System }
    }

    /// Its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::Mimalloc => "mimalloc",
        }
    }

    /// Makes the process that `command` starts use this allocator.
    pub(crate) fn configure(self, command: &mut Command) {
        let variable = MIMALLOC_VARIABLE.to_str().expect("it is ASCII");
        match self {
            Self::System => command.env_remove(variable),
            // It keeps freed memory, as glibc does after `disable_malloc_trim`.
            Self::Mimalloc => command.env(variable, "1").env("MIMALLOC_PURGE_DELAY", "-1"),
        };
    }
}

pub(crate) fn set_counting(is_enabled: bool) {
    STATE.store(select_allocator() | if is_enabled { COUNTING } else { 0 }, Relaxed);
}

/// Whether this process counts allocations, and so is not timed.
#[inline(always)]
pub fn is_counting() -> bool {
    STATE.load(Relaxed) & COUNTING != 0
}

/// The calls that requested memory while counting was enabled, on any thread.
pub(crate) fn read_call_count() -> u64 {
    CALL_COUNT.load(Relaxed)
}

/// The bytes that those calls requested.
pub(crate) fn read_byte_count() -> u64 {
    BYTE_COUNT.load(Relaxed)
}

/// Returns `SYSTEM` or `MIMALLOC`, and the same one at every call.
#[cold]
fn select_allocator() -> u8 {
    if STATE.load(Relaxed) == 0 {
        // SAFETY: the name is NUL-terminated, and the result is not dereferenced. Rust's `set_var`
        // requires of its caller that no other thread reads the environment concurrently.
        let is_set = unsafe { !libc::getenv(MIMALLOC_VARIABLE.as_ptr()).is_null() };
        _ = STATE.compare_exchange(0, if is_set { MIMALLOC } else { SYSTEM }, Relaxed, Relaxed);
    }
    STATE.load(Relaxed) & !COUNTING
}

/// Whether mimalloc serves a request for `size` bytes, which this counts if counting is enabled.
#[inline(always)]
fn is_mimalloc_request(size: usize) -> bool {
    #[cold]
    fn count_and_select(size: usize) -> bool {
        if is_counting() {
            CALL_COUNT.fetch_add(1, Relaxed);
            BYTE_COUNT.fetch_add(size as u64, Relaxed);
        }
        select_allocator() == MIMALLOC
    }
    match STATE.load(Relaxed) {
        SYSTEM => false,
        MIMALLOC => true,
        _ => count_and_select(size),
    }
}

struct SelectedAllocator;

// SAFETY: every method forwards its arguments unchanged to one allocator, and that allocator is
// fixed before the first block is allocated. So each block is freed by the allocator that made it.
unsafe impl GlobalAlloc for SelectedAllocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let is_mimalloc = is_mimalloc_request(layout.size());
        // SAFETY: the caller guarantees that `layout` has a non-zero size.
        unsafe { if is_mimalloc { MiMalloc.alloc(layout) } else { System.alloc(layout) } }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let is_mimalloc = is_mimalloc_request(layout.size());
        // SAFETY: the caller guarantees that `layout` has a non-zero size.
        unsafe {
            if is_mimalloc { MiMalloc.alloc_zeroed(layout) } else { System.alloc_zeroed(layout) }
        }
    }

    #[inline]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        let is_mimalloc = is_mimalloc_request(new_size);
        // SAFETY: the caller guarantees that `block` is live with `layout`, and that `new_size` is
        // valid. The selected allocator made `block`.
        unsafe {
            if is_mimalloc {
                MiMalloc.realloc(block, layout, new_size)
            } else {
                System.realloc(block, layout, new_size)
            }
        }
    }

    #[inline]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let is_mimalloc = STATE.load(Relaxed) & MIMALLOC != 0;
        // SAFETY: the caller guarantees that `block` is live with `layout`. Its allocation
        // selected the allocator and happens before this call, so the load sees that selection.
        unsafe {
            if is_mimalloc {
                MiMalloc.dealloc(block, layout)
            } else {
                System.dealloc(block, layout)
            }
        }
    }
}
