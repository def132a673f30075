//! The system's allocator, counted, and what the system says of this process.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static LIVE_BYTES: AtomicI64 = AtomicI64::new(0);

thread_local! {
    static CALLS_HERE: Cell<u64> = const { Cell::new(0) };
    static BYTES_HERE: Cell<i64> = const { Cell::new(0) };
}

fn count(bytes: i64) {
    BYTES_HERE.set(BYTES_HERE.get() + bytes);
    LIVE_BYTES.fetch_add(bytes, Relaxed);
}

// SAFETY: it passes every call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS_HERE.set(CALLS_HERE.get() + 1);
        count(layout.size() as i64);
        // SAFETY: the contract is the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as i64));
        // SAFETY: the contract is the same.
        unsafe { System.dealloc(block, layout) }
    }
}

/// How often this thread has called the global allocator for memory.
pub fn allocations_so_far() -> u64 {
    CALLS_HERE.get()
}

/// How often `code` calls the global allocator for memory, on this thread.
pub fn allocations(code: impl FnOnce()) -> u64 {
    let before = allocations_so_far();
    code();
    allocations_so_far() - before
}

/// The bytes that `code` allocates on this thread, less those that it frees.
pub fn bytes_kept(code: impl FnOnce()) -> i64 {
    let before = BYTES_HERE.get();
    code();
    BYTES_HERE.get() - before
}

/// The bytes that the whole process has allocated and not freed.
pub fn live_bytes() -> i64 {
    LIVE_BYTES.load(Relaxed)
}

/// The number in a field of `/proc/self/status`, with sizes in bytes. `None` where there is no such file.
pub fn process_status(field: &str) -> Option<usize> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let value = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?.trim();
    match value.strip_suffix(" kB") {
        Some(kibibytes) => Some(kibibytes.parse::<usize>().ok()? << 10),
        None => value.parse().ok(),
    }
}
