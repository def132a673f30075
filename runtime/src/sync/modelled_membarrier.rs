//! `membarrier` as loom explores it: a full fence on both sides if it works, and on neither if not.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;

use loom::sync::atomic::fence;

// loom's threads share the real thread-locals, so these hold for a whole model.
thread_local! {
    pub(crate) static REGISTERS: Cell<bool> = const { Cell::new(true) };
    pub(crate) static FENCES: Cell<bool> = const { Cell::new(true) };
}

pub(crate) fn register() -> bool {
    REGISTERS.get()
}

pub(crate) fn fence_all_threads() -> bool {
    fence_on_request();
    FENCES.get()
}

pub(crate) fn fence_on_request() {
    if FENCES.get() {
        fence(SeqCst);
    }
}
