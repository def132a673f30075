//! A lock that costs its owner no atomic operation, and everyone else a system call.
//!
//! A worker uses its queues millions of times a second, and a thief comes a few thousand times at most.
//! Each raises its own flag and then looks at the other's, which needs a full fence between the two.
//! Linux's `membarrier` lets the thief run that fence on the owner's core. Elsewhere both fence.
#![allow(unsafe_code)]

#[cfg(all(test, corobench_loom))]
mod races;

use std::cell::{Cell, UnsafeCell};
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};

use crossbeam_utils::CachePadded;

use crate::sync::{AtomicBool, AtomicU8, Backoff, SpinLock, fence, membarrier};

/// Why the owner cannot just walk in.
mod caution {
    /// None: thieves fence for it.
    pub const NONE: u8 = 0;
    /// It fences for itself.
    pub const FENCE: u8 = 1;
    /// The system has refused a thief. Nobody steals until the owner has seen this, and so fences.
    pub const ASKED_TO_FENCE: u8 = 2;
    /// Added to the others while a thief is in.
    pub const THIEF: u8 = 4;
}

/// The side of the lock that any thread may use.
pub(super) struct Biased<T> {
    owner_is_in: AtomicBool,
    /// A [`caution`]. Changed under `thieves`.
    caution: AtomicU8,
    /// An owner that slept here would look stalled until it woke, and be robbed again for that.
    thieves: SpinLock<()>,
    value: UnsafeCell<T>,
}

// SAFETY: the flags and `thieves` give one thread at a time access to the value.
unsafe impl<T: Send> Sync for Biased<T> {}

/// The quick side. There is one for each lock, and it is not `Sync`.
pub(super) struct Owner<T> {
    lock: Arc<CachePadded<Biased<T>>>,
    one_thread: PhantomData<Cell<()>>,
}

impl<T> Owner<T> {
    /// A lock around `value` and, if it is to have `thieves`, their side of it.
    pub fn new(value: T, thieves: bool) -> (Self, Option<Arc<CachePadded<Biased<T>>>>) {
        let lock = Arc::new(CachePadded::new(Biased {
            owner_is_in: AtomicBool::new(false),
            caution: AtomicU8::new(if thieves { caution::FENCE } else { caution::NONE }),
            thieves: SpinLock::new(()),
            value: value.into(),
        }));
        let shared = thieves.then(|| lock.clone());
        (Self { lock, one_thread: PhantomData }, shared)
    }

    /// # Safety
    /// `access` does not use this lock again, and does not panic.
    #[inline(always)]
    pub unsafe fn with<R>(&self, access: impl FnOnce(&mut T) -> R) -> R {
        let lock = &**self.lock;
        lock.owner_is_in.store(true, Relaxed);
        membarrier::fence_on_request();
        if lock.caution.load(Acquire) != caution::NONE {
            lock.enter_with_caution();
        }
        // SAFETY: a thief that came earlier has left, and one that comes now sees our flag.
        let result = access(unsafe { &mut *lock.value.get() });
        lock.owner_is_in.store(false, Release);
        result
    }
}

impl<T> Biased<T> {
    #[cold]
    fn enter_with_caution(&self) {
        fence(SeqCst);
        if self.caution.load(Acquire) == caution::FENCE {
            return;
        }
        self.owner_is_in.store(false, Release);
        let _no_thief = self.thieves.lock();
        if self.caution.load(Relaxed) == caution::ASKED_TO_FENCE {
            self.caution.store(caution::FENCE, Relaxed);
        }
        // The next thief takes that lock after us, and so sees this.
        self.owner_is_in.store(true, Relaxed);
    }

    /// Has thieves fence for the owner, if the system can. A process's first call may take milliseconds.
    pub fn spare_owner_its_fences(&self) {
        if membarrier::register() {
            let _no_thief = self.thieves.lock();
            self.caution.store(caution::NONE, Release);
        }
    }

    /// Returns `None` if the system has refused to fence for the owner, and that has not come by since.
    pub fn steal<R>(&self, access: impl FnOnce(&mut T) -> R) -> Option<R> {
        let _only_thief = self.thieves.lock();
        let before = self.caution.load(Relaxed);
        self.caution.store(before | caution::THIEF, Relaxed);
        fence(SeqCst);
        if before != caution::FENCE && !membarrier::fence_all_threads() {
            self.caution.store(caution::ASKED_TO_FENCE, Release);
            return None;
        }
        let mut backoff = Backoff::default();
        while self.owner_is_in.load(Acquire) {
            backoff.wait();
        }
        // SAFETY: both sides have fenced. So the owner is out, and sees our flag before it comes in.
        let result = access(unsafe { &mut *self.value.get() });
        self.caution.store(before, Release);
        Some(result)
    }
}
