//! Connects `corobench_continuation`, which knows neither dispatchers nor the platform, to this crate.

use std::sync::Once;

use corobench_continuation::raw::{blocks, thread_hooks};

use crate::dispatch::event_loop;
use crate::memory;

/// Every way to run a task calls this first.
#[inline]
pub(crate) fn install() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        thread_hooks::set_blocking_wait(|is_done| {
            event_loop::block(|event_loop| event_loop.run_until(is_done));
        });
        if memory::CAN_TRIM {
            blocks::set_release_hook(memory::schedule_trim);
        }
    });
}
