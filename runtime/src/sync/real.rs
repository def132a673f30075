//! A spin lock, and the standard atomics.
#![allow(unsafe_code)]

pub(crate) use std::cell::Cell;
use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
pub(crate) use std::sync::atomic::{AtomicBool, AtomicU8, AtomicUsize, fence};

/// Waits a little for another thread, which is at most microseconds from letting us go on.
#[derive(Default)]
pub(crate) struct Backoff {
    spinner: crossbeam_utils::Backoff,
    waits: u32,
}

impl Backoff {
    pub fn wait(&mut self) {
        self.waits += 1;
        // Yielding alone never lets a thread of lower priority finish.
        if self.waits < 1000 {
            self.spinner.snooze()
        } else {
            std::thread::sleep(std::time::Duration::from_micros(50))
        }
    }
}

/// A lock that costs one atomic operation, where a `Mutex` costs two. It is held only briefly.
#[derive(Default)]
pub(crate) struct SpinLock<T> {
    is_held: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: the lock gives one thread at a time access to the value.
unsafe impl<T: Send> Sync for SpinLock<T> {}

/// It is `Sync` only if `T` is.
pub(crate) struct Guard<'a, T>(&'a SpinLock<T>, PhantomData<&'a mut T>);

impl<T> SpinLock<T> {
    #[inline(always)]
    pub fn new(value: T) -> Self {
        Self { is_held: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    #[inline(always)]
    pub fn lock(&self) -> Guard<'_, T> {
        if self.is_held.swap(true, Acquire) {
            contend(&self.is_held);
        }
        Guard(self, PhantomData)
    }

    #[inline(always)]
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

#[cold]
fn contend(is_held: &AtomicBool) {
    let mut backoff = Backoff::default();
    while is_held.load(Relaxed) || is_held.compare_exchange(false, true, Acquire, Relaxed).is_err()
    {
        backoff.wait();
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: we hold the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: we hold the lock.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Guard<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.is_held.store(false, Release);
    }
}
