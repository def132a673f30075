//! Returns the heap memory of a burst of coroutines to the system.
//!
//! glibc shrinks a heap only from its end, so one live block keeps all the freed ones below it resident.
//! `malloc_trim` releases those too. It runs once the frees have stopped, because a program that is still
//! churning would only fault the pages in again.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::thread;
use std::time::Duration;

pub(crate) const CAN_TRIM: bool = cfg!(all(target_os = "linux", target_env = "gnu"));

const IDLE_PERIOD: Duration = Duration::from_secs(1);

/// The calls of [`schedule_trim`] since the last trim. The first of them starts the trimming thread.
static REQUEST_COUNT: AtomicUsize = AtomicUsize::new(0);

/// Trims the heap once an [`IDLE_PERIOD`] has passed with no further call.
pub(crate) fn schedule_trim() {
    if REQUEST_COUNT.fetch_add(1, Relaxed) == 0
        && thread::Builder::new().name("corobench-trim".into()).spawn(trim_when_idle).is_err()
    {
        REQUEST_COUNT.store(0, Relaxed);
    }
}

fn trim_when_idle() {
    loop {
        let request_count = REQUEST_COUNT.load(Relaxed);
        thread::sleep(IDLE_PERIOD);
        if REQUEST_COUNT.compare_exchange(request_count, 0, Relaxed, Relaxed).is_ok() {
            break;
        }
    }
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    #[allow(unsafe_code)]
    // SAFETY: `malloc_trim` is thread-safe, has no precondition, and changes only free memory.
    unsafe {
        libc::malloc_trim(0)
    };
}
