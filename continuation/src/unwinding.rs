//! Going on in spite of a panic. The other library crates use these too.

use std::fmt;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks without regard to poison. Destroying a stack unwinds it, which poisons any lock taken
/// meanwhile, and ours guard no state that an unwind could leave half changed.
#[doc(hidden)]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Runs code whose panic has nowhere to go, and must not stop what follows. The panic hook has
/// already reported it.
#[doc(hidden)]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn contain_panic(code: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(code)) {
        discard(payload);
    }

    #[cold]
    fn discard(payload: Box<dyn std::any::Any + Send>) {
        // Its own destructor may panic too.
        std::mem::forget(catch_unwind(AssertUnwindSafe(|| drop(payload))));
    }
}

/// Prints a line on stderr. Unlike `eprintln!`, it does not panic if that is closed or full.
#[doc(hidden)]
#[cold]
pub fn warn(message: impl fmt::Display) {
    contain_panic(|| _ = writeln!(std::io::stderr(), "corobench: {message}"));
}
