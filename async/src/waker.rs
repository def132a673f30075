//! The waker that a body is polled with, which allocates only if some other future keeps it.
#![allow(unsafe_code)]

use std::mem::{self, ManuallyDrop};
use std::ptr;
use std::sync::atomic::{
    AtomicPtr,
    Ordering::{AcqRel, Acquire},
};
use std::sync::{Arc, Mutex};
use std::task::{RawWaker, RawWakerVTable, Wake, Waker};

use corobench_continuation::adapter;
use corobench_continuation::raw::inline;
use corobench_continuation::{Begin, Caller, Continuation, Intercepted, lock, suspend_or_return};

/// Null, or one count of an `Arc<Signal>`.
pub(crate) struct LazyWaker(AtomicPtr<Signal>);

/// What the body's real wakers share. A coroutine that waits here holds one count itself, so like
/// any future that is never woken, it stays.
#[derive(Default)]
struct Signal(Mutex<State>);

#[derive(Default)]
enum State {
    #[default]
    Running,
    Woken,
    Waiting(Intercepted<()>),
}

static LENT: RawWakerVTable = RawWakerVTable::new(clone_lent, wake_lent, wake_lent, |_| {});

unsafe fn clone_lent(data: *const ()) -> RawWaker {
    // SAFETY: a lent waker exists only inside `lend`, which borrows the `LazyWaker`.
    unsafe { &*data.cast::<LazyWaker>() }.signal().into()
}

unsafe fn wake_lent(data: *const ()) {
    // SAFETY: as above.
    unsafe { &*data.cast::<LazyWaker>() }.signal().wake();
}

impl LazyWaker {
    #[inline(always)]
    pub fn new() -> Self {
        Self(AtomicPtr::new(ptr::null_mut()))
    }

    #[inline(always)]
    pub fn lend<R>(&self, poll: impl FnOnce(&Waker) -> R) -> R {
        // SAFETY: the functions are thread-safe, and only a reference is given out, for this call.
        poll(&ManuallyDrop::new(unsafe { Waker::new(ptr::from_ref(self).cast(), &LENT) }))
    }

    /// Whether `waker` came straight from [`lend`](Self::lend).
    #[inline(always)]
    pub fn lent(waker: &Waker) -> bool {
        ptr::eq(waker.vtable(), &LENT)
    }

    fn signal(&self) -> Arc<Signal> {
        if self.0.load(Acquire).is_null() {
            let fresh = Arc::into_raw(Arc::<Signal>::default()).cast_mut();
            if self.0.compare_exchange(ptr::null_mut(), fresh, AcqRel, Acquire).is_err() {
                // SAFETY: another thread was first, so this count is still ours.
                drop(unsafe { Arc::from_raw(fresh) });
            }
        }
        // SAFETY: `self` owns a count, which this only borrows.
        Arc::clone(&*ManuallyDrop::new(unsafe { Arc::from_raw(self.0.load(Acquire)) }))
    }

    /// Begins the wait for a wake-up, after a poll that some other future left pending.
    #[cold]
    pub fn wait_for_wake(&self) {
        let signal = self.signal();
        let wait = move |caller: Caller<()>| {
            let k = caller.suspend().intercepted();
            let mut state = lock(&signal.0);
            if matches!(mem::take(&mut *state), State::Woken) {
                drop(state);
                return k.transfer(Ok(()));
            }
            *state = State::Waiting(k);
            None
        };
        // The result is never redeemed, and dropping its ticket would withdraw the wait.
        mem::forget(adapter::begin(suspend_or_return(|_| Begin::Wait(wait))));
    }
}

impl Drop for LazyWaker {
    #[inline(always)]
    fn drop(&mut self) {
        let signal = *self.0.get_mut();
        if !signal.is_null() {
            // SAFETY: `self` owns this count.
            drop(unsafe { Arc::from_raw(signal) });
        }
    }
}

impl Wake for Signal {
    fn wake(self: Arc<Self>) {
        let mut state = lock(&self.0);
        match mem::take(&mut *state) {
            State::Waiting(k) => {
                drop(state);
                inline::forbid(|| k.resume(()));
            }
            State::Running | State::Woken => *state = State::Woken,
        }
    }
}
