//! Counts the work that each thread does, in an untimed process.

use std::cell::Cell;
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Aligned so that threads do not share a cache line, which would change the schedule.
#[repr(align(128))]
#[derive(Default)]
struct ThreadCount(AtomicU64);

static IS_ENABLED: AtomicBool = AtomicBool::new(false);
static THREAD_COUNTS: Mutex<Vec<&ThreadCount>> = Mutex::new(Vec::new());

thread_local! {
    static OWN_COUNT: Cell<Option<&'static ThreadCount>> = const { Cell::new(None) };
}

/// Attributes one unit of work to the calling thread, for the case's worker shares. In a timed
/// process this is one load and a branch that is never taken.
#[inline(always)]
pub fn record_work() {
    if IS_ENABLED.load(Relaxed) {
        increment_own_count();
    }
}

// Not inlined, so that a stack that has migrated cannot reuse its previous thread's address.
#[cold]
#[inline(never)]
fn increment_own_count() {
    let count = OWN_COUNT.get().unwrap_or_else(|| {
        let count: &ThreadCount = Box::leak(Box::default());
        THREAD_COUNTS.lock().expect("no panic holds the lock").push(count);
        OWN_COUNT.set(Some(count));
        count
    });
    count.0.store(count.0.load(Relaxed) + 1, Relaxed);
}

/// Runs `work`, and returns each thread's calls of [`record_work`] meanwhile, largest first.
///
/// The [`Bencher`](crate::Bencher) calls this. An implementation that reports its own samples may
/// call it for [`ProcessResult::work_counts`](crate::ProcessResult::work_counts).
pub fn count_work(work: impl FnOnce()) -> Vec<u64> {
    IS_ENABLED.store(true, Relaxed);
    work();
    IS_ENABLED.store(false, Relaxed);
    let threads = THREAD_COUNTS.lock().expect("no panic holds the lock");
    let mut counts: Vec<u64> = threads.iter().map(|count| count.0.swap(0, Relaxed)).collect();
    counts.sort_unstable_by(|a, b| b.cmp(a));
    counts
}
