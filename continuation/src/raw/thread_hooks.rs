//! What this crate asks of the crates above it, about a thread that blocks or exits.

use std::cell::Cell;
use std::sync::OnceLock;

use super::inline;
use crate::home;

/// Blocks the calling thread until the predicate is true, and meanwhile serves its mailbox. The thread is
/// unparked when the predicate becomes true.
pub type BlockingWait = fn(&dyn Fn() -> bool);

static BLOCKING_WAIT: OnceLock<BlockingWait> = OnceLock::new();

/// Makes [`block_on`](crate::block_on) wait with `wait`, so that a scheduler can release the tasks that
/// are queued on the blocked thread. Only the first call has an effect.
pub fn set_blocking_wait(wait: BlockingWait) {
    _ = BLOCKING_WAIT.set(wait);
}

pub(crate) fn get_blocking_wait() -> Option<BlockingWait> {
    BLOCKING_WAIT.get().copied()
}

/// Runs `code`, which starts coroutines and blocks until they end. They may run inline, and the thread
/// has a mailbox even if it is exiting.
pub fn run_blocking_call<R>(code: impl FnOnce() -> R) -> R {
    home::with_open_mailbox(|| inline::with_filter(None, code))
}

/// A backend's suspended stacks that belong to no coroutine, such as those of generators.
pub struct UnmanagedStacks {
    /// Whether the calling thread has any.
    pub exist: fn() -> bool,
    /// Unwinds those of the calling thread. It requires that none of the thread's stacks is running.
    pub unwind: unsafe fn(),
}

thread_local! {
    static UNMANAGED_STACKS: Cell<Option<&'static UnmanagedStacks>> = const { Cell::new(None) };
}

/// Lets the calling thread find `stacks` before it exits, if it is one of the library's threads.
#[inline]
pub fn set_unmanaged_stacks(stacks: &'static UnmanagedStacks) {
    UNMANAGED_STACKS.replace(Some(stacks));
}

/// Whether the calling thread has [unmanaged stacks](UnmanagedStacks).
pub fn has_unmanaged_stacks() -> bool {
    UNMANAGED_STACKS.get().is_some_and(|stacks| (stacks.exist)())
}

/// Unwinds the calling thread's [unmanaged stacks](UnmanagedStacks).
///
/// # Safety
/// None of the thread's stacks is running, or has resumed the caller.
pub unsafe fn unwind_unmanaged_stacks() {
    if let Some(stacks) = UNMANAGED_STACKS.get() {
        // SAFETY: the caller guarantees that no stack is running, which is all that `unwind` requires.
        unsafe { (stacks.unwind)() }
    }
}
