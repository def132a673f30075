//! Counts the stacks that are taken, for benchmarks. Only the allocator's slow paths look at it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static STACK_COUNT: AtomicU64 = AtomicU64::new(0);

/// Counts every stack that is taken from now on, by turning the per-thread caches off for good.
/// Call it before any other thread has used a stack.
#[doc(hidden)]
pub fn enable_stack_counting() {
    IS_ENABLED.store(true, Relaxed);
    super::trim();
}

/// The stacks taken, new or reused, since [`enable_stack_counting`].
#[doc(hidden)]
pub fn read_stack_count() -> u64 {
    STACK_COUNT.load(Relaxed)
}

pub(super) fn is_enabled() -> bool {
    IS_ENABLED.load(Relaxed)
}

pub(super) fn record_stack() {
    if is_enabled() {
        STACK_COUNT.fetch_add(1, Relaxed);
    }
}
